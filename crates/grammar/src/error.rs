//! What can go wrong.

use std::path::PathBuf;

use compsem_tensor::{Cancelled, NotEnoughMemory, OutOfRange};

/// Why a grammar could not be trained, loaded or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written, or makes no sense.
    #[error(transparent)]
    File(#[from] compsem_files::Error),
    /// A setting's value is out of its range.
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    /// A setting does not suit the others, or the text.
    #[error("{0}")]
    Setting(String),
    /// A sentence has no tokens, or too many words.
    #[error("a sentence needs a token and at most {limit} words, and this one has {words}")]
    Length {
        /// The number of the sentence's words.
        words: usize,
        /// The most words that a sentence may have.
        limit: usize,
    },
    /// The checkpoint is another run's.
    #[error("{} is from a run with other text or settings: delete it to start afresh", .0.display())]
    OtherRun(PathBuf),
    /// The grammar or a chart cannot fit in memory.
    #[error(transparent)]
    TooLarge(#[from] NotEnoughMemory),
    /// The likelihood or its gradient stopped being a number.
    #[error("the likelihood or its gradient is not a number: lower the learning rate")]
    Diverged,
    /// The run's flag was set.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
