//! The settings of training, and the defaults that depend on the corpus's size.

use compsem_tensor::{CancelFlag, POSITIVE, check_range};
use serde::Serialize;

use super::Model;
use crate::error::{Error, refuse_unused};
use crate::model::Components;
use crate::sampling::check_sampling;
use crate::setting::Setting;

/// The usual settings suit a corpus of this many tokens or more. With them, a much smaller corpus
/// gets too few updates to move the vectors from where they start.
const LARGE_CORPUS: u64 = 16_000_000;
/// Below this many tokens the epochs stop growing, so that a toy corpus stays quick.
const SMALL_CORPUS: u64 = 100_000;
/// GloVe's count for full weight stays between these: its authors' value for text8, and its paper's.
const FULL_WEIGHT_COUNTS: [f64; 2] = [10.0, 100.0];
/// The tokens of the smallest corpus in GloVe's paper. With far fewer, few pairs reach its count.
const GLOVE_CORPUS: f64 = 1e9;

/// What a count of word w with context c becomes. Pairs that never occur stay zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Weighting {
    /// The count itself.
    Raw,
    /// Positive pointwise mutual information: max(0, ln(p(w,c) / p(w)p(c))).
    Ppmi,
    /// The t-test: (p(w,c) − p(w)p(c)) / √(p(w)p(c)).
    TTest,
    /// The ratio p(c|w) / p(c).
    Ratio,
}

/// The settings of a trainer. A model uses those that its [spec](crate::ModelSpec::takes) lists, and
/// [`check`](Self::check) refuses a change to any other.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TrainConfig {
    /// The model.
    pub model: Model,
    /// The length of a vector.
    pub dimensions: usize,
    /// How many words on each side are context.
    pub window: usize,
    /// Words that occur fewer times than this are removed before windows are formed.
    pub min_count: u64,
    /// The number of passes over the corpus, or for GloVe over the counts. `None` lets the corpus's
    /// size decide: see [`epochs_for`](Self::epochs_for).
    pub epochs: Option<usize>,
    /// The first step size. Negative sampling lowers it linearly to zero.
    pub learning_rate: f64,
    /// How many noise words negative sampling draws for each true word.
    pub negatives: usize,
    /// The threshold of subsampling: words above this share of the corpus are dropped at random.
    /// Zero drops none.
    pub sample: f64,
    /// fastText: the shortest and longest n-gram.
    pub ngram_lengths: [usize; 2],
    /// fastText and Sent2Vec: the rows that n-grams are hashed into.
    pub buckets: usize,
    /// GloVe: the count at which a pair gets full weight. `None` lets the corpus's size decide.
    pub full_weight_count: Option<f64>,
    /// Count: how the counts are weighted.
    pub weighting: Weighting,
    /// Count: how many of the commonest words are contexts.
    pub contexts: usize,
    /// Count: keep only this many of each word's heaviest contexts, and scale it to unit length.
    pub top_contexts: Option<usize>,
    /// Count: whether to reduce by SVD. Without it, there is one dimension for each context.
    pub reduce: bool,
    /// Count and LSA: word vectors are U Σ to this power.
    pub singular_power: f64,
    /// The seed. It fixes the result on one thread, and for Count and LSA on any number of threads.
    pub seed: u64,
    /// Paragraph vectors: whether each sentence is a paragraph, and not each document.
    pub per_sentence: bool,
    /// Sparse CBOW: the L1 penalty. A larger one gives more zeros.
    pub penalty: f64,
    /// Kanji: the table of each kanji's components. Without it, only the kanji are pieces.
    pub components: Option<Components>,
    /// Stops training with [`Error::Cancelled`] when it is set. An SVD runs to its end first.
    #[serde(skip)]
    pub cancel: CancelFlag,
}

impl TrainConfig {
    /// The defaults of `model`.
    pub fn new(model: Model) -> Self {
        (model.spec().defaults)(Self {
            model,
            dimensions: 100,
            window: 10,
            min_count: 10,
            epochs: None,
            learning_rate: 0.05,
            negatives: 10,
            sample: 1e-4,
            ngram_lengths: [3, 6],
            buckets: 2_000_000,
            full_weight_count: None,
            weighting: Weighting::Ppmi,
            contexts: 10_000,
            top_contexts: None,
            reduce: true,
            singular_power: 0.5,
            seed: 1,
            per_sentence: false,
            penalty: 0.0,
            components: None,
            cancel: CancelFlag::default(),
        })
    }

    /// Whether training gives context vectors.
    pub fn has_context(&self) -> bool {
        self.model.spec().has_context && self.reduce
    }

