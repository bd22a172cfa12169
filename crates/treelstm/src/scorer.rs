//! Weighing the candidates for a span (eq. 7.1 and 7.2).

use compsem_tensor::{Device, Parameter, Random, Tensor};

use crate::Error;

/// Added to a squared norm, so that a zero vector has a cosine of zero.
pub(crate) const NORM_FLOOR: f32 = 1e-12;

/// Gives each candidate an energy.
pub trait Scorer {
    /// Maps outputs `[candidates, hidden]` to energies `[candidates]`.
    fn energies(&self, outputs: &Tensor) -> Tensor;

    /// This scorer, if it is the one that the fused back end implements.
    fn as_cosine(&self) -> Option<&CosineScorer> {
        None
    }
}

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

    /// `scorer.query` (q).
    pub fn parameters(&self) -> Vec<Parameter> {
        vec![self.query.clone()]
    }

    pub(crate) fn unit_query(&self) -> Tensor {
        &*self.query * inverse_norms(&self.query)
    }
}

impl Scorer for CosineScorer {
    fn energies(&self, outputs: &Tensor) -> Tensor {
        outputs.mv(&self.unit_query()) * inverse_norms(outputs)
    }

    fn as_cosine(&self) -> Option<&CosineScorer> {
        Some(self)
    }
}

fn inverse_norms(vectors: &Tensor) -> Tensor {
    (vectors.square().sum_dim_intlist(-1, false, None) + f64::from(NORM_FLOOR)).rsqrt()
}

/// How energies become the weights of a span's candidates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mixing {
    pub(crate) temperature: f64,
    pub(crate) straight_through: bool,
}

impl Mixing {
    /// The softmax of eq. 7.2. The temperature must be finite and at least 1e-6.
    pub fn soft(temperature: f64) -> Result<Self, Error> {
        if !(1e-6..f64::INFINITY).contains(&temperature) {
            return Err(Error::Setting(format!(
                "the temperature must be at least 1e-6, not {temperature}"
            )));
        }
        Ok(Self { temperature, straight_through: false })
    }

    /// The best candidate alone going forward, and the softmax going back (§8.1.2).
    pub fn straight_through(temperature: f64) -> Result<Self, Error> {
        Ok(Self { straight_through: true, ..Self::soft(temperature)? })
    }
}
