//! The crate's error.

use compsem_embeddings::EncodeError;
use compsem_tensor::{Cancelled, NotEnoughMemory, OutOfRange};

/// Why an encoder could not be distilled, read, written or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written, or makes no sense.
    #[error(transparent)]
    File(#[from] compsem_files::Error),
    /// A setting's value is out of its range.
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    /// The text's vectors would not fit in memory.
    #[error(transparent)]
    Memory(#[from] NotEnoughMemory),
    /// The config's [`CancelFlag`](compsem_tensor::CancelFlag) was set.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// The tokeniser's description makes no sense, or it cannot cut a text.
    #[error("the tokeniser failed: {0}")]
    Tokeniser(String),
    /// The teacher failed.
    #[error("the teacher failed: {0}")]
    Teacher(EncodeError),
    /// There is too little text to learn from.
    #[error("distillation needs at least {needed} different sentences, and the text has {found}")]
    TooLittleText {
        /// The number of different sentences.
        found: usize,
        /// The least number that will do.
        needed: usize,
    },
    /// A weight stopped being a number.
    #[error("training diverged")]
    Diverged,
    /// A request does not suit the model.
    #[error("{0}")]
    Setting(String),
}
