//! The affine layer.

use tch::{Device, Tensor};

use super::Parameter;
use crate::Random;

/// The affine map `x ↦ W x + b`.
#[derive(Debug)]
pub struct Linear {
    /// W, of shape `[outputs, inputs]`.
    weight: Parameter,
    bias: Parameter,
}

impl Linear {
    /// Draws `name.weight` uniformly from ±1/√`inputs`; `name.bias` starts at zero.
    pub fn new(
        name: &str,
        inputs: usize,
        outputs: usize,
        random: &mut Random,
        device: Device,
    ) -> Self {
        let shape = [outputs, inputs];
        Self {
            weight: Parameter::uniform(format!("{name}.weight"), &shape, inputs, random, device),
            bias: Parameter::new(format!("{name}.bias"), &vec![0.0; outputs], &[outputs], device),
        }
    }

    /// Maps `[batch, inputs]` to `[batch, outputs]`.
    pub fn forward(&self, input: &Tensor) -> Tensor {
        input.linear(&self.weight, Some(&*self.bias))
    }

    /// The weight and the bias.
    pub fn parameters(&self) -> Vec<Parameter> {
        vec![self.weight.clone(), self.bias.clone()]
    }
}
