//! The crate's error.

use std::path::PathBuf;

use compsem_files::excerpt;
use compsem_tensor::{Cancelled, OutOfRange};

use crate::setting::Setting;

/// Whatever made a sentence encoder fail.
pub type EncodeError = Box<dyn std::error::Error + Send + Sync>;

/// Why vectors could not be trained, read, written or queried.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written, or makes no sense.
    #[error(transparent)]
    File(#[from] compsem_files::Error),
    /// A setting's value is out of its range.
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    /// A setting was changed that the model or method does not use.
    #[error("{method} does not use the setting {setting:?}")]
    UnusedSetting {
        /// The setting.
        setting: Setting,
        /// The name of the model or method.
        method: String,
    },
    /// The config's [`CancelFlag`](compsem_tensor::CancelFlag) was set.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// Two settings do not go together, or one does not suit the data.
    #[error("{0}")]
    Setting(String),
    /// The corpus has too few words that reach the minimum count.
    #[error(
        "fewer than two words occur at least {min_count} times in the corpus's {tokens} tokens"
    )]
    NoWords {
        /// The minimum count.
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

pub(crate) fn require(holds: bool, problem: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Setting(problem.to_owned())) }
}

/// Refuses the first setting that was changed from its default, and that `method` does not use.
pub(crate) fn refuse_unused(
    method: &str,
    changes: &[(Setting, bool)],
    is_used: impl Fn(Setting) -> bool,
) -> Result<(), Error> {
    match changes.iter().find(|&&(setting, is_changed)| is_changed && !is_used(setting)) {
        Some(&(setting, _)) => Err(Error::UnusedSetting { setting, method: method.to_owned() }),
        None => Ok(()),
    }
}
