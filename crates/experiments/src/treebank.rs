//! The measures of §8.3, over the trees of a corpus.

use compsem_corpora::Tree;
use compsem_eval_metrics::span_f1;

use crate::claims::Evidence;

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
        self.f1_by_sentence(other).sum::<f64>() / self.0.len() as f64
    }

    pub(crate) fn f1_by_sentence(&self, other: &Self) -> impl Iterator<Item = f64> {
        assert_eq!(self.0.len(), other.0.len(), "the treebanks are over the same sentences");
        self.0.iter().zip(&other.0).map(|(own, other)| span_f1(own.spans(), other.spans()))
    }

    /// The mean over sentences of the mean depth of a leaf.
    pub(crate) fn mean_depth(&self) -> f64 {
        self.0.iter().map(Tree::mean_depth).sum::<f64>() / self.0.len() as f64
    }

    /// The F1 of each unordered pair of `runs`, whose mean is the self-F1, and its evidence.
    pub(crate) fn self_f1(runs: &[Self]) -> (Vec<f64>, Evidence) {
        let pairs = (0..runs.len()).flat_map(|later| (0..later).map(move |first| [first, later]));
        let compare =
            |[first, later]: [usize; 2]| Evidence::of_run(runs[first].f1_by_sentence(&runs[later]));
        let by_pair: Vec<Evidence> = pairs.clone().map(compare).collect();
        let mut evidence = Evidence::of_runs(&Vec::from_iter(&by_pair));
        let scores = evidence.runs.clone();
        // Pairs share runs, so the jackknife's pseudo-values stand in for independent runs.
        if let Some(whole) = evidence.mean().filter(|_| runs.len() > 2) {
            let count = runs.len() as f64;
            let pseudo_value = |run: usize| {
                let others = pairs.clone().zip(&scores).filter(|(pair, _)| !pair.contains(&run));
                let sum: f64 = others.map(|(_, score)| score).sum();
                count * whole - (count - 1.0) * sum / (scores.len() + 1 - runs.len()) as f64
            };
            evidence.runs = (0..runs.len()).map(pseudo_value).collect();
        }
        (scores, evidence)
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
        let (scores, evidence) = Treebank::self_f1(&runs);
        assert_eq!(scores, [0.625, 1.0, 0.625]);
        assert_eq!(evidence.items, [1.0, 0.5]);
        assert_eq!(evidence.runs, [1.0, 0.25, 1.0]);
        assert_eq!(runs[0].mean_depth(), 1.4);
    }
}
