//! Adam (Kingma and Ba 2014) for dense parameters and for rows of a table.

mod update;

use tch::Tensor;

use super::Parameter;
use super::gradients::{RowGradient, clipping_scale};
use crate::kernels::AdamStep;
use crate::{Error, TensorFile};

#[derive(Debug)]
struct Slot {
    parameter: Parameter,
    mean: Tensor,
    square: Tensor,
    rate_factor: f64,
}

impl Slot {
    fn new(parameter: Parameter) -> Self {
        let [mean, square] = [(); 2].map(|()| parameter.zeros_like());
        Self { parameter, mean, square, rate_factor: 1.0 }
    }

    fn moments(&self) -> [(String, &Tensor); 2] {
        let name = self.parameter.name();
        [(format!("adam.mean.{name}"), &self.mean), (format!("adam.square.{name}"), &self.square)]
    }
}

/// Adam with gradient clipping and a state that can be saved.
///
/// The table's update is lazy, as in DyNet: a row's moments decay only on steps that use the row.
#[derive(Debug)]
pub struct Adam {
    dense: Vec<Slot>,
    table: Option<Slot>,
    max_norm: f64,
    steps: u64,
}

impl Adam {
    /// Optimises `dense` from their autograd gradients, and `table` from [`RowGradient`]s.
    /// All gradients together are scaled down to `max_norm` when their norm is above it.
    pub fn new(dense: Vec<Parameter>, table: Option<Parameter>, max_norm: f64) -> Self {
        let dense = dense.into_iter().map(Slot::new).collect();
        Self { dense, table: table.map(Slot::new), max_norm, steps: 0 }
    }

    /// Multiplies the learning rate of these dense parameters by `factor`.
    pub fn hasten(&mut self, parameters: &[Parameter], factor: f64) {
        for slot in &mut self.dense {
            if parameters.iter().any(|parameter| parameter.name() == slot.parameter.name()) {
                slot.rate_factor = factor;
            }
        }
    }

    /// Takes one step and zeroes the gradients. `rows` is ignored when there is no table.
    pub fn step(&mut self, rows: Option<&RowGradient>, learning_rate: f64) -> Result<(), Error> {
        let _guard = tch::no_grad_guard();
        let table = self.table.as_ref().zip(rows);
        let gradients: Vec<Tensor> = self.dense.iter().map(|slot| slot.parameter.grad()).collect();
        let scale = clipping_scale(&gradients, table.map(|(_, rows)| rows), self.max_norm)?;
        self.steps += 1;
        let update = AdamStep::new(learning_rate, scale, self.steps);
        for (slot, gradient) in self.dense.iter().zip(gradients) {
            let update = AdamStep { rate: update.rate * slot.rate_factor, ..update };
            update.apply_to_tensors([&slot.parameter, &slot.mean, &slot.square], &gradient);
        }
        if let Some((slot, gradient)) = table {
            let whole: [&Tensor; 3] = [&slot.parameter, &slot.mean, &slot.square];
            let used = whole.map(|tensor| tensor.index_select(0, &gradient.rows));
            update.apply_to_tensors(used.each_ref(), &gradient.values);
            for (whole, used) in whole.into_iter().zip(&used) {
                let _ = whole.detach().index_copy_(0, &gradient.rows, used);
            }
        }
        Ok(())
    }

    /// Stores the moments and the step count, but not the parameters.
    pub fn save(&self, file: &mut TensorFile) {
        for (name, moment) in self.slots().flat_map(Slot::moments) {
            file.insert(&name, moment);
        }
        file.set_metadata(STEPS_KEY, self.steps.to_string());
    }

    /// Restores what [`save`](Self::save) stored.
    pub fn restore(&mut self, file: &TensorFile) -> Result<(), Error> {
        for (name, moment) in self.slots().flat_map(Slot::moments) {
            file.copy_into(&name, moment)?;
        }
        let steps = file.metadata(STEPS_KEY).and_then(|steps| steps.parse().ok());
        self.steps =
            steps.ok_or_else(|| Error::Format(format!("its header has no `{STEPS_KEY}`")))?;
        Ok(())
    }

    fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.dense.iter().chain(&self.table)
    }
}

const STEPS_KEY: &str = "adam.steps";

#[cfg(test)]
mod tests {
    use tch::nn::{self, OptimizerConfig};
    use tch::{Device, Kind};

    use super::*;
    use crate::{Random, to_vec};

    #[test]
    fn dense_steps_agree_with_libtorch() {
        let start = Random::new(1).normal(37, 1.0);
        let ours = Parameter::new("w", &start, &[37], Device::Cpu);
        let mut adam = Adam::new(vec![ours.clone()], None, 5.0);
        let store = nn::VarStore::new(Device::Cpu);
        let theirs = store.root().var_copy("w", &Tensor::from_slice(&start));
        let mut reference = nn::Adam::default().build(&store, 0.05).unwrap();
        // The gradient's norm starts above the limit and ends below it.
        for _ in 0..40 {
            ours.square().sum(Kind::Float).backward();
            adam.step(None, 0.05).unwrap();
            reference.backward_step_clip_norm(&theirs.square().sum(Kind::Float), 5.0);
        }
        assert!(ours.allclose(&theirs, 1e-4, 1e-5, false));
    }

    #[test]
    fn a_table_moves_only_the_rows_used_and_as_a_dense_parameter_would() {
        let table = Parameter::new("t", &[1.0, 2.0, 3.0, 4.0], &[2, 2], Device::Cpu);
        let dense = Parameter::new("d", &[3.0, 4.0], &[2], Device::Cpu);
        let mut adam = Adam::new(vec![dense.clone()], Some(table.clone()), 5.0);
        for gradient in [[1f32, -2.0], [9.0, 0.5]] {
            dense.add_gradient(&gradient);
            let rows = RowGradient::new(
                Tensor::from_slice(&[1i64]),
                Tensor::from_slice(&gradient).view([1, 2]),
            );
            adam.step(Some(&rows), 0.1).unwrap();
        }
        assert_ne!(to_vec(&dense), [3.0, 4.0]);
        assert_eq!(to_vec(&table), [vec![1.0, 2.0], to_vec(&dense)].concat());
    }

    #[test]
    fn a_gradient_that_is_not_finite_changes_nothing() {
        let weight = Parameter::new("w", &[1.0], &[1], Device::Cpu);
        weight.add_gradient(&[f32::NAN]);
        let result = Adam::new(vec![weight.clone()], None, 5.0).step(None, 0.1);
        assert!(matches!(result, Err(Error::NonFiniteGradient)));
        assert_eq!(to_vec(&weight), [1.0]);
    }
}
