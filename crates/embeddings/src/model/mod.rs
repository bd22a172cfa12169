//! Word vectors, and what a stored model needs in order to give a word its vector.

mod characters;
mod extension;
mod finite;
mod spelling;
mod subwords;
mod word_vectors;
mod words;

pub use characters::kanji::Components;
pub(crate) use characters::kanji::Pieces;
pub(crate) use characters::{Network, Reader};
pub(crate) use extension::{Extension, Inference, LONGEST_NGRAM};
pub(crate) use finite::check_vector;
pub(crate) use spelling::normalised_text;
pub(crate) use subwords::{Ngrams, bigram_bucket, hash};
pub use word_vectors::WordVectors;
pub(crate) use word_vectors::{Floats, MAX_DIMENSIONS};
pub(crate) use words::sentence_words;
