//! Layer normalisation (Ba et al. 2016).

use tch::{Device, Tensor};

use super::Parameter;

/// Gives the last dimension a mean of zero and a variance of one, and then a learned gain and bias.
#[derive(Debug)]
pub struct LayerNorm {
    gain: Parameter,
    bias: Parameter,
}

impl LayerNorm {
    /// Added to the variance.
    pub const EPSILON: f64 = 1e-5;

    /// `name.gain` starts at one, and `name.bias` at zero.
    pub fn new(name: &str, size: usize, device: Device) -> Self {
        let [gain, bias] = [("gain", 1.0), ("bias", 0.0)].map(|(part, value)| {
            Parameter::new(format!("{name}.{part}"), &vec![value; size], &[size], device)
        });
        Self { gain, bias }
    }

    /// Maps `[.., size]` to the same shape.
    pub fn forward(&self, input: &Tensor) -> Tensor {
        input.layer_norm(
            self.gain.size(),
            Some(&*self.gain),
            Some(&*self.bias),
            Self::EPSILON,
            false,
        )
    }

    /// Layer normalisation with no gain and no bias.
    pub fn standardise(input: &Tensor) -> Tensor {
        input.layer_norm::<Tensor>(
            [input.size()[input.dim() - 1]],
            None,
            None,
            Self::EPSILON,
            false,
        )
    }

    /// The gain and the bias.
    pub fn parameters(&self) -> Vec<Parameter> {
        vec![self.gain.clone(), self.bias.clone()]
    }
}
