//! What a model keeps beside its word vectors, to give vectors to new words or to sentences.

use serde::{Deserialize, Serialize};

use super::{Network, Pieces};

pub(crate) const LONGEST_NGRAM: usize = 3;

/// The kind of model, with its stored settings. Each kind comes with weights, which may be none.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Extension {
    Paragraphs(Inference),
    /// Sent2Vec's hashed bigrams. The weights are a vector for each bucket.
    Bigrams {
        buckets: usize,
    },
    /// Each word's vector is a square matrix, row by row.
    Matrices,
    /// Some of the words are n-grams from à la carte, with spaces in them.
    Ngrams {
        longest: usize,
    },
    Characters(Network),
    /// Kanji and their components. The weights are a vector for each.
    Kanji(Pieces),
}

/// The settings with which paragraph vectors were trained. Inference for new text repeats them.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Inference {
    /// Whether the model is DM, and not DBOW.
    pub(crate) has_memory: bool,
    pub(crate) window: usize,
    pub(crate) negatives: usize,
    pub(crate) sample: f64,
    pub(crate) learning_rate: f64,
}

impl Extension {
    /// The number of weights. `None` if no trainer could have written these settings.
    pub(crate) fn weights(&self, dimensions: usize) -> Option<usize> {
        match self {
            Self::Paragraphs(_) => Some(0),
            Self::Bigrams { buckets } => buckets.checked_mul(dimensions).filter(|&count| count > 0),
            Self::Matrices => (dimensions.isqrt().pow(2) == dimensions).then_some(0),
            Self::Ngrams { longest } => (1..=LONGEST_NGRAM).contains(longest).then_some(0),
            Self::Characters(network) => {
                Some(network.shapes(dimensions).iter().map(|shape| shape.0 * shape.1).sum())
            }
            Self::Kanji(pieces) => Some(pieces.len() * dimensions),
        }
    }
}
