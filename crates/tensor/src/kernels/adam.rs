//! The arithmetic of one step of Adam (Kingma and Ba 2014), on slices.

use super::vectorised;

const MEAN_DECAY: f64 = 0.9;
pub(crate) const SQUARE_DECAY: f64 = 0.999;
const EPSILON: f64 = 1e-8;
/// Moments below this become zero: those of dead units would decay into slow subnormal numbers.
const NEGLIGIBLE: f32 = 1e-30;

/// One step of Adam.
#[derive(Debug, Clone, Copy)]
pub struct AdamStep {
    pub(crate) gradient_scale: f64,
    pub(crate) mean_decay: f64,
    /// The learning rate and ε with both bias corrections folded in (§2 of the paper).
    pub(crate) rate: f64,
    pub(crate) epsilon: f64,
}

impl AdamStep {
    /// Step number `step`, from 1. Each gradient is first multiplied by `gradient_scale`.
    pub fn new(learning_rate: f64, gradient_scale: f64, step: u64) -> Self {
        Self::with_mean_decay(MEAN_DECAY, learning_rate, gradient_scale, step)
    }

    /// A step whose β₁ is `mean_decay`, in place of the usual 0.9.
    pub fn with_mean_decay(
        mean_decay: f64,
        learning_rate: f64,
        gradient_scale: f64,
        step: u64,
    ) -> Self {
        let root = (1.0 - SQUARE_DECAY.powf(step as f64)).sqrt();
        let rate = learning_rate * root / (1.0 - mean_decay.powf(step as f64));
        Self { gradient_scale, mean_decay, rate, epsilon: EPSILON * root }
    }

    /// Updates the weights and their two moments in place.
    pub fn apply(self, [weights, means, squares]: [&mut [f32]; 3], gradients: &[f32]) {
        let blend = |old: f32, new: f32, decay: f64| {
            let blended = old + (1.0 - decay) as f32 * (new - old);
            if blended.abs() < NEGLIGIBLE { 0.0 } else { blended }
        };
        let values = weights.iter_mut().zip(means).zip(squares).zip(gradients);
        vectorised(
            #[inline(always)]
            || {
                for (((weight, mean), square), gradient) in values {
                    let gradient = gradient * self.gradient_scale as f32;
                    *mean = blend(*mean, gradient, self.mean_decay);
                    *square = blend(*square, gradient * gradient, SQUARE_DECAY);
                    *weight -= self.rate as f32 * *mean / (square.sqrt() + self.epsilon as f32);
                }
            },
        );
    }
}
