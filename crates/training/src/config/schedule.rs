//! How a model is trained, and for how long.

use std::ops::Bound;

use compsem_tensor::{POSITIVE, check_range};
use serde::Serialize;

use super::{ClassWeights, DevMetric, is_default};
use crate::error::Error;

/// About the spread of GloVe's components, so that one learning rate suits both.
pub(crate) const RANDOM_DEVIATION: f32 = 0.4;

/// How training proceeds. The thesis gives the batch size and the optimiser, but no rate.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Schedule {
    /// The most passes over the training data.
    pub epochs: usize,
    /// How many epochs without a better dev score end the training.
    pub patience: f64,
    /// About how many examples lie between two scorings on dev. Each epoch also ends with one.
    pub check_every: usize,
    /// The number of examples in a step.
    pub batch_size: usize,
    /// The update rule.
    pub optimiser: Optimiser,
    /// The optimiser's step size.
    pub learning_rate: f64,
    /// The number of epochs over which the step size halves, by exponential decay.
    pub half_life: Option<f64>,
    /// The share of all the steps over which the step size rises from zero. It then falls in a line,
    /// to zero at the end of the last epoch. So a run with this cannot be given more epochs later.
    #[serde(skip_serializing_if = "is_default")]
    pub warm_up: Option<f64>,
    /// With Adam, the head's step size is this many times that of the rest.
    #[serde(skip_serializing_if = "is_one")]
    pub head_rate_factor: f64,
    /// Each step shrinks the weight matrices by this times the step size, as in AdamW (Loshchilov
    /// and Hutter 2019). Word vectors, biases and gains are left alone.
    #[serde(skip_serializing_if = "is_default")]
    pub weight_decay: f64,
    /// Whether the first epoch takes the examples in the order given, such as the easy ones first.
    pub curriculum: bool,
    /// Whether the word vectors stay as they start.
    pub freeze_words: bool,
    /// The norm to which larger gradients are clipped.
    pub max_gradient_norm: f64,
    /// The seed of the first weights and of the order of the examples.
    pub seed: u64,
    /// The standard deviation of word vectors that start at random.
    #[serde(skip_serializing_if = "is_usual_deviation")]
    pub word_deviation: f32,
    /// How much each of a classifier's labels counts.
    #[serde(skip_serializing_if = "is_default")]
    pub class_weights: ClassWeights,
    /// What picks the classifier to keep. `None` means accuracy or, if the labels have weights,
    /// macro-F1. For two labels that are balanced [automatically](ClassWeights::Auto) it means AUC.
    #[serde(skip_serializing_if = "is_default")]
    pub dev_metric: Option<DevMetric>,
}

fn is_one(factor: &f64) -> bool {
    *factor == 1.0
}

fn is_usual_deviation(deviation: &f32) -> bool {
    *deviation == RANDOM_DEVIATION
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            epochs: 20,
            patience: 2.0,
            check_every: 25_000,
            batch_size: 16,
            optimiser: Optimiser::Adam,
            learning_rate: Optimiser::Adam.usual_rate(),
            half_life: None,
            warm_up: None,
            head_rate_factor: 1.0,
            weight_decay: 0.0,
            curriculum: false,
            freeze_words: false,
            max_gradient_norm: 5.0,
            seed: 1,
            word_deviation: RANDOM_DEVIATION,
            class_weights: ClassWeights::Auto,
            dev_metric: None,
        }
    }
}

impl Schedule {
    /// The size of a step that starts after `epochs_done`, and whose middle is this `share` of the
    /// way through all the epochs.
    pub(crate) fn rate_at(&self, epochs_done: f64, share: f64) -> f64 {
        let decay = self.half_life.map_or(1.0, |epochs| 0.5_f64.powf(epochs_done / epochs));
        let ramp = |peak: f64| (share / peak).min((1.0 - share) / (1.0 - peak)).max(0.0);
        self.learning_rate * decay * self.warm_up.map_or(1.0, ramp)
    }

    pub(crate) fn checks_per_epoch(&self, examples: usize) -> usize {
        (examples / self.check_every).max(1)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let above_zero = Bound::Excluded(0.0);
        let highest_rate = Bound::Included(1000.0 * self.optimiser.usual_rate());
        check_range("the number of epochs", self.epochs, 1..)?;
        check_range("the patience", self.patience, (above_zero, Bound::Unbounded))?;
        check_range("the number of examples between checks", self.check_every, 1..)?;
        check_range("the batch size", self.batch_size, 1..)?;
        check_range("the learning rate", self.learning_rate, (above_zero, highest_rate))?;
        check_range("the half-life", self.half_life, POSITIVE)?;
        check_range("the warm-up", self.warm_up, 0.0..1.0)?;
        check_range("the factor of the head's rate", self.head_rate_factor, POSITIVE)?;
        check_range("the weight decay", self.weight_decay, 0.0..1.0 / self.learning_rate)?;
        check_range("the gradient norm", self.max_gradient_norm, (above_zero, Bound::Unbounded))?;
        check_range("the deviation of the word vectors", self.word_deviation, 0.0..=100.0)?;
        Ok(())
    }
}

/// How gradients change the weights.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Optimiser {
    /// Adam, which the thesis uses for inference (§7.2.1).
    #[default]
    Adam,
    /// Plain gradient descent on the batch's mean loss, as for the reverse dictionary (§7.2.2).
    Sgd,
}

impl Optimiser {
    /// A learning rate to start from. The thesis gives none.
    pub fn usual_rate(self) -> f64 {
        match self {
            Self::Adam => 0.001,
            Self::Sgd => 8.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warm_up_rises_to_the_rate_and_then_falls_to_zero() {
        let schedule = Schedule { learning_rate: 1.0, warm_up: Some(0.2), ..Schedule::default() };
        for (share, expected) in [(0.05, 0.25), (0.2, 1.0), (0.6, 0.5), (1.0, 0.0)] {
            assert!((schedule.rate_at(0.0, share) - expected).abs() < 1e-12, "{share}");
        }
        assert_eq!(Schedule { warm_up: Some(0.0), ..schedule }.rate_at(0.0, 0.25), 0.75);
    }
}
