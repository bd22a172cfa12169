//! What can go wrong.

use std::path::PathBuf;

use compsem_tensor::{Cancelled, NotEnoughMemory, OutOfRange};

use crate::setting::Setting;

/// Why training, loading or scoring failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written, or makes no sense.
    #[error(transparent)]
    File(#[from] compsem_files::Error),
    /// The word vectors could not be read.
    #[error(transparent)]
    Vectors(#[from] compsem_embeddings::Error),
    /// The distilled model that was to give the word vectors could not be read.
    #[error(transparent)]
    Distilled(#[from] compsem_distilled::Error),
    /// A BERT could not be loaded or run.
    #[error(transparent)]
    Bert(#[from] compsem_sentence_encoders::bert::Error),
    /// The encoder refused its settings or a batch.
    #[error(transparent)]
    Encoder(#[from] compsem_treelstm::Error),
    /// A setting's value is out of its range.
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    /// A setting was changed that the encoder does not use.
    #[error("the encoder `{encoder}` does not take {setting}")]
    UnusedSetting {
        /// The setting.
        setting: Setting,
        /// The encoder's name.
        encoder: &'static str,
    },
    /// No encoder has this name. A model with your own needs [`load_with`](crate::SentenceModel::load_with).
    #[error("the encoder `{0}` is not built in: a program that has its spec must load the model")]
    UnknownEncoder(String),
    /// The data is not for the model's task. The text says how it differs.
    #[error("the model is for another task: {0}")]
    OtherTask(String),
    /// The run's [`CancelFlag`](crate::CancelFlag) was set.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// Two settings do not go together, or one does not suit the data.
    #[error("{0}")]
    Setting(String),
    /// A sentence is past the limit, and [`TooLong::Refuse`](crate::TooLong::Refuse) is in force.
    #[error("{}:{line}: a sentence has {tokens} tokens, and the limit is {limit}", path.display())]
    TooLong {
        /// The file.
        path: PathBuf,
        /// The line in that file, from 1.
        line: usize,
        /// The sentence's length.
        tokens: usize,
        /// The limit.
        limit: usize,
        /// Whether a pruned chart would have a higher limit.
        could_prune: bool,
    },
    /// A pair is longer than the BERT that is to read it.
    #[error("the pair on line {line} has {pieces} word pieces, and the model takes {limit}")]
    TooManyPieces {
        /// The example's line in its file, or else its place among those given. Counted from 1.
        line: usize,
        /// The number of word pieces, counting `[CLS]` and `[SEP]`.
        pieces: usize,
        /// The model's limit.
        limit: usize,
    },
    /// A cell is empty, and [`ReadOptions::skip_empty`](crate::ReadOptions::skip_empty) is not set.
    #[error("{}:{line}: this example's {part} is missing", path.display())]
    Empty {
        /// The file.
        path: PathBuf,
        /// The line in that file, from 1.
        line: usize,
        /// What is missing: `sentence`, `label`, `score` or `answer`.
        part: &'static str,
    },
    /// A label is a fraction, so its column probably holds scores.
    #[error("{}:{line}: the label `{label}` looks like a score", path.display())]
    ScoreAsLabel {
        /// The file.
        path: PathBuf,
        /// The line in that file, from 1.
        line: usize,
        /// The label as it was written.
        label: String,
    },
    /// Training here would destroy something else.
    #[error("{} holds a model or a checkpoint of a run with other data or settings", .0.display())]
    Occupied(PathBuf),
    /// The folder has a file with one of a model's names, which no run wrote. Nothing overwrites it.
    #[error("{}: compsem did not write this file, and training in its folder would replace it", .0.display())]
    Foreign(PathBuf),
    /// The dev set is not for the model's task.
    #[error("the dev set cannot be scored: {0}")]
    DevSet(Box<Error>),
    /// The test set is not for the model's task.
    #[error("the test set cannot be scored: {0}")]
    TestSet(Box<Error>),
    /// The model's weights cannot fit in memory.
    #[error(transparent)]
    ModelTooLarge(NotEnoughMemory),
    /// The words to keep from the vector file cannot fit in memory.
    #[error(transparent)]
    TooManyWords(NotEnoughMemory),
    /// The pretrained vectors of all the training tokens cannot fit in memory.
    #[error(transparent)]
    TooManyTokens(NotEnoughMemory),
    /// The work on one sentence cannot fit in memory.
    #[error(transparent)]
    SentenceTooLarge(NotEnoughMemory),
    /// The model's vector or answer for an example holds NaN or infinity.
    #[error(
        "the model's result for the example on line {line} is not a finite number: its weights or word vectors are too large"
    )]
    NotFinite {
        /// The example's line in its file, or else its place among those given. Counted from 1.
        line: usize,
    },
    /// The latest checkpoint cannot be read, and the one before it is still there.
    #[error("{0}; delete it to go on from the checkpoint before")]
    DamagedCheckpoint(compsem_files::Error),
    /// Another process is training in this folder.
    #[error("another run is training in {}", .0.display())]
    Busy(PathBuf),
    /// The loss or a gradient stopped being a number. What was saved before is intact.
    #[error(
        "the loss or its gradient is not a number in batch {batch} of epoch {epoch}, whose examples are on \
         lines {lines:?}: lower the learning rate, or check the word vectors' scale"
    )]
    Diverged {
        /// The epoch, from 1.
        epoch: usize,
        /// The batch within the epoch, from 1.
        batch: usize,
        /// The lines of the batch's examples in the training data.
        lines: Vec<usize>,
    },
}

/// Fails with `problem` as an [`Error::Setting`], unless the condition holds.
pub(crate) fn require(holds: bool, problem: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Setting(problem.to_owned())) }
}
