//! Scoring trees against a treebank, by the convention of Kim et al. (2019).

use std::collections::HashSet;
use std::ops::Range;

use crate::accuracy::Z;

/// The ratio of two sums over sentences.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Ratio {
    sentences: f64,
    numerator: f64,
    denominator: f64,
    /// The sums of the numerators' squares, of the two's products, and of the denominators' squares.
    products: [f64; 3],
}

impl Ratio {
    /// Adds one sentence's terms.
    pub fn add(&mut self, numerator: f64, denominator: f64) {
        self.sentences += 1.0;
        self.numerator += numerator;
        self.denominator += denominator;
        self.products[0] += numerator * numerator;
        self.products[1] += numerator * denominator;
        self.products[2] += denominator * denominator;
    }

    /// The ratio, unless the denominators are all zero.
    pub fn value(self) -> Option<f64> {
        (self.denominator > 0.0).then(|| self.numerator / self.denominator)
    }

    /// The sum of the denominators.
    pub fn total(self) -> f64 {
        self.denominator
    }

    /// A 95% interval for the sampling of sentences, by the delta method. It needs two of them.
    pub fn interval(self) -> Option<[f64; 2]> {
        let value = self.value().filter(|_| self.sentences > 1.0)?;
        let [tops, both, bottoms] = self.products;
        let residuals = (tops - 2.0 * value * both + value * value * bottoms).max(0.0);
        let error = (residuals * self.sentences / (self.sentences - 1.0)).sqrt() / self.denominator;
        Some([value - Z * error, value + Z * error].map(|bound| bound.clamp(0.0, 1.0)))
    }
}

/// Unlabelled bracket scores. The caller takes out the punctuation. Neither a single word nor the
/// whole sentence counts as a span, and a sentence of fewer than two words is left out.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct BracketScores {
    /// The mean of the sentences' F1. A sentence with no span in either tree scores 1.
    pub sentence_f1: Ratio,
    /// The F1 of all the spans together.
    pub corpus_f1: Ratio,
    /// The share of the predicted spans that are in the treebank.
    pub precision: Ratio,
    /// The share of the treebank's spans that were predicted.
    pub recall: Ratio,
}

/// The distinct spans that count in a sentence of this many `words`.
pub fn scored_spans(spans: &[Range<usize>], words: usize) -> HashSet<Range<usize>> {
    spans.iter().filter(|span| (2..words).contains(&span.len())).cloned().collect()
}

impl BracketScores {
    /// Adds a sentence of this many `words`.
    pub fn add(&mut self, predicted: &[Range<usize>], gold: &[Range<usize>], words: usize) {
        let [predicted, gold] = [predicted, gold].map(|spans| scored_spans(spans, words));
        if words > 1 {
            let matched = predicted.intersection(&gold).count();
            let [matched, predicted, gold] =
                [matched, predicted.len(), gold.len()].map(|count| count as f64);
            let both = predicted + gold;
            self.sentence_f1.add(if both == 0.0 { 1.0 } else { 2.0 * matched / both }, 1.0);
            self.corpus_f1.add(2.0 * matched, both);
            self.precision.add(matched, predicted);
            self.recall.add(matched, gold);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Mean;

    #[test]
    fn the_root_and_single_words_do_not_count() {
        let mut scores = BracketScores::default();
        scores.add(&[2..4, 1..4, 0..4], &[2..4, 2..4, 0..1, 0..4], 4);
        scores.add(&[0..2, 0..1], &[0..2, 1..2], 2);
        scores.add(&[1..3, 0..3], &[0..3, 0..1], 3);
        scores.add(&[], &[], 1);
        assert_eq!(scores.sentence_f1.value(), Some((2.0 / 3.0 + 1.0) / 3.0));
        let corpus = [scores.precision, scores.recall, scores.corpus_f1].map(Ratio::value);
        assert_eq!(corpus, [1.0 / 3.0, 1.0, 0.5].map(Some));
    }

    #[test]
    fn the_interval_of_a_mean_is_the_usual_one() {
        let sample = Vec::from_iter((0..2000).map(|at| f64::from(at % 7) / 7.0));
        let mut ratio = Ratio::default();
        sample.iter().for_each(|&item| ratio.add(item, 1.0));
        let expected = Mean::of(&sample).unwrap().interval().unwrap();
        assert!(ratio.interval().unwrap().iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4));
    }
}
