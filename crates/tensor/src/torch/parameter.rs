//! Named, trainable tensors.

use std::ops::Deref;

use tch::{Device, Kind, Tensor};

use crate::Random;

/// A named `f32` tensor that autograd tracks. Clones share the values and the gradient.
#[derive(Debug)]
pub struct Parameter {
    name: String,
    values: Tensor,
}

impl Parameter {
    /// Copies row-major `values` to `device`. The gradient starts at zero.
    ///
    /// # Panics
    /// If `values` does not fill `shape`.
    pub fn new(name: impl Into<String>, values: &[f32], shape: &[usize], device: Device) -> Self {
        let shape: Vec<i64> = shape.iter().map(|&size| size as i64).collect();
        let values = Tensor::from_slice(values).view(&shape[..]).to_device(device);
        let values = values.detach().set_requires_grad(true);
        // Only a backward pass can allocate a gradient, and hand-written sweeps add to it in place.
        tch::with_grad(|| (values.sum(Kind::Float) * 0.0).backward());
        Self { name: name.into(), values }
    }

    /// Takes over a table whose rows learn by [`RowGradient`](super::RowGradient)s. Autograd does
    /// not track it, so it has no gradient of its own size.
    pub fn table(name: impl Into<String>, values: Tensor) -> Self {
        Self { name: name.into(), values }
    }

    /// Draws the values uniformly from ±1/√`inputs`.
    pub fn uniform(
        name: impl Into<String>,
        shape: &[usize],
        inputs: usize,
        random: &mut Random,
        device: Device,
    ) -> Self {
        let values = random.uniform(shape.iter().product(), (inputs as f32).sqrt().recip());
        Self::new(name, &values, shape, device)
    }

    /// The name under which the parameter is saved.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Adds a row-major gradient that was computed outside autograd.
    ///
    /// # Panics
    /// If `gradient` has another size than the parameter.
    pub fn add_gradient(&self, gradient: &[f32]) {
        let mut total = self.values.grad();
        total += Tensor::from_slice(gradient).view_as(&total).to_device(total.device());
    }
}

impl Clone for Parameter {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), values: self.values.shallow_clone() }
    }
}

impl Deref for Parameter {
    type Target = Tensor;

    fn deref(&self) -> &Tensor {
        &self.values
    }
}

/// Copies a tensor from any device as row-major `f32` values.
pub fn to_vec(tensor: &Tensor) -> Vec<f32> {
    let count = tensor.numel();
    let mut values = vec![0.0; count];
    tensor.detach().to_kind(Kind::Float).copy_data(&mut values, count);
    values
}
