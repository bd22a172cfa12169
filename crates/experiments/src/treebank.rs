//! The measures of §8.3, over the trees of a corpus.

use compsem_corpora::Tree;
use compsem_eval_metrics::span_f1;

/// A tree for each sentence of a corpus, in order. A sentence that is repeated counts again.
#[derive(Clone)]
pub(crate) struct Treebank(pub(crate) Vec<Tree>);

impl Treebank {
    /// Other trees for the same sentences, from their lengths.
    pub(crate) fn reshaped(&self, shape: impl FnMut(usize) -> Tree) -> Self {
        Self(self.0.iter().map(Tree::leaves).map(shape).collect())
    }

    /// The mean over sentences of [`span_f1`].
    pub(crate) fn f1(&self, other: &Self) -> f64 {
        assert_eq!(self.0.len(), other.0.len(), "the treebanks are over the same sentences");
        let scores = self.0.iter().zip(&other.0).map(|(a, b)| span_f1(a.spans(), b.spans()));
        scores.sum::<f64>() / self.0.len() as f64
    }

    /// The mean over sentences of the mean depth of a leaf.
    pub(crate) fn mean_depth(&self) -> f64 {
        self.0.iter().map(Tree::mean_depth).sum::<f64>() / self.0.len() as f64
    }

    /// The F1 of each unordered pair of `runs`. Their mean is the self-F1.
    pub(crate) fn pairwise_f1(runs: &[Self]) -> Vec<f64> {
        let pairs = (0..runs.len()).flat_map(|later| (0..later).map(move |first| (later, first)));
        pairs.map(|(later, first)| runs[later].f1(&runs[first])).collect()
    }
}

#[cfg(test)]
mod tests {
    use compsem_tensor::Random;

    use super::*;

    #[test]
    fn random_trees_agree_with_left_branching_ones_as_the_harmonic_numbers_predict() {
        let left = Treebank(vec![Tree::left_branching(9); 5000]);
        let mut random = Random::new(1);
        let found =
            left.reshaped(|leaves| Tree::by_merging(leaves, |pairs| random.below(pairs))).f1(&left);
        let expected = (1..=8).map(|term| 1.0 / f64::from(term)).sum::<f64>() / 8.0;
        assert!((found - expected).abs() < 0.01, "{found} against {expected}");
    }

    #[test]
    fn each_pair_of_runs_counts_once_and_each_sentence_equally() {
        let left = Treebank(vec![Tree::left_branching(1), Tree::left_branching(5)]);
        let runs = [left.clone(), left.reshaped(Tree::right_branching), left];
        assert_eq!(Treebank::pairwise_f1(&runs), [0.625, 1.0, 0.625]);
        assert_eq!(runs[0].mean_depth(), 1.4);
    }
}
