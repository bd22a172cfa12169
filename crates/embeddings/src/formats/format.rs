//! The formats of vector files, and what each can hold.

use std::path::{Path, PathBuf};

use compsem_files::{Error as FileError, extension, is_stream, uncompressed_name};

use super::{native, npy, text};
use crate::error::Error;

/// A file format for word vectors.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// `.vectors`: our own, mapped into memory, with the context vectors, counts and subwords.
    Native,
    /// `.txt` or `.vec`: word2vec's and fastText's text, which opens with a line of sizes.
    Word2VecText,
    /// `.glove`: GloVe's text, which has no such line.
    Glove,
    /// `.bin`: word2vec's binary format.
    Word2VecBinary,
    /// A fastText model of version 11 or 12, also named `.bin`. It can only be read.
    FastText,
    /// `.npy`: a NumPy matrix, with one word on each line of a `.vocab` file beside it.
    Npy,
}

impl Format {
    /// The format that a file of this name is written in. `.gz` or `.zst` may follow.
    pub fn from_name(path: &Path) -> Option<Self> {
        Some(match extension(path).as_str() {
            "vectors" => Self::Native,
            "txt" | "vec" => Self::Word2VecText,
            "glove" => Self::Glove,
            "bin" => Self::Word2VecBinary,
            "npy" => Self::Npy,
            _ => return None,
        })
    }

    /// `format`, or the one that `path` names, unless such a file cannot be written at such a path.
    pub fn for_writing(path: &Path, format: Option<Self>) -> Result<Self, Error> {
        let refuse = |problem| Err(FileError::file(path, problem).into());
        let is_compressed = path.file_name().is_some_and(|name| name != uncompressed_name(path));
        match format.or_else(|| Self::from_name(path)) {
            None => refuse(
                "name the file .vectors, .txt, .vec, .glove, .bin or .npy, or give its format with --to",
            ),
            Some(Self::FastText) => {
                refuse("fastText models can be read but not written; .vectors keeps subwords")
            }
            Some(Self::Native | Self::Npy) if is_compressed => {
                refuse("this format is mapped into memory, so it cannot be compressed")
            }
            Some(Self::Npy) if is_stream(path) => refuse(
                "a NumPy matrix needs a second file for its words, and a pipe or a device takes only one",
            ),
            Some(Self::Npy) if npy::words_path(path) == path => {
                refuse("the matrix and its words would be written to this one file")
            }
            Some(format) => Ok(format),
        }
    }

    /// The file that goes with one of this format at `path`: the `.vocab` of a NumPy matrix.
    pub fn second_file(self, path: &Path) -> Option<PathBuf> {
        (self == Self::Npy).then(|| npy::words_path(path))
    }

    /// Refuses the first of `words` that a file of this format, at `path`, could not give back.
    pub fn check_words(
        self,
        path: &Path,
        words: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(), Error> {
        // At the very start of a text file, these would be read as a byte-order mark or a signature.
        let opens_with_word = matches!(self, Self::Glove | Self::Npy);
        let is_mark =
            |word: &str| word.starts_with('\u{feff}') || word.as_bytes().starts_with(native::MAGIC);
        let is_unfit = |place: usize, word: &str| {
            !self.holds(word) || (opens_with_word && place == 0 && is_mark(word))
        };
        match words.into_iter().enumerate().find(|(place, word)| is_unfit(*place, word.as_ref())) {
            Some((_, word)) => {
                Err(Error::UnfitWord { path: path.to_owned(), word: word.as_ref().to_owned() })
            }
            None => Ok(()),
        }
    }

    fn holds(self, word: &str) -> bool {
        let is_one_line = !word.is_empty() && !word.contains(['\n', '\r']);
        match self {
            Self::Native => true,
            Self::Word2VecText | Self::Glove => is_one_line && text::holds(word),
            Self::Word2VecBinary | Self::FastText => is_one_line && !word.contains(' '),
            Self::Npy => is_one_line && word == word.trim_ascii(),
        }
    }
}
