//! Which labels a classifier gave to the items of each true label.

use std::collections::BTreeMap;

/// A confusion matrix. Labels are numbered from zero.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Confusion {
    labels: Vec<LabelCounts>,
    /// The cells that are not zero, by their true label and their predicted one.
    cells: BTreeMap<[usize; 2], usize>,
}

/// How a classifier did on one label.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LabelCounts {
    /// How many items have the label.
    pub total: usize,
    /// How many items were given it.
    pub predicted: usize,
    /// How many items both have it and were given it.
    pub correct: usize,
}

impl LabelCounts {
    /// The share of the items given the label that have it, or `None` if it was never given.
    pub fn precision(self) -> Option<f64> {
        (self.predicted > 0).then(|| self.correct as f64 / self.predicted as f64)
    }

    /// The share of the items with the label that were given it, or `None` if no item has it.
    pub fn recall(self) -> Option<f64> {
        (self.total > 0).then(|| self.correct as f64 / self.total as f64)
    }

    /// The harmonic mean of precision and recall, or `None` if the label neither occurs nor was given.
    pub fn f1(self) -> Option<f64> {
        let both = self.total + self.predicted;
        (both > 0).then(|| 2.0 * self.correct as f64 / both as f64)
    }
}

impl Confusion {
    /// Counts (predicted, true) pairs.
    ///
    /// # Panics
    /// If a label is not below `labels`.
    pub fn of(labels: usize, pairs: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut labels = vec![LabelCounts::default(); labels];
        let mut cells = BTreeMap::new();
        for (predicted, truth) in pairs {
            labels[truth].total += 1;
            labels[predicted].predicted += 1;
            labels[truth].correct += usize::from(predicted == truth);
            *cells.entry([truth, predicted]).or_default() += 1;
        }
        Self { labels, cells }
    }

    /// The counts of each label.
    pub fn labels(&self) -> &[LabelCounts] {
        &self.labels
    }

    /// How many items of the label `truth` were given `predicted`.
    pub fn count(&self, truth: usize, predicted: usize) -> usize {
        self.cells.get(&[truth, predicted]).copied().unwrap_or(0)
    }

    /// Each cell that is not zero, as its true and its predicted label, and its count.
    pub fn cells(&self) -> impl Iterator<Item = ([usize; 2], usize)> {
        self.cells.iter().map(|(&labels, &count)| (labels, count))
    }

    /// The mean F1 of the labels that occur or were given, as in scikit-learn.
    pub fn macro_f1(&self) -> f64 {
        let scores: Vec<f64> = self.labels.iter().filter_map(|counts| counts.f1()).collect();
        scores.iter().sum::<f64>() / scores.len().max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_that_is_never_given_scores_zero_and_one_that_never_occurs_is_left_out() {
        let pairs = [[(0, 0); 94].as_slice(), &[(0, 1); 6]].concat();
        let confusion = Confusion::of(3, pairs);
        assert_eq!([confusion.count(1, 0), confusion.count(0, 1)], [6, 0]);
        let [common, rare, absent] = confusion.labels() else { panic!() };
        assert_eq!([common.precision(), common.recall()], [Some(0.94), Some(1.0)]);
        assert_eq!([rare.precision(), rare.f1(), absent.f1()], [None, Some(0.0), None]);
        assert!((confusion.macro_f1() - 94.0 / 194.0).abs() < 1e-12);
    }
}
