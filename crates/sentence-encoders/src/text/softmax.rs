//! The adaptive softmax (Grave et al. 2017): exact probabilities, at a fraction of the cost.

use std::ops::Range;

use compsem_tensor::tch::Reduction;
use compsem_tensor::{Device, Linear, Parameter, Random, Tensor, indices, rows_of};

use super::{PretextLoss, PretextSizes};

/// Where the common words end, and each cluster of rarer ones. Any later word counts as unknown.
const BOUNDS: [usize; 3] = [500, 2_500, 10_000];

#[derive(Debug)]
struct Cluster {
    words: Range<usize>,
    narrow: Linear,
    output: Linear,
}

/// Picks a common word, the sentence's end or a cluster, and then a word within the cluster.
#[derive(Debug)]
pub(super) struct WordSoftmax {
    first: Linear,
    common: usize,
    clusters: Vec<Cluster>,
}

fn cross_entropy(logits: &Tensor, classes: Vec<usize>) -> Tensor {
    let classes = indices(classes, logits.device());
    logits.cross_entropy_loss::<Tensor>(&classes, None, Reduction::Sum, -1, 0.0)
}

impl WordSoftmax {
    pub(super) fn new(sizes: PretextSizes, random: &mut Random, device: Device) -> Self {
        let hidden = sizes.hidden;
        let bounds = BOUNDS.map(|bound| bound.min(sizes.vocabulary));
        let cluster = |at: usize| {
            let words = bounds[at - 1]..bounds[at];
            let width = hidden.div_ceil(1 << at);
            (!words.is_empty()).then(|| Cluster {
                narrow: Linear::new(&format!("softmax.{at}.narrow"), hidden, width, random, device),
                output: Linear::new(&format!("softmax.{at}"), width, words.len(), random, device),
                words,
            })
        };
        let clusters: Vec<_> = (1..bounds.len()).filter_map(cluster).collect();
        let first = Linear::new("softmax", hidden, bounds[0] + 1 + clusters.len(), random, device);
        Self { first, common: bounds[0], clusters }
    }

    pub(super) fn parameters(&self) -> Vec<Parameter> {
        let layers = self.clusters.iter().flat_map(|cluster| [&cluster.narrow, &cluster.output]);
        layers.chain([&self.first]).flat_map(Linear::parameters).collect()
    }

    /// The log-probability of each word and, in the last column, of the sentence's end.
    pub(super) fn log_probabilities(&self, states: &Tensor) -> Tensor {
        let first = self.first.forward(states).log_softmax(1, None);
        let common = self.common as i64;
        let mut parts = vec![first.narrow(1, 0, common)];
        for (Cluster { narrow, output, .. }, column) in self.clusters.iter().zip(common + 1..) {
            let within = output.forward(&narrow.forward(states)).log_softmax(1, None);
            parts.push(within + first.narrow(1, column, 1));
        }
        parts.push(first.narrow(1, common, 1));
        Tensor::cat(&parts, 1)
    }

    /// The loss of predicting `words` from `states` `[steps, hidden]`. `None` is a sentence's end.
    pub(super) fn loss(&self, states: &Tensor, words: &[Option<usize>]) -> PretextLoss {
        let cluster_of =
            |word| self.clusters.iter().position(|cluster| cluster.words.contains(&word));
        let class = |word: &Option<usize>| match *word {
            None => self.common,
            Some(word) if word < self.common => word,
            Some(word) => cluster_of(word).map_or(0, |cluster| self.common + 1 + cluster),
        };
        let mut total =
            cross_entropy(&self.first.forward(states), words.iter().map(class).collect());
        for Cluster { words: range, narrow, output } in &self.clusters {
            let member = |(step, word): (usize, &Option<usize>)| {
                word.filter(|word| range.contains(word)).map(|word| (step, word - range.start))
            };
            let (steps, classes): (Vec<_>, Vec<_>) =
                words.iter().enumerate().filter_map(member).unzip();
            if !steps.is_empty() {
                let logits = output.forward(&narrow.forward(&rows_of(states, steps)));
                total += cross_entropy(&logits, classes);
            }
        }
        PretextLoss { total, count: words.len() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_and_the_end_share_all_the_probability_and_the_rarest_count_as_unknown() {
        let mut random = Random::new(1);
        let vocabulary = 2_600;
        let sizes =
            PretextSizes { word: 1, sentence: 1, hidden: 4, vocabulary, forms: 0, is_twin: false };
        let softmax = WordSoftmax::new(sizes, &mut random, Device::Cpu);
        let state = Tensor::from_slice(&random.normal(4, 2.0)).view([1, 4]);
        let probability = |word| (-softmax.loss(&state, &[word]).total.double_value(&[])).exp();
        let total: f64 = (0..vocabulary).map(Some).chain([None]).map(probability).sum();
        assert!((total - 1.0).abs() < 1e-4, "{total}");
        let all = softmax.log_probabilities(&state).exp();
        for (column, word) in [(7, Some(7)), (2_550, Some(2_550)), (-1, None)] {
            assert!((all.double_value(&[0, column]) - probability(word)).abs() < 1e-7);
        }
        assert_eq!(probability(Some(20_000)), probability(Some(0)));
    }
}
