//! Whether a classifier is right as often as its probabilities say (Guo et al. 2017).

const BINS: usize = 15;
/// The temperature is sought between the inverse of this and this.
const MAX_TEMPERATURE: f64 = 20.0;
const BISECTIONS: usize = 20;

/// The expected calibration error: the mean gap between confidence and accuracy, over 15 bins of
/// equal width. Takes each answer's probability, and whether it was right.
pub fn calibration_error(answers: impl IntoIterator<Item = (f64, bool)>) -> f64 {
    let mut gaps = [0.0; BINS];
    let mut count = 0_usize;
    for (confidence, is_right) in answers {
        let bin = ((confidence * BINS as f64) as usize).min(BINS - 1);
        gaps[bin] += confidence - f64::from(is_right);
        count += 1;
    }
    gaps.iter().map(|gap| gap.abs()).sum::<f64>() / count.max(1) as f64
}

/// The softmax of `logits` divided by `temperature`.
pub fn probabilities(logits: &[f32], temperature: f64) -> Vec<f64> {
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    let power = |&logit: &f32| (f64::from(logit - highest) / temperature).exp();
    let powers: Vec<f64> = logits.iter().map(power).collect();
    let total: f64 = powers.iter().sum();
    powers.into_iter().map(|power| power / total).collect()
}

/// The number to divide logits by that makes the true labels likeliest. Takes each item's logits and
/// its true label.
///
/// As in Platt (1999), the targets are smoothed by one more item with no label. A few items that are
/// all right would otherwise ask for certainty.
pub fn fit_temperature(items: &[(&[f32], usize)]) -> f64 {
    let smoothing = 1.0 / (items.len() + 1) as f64;
    // The loss is convex in 1 / temperature, and this is its derivative.
    let slope = |temperature: f64| {
        let of_item = |&(logits, truth): &(&[f32], usize)| {
            let values = logits.iter().copied().map(f64::from);
            let shares = probabilities(logits, temperature);
            let expected: f64 =
                values.clone().zip(shares).map(|(logit, share)| logit * share).sum();
            let mean = values.sum::<f64>() / logits.len() as f64;
            expected - (1.0 - smoothing) * f64::from(logits[truth]) - smoothing * mean
        };
        items.iter().map(of_item).sum::<f64>()
    };
    let mut low = -MAX_TEMPERATURE.ln();
    let mut high = MAX_TEMPERATURE.ln();
    for _ in 0..BISECTIONS {
        let middle = low.midpoint(high);
        if slope(middle.exp()) > 0.0 {
            low = middle;
        } else {
            high = middle;
        }
    }
    low.midpoint(high).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_cancel_within_a_bin_and_not_between_bins() {
        assert!(calibration_error([(0.5, true), (0.5, false)]) < 1e-12);
        assert!((calibration_error([(0.6, true), (1.0, false)]) - 0.7).abs() < 1e-12);
    }

    #[test]
    fn the_temperature_brings_confidence_to_the_accuracy() {
        let logits: &[f32] = &[6.0, 0.0];
        let confidence =
            |items: &[(&[f32], usize)]| probabilities(logits, fit_temperature(items))[0];
        let items = Vec::from_iter((0..1000).map(|at| (logits, usize::from(at % 5 == 0))));
        assert!((confidence(&items) - 0.8).abs() < 1e-3);
        assert!((confidence(&items[1..5]) - 0.9).abs() < 1e-3);
    }
}
