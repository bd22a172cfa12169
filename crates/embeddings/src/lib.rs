#![doc = include_str!("../README.md")]

mod a_la_carte;
mod affixes;
mod benchmarks;
mod characters;
mod dense;
mod extension;
mod finite;
mod formats;
mod harness;
mod id_corpus;
mod query;
mod sentences;
mod sparse;
mod spelling;
mod subwords;
mod train;
mod word_vectors;

use std::path::PathBuf;

use compsem_files::excerpt;

pub use a_la_carte::{ALaCarte, InductionConfig};
pub use affixes::AffixMap;
pub use benchmarks::{
    AnalogyScore, AnalogySet, Benchmark, NonceScore, NonceSet, Relation, SimilarityScore,
    SimilaritySet, Tally,
};
pub use characters::kanji::Components;
pub use formats::{Format, LoadOptions, VectorFile};
pub use harness::{
    EncodeError, Harness, SentenceEncoder, SentenceTask, StoredVectors, TaskScore,
    fresh_classifiers,
};
pub use id_corpus::IdCorpus;
pub use query::{Method, Neighbour, Space};
pub use sentences::{ComposedWords, Composition, CompositionConfig};
pub use sparse::{Dimension, SparseConfig};
#[doc(hidden)]
pub use train::{FrozenContexts, Predictor};
pub use train::{Model, TrainConfig, Weighting};
pub use word_vectors::WordVectors;

/// Why vectors could not be trained, read, written or queried.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written, or makes no sense.
    #[error(transparent)]
    File(#[from] compsem_files::Error),
    /// A setting is out of range, or does not suit the data.
    #[error("{0}")]
    Setting(String),
    /// The corpus has too few words that reach the minimum count.
    #[error(
        "fewer than two words occur at least {min_count} times in the corpus's {tokens} tokens"
    )]
    NoWords {
        /// The setting.
        min_count: u64,
        /// The corpus's size.
        tokens: u64,
    },
    /// A weight stopped being a number.
    #[error("training diverged: lower the learning rate")]
    Diverged,
    /// A query names a word that has no vector.
    #[error("there is no vector for `{}`", excerpt(.0))]
    UnknownWord(String),
    /// A format could not give back one of the words that it was to hold.
    #[error("{}: this format cannot hold the word {word:?}; .vectors can", path.display())]
    UnfitWord {
        /// The file that was to be written.
        path: PathBuf,
        /// The word.
        word: String,
    },
    /// Arithmetic on finite vectors gave a number that is not finite.
    #[error("the result is not finite: the word vectors hold numbers that are too large")]
    Overflow,
    /// Composing a sentence gave a number that is not finite.
    #[error(
        "the vector of `{}` is not finite: its words' vectors hold numbers that are too large",
        excerpt(sentence)
    )]
    SentenceOverflow {
        /// The sentence's place among those that were given, from 0.
        index: usize,
        /// The sentence.
        sentence: String,
    },
    /// A method that learns from the sentences that it encodes was given too few.
    #[error("this method takes its statistics from sentences, and needs at least {0}")]
    TooFewSentences(usize),
    /// The encoder that was being scored failed.
    #[error("{0}")]
    Encoder(EncodeError),
}

fn require(holds: bool, problem: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Setting(problem.to_owned())) }
}
