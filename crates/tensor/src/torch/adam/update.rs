//! The arithmetic of one Adam step: a single pass on the CPU, tensor operations elsewhere.

#![allow(unsafe_code)]

use std::slice;

use pulp::{Simd, WithSimd};
use tch::{Device, Kind, Tensor};

use crate::kernels::dispatch;

const MEAN_DECAY: f64 = 0.9;
const SQUARE_DECAY: f64 = 0.999;
const EPSILON: f64 = 1e-8;
/// Moments below this become zero: those of dead units would decay into slow subnormal numbers.
const NEGLIGIBLE: f32 = 1e-30;

#[derive(Clone, Copy)]
pub(super) struct Update {
    gradient_scale: f64,
    /// The learning rate and ε with both bias corrections folded in (§2 of the paper).
    rate: f64,
    epsilon: f64,
}

impl Update {
    pub(super) fn new(learning_rate: f64, gradient_scale: f64, step: u64) -> Self {
        let root = (1.0 - SQUARE_DECAY.powf(step as f64)).sqrt();
        let rate = learning_rate * root / (1.0 - MEAN_DECAY.powf(step as f64));
        Self { gradient_scale, rate, epsilon: EPSILON * root }
    }

    /// Updates `[weights, mean, square]` in place. The four tensors must not share memory.
    pub(super) fn apply(self, state: [&Tensor; 3], gradient: &Tensor) {
        let count = gradient.numel();
        let is_plain = |tensor: &Tensor| {
            tensor.device() == Device::Cpu
                && tensor.kind() == Kind::Float
                && tensor.is_contiguous()
                && tensor.numel() == count
        };
        if count == 0 || !state.into_iter().chain([gradient]).all(is_plain) {
            return self.apply_on_device(state, gradient);
        }
        // SAFETY: each tensor was just checked to be `count` contiguous floats in main memory. The
        // optimiser made the moments itself, and autograd the gradient, so none overlaps another.
        let (state, gradient) = unsafe {
            (
                state.map(|tensor| slice::from_raw_parts_mut(tensor.data_ptr().cast(), count)),
                slice::from_raw_parts(gradient.data_ptr().cast(), count),
            )
        };
        dispatch(OnePass { update: self, state, gradient });
    }

    fn apply_on_device(self, state: [&Tensor; 3], gradient: &Tensor) {
        let [mut weights, mut mean, mut square] = state.map(Tensor::detach);
        let gradient = gradient * self.gradient_scale;
        let _ = mean.lerp_(&gradient, 1.0 - MEAN_DECAY);
        let _ = square.lerp_(&gradient.square(), 1.0 - SQUARE_DECAY);
        weights -= mean * self.rate / (square.sqrt() + self.epsilon);
    }
}

struct OnePass<'a> {
    update: Update,
    state: [&'a mut [f32]; 3],
    gradient: &'a [f32],
}

impl WithSimd for OnePass<'_> {
    type Output = ();

    /// A plain loop, which the compiler vectorises for the chosen instruction set.
    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let Update { gradient_scale, rate, epsilon } = self.update;
        let blend = |old: f32, new: f32, decay: f64| {
            let blended = old + (1.0 - decay) as f32 * (new - old);
            if blended.abs() < NEGLIGIBLE { 0.0 } else { blended }
        };
        let [weights, means, squares] = self.state;
        for (((weight, mean), square), gradient) in
            weights.iter_mut().zip(means).zip(squares).zip(self.gradient)
        {
            let gradient = gradient * gradient_scale as f32;
            *mean = blend(*mean, gradient, MEAN_DECAY);
            *square = blend(*square, gradient * gradient, SQUARE_DECAY);
            *weight -= rate as f32 * *mean / (square.sqrt() + epsilon as f32);
        }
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
        let (one_pass, on_device) = (state(), state());
        let gradient = Tensor::from_slice(&Random::new(3).normal(21, 1.0));
        let update = Update::new(0.1, 0.5, 3);
        update.apply(one_pass.each_ref(), &gradient);
        update.apply_on_device(on_device.each_ref(), &gradient);
        for ((a, b), start) in one_pass.iter().zip(&on_device).zip(state()) {
            assert!(a.allclose(b, 1e-5, 1e-6, false) && !a.equal(&start));
        }
    }
}
