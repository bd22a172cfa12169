//! Agreement between trees, by the convention of Williams et al. (2018).

use std::collections::HashSet;
use std::ops::Range;

/// The unlabelled F1 between the spans of two trees over one sentence, from 0 to 1.
///
/// The root counts and single tokens do not. A sentence of one token scores 1. For a corpus, take
/// the mean over its sentences.
pub fn span_f1(first: &[Range<usize>], second: &[Range<usize>]) -> f64 {
    let [first, second] = [first, second]
        .map(|spans| spans.iter().filter(|span| span.len() > 1).collect::<HashSet<_>>());
    match first.len() + second.len() {
        0 => 1.0,
        total => 2.0 * first.intersection(&second).count() as f64 / total as f64,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_root_counts_and_single_tokens_do_not() {
        assert_eq!(span_f1(&[0..2, 0..3, 0..4], &[2..4, 1..4, 0..4, 0..1]), 1.0 / 3.0);
        // A flat tree has full precision and half the recall.
        assert_eq!(span_f1(&[0..1, 0..3], &[0..2, 0..3]), 2.0 / 3.0);
        assert_eq!(span_f1(&[], &[]), 1.0);
    }
}
