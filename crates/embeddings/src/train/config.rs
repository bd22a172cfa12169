//! What to train. The defaults that depend on the corpus are in `defaults`.

use serde::Serialize;

use crate::formats::MAX_DIMENSIONS;
use crate::{Components, Error, require};

/// A way of learning word vectors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Model {
    /// Skip-gram with negative sampling (Mikolov et al. 2013).
    SkipGram,
    /// The continuous bag of words, with negative sampling.
    Cbow,
    /// Skip-gram over words and their character n-grams (Bojanowski et al. 2017).
    FastText,
    /// GloVe (Pennington et al. 2014).
    Glove,
    /// Weighted counts of neighbouring words, reduced by SVD.
    Count,
    /// Latent semantic analysis: log-entropy counts of words in documents, reduced by SVD.
    Lsa,
    /// Paragraph vectors that join a window to predict its centre: DM (Le and Mikolov 2014).
    DistributedMemory,
    /// Paragraph vectors that predict their words alone: DBOW.
    DistributedBag,
    /// The mean of a sentence's words and bigrams predicts each word (Pagliardini et al. 2018).
    Sent2Vec,
    /// Skip-gram over words and over the means of phrases (Peng and Gildea 2016).
    Compositional,
    /// Words are square matrices, composed by product (Rudolph and Giesbrecht 2010).
    MatrixSpace,
    /// CBOW with an L1 penalty (Sun et al. 2016), whose vectors are not negative.
    SparseCbow,
    /// A convolutional network over a word's letters (Li et al. 2018).
    CharacterCnn,
    /// An LSTM over a word's letters in each direction (Li et al. 2018).
    CharacterRnn,
    /// Skip-gram over words, their kanji and the kanji's components (Karpinska et al. 2018).
    Kanji,
}

impl Model {
    /// Whether training takes epochs, as opposed to one decomposition of counts.
    pub fn is_iterative(self) -> bool {
        !matches!(self, Self::Count | Self::Lsa)
    }

    /// Whether the model [is more than its words](crate::WordVectors::is_extended).
    pub fn is_extended(self) -> bool {
        matches!(
            self,
            Self::DistributedMemory
                | Self::DistributedBag
                | Self::Sent2Vec
                | Self::MatrixSpace
                | Self::CharacterCnn
                | Self::CharacterRnn
                | Self::Kanji
        )
    }
}

/// What a count of word w with context c becomes. Pairs that never occur stay zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Weighting {
    /// The count itself.
    Raw,
    /// max(0, ln(p(w,c) / p(w)p(c))).
    Ppmi,
    /// (p(w,c) − p(w)p(c)) / √(p(w)p(c)).
    TTest,
    /// p(c|w) / p(c).
    Ratio,
}

/// The settings of a trainer. Each model ignores those that are not its own.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TrainConfig {
    /// The model.
    pub model: Model,
    /// The length of a vector.
    pub dimensions: usize,
    /// How many words on each side are context.
    pub window: usize,
    /// Rarer words are removed before windows are formed.
    pub min_count: u64,
    /// Passes over the corpus, or for GloVe over the counts. `None` lets the corpus's size
    /// decide: see [`epochs_for`](Self::epochs_for).
    pub epochs: Option<usize>,
    /// The first step size. Negative sampling lowers it linearly to zero.
    pub learning_rate: f64,
    /// Noise words for each true one.
    pub negatives: usize,
    /// Words above this share of the corpus are dropped at random. Zero drops none.
    pub sample: f64,
    /// fastText: the shortest and longest n-gram.
    pub ngram_lengths: [usize; 2],
    /// fastText and Sent2Vec: the rows that n-grams are hashed into.
    pub buckets: usize,
    /// GloVe: the count at which a pair gets full weight. `None` lets the corpus's size decide.
    pub full_weight_count: Option<f64>,
    /// Count: the weighting.
    pub weighting: Weighting,
    /// Count: how many of the commonest words are contexts.
    pub contexts: usize,
    /// Count: keep only this many of each word's heaviest contexts, and scale it to unit length.
    pub top_contexts: Option<usize>,
    /// Count: whether to reduce by SVD. Without it, there is one dimension for each context.
    pub reduce: bool,
    /// Count and LSA: word vectors are U Σ to this power.
    pub singular_power: f64,
    /// Fixes the result on one thread, and for Count and LSA on any number.
    pub seed: u64,
    /// Paragraph vectors: whether each sentence is a paragraph, and not each document.
    pub per_sentence: bool,
    /// Sparse CBOW: what a weight's summed gradients must exceed. A larger one gives more zeros.
    pub penalty: f64,
    /// Kanji: their components. Without them, only the kanji are pieces.
    pub components: Option<Components>,
}