    /// Refuses a setting that is out of range, and a changed setting that the model does not use.
    /// Training checks too; call this to fail before a corpus is parsed.
    pub fn check(&self) -> Result<(), Error> {
        let spec = self.model.spec();
        let usual = Self::new(self.model);
        let changes = [
            (Setting::Dimensions, self.dimensions != usual.dimensions),
            (Setting::Window, self.window != usual.window),
            (Setting::Epochs, self.epochs != usual.epochs),
            (Setting::LearningRate, self.learning_rate != usual.learning_rate),
            (Setting::Negatives, self.negatives != usual.negatives),
            (Setting::Sample, self.sample != usual.sample),
            (Setting::NgramLengths, self.ngram_lengths != usual.ngram_lengths),
            (Setting::Buckets, self.buckets != usual.buckets),
            (Setting::FullWeightCount, self.full_weight_count != usual.full_weight_count),
            (Setting::Weighting, self.weighting != usual.weighting),
            (Setting::Contexts, self.contexts != usual.contexts),
            (Setting::TopContexts, self.top_contexts != usual.top_contexts),
            (Setting::Reduce, self.reduce != usual.reduce),
            (Setting::SingularPower, self.singular_power != usual.singular_power),
            (Setting::PerSentence, self.per_sentence != usual.per_sentence),
            (Setting::Penalty, self.penalty != usual.penalty),
            (Setting::Components, self.components != usual.components),
        ];
        refuse_unused(spec.name, &changes, |setting| spec.takes(setting))?;
        let needs_svd = |setting| matches!(setting, Setting::Dimensions | Setting::SingularPower);
        refuse_unused("count without SVD", &changes, |setting| self.reduce || !needs_svd(setting))?;

        let [shortest, longest] = self.ngram_lengths;
        check_sampling(self.window, self.negatives, self.sample, self.learning_rate)?;
        check_range("the dimensions", self.dimensions, 1..=4096)?;
        check_range("the penalty", self.penalty, 0.0..f64::INFINITY)?;
        check_range("the epochs", self.epochs, 1..=1_000_000_usize)?;
        check_range("the shortest n-gram", shortest, 1..)?;
        check_range("the longest n-gram", longest, shortest..)?;
        check_range("the buckets", self.buckets, 1..=100_000_000)?;
        check_range::<f64>("the count for full weight", self.full_weight_count, POSITIVE)?;
        check_range("the contexts", self.contexts, 1..)?;
        check_range("the top contexts", self.top_contexts, 1_usize..)?;
        check_range("the power of the singular values", self.singular_power, 0.0..=1.0)?;
        (spec.check)(self)
    }

    /// [`epochs`](Self::epochs) if it is set, and otherwise the default for a corpus of `tokens`.
    pub fn epochs_for(&self, tokens: u64) -> usize {
        let spec = self.model.spec();
        let shortfall = LARGE_CORPUS as f64 / tokens.clamp(SMALL_CORPUS, LARGE_CORPUS) as f64;
        self.epochs.unwrap_or((spec.epochs * shortfall.powf(spec.epoch_growth)).round() as usize)
    }

    /// [`full_weight_count`](Self::full_weight_count) if it is set, and otherwise the default for a
    /// corpus of `tokens`. The default is in proportion to the corpus, as the counts are.
    pub fn full_weight_count_for(&self, tokens: u64) -> f64 {
        let [least, usual] = FULL_WEIGHT_COUNTS;
        let scaled = (usual * tokens as f64 / GLOVE_CORPUS).round();
        self.full_weight_count.unwrap_or(scaled.clamp(least, usual))
    }

    /// Fills in the epochs and GloVe's count for full weight, where unset, for a corpus of `tokens`.
    pub fn for_corpus(mut self, tokens: u64) -> Self {
        let spec = self.model.spec();
        if spec.takes(Setting::Epochs) {
            self.epochs = Some(self.epochs_for(tokens));
        }
        if spec.takes(Setting::FullWeightCount) {
            self.full_weight_count = Some(self.full_weight_count_for(tokens));
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZES: [u64; 6] = [0, 100_000, 500_000, 2_000_000, 16_000_000, 40_000_000];

    #[test]
    fn a_large_corpus_has_the_usual_settings_and_a_small_one_has_more_epochs() {
        let epochs = |model| SIZES.map(|tokens| TrainConfig::new(model).epochs_for(tokens));
        assert_eq!(epochs(Model::SkipGram), [38, 38, 17, 8, 3, 3]);
        assert_eq!(epochs(Model::DistributedMemory), [36, 36, 24, 17, 10, 10]);
        assert_eq!(epochs(Model::Glove), [53, 53, 36, 25, 15, 15]);
        assert_eq!(epochs(Model::DistributedBag), [71, 71, 48, 34, 20, 20]);
        assert_eq!(epochs(Model::Sent2Vec), [126, 126, 57, 28, 10, 10]);
        let glove = TrainConfig::new(Model::Glove);
        let sizes = [0, 40_000_000, 300_000_000, 6_000_000_000];
        let counts = sizes.map(|tokens| glove.full_weight_count_for(tokens));
        assert_eq!(counts, [10.0, 10.0, 30.0, 100.0]);
    }

    #[test]
    fn given_settings_are_kept() {
        let given = TrainConfig {
            epochs: Some(2),
            full_weight_count: Some(500.0),
            ..TrainConfig::new(Model::Glove)
        };
        assert_eq!(given.clone().for_corpus(1000), given);
    }
}
