//! The layers of the multi-hop network, over texts that are padded to `[texts, longest, size]`.

use compsem_tensor::{Device, Linear, Parameter, Random, Tensor, indices};

use crate::layers::Padding;

/// The forget gate's first bias. With less, a name is forgotten before the words that describe it.
const FORGET_BIAS: f32 = 2.0;

/// Where the tokens of some padded texts are.
pub(super) struct Shape {
    padding: Padding,
    /// Zero at a token and −∞ in a gap, `[texts, longest]`.
    pub(super) mask: Tensor,
    /// The order of all the rows that reverses each text and leaves its gaps at the end.
    reversal: Tensor,
}

impl Shape {
    pub(super) fn new(lengths: &[usize], device: Device) -> Self {
        let padding = Padding::new(lengths, device);
        let longest = lengths.iter().copied().max().unwrap_or(0);
        let reversed = lengths.iter().enumerate().flat_map(|(text, &length)| {
            (0..length).rev().chain(length..longest).map(move |place| text * longest + place)
        });
        let mask = padding.key_mask(f64::NEG_INFINITY).flatten(1, 3);
        Self { mask, reversal: indices(reversed, device), padding }
    }

    pub(super) fn pad(&self, rows: &Tensor) -> Tensor {
        self.padding.pad(rows, 0.0)
    }

    pub(super) fn unpad(&self, block: &Tensor) -> Tensor {
        self.padding.unpad(block)
    }

    /// The log-softmax over each text's tokens of `scores` `[texts, longest, 1]`.
    pub(super) fn log_weights(&self, scores: &Tensor) -> Tensor {
        (scores.squeeze_dim(2) + &self.mask).log_softmax(1, None)
    }

    fn reverse(&self, block: &Tensor) -> Tensor {
        block.flatten(0, 1).index_select(0, &self.reversal).view_as(block)
    }
}

/// Each text's states, summed with `weights` `[texts, longest]`.
pub(super) fn pool(weights: &Tensor, states: &Tensor) -> Tensor {
    weights.unsqueeze(1).bmm(states).squeeze_dim(1)
}

/// Draws layers, and keeps the list of their parameters.
pub(super) struct Maker<'a> {
    pub(super) random: &'a mut Random,
    pub(super) device: Device,
    pub(super) parameters: Vec<Parameter>,
}

impl Maker<'_> {
    pub(super) fn linear(&mut self, name: &str, inputs: usize, outputs: usize) -> Linear {
        let layer = Linear::new(name, inputs, outputs, self.random, self.device);
        self.parameters.extend(layer.parameters());
        layer
    }

    pub(super) fn given(&mut self, name: String, values: &[f32], shape: &[usize]) -> Tensor {
        self.parameters.push_mut(Parameter::new(name, values, shape, self.device)).shallow_clone()
    }
}

/// An LSTM in each direction, with their outputs side by side.
#[derive(Debug)]
pub(super) struct BiLstm([[Tensor; 4]; 2]);

impl BiLstm {
    /// `size` is that of both directions together.
    pub(super) fn new(name: &str, inputs: usize, size: usize, maker: &mut Maker) -> Self {
        let hidden = size / 2;
        let gates = 4 * hidden;
        Self(["forwards", "backwards"].map(|direction| {
            let [input, state] = [("input", inputs), ("state", hidden)].map(|(part, width)| {
                let values = maker.random.uniform(gates * width, (hidden as f32).sqrt().recip());
                maker.given(format!("{name}.{direction}.{part}"), &values, &[gates, width])
            });
            let bias =
                Vec::from_iter((0..gates).map(|unit| FORGET_BIAS * f32::from(unit / hidden == 1)));
            let bias = maker.given(format!("{name}.{direction}.bias"), &bias, &[gates]);
            // libtorch wants a second bias, which would add nothing.
            let no_bias = bias.zeros_like();
            [input, state, bias, no_bias]
        }))
    }

    pub(super) fn forward(&self, block: &Tensor, shape: &Shape) -> Tensor {
        let run = |block: &Tensor, weights: &[Tensor; 4]| {
            let size = [1, block.size()[0], weights[1].size()[1]];
            let start = [(); 2].map(|()| Tensor::zeros(size, (block.kind(), block.device())));
            block.lstm(&start, weights, true, 1, 0.0, true, false, true).0
        };
        let [forwards, backwards] = &self.0;
        let reversed = run(&shape.reverse(block), backwards).contiguous();
        Tensor::cat(&[run(block, forwards), shape.reverse(&reversed)], 2)
    }
}

/// Turns an attention map, which has a vector for each token, into weights: softmax w[BiLSTM(A); A].
#[derive(Debug)]
pub(super) struct Pointer {
    lstm: BiLstm,
    score: Linear,
}

impl Pointer {
    pub(super) fn new(name: &str, size: usize, maker: &mut Maker) -> Self {
        let lstm = BiLstm::new(name, size, size, maker);
        Self { lstm, score: maker.linear(&format!("{name}.score"), 2 * size, 1) }
    }

    /// The logarithms of the weights, and the LSTM's states.
    pub(super) fn forward(&self, map: &Tensor, shape: &Shape) -> (Tensor, Tensor) {
        let states = self.lstm.forward(map, shape);
        (shape.log_weights(&self.score.forward(&Tensor::cat(&[&states, map], 2))), states)
    }
}

/// Bi-attention (Seo et al. 2017) from the tokens x of one text to the tokens u of another.
#[derive(Debug)]
pub(super) struct BiAttention {
    own_score: Linear,
    other_score: Linear,
    product_score: Tensor,
    output: Linear,
}

impl BiAttention {
    pub(super) fn new(name: &str, size: usize, maker: &mut Maker) -> Self {
        // It starts as scaled dot-product attention, under which a name finds itself.
        let scales = vec![(size as f32).sqrt().recip(); size];
        Self {
            own_score: maker.linear(&format!("{name}.own"), size, 1),
            other_score: maker.linear(&format!("{name}.other"), size, 1),
            product_score: maker.given(format!("{name}.product"), &scales, &[size]),
            output: maker.linear(&format!("{name}.output"), 4 * size, size),
        }
    }

    /// W[x; a; x ⊙ a; g ⊙ a] for each token, where a is what it attends to and g sums up its text.
    /// A token counts in g by its scores under the `focus` on u or, without one, by its best score.
    pub(super) fn forward(
        &self,
        (own, own_shape): (&Tensor, &Shape),
        (other, other_shape): (&Tensor, &Shape),
        focus: Option<&Tensor>,
    ) -> Tensor {
        let scores = (own * &self.product_score).bmm(&other.transpose(1, 2))
            + self.own_score.forward(own)
            + self.other_score.forward(other).transpose(1, 2);
        let masked = &scores + other_shape.mask.unsqueeze(1);
        let attended = masked.softmax(2, None).bmm(other);
        let relevance = match focus {
            Some(focus) => scores.bmm(&focus.unsqueeze(2)),
            None => masked.max_dim(2, true).0,
        };
        let summary = pool(&own_shape.log_weights(&relevance).exp(), own).unsqueeze(1);
        let features = [own, &attended, &(own * &attended), &(summary * &attended)];
        self.output.forward(&Tensor::cat(&features, 2))
    }
}
