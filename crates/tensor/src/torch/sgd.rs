//! Plain stochastic gradient descent.

use super::Parameter;
use super::gradients::{RowGradient, clipping_scale};
use crate::Error;

/// Gradient descent with clipping. It has no state to save.
#[derive(Debug)]
pub struct Sgd {
    dense: Vec<Parameter>,
    table: Option<Parameter>,
    max_norm: f64,
}

impl Sgd {
    /// Takes the same arguments as [`Adam::new`](super::Adam::new).
    pub fn new(dense: Vec<Parameter>, table: Option<Parameter>, max_norm: f64) -> Self {
        Self { dense, table, max_norm }
    }

    /// Takes one step and zeroes the dense gradients. `rows` is ignored when there is no table.
    pub fn step(&mut self, rows: Option<&RowGradient>, learning_rate: f64) -> Result<(), Error> {
        let _guard = tch::no_grad_guard();
        let table = self.table.as_ref().zip(rows);
        let gradients: Vec<_> = self.dense.iter().map(|parameter| parameter.grad()).collect();
        let rate =
            learning_rate * clipping_scale(&gradients, table.map(|(_, rows)| rows), self.max_norm)?;
        for (parameter, mut gradient) in self.dense.iter().zip(gradients) {
            gradient *= rate;
            let _ = parameter.detach().g_sub_(&gradient);
            let _ = gradient.zero_();
        }
        if let Some((table, gradient)) = table {
            let _ = table.detach().index_add_(0, &gradient.rows, &(&gradient.values * -rate));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use tch::{Device, Tensor};

    use super::*;
    use crate::to_vec;

    #[test]
    fn dense_and_row_gradients_are_clipped_together() {
        let [dense, table] = [&[1][..], &[2, 1]]
            .map(|shape| Parameter::new("w", &[1.0; 2][..shape[0]], shape, Device::Cpu));
        dense.add_gradient(&[6.0]);
        let rows = RowGradient::new(
            Tensor::from_slice(&[1_i64]),
            Tensor::from_slice(&[8_f32]).view([1, 1]),
        );
        Sgd::new(vec![dense.clone()], Some(table.clone()), 5.0).step(Some(&rows), 0.5).unwrap();
        assert_eq!(
            [to_vec(&dense), to_vec(&table), to_vec(&dense.grad())].concat(),
            [-0.5, 1.0, -1.0, 0.0]
        );
    }
}
