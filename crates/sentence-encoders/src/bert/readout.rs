//! From the last layer's states to a text's vector.

use compsem_tensor::{Device, Ragged, Tensor, rows_of};

use super::Error;
use super::config::gelu;
use super::weights::WeightFiles;
use crate::layers::column;

/// A way to make one vector of a text's states, among which are those of `[CLS]` and `[SEP]`.
#[derive(Debug, Clone, Copy)]
pub(super) enum Pooling {
    First,
    Last,
    Max,
    Mean,
    /// The sum, over the square root of the number of pieces.
    SumOverRoot,
    /// The mean in which the nth piece has weight n.
    WeightedMean,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Activation {
    Identity,
    Tanh,
    Relu,
    Gelu,
    Sigmoid,
}

/// A fully connected layer. `W` is its weights' files until they are loaded.
#[derive(Debug)]
pub(super) struct Dense<W> {
    pub(super) inputs: usize,
    pub(super) outputs: usize,
    pub(super) has_bias: bool,
    pub(super) activation: Activation,
    pub(super) weights: W,
}

#[derive(Debug)]
pub(super) struct DenseWeights {
    matrix: Tensor,
    bias: Option<Tensor>,
}

#[derive(Debug)]
pub(super) enum Step<W> {
    Dense(Dense<W>),
    /// Scales the vector to length one.
    Normalise,
}

#[derive(Debug)]
pub(super) struct Readout<W> {
    /// Their vectors are joined end to end.
    pub(super) poolings: Vec<Pooling>,
    pub(super) steps: Vec<Step<W>>,
    /// How many numbers are kept from the start of the result.
    pub(super) size: usize,
}

impl Readout<WeightFiles> {
    pub(super) fn mean(size: usize) -> Self {
        Self { poolings: vec![Pooling::Mean], steps: Vec::new(), size }
    }

    pub(super) fn load(&self, device: Device) -> Result<Readout<DenseWeights>, Error> {
        let load = |step: &Step<WeightFiles>| match step {
            Step::Dense(dense) => dense.load(device).map(Step::Dense),
            Step::Normalise => Ok(Step::Normalise),
        };
        let steps = self.steps.iter().map(load).collect::<Result<_, _>>()?;
        Ok(Readout { poolings: self.poolings.clone(), steps, size: self.size })
    }
}

impl Readout<DenseWeights> {
    /// From the states of texts that lie end to end, `[pieces, state size]`, to `[texts, size]`.
    pub(super) fn forward(&self, states: &Tensor, lengths: &[usize]) -> Tensor {
        let pooled = self.poolings.iter().map(|pooling| pooling.forward(states, lengths));
        let mut vectors = Tensor::cat(&pooled.collect::<Vec<_>>(), 1);
        for step in &self.steps {
            vectors = match step {
                Step::Dense(dense) => dense.forward(&vectors),
                Step::Normalise => {
                    &vectors / vectors.norm_scalaropt_dim(2, [1], true).clamp_min(1e-12)
                }
            };
        }
        vectors.narrow(1, 0, self.size as i64)
    }
}

impl Pooling {
    fn forward(self, states: &Tensor, lengths: &[usize]) -> Tensor {
        let device = states.device();
        let sum = |rows: &Tensor| Ragged::new(lengths, device).sum(rows);
        let counts = column(lengths.iter().map(|&length| length as f32), device);
        let spans = lengths.iter().scan(0, |end, &length| {
            *end += length;
            Some(*end - length..*end)
        });
        match self {
            Self::First => rows_of(states, spans.map(|span| span.start)),
            Self::Last => rows_of(states, spans.map(|span| span.end - 1)),
            Self::Max => {
                let texts =
                    spans.map(|span| states.narrow(0, span.start as i64, span.len() as i64));
                Tensor::stack(&texts.map(|text| text.amax([0], false)).collect::<Vec<_>>(), 0)
            }
            Self::Mean => sum(states) / counts,
            Self::SumOverRoot => sum(states) / counts.sqrt(),
            Self::WeightedMean => {
                let places = lengths.iter().flat_map(|&length| 1..=length);
                let weights = column(places.map(|place| place as f32), device);
                sum(&(states * &weights)) / sum(&weights)
            }
        }
    }
}

impl Dense<WeightFiles> {
    fn load(&self, device: Device) -> Result<Dense<DenseWeights>, Error> {
        let &Self { inputs, outputs, has_bias, activation, .. } = self;
        let file = self.weights.open(device)?;
        let weights = DenseWeights {
            matrix: file.tensor("linear.weight", &[outputs, inputs])?,
            bias: has_bias.then(|| file.tensor("linear.bias", &[outputs])).transpose()?,
        };
        Ok(Dense { inputs, outputs, has_bias, activation, weights })
    }
}

impl Dense<DenseWeights> {
    fn forward(&self, vectors: &Tensor) -> Tensor {
        let sums = vectors.linear(&self.weights.matrix, self.weights.bias.as_ref());
        match self.activation {
            Activation::Identity => sums,
            Activation::Tanh => sums.tanh(),
            Activation::Relu => sums.relu(),
            Activation::Gelu => gelu(&sums),
            Activation::Sigmoid => sums.sigmoid(),
        }
    }
}
