//! The energy of a candidate (eq. 7.1).

use std::fmt;

use compsem_tensor::{Device, Linear, Parameter, Random, Tensor, quick_gelu};

/// Added to a squared norm, so that a zero vector has a cosine of zero.
pub(crate) const NORM_FLOOR: f32 = 1e-12;

/// Gives each candidate an energy.
pub trait Scorer {
    /// Maps outputs `[candidates, hidden]` to energies `[candidates]`.
    fn energies(&self, outputs: &Tensor) -> Tensor;

    /// Everything that training changes.
    fn parameters(&self) -> Vec<Parameter> {
        Vec::new()
    }

    /// This scorer, if it is the one that the fused back end implements.
    fn as_cosine(&self) -> Option<&CosineScorer> {
        None
    }
}

impl fmt::Debug for dyn Scorer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Scorer").finish_non_exhaustive()
    }
}

/// Makes a scorer of vectors with the given length, with weights drawn from the generator.
pub type NewScorer = fn(usize, &mut Random, Device) -> Box<dyn Scorer>;

/// The cosine between a candidate's output and a learned query (eq. 7.1).
#[derive(Debug)]
pub struct CosineScorer {
    query: Parameter,
}

impl CosineScorer {
    /// Draws a query in a random direction, of about unit length.
    pub fn new(hidden_size: usize, random: &mut Random, device: Device) -> Self {
        let values = random.normal(hidden_size, (hidden_size as f32).sqrt().recip());
        Self { query: Parameter::new("scorer.query", &values, &[hidden_size], device) }
    }

    pub(crate) fn unit_query(&self) -> Tensor {
        &*self.query * inverse_norms(&self.query)
    }
}

impl Scorer for CosineScorer {
    fn energies(&self, outputs: &Tensor) -> Tensor {
        outputs.mv(&self.unit_query()) * inverse_norms(outputs)
    }

    fn parameters(&self) -> Vec<Parameter> {
        vec![self.query.clone()]
    }

    fn as_cosine(&self) -> Option<&CosineScorer> {
        Some(self)
    }
}

fn inverse_norms(vectors: &Tensor) -> Tensor {
    (vectors.square().sum_dim_intlist(-1, false, None) + f64::from(NORM_FLOOR)).rsqrt()
}

/// A network with one hidden layer in place of the cosine (§7.4).
#[derive(Debug)]
pub struct MlpScorer {
    hidden: Linear,
    /// The output layer has no bias, which a softmax would ignore.
    output: Parameter,
}

impl MlpScorer {
    /// Draws a network from `inputs` values through `width` GELU units to one energy.
    pub fn new(inputs: usize, width: usize, random: &mut Random, device: Device) -> Self {
        Self {
            hidden: Linear::new("scorer.hidden", inputs, width, random, device),
            output: Parameter::uniform("scorer.output", &[width], width, random, device),
        }
    }
}

impl Scorer for MlpScorer {
    fn energies(&self, outputs: &Tensor) -> Tensor {
        quick_gelu(&self.hidden.forward(outputs)).mv(&self.output)
    }

    /// The hidden layer's weight and bias, and then the output's weights.
    fn parameters(&self) -> Vec<Parameter> {
        [self.hidden.parameters(), vec![self.output.clone()]].concat()
    }
}
