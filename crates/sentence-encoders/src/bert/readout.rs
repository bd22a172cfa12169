//! The steps from the last layer's states to a text's vector.

use compsem_tensor::{Device, Tensor};

use crate::layers::Pooling;

#[derive(Debug)]
pub(super) enum Step {
    /// A fully connected layer.
    Dense { weight: Tensor, bias: Tensor, activation: fn(&Tensor) -> Tensor },
    /// Scales the vector to length one.
    Normalise,
}

#[derive(Debug)]
pub(super) struct Readout {
    /// The vectors of these poolings are concatenated.
    pub(super) poolings: Vec<Pooling>,
    pub(super) steps: Vec<Step>,
    /// How many numbers are kept from the start of the result.
    pub(super) size: usize,
}

impl Readout {
    /// The mean of states of this `size`.
    pub(super) fn mean(size: usize) -> Self {
        Self { poolings: vec![Pooling::Mean], steps: Vec::new(), size }
    }

    pub(super) fn to_device(&self, device: Device) -> Self {
        let steps = self.steps.iter().map(|step| match *step {
            Step::Dense { ref weight, ref bias, activation } => {
                Step::Dense { weight: weight.to(device), bias: bias.to(device), activation }
            }
            Step::Normalise => Step::Normalise,
        });
        Self { poolings: self.poolings.clone(), steps: steps.collect(), size: self.size }
    }

    /// Maps the states of texts that lie end to end, `[pieces, state size]`, to `[texts, size]`.
    pub(super) fn forward(&self, states: &Tensor, lengths: &[usize]) -> Tensor {
        let pooled = self.poolings.iter().map(|pooling| pooling.forward(states, lengths));
        let mut vectors = Tensor::cat(&pooled.collect::<Vec<_>>(), 1);
        for step in &self.steps {
            vectors = match step {
                Step::Dense { weight, bias, activation } => {
                    activation(&vectors.linear(weight, Some(bias)))
                }
                Step::Normalise => {
                    &vectors / vectors.norm_scalaropt_dim(2, [1], true).clamp_min(1e-12)
                }
            };
        }
        vectors.narrow(1, 0, self.size as i64)
    }
}
