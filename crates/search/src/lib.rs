#![doc = include_str!("../README.md")]

mod dictionary;
mod index;

use compsem_embeddings::EncodeError;
pub use dictionary::{Answer, Definition, Dictionary, WordFilter};
pub use index::{Entry, Index};

/// Why an index could not be built, opened or searched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written, or makes no sense.
    #[error(transparent)]
    File(#[from] compsem_files::Error),
    /// The encoder failed.
    #[error("{0}")]
    Encoder(EncodeError),
    /// There was no text to index.
    #[error("there is no text to search")]
    Empty,
    /// A query's vector is zero, as it is when the encoder knows none of its words.
    #[error("the encoder knows none of these words")]
    ZeroQuery,
    /// A query's vector does not suit the index.
    #[error("the query's vector must be {0} finite numbers, as the index's are")]
    WrongQuery(usize),
}
