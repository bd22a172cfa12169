//! What can go wrong.

use std::path::PathBuf;

/// Why training, loading or scoring failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written, or makes no sense.
    #[error(transparent)]
    File(#[from] compsem_corpora::Error),
    /// The word vectors could not be read.
    #[error(transparent)]
    Vectors(#[from] compsem_embeddings::Error),
    /// The encoder refused its settings or a batch.
    #[error(transparent)]
    Encoder(#[from] compsem_treelstm::Error),
    /// A setting is out of range, or does not suit the data.
    #[error("{0}")]
    Setting(String),
    /// A sentence is past the limit, and [`TooLong::Refuse`](crate::TooLong::Refuse) is in force.
    #[error("{}:{line}: a sentence has {tokens} tokens, and the limit is {limit}", path.display())]
    TooLong {
        /// The file.
        path: PathBuf,
        /// Counted from 1.
        line: usize,
        /// The sentence's length.
        tokens: usize,
        /// The limit.
        limit: usize,
    },
    /// Training here would destroy something else.
    #[error("{} holds a model or a checkpoint that this run, with its data and settings, cannot continue", .0.display())]
    Occupied(PathBuf),
    /// Another process is training in this folder.
    #[error("another run is training in {}", .0.display())]
    Busy(PathBuf),
    /// The loss or a gradient stopped being a number. What was saved before is intact.
    #[error(
        "training diverged after {0} examples: lower the learning rate, or check the word vectors' scale"
    )]
    Diverged(usize),
}
