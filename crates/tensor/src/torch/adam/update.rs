//! One Adam step on tensors: a single pass on the CPU, tensor operations elsewhere.

use rayon::prelude::*;
use tch::Tensor;

use crate::kernels::{AdamStep, SQUARE_DECAY};
use crate::with_floats;

/// The values in one thread's share of a large tensor. A smaller one is not worth waking threads for.
const TASK_VALUES: usize = 1 << 16;

impl AdamStep {
    /// Updates `[weights, mean, square]` in place, and zeroes `gradient`.
    pub(super) fn apply_to_tensors(self, state: [&Tensor; 3], gradient: &Tensor) {
        let tensors = [state[0], state[1], state[2], gradient];
        // If libtorch has the threads, its idle ones spin, and rayon's would only compete with them.
        let task = if tch::get_num_threads() == 1 { TASK_VALUES } else { usize::MAX };
        let done = with_floats(tensors, |slices| {
            let [weights, means, squares, gradients] =
                slices.map(|values| values.par_chunks_mut(task));
            let tasks = (weights, means, squares, gradients).into_par_iter();
            tasks.for_each(|(weights, means, squares, gradients)| {
                self.apply([weights, means, squares], gradients);
                gradients.fill(0.0);
            });
        });
        if done.is_none() {
            self.apply_on_device(state, gradient);
            let _ = gradient.detach().zero_();
        }
    }

    fn apply_on_device(self, state: [&Tensor; 3], gradient: &Tensor) {
        let [mut weights, mut mean, mut square] = state.map(Tensor::detach);
        let gradient = gradient * self.gradient_scale;
        let _ = mean.lerp_(&gradient, 1.0 - self.mean_decay);
        let _ = square.lerp_(&gradient.square(), 1.0 - SQUARE_DECAY);
        weights -= mean * self.rate / (square.sqrt() + self.epsilon);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;

    #[test]
    fn the_device_path_agrees_with_the_cpu_path() {
        let state = || {
            let mut random = Random::new(2);
            [(); 3].map(|()| Tensor::from_slice(&random.uniform(21, 1.0)).abs())
        };
        let one_pass = state();
        let on_device = state();
        let gradient = Tensor::from_slice(&Random::new(3).normal(21, 1.0));
        let update = AdamStep::new(0.1, 0.5, 3);
        update.apply_on_device(on_device.each_ref(), &gradient);
        update.apply_to_tensors(one_pass.each_ref(), &gradient);
        for ((a, b), start) in one_pass.iter().zip(&on_device).zip(state()) {
            assert!(a.allclose(b, 1e-5, 1e-6, false) && !a.equal(&start));
        }
    }
}
