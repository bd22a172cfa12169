//! Negative sampling: the step that trainers share with inference on a stored model.

mod core;
mod frozen;
mod outputs;
mod paragraphs;
mod rows;
mod windows;

use compsem_tensor::{OutOfRange, POSITIVE, check_range};
pub use frozen::{FrozenContexts, Predictor};
pub(crate) use outputs::{Frozen, Outputs};
pub(crate) use paragraphs::Inferrer;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
pub(crate) use rows::{copied_rows, random_rows, rows_within, unpadded, zero_rows};
pub(crate) use windows::{Objective, Windows, own_rows};

pub(crate) use self::core::{Core, noise};

/// Checks the ranges of the settings that both training and inference use.
pub(crate) fn check_sampling(
    window: usize,
    negatives: usize,
    sample: f64,
    learning_rate: f64,
) -> Result<(), OutOfRange> {
    check_range("the window", window, 1..=1000)?;
    check_range("the negatives", negatives, 1..=1000)?;
    check_range("the sample threshold", sample, 0.0..=1.0)?;
    check_range("the learning rate", learning_rate, POSITIVE)
}

/// Drops common words at random, given each word's probability of being kept.
pub(crate) fn subsample(words: &mut Vec<u32>, keep: &[f32], random: &mut Xoshiro256PlusPlus) {
    words.retain(|&word| random.random::<f32>() < keep[word as usize]);
}

/// The probability that subsampling keeps each word: √(t/f) + t/f for a threshold t and a relative
/// frequency f, as in word2vec's program.
pub(crate) fn keep_probabilities(counts: &[u64], threshold: f64) -> Vec<f32> {
    let common = threshold * counts.iter().sum::<u64>() as f64;
    let keep = |ratio: f64| if threshold == 0.0 { 1.0 } else { (ratio.sqrt() + ratio) as f32 };
    counts.iter().map(|&count| keep(common / count as f64)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn subsampling_drops_only_common_words() {
        let keep = super::keep_probabilities(&[1600, 399, 1], 0.05);
        assert!(keep[0] == 0.25 + 0.0625 && keep[2] > 1.0);
        assert_eq!(super::keep_probabilities(&[1600, 1], 0.0), [1.0, 1.0]);
    }
}
