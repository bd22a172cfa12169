//! One Adam step on tensors: a single pass on the CPU, tensor operations elsewhere.

#![allow(unsafe_code)]

use std::slice;

use tch::{Device, Kind, Tensor};

use crate::kernels::{AdamStep, SQUARE_DECAY};

impl AdamStep {
    /// Updates `[weights, mean, square]` in place.
    pub(super) fn apply_to_tensors(self, state: [&Tensor; 3], gradient: &Tensor) {
        let count = gradient.numel();
        let is_plain = |tensor: &Tensor| {
            tensor.device() == Device::Cpu
                && tensor.kind() == Kind::Float
                && tensor.is_contiguous()
                && tensor.numel() == count
        };
        let tensors = [state[0], state[1], state[2], gradient];
        if count == 0 || !tensors.into_iter().all(is_plain) || overlap(tensors, count) {
            return self.apply_on_device(state, gradient);
        }
        // SAFETY: each tensor was just checked to be `count` contiguous floats in main memory, and
        // to overlap none of the others.
        let [weights, means, squares, gradients] = tensors
            .map(|tensor| unsafe { slice::from_raw_parts_mut(tensor.data_ptr().cast(), count) });
        self.apply([weights, means, squares], gradients);
    }

    fn apply_on_device(self, state: [&Tensor; 3], gradient: &Tensor) {
        let [mut weights, mut mean, mut square] = state.map(Tensor::detach);
        let gradient = gradient * self.gradient_scale;
        let _ = mean.lerp_(&gradient, 1.0 - self.mean_decay);
        let _ = square.lerp_(&gradient.square(), 1.0 - SQUARE_DECAY);
        weights -= mean * self.rate / (square.sqrt() + self.epsilon);
    }
}

/// Whether any two tensors of `count` contiguous floats share memory, as views of one tensor can.
fn overlap(tensors: [&Tensor; 4], count: usize) -> bool {
    let mut starts = tensors.map(|tensor| tensor.data_ptr().addr());
    starts.sort_unstable();
    starts.windows(2).any(|pair| pair[1] - pair[0] < count * size_of::<f32>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;

    #[test]
    fn views_of_one_tensor_overlap_only_if_they_share_a_value() {
        let whole = Tensor::from_slice(&[0_f32; 16]);
        for (last, expected) in [(12, false), (11, true), (4, true)] {
            let views = [8, 0, 4, last].map(|start| whole.narrow(0, start, 4));
            assert_eq!(overlap(views.each_ref(), 4), expected, "{last}");
        }
    }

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
        update.apply_to_tensors(one_pass.each_ref(), &gradient);
        update.apply_on_device(on_device.each_ref(), &gradient);
        for ((a, b), start) in one_pass.iter().zip(&on_device).zip(state()) {
            assert!(a.allclose(b, 1e-5, 1e-6, false) && !a.equal(&start));
        }
    }
}
