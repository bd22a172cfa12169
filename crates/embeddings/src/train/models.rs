//! The word-vector models, and the spec by which each describes itself.

use serde::Serialize;

use super::{
    Job, TrainConfig, characters, compositional, count, glove, matrices, paragraphs, sent2vec,
    sparse_cbow, words,
};
use crate::error::Error;
use crate::model::{Reader, WordVectors};
use crate::sampling::Objective;
use crate::setting::Setting::{self, *};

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
    /// The model's entry in [`MODELS`].
    pub fn spec(self) -> &'static ModelSpec {
        MODELS.iter().find(|spec| spec.model == self).expect("every model is in the list")
    }
}

/// A model's name, the settings that it uses, what it stores, and how it is trained.
#[derive(Debug)]
pub struct ModelSpec {
    /// The model that this describes.
    pub model: Model,
    /// The name on the command line.
    pub name: &'static str,
    /// One line for the help.
    pub summary: &'static str,
    /// Whether training gives context vectors.
    pub has_context: bool,
    /// Whether the model [stores more than its words' vectors](crate::WordVectors::is_extended).
    pub is_extended: bool,
    /// Whether training gives the [vectors of the corpus's paragraphs](WordVectors::paragraphs).
    pub has_paragraphs: bool,
    /// Whether most numbers in the vectors are zero.
    pub is_sparse: bool,
    /// The settings that `train` reads, in groups. Every model has a minimum count and a seed too.
    settings: &'static [&'static [Setting]],
    /// Changes the usual defaults into the model's own.
    pub(super) defaults: fn(TrainConfig) -> TrainConfig,
    /// The default number of epochs on a large corpus.
    pub(super) epochs: f64,
    /// A corpus that is n times smaller gets n to this power times as many epochs. Models that
    /// start with many epochs gain little from more, so theirs grow slowly.
    pub(super) epoch_growth: f64,
    /// Whether a word's contexts are documents, so that a sentence may have only one word.
    pub(super) counts_documents: bool,
    /// Refuses settings that are in range but do not suit this model.
    pub(super) check: fn(&TrainConfig) -> Result<(), Error>,
    pub(super) train: fn(&Job) -> Result<WordVectors, Error>,
}

impl ModelSpec {
    /// Whether the model uses `setting`.
    pub fn takes(&self, setting: Setting) -> bool {
        self.settings.iter().any(|group| group.contains(&setting))
    }
}

/// The settings of every model that learns by negative sampling.
const SAMPLING: &[Setting] = &[Dimensions, Epochs, LearningRate, Negatives, Sample];

/// The other specs say how they differ from this one.
const CBOW: ModelSpec = ModelSpec {
    model: Model::Cbow,
    name: "cbow",
    summary: "the continuous bag of words",
    has_context: true,
    is_extended: false,
    has_paragraphs: false,
    is_sparse: false,
    settings: &[SAMPLING, &[Window]],
    defaults: |usual| usual,
    epochs: 3.0,
    epoch_growth: 0.5,
    counts_documents: false,
    check: |_| Ok(()),
    train: words::cbow,
};

const SKIP_GRAM: ModelSpec = ModelSpec {
    model: Model::SkipGram,
    name: "skipgram",
    summary: "skip-gram with negative sampling",
    defaults: |usual| TrainConfig { learning_rate: 0.025, ..usual },
    train: words::skip_gram,
    ..CBOW
};

