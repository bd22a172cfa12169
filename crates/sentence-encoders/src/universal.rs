//! The two encoders of the Universal Sentence Encoder (Cer et al. 2018).

use std::convert::Infallible;

use compsem_tensor::{Device, Kind, Linear, Parameter, Random, Tensor, rows_of};
use compsem_treelstm::{Batch, Encoder, Encoding, Error, Pass, Sizes};

use crate::layers::{Block, BlockShape, Padding, Pooling, column};
use crate::{check_batch, training_bytes};

const BIGRAM_RANK: usize = 32;
const AVERAGING_LAYERS: usize = 3;
const TRANSFORMER_LAYERS: usize = 2;
const HEADS: usize = 4;
/// Projected word vectors would otherwise be drowned by the positions' signals.
const WORD_GAIN: f64 = 8.0;

/// The deep averaging network (Iyyer et al. 2015): the vectors of words and bigrams are pooled, and
/// go through three tanh layers, the later two with residual connections.
///
/// A bigram's vector is P (l ⊙ r), with l from its first word and r from its second. A word's row of
/// the inputs is its vector followed by its l and r.
#[derive(Debug)]
pub struct DeepAveraging {
    bigrams: Parameter,
    layers: Vec<Linear>,
    sizes: Sizes,
}

impl DeepAveraging {
    /// How many values a word needs after its vector. Those values should start near zero.
    pub const WORD_EXTRAS: usize = 2 * BIGRAM_RANK;

    /// Draws the weights from `random`.
    pub fn new(sizes: Sizes, random: &mut Random, device: Device) -> Self {
        let bigrams =
            Parameter::uniform("bigrams", &[BIGRAM_RANK, sizes.input()], 1, random, device);
        let layer = |at| {
            let inputs = if at == 1 { sizes.input() } else { sizes.hidden() };
            Linear::new(&format!("layer.{at}"), inputs, sizes.hidden(), random, device)
        };
        Self { bigrams, layers: (1..=AVERAGING_LAYERS).map(layer).collect(), sizes }
    }
}

impl Encoder for DeepAveraging {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        check_batch(batch, pass, self.sizes.input() + Self::WORD_EXTRAS)?;
        let widths = [self.sizes.input(), BIGRAM_RANK, BIGRAM_RANK].map(|width| width as i64);
        let word = batch.inputs().split_with_sizes(widths, 1);
        let ends =
            || batch.sentences().flat_map(|tokens| tokens.clone().map(move |at| (at, tokens.end)));
        let next = rows_of(&word[2], ends().map(|(at, end)| (at + 1).min(end - 1)));
        let has_next = column(ends().map(|(at, end)| f32::from(at + 1 < end)), next.device());
        let pool = |rows: &Tensor| Pooling::SumOverRoot.forward(rows, batch.lengths());
        let bigrams = pool(&(&word[1] * next * has_next));
        let pooled = pool(&word[0]).addmm(&bigrams, &self.bigrams);

        let first = self.layers[0].forward(&pooled).tanh();
        let deepen = |state: Tensor, layer: &Linear| layer.forward(&state).tanh() + state;
        Ok(Encoding::new(self.layers[1..].iter().fold(first, deepen), None))
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.layers.iter().flat_map(Linear::parameters).chain([self.bigrams.clone()]).collect()
    }

    fn output_size(&self) -> usize {
        self.sizes.hidden()
    }

    fn memory(&self, length: usize) -> usize {
        training_bytes(length * (self.sizes.input() + 2 * Self::WORD_EXTRAS))
    }
}

/// Two layers of the Transformer's encoder, with four heads and sinusoidal positions. A sentence is
/// the sum of its words' states, over the square root of its length.
#[derive(Debug)]
pub struct Transformer {
    projection: Linear,
    blocks: Vec<Block>,
    block_parameters: Vec<Parameter>,
    sizes: Sizes,
}

impl Transformer {
    /// Draws the weights from `random`. The hidden size must be a multiple of four.
    pub fn new(sizes: Sizes, random: &mut Random, device: Device) -> Result<Self, Error> {
        let size = sizes.hidden();
        if !size.is_multiple_of(HEADS) {
            let problem = format!("the Transformer's {HEADS} heads cannot share a size of {size}");
            return Err(Error::Setting(problem));
        }
        let projection = Linear::new("projection", sizes.input(), size, random, device);
        let last_gain = format!("layer.{TRANSFORMER_LAYERS}.output.LayerNorm.weight");
        let mut block_parameters = Vec::new();
        let mut draw = |name: &str, shape: &[usize]| {
            let constant = |value| Parameter::new(name, &vec![value; shape[0]], shape, device);
            let parameter = match shape {
                [_, inputs] => Parameter::uniform(name, shape, *inputs, random, device),
                _ if name.ends_with("bias") => constant(0.0),
                // With a gain of one, the dot products of sentences would start in the hundreds.
                _ if name == last_gain => constant((size as f32).sqrt().recip()),
                _ => constant(1.0),
            };
            Ok::<_, Infallible>(block_parameters.push_mut(parameter).shallow_clone())
        };
        let shape = BlockShape {
            size,
            heads: HEADS,
            inner_size: 4 * size,
            norm_epsilon: 1e-6,
            activation: Tensor::relu,
        };
        let block = |at| Block::new(&format!("layer.{at}"), shape, &mut draw);
        let Ok(blocks) = (1..=TRANSFORMER_LAYERS).map(block).collect();
        Ok(Self { projection, blocks, block_parameters, sizes })
    }
}

/// The sines and then the cosines of Vaswani et al. (2017, §3.5), `[tokens, size]`.
fn position_signals(positions: &Tensor, size: usize) -> Tensor {
    let rates = (0..size / 2).map(|unit| 1e-4_f32.powf(2.0 * unit as f32 / size as f32));
    let angles =
        positions.to_kind(Kind::Float).unsqueeze(1) * column(rates, positions.device()).tr();
    Tensor::cat(&[angles.sin(), angles.cos()], 1)
}

impl Encoder for Transformer {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        check_batch(batch, pass, self.sizes.input())?;
        let padding = Padding::new(batch.lengths(), batch.inputs().device());
        let mut states = self.projection.forward(batch.inputs()) * WORD_GAIN
            + position_signals(&padding.positions(), self.sizes.hidden());
        for block in &self.blocks {
            states = block.forward(&states, &padding, None).0;
        }
        Ok(Encoding::new(Pooling::SumOverRoot.forward(&states, batch.lengths()), None))
    }

    fn parameters(&self) -> Vec<Parameter> {
        [self.projection.parameters(), self.block_parameters.clone()].concat()
    }

    fn output_size(&self) -> usize {
        self.sizes.hidden()
    }

    fn memory(&self, length: usize) -> usize {
        // A long sentence makes the others of its batch as costly, by their padding.
        let attention = 16 * HEADS * length * length;
        training_bytes(TRANSFORMER_LAYERS * (length * 10 * self.sizes.hidden() + attention))
    }

    fn memory_alone(&self, length: usize, is_training: bool) -> usize {
        // One layer's scores and weights, and for autograd the weights of every layer.
        let matrices = 2 + if is_training { TRANSFORMER_LAYERS } else { 0 };
        length.saturating_mul(length).saturating_mul(matrices * HEADS * size_of::<f32>())
    }
}
