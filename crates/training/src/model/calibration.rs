//! Fitting a classifier's probabilities to its dev set.

use compsem_eval_metrics::fit_temperature;
use compsem_tensor::{Tensor, to_vec};
use serde::{Deserialize, Serialize};

use super::SentenceModel;
use super::classification::likeliest;
use crate::data::Dataset;
use crate::error::Error;

/// Fewer dev examples than this say too little about the probabilities to change them.
const FEWEST_EXAMPLES: usize = 20;
/// The most that the logits are shifted, as a multiple of the class weights' logarithms.
const MAX_SHIFT: f32 = 4.0;
const BISECTIONS: usize = 16;

/// The logits become (logits + offsets) / temperature.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Calibration {
    pub(crate) offsets: Vec<f32>,
    pub(crate) temperature: f64,
}

impl Calibration {
    pub(super) fn apply(&self, logits: &Tensor) -> Tensor {
        (logits + Tensor::from_slice(&self.offsets).to_device(logits.device())) / self.temperature
    }
}

fn shifted(logits: &[f32], offsets: &[f32]) -> Vec<f32> {
    logits.iter().zip(offsets.iter().cycle()).map(|(logit, offset)| logit + offset).collect()
}

/// The offsets, a multiple of the class weights' logarithms, that make the answers as
/// rare on average as the true labels. Takes each item's logits and its true label.
///
/// Weights make a model give rare labels too often at first, and too seldom once it knows their few
/// examples by heart. This rule needs only the labels' counts, so it is steady on a small dev set.
fn offsets_to_match(items: &[(&[f32], usize)], weights: &[f32]) -> Vec<f32> {
    let offsets = |shift: f32| Vec::from_iter(weights.iter().map(|weight| shift * weight.ln()));
    let excess = |offsets: Vec<f32>| {
        let of_item = |&(logits, truth): &(&[f32], usize)| {
            f64::from(weights[likeliest(&shifted(logits, &offsets))] / weights[truth]).ln()
        };
        items.iter().map(of_item).sum::<f64>()
    };
    // Rarity only grows with the shift, and the smallest shift that matches is taken.
    let direction = -excess(offsets(0.0));
    let mut near = 0.0_f32;
    let mut far = MAX_SHIFT.copysign(direction as f32);
    for _ in 0..BISECTIONS {
        let middle = near.midpoint(far);
        if excess(offsets(middle)) * direction < -1e-6 {
            near = middle;
        } else {
            far = middle;
        }
    }
    offsets(far)
}

impl SentenceModel {
    /// Fits a temperature to `dev` (Guo et al. 2017), and returns its calibrated logits. With the
    /// class `weights`, the logits are first shifted to give rare labels as often as `dev` has them.
    pub(crate) fn calibrate(
        &mut self,
        dev: &Dataset,
        weights: Option<&[f32]>,
    ) -> Result<Vec<f32>, Error> {
        self.calibration = None;
        let logits = self.logits(dev)?;
        let labels = self.labels().len();
        let numbers = self.label_numbers(dev)?;
        let items = |logits| with_truths(logits, labels, dev, &numbers);
        if items(&logits).len() < FEWEST_EXAMPLES {
            return Ok(logits);
        }
        // A dev set with one label says nothing about how common the others are.
        let weights = weights.filter(|_| dev.majority_share() < 1.0);
        let offsets =
            weights.map_or(vec![0.0; labels], |weights| offsets_to_match(&items(&logits), weights));
        let moved = shifted(&logits, &offsets);
        let calibration = Calibration { temperature: fit_temperature(&items(&moved)), offsets };
        let rows = Tensor::from_slice(&logits).view([-1, labels as i64]);
        Ok(to_vec(&self.calibration.insert(calibration).apply(&rows)))
    }
}

/// The logits of each example whose label the model has, with that label's number.
fn with_truths<'a>(
    logits: &'a [f32],
    labels: usize,
    dev: &Dataset,
    numbers: &[Option<usize>],
) -> Vec<(&'a [f32], usize)> {
    let rows = logits.chunks(labels).zip(&dev.examples);
    rows.filter_map(|(row, example)| Some((row, numbers[example.label]?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rare_label_is_given_as_often_as_it_occurs() {
        for bias in [-6.0, -0.5, 2.0] {
            let logits = Vec::from_iter((0..100).map(|at| [0.0, bias + at as f32 / 100.0]));
            let items =
                logits.iter().enumerate().map(|(at, row)| (&row[..], usize::from(at % 17 == 0)));
            let offsets = offsets_to_match(&Vec::from_iter(items), &[0.53, 8.3]);
            let given: usize = logits.iter().map(|row| likeliest(&shifted(row, &offsets))).sum();
            assert_eq!(given, 6, "{bias}");
        }
    }
}