impl TrainConfig {
    /// The defaults of `model`.
    pub fn new(model: Model) -> Self {
        Self {
            model,
            dimensions: if model == Model::SparseCbow { 300 } else { 100 },
            window: if model == Model::Count { 5 } else { 10 },
            min_count: 10,
            epochs: None,
            learning_rate: match model {
                Model::SkipGram
                | Model::Compositional
                | Model::CharacterCnn
                | Model::CharacterRnn => 0.025,
                Model::Sent2Vec => 0.5,
                _ => 0.05,
            },
            negatives: 10,
            sample: 1e-4,
            ngram_lengths: [3, 6],
            buckets: if model == Model::Sent2Vec { 500_000 } else { 2_000_000 },
            full_weight_count: None,
            weighting: Weighting::Ppmi,
            contexts: 10_000,
            top_contexts: None,
            reduce: true,
            singular_power: if model == Model::Lsa { 1.0 } else { 0.5 },
            seed: 1,
            per_sentence: false,
            penalty: if model == Model::SparseCbow { 0.25 } else { 0.0 },
            components: None,
        }
    }

    /// Whether training gives context vectors.
    pub fn has_context(&self) -> bool {
        match self.model {
            Model::Lsa => false,
            Model::Count => self.reduce,
            _ => true,
        }
    }

    /// Whether every setting is in range. Training checks too; call this before parsing a corpus.
    pub fn check(&self) -> Result<(), Error> {
        let [shortest, longest] = self.ngram_lengths;
        require((1..=4096).contains(&self.dimensions), "the dimensions must be from 1 to 4096")?;
        require(
            self.model != Model::MatrixSpace || self.dimensions.isqrt().pow(2) == self.dimensions,
            "a matrix's dimensions must be a square number, such as 100 or 400",
        )?;
        require(self.penalty >= 0.0 && self.penalty.is_finite(), "the penalty must be 0 or more")?;
        require((1..=1000).contains(&self.window), "the window must be from 1 to 1000")?;
        require((1..=1000).contains(&self.negatives), "the negatives must be from 1 to 1000")?;
        require(
            self.epochs.is_none_or(|epochs| (1..=1_000_000).contains(&epochs)),
            "the epochs must be from 1 to a million",
        )?;
        require(
            self.learning_rate > 0.0 && self.learning_rate.is_finite(),
            "the learning rate must be above 0",
        )?;
        require((0.0..=1.0).contains(&self.sample), "the sample threshold must be from 0 to 1")?;
        require(
            0 < shortest && shortest <= longest,
            "n-gram lengths must start at 1 or more, and not fall",
        )?;
        require(
            (1..=100_000_000).contains(&self.buckets),
            "the buckets must be from 1 to 100 million",
        )?;
        require(
            self.full_weight_count.is_none_or(|count| count > 0.0 && count.is_finite()),
            "the count for full weight must be above 0",
        )?;
        require(
            self.contexts > 0 && self.top_contexts != Some(0),
            "there must be at least 1 context",
        )?;
        // With one context, every pair is exactly as common as chance would have it.
        let is_against_chance = matches!(self.weighting, Weighting::Ppmi | Weighting::TTest);
        require(
            self.model != Model::Count || self.contexts > 1 || !is_against_chance,
            "with 1 context, PPMI and the t-test make every vector zero: there must be at least 2",
        )?;
        require(
            self.reduce || self.contexts <= MAX_DIMENSIONS,
            "without SVD there can be at most 50,000 contexts",
        )?;
        require(
            (0.0..=1.0).contains(&self.singular_power),
            "the power of the singular values must be from 0 to 1",
        )
    }
}