/// Every model. The command line, its help and the tests read this list.
pub static MODELS: &[ModelSpec] = &[
    SKIP_GRAM,
    CBOW,
    ModelSpec {
        model: Model::FastText,
        name: "fasttext",
        summary: "skip-gram with character n-grams",
        settings: &[SAMPLING, &[Window, NgramLengths, Buckets]],
        train: words::fasttext,
        ..CBOW
    },
    ModelSpec {
        model: Model::Glove,
        name: "glove",
        summary: "GloVe",
        settings: &[&[Dimensions, Window, Epochs, LearningRate, FullWeightCount]],
        epochs: 15.0,
        epoch_growth: 0.25,
        train: glove::train,
        ..CBOW
    },
    ModelSpec {
        model: Model::Count,
        name: "count",
        summary: "weighted counts of neighbouring words, reduced by SVD",
        settings: &[&[Dimensions, Window, Weighting, Contexts, TopContexts, Reduce, SingularPower]],
        defaults: |usual| TrainConfig { window: 5, ..usual },
        epochs: 1.0,
        epoch_growth: 0.0,
        check: count::check,
        train: count::word_by_word,
        ..CBOW
    },
    ModelSpec {
        model: Model::Lsa,
        name: "lsa",
        summary: "weighted counts in documents, reduced by SVD",
        has_context: false,
        settings: &[&[Dimensions, SingularPower]],
        defaults: |usual| TrainConfig { singular_power: 1.0, ..usual },
        epochs: 1.0,
        epoch_growth: 0.0,
        counts_documents: true,
        train: count::word_by_document,
        ..CBOW
    },
    ModelSpec {
        model: Model::DistributedMemory,
        name: "dm",
        summary: "paragraph vectors that join each window",
        is_extended: true,
        has_paragraphs: true,
        settings: &[SAMPLING, &[Window, PerSentence]],
        epochs: 10.0,
        epoch_growth: 0.25,
        train: |job| paragraphs::train(job, Objective::Cbow),
        ..CBOW
    },
    ModelSpec {
        model: Model::DistributedBag,
        name: "dbow",
        summary: "paragraph vectors that predict their words alone",
        is_extended: true,
        has_paragraphs: true,
        settings: &[SAMPLING, &[PerSentence]],
        epochs: 20.0,
        epoch_growth: 0.25,
        train: |job| paragraphs::train(job, Objective::SkipGram),
        ..CBOW
    },
    ModelSpec {
        model: Model::Sent2Vec,
        name: "sent2vec",
        summary: "the mean of a sentence's words and bigrams",
        is_extended: true,
        settings: &[SAMPLING, &[Buckets]],
        defaults: |usual| TrainConfig { learning_rate: 0.5, buckets: 500_000, ..usual },
        epochs: 10.0,
        train: sent2vec::train,
        ..CBOW
    },
    ModelSpec {
        model: Model::Compositional,
        name: "compositional",
        summary: "skip-gram over words and phrases",
        train: compositional::train,
        ..SKIP_GRAM
    },
    ModelSpec {
        model: Model::MatrixSpace,
        name: "matrix",
        summary: "words as matrices, composed by product",
        is_extended: true,
        check: matrices::check,
        train: matrices::train,
        ..CBOW
    },
    ModelSpec {
        model: Model::SparseCbow,
        name: "sparse-cbow",
        summary: "CBOW with sparse, non-negative vectors",
        is_sparse: true,
        settings: &[SAMPLING, &[Window, Penalty]],
        defaults: |usual| TrainConfig { dimensions: 300, penalty: 0.25, ..usual },
        train: sparse_cbow::train,
        ..CBOW
    },
    ModelSpec {
        model: Model::CharacterCnn,
        name: "char-cnn",
        summary: "a convolutional network over a word's letters",
        is_extended: true,
        train: |job| characters::train(job, Reader::Cnn),
        ..SKIP_GRAM
    },
    ModelSpec {
        model: Model::CharacterRnn,
        name: "char-rnn",
        summary: "an LSTM over a word's letters in each direction",
        is_extended: true,
        train: |job| characters::train(job, Reader::Rnn),
        ..SKIP_GRAM
    },
    ModelSpec {
        model: Model::Kanji,
        name: "kanji",
        summary: "skip-gram with kanji and their components",
        is_extended: true,
        settings: &[SAMPLING, &[Window, Components]],
        train: words::kanji,
        ..CBOW
    },
];
