//! Vector files: one module for each format.

mod binary_input;
mod collector;
mod fasttext;
mod native;
mod npy;
mod text;
mod word2vec_binary;

use std::fs;
use std::io::Read;
use std::path::Path;

use compsem_corpora::Vocab;
use compsem_files::{Error as FileError, Input, uncompressed_name};
pub(crate) use npy::read_matrix;

use crate::{Error, WordVectors};

/// Far above any real model, and low enough that a damaged header allocates little.
pub(crate) const MAX_DIMENSIONS: usize = 50_000;

/// A file format for word vectors.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `.vectors`: our own, mapped into memory, with the context vectors, counts and subwords.
    Native,
    /// `.txt` or `.vec`: word2vec's and fastText's text, which opens with a line of sizes.
    Word2VecText,
    /// `.glove`: the same without that line.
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
        Some(match uncompressed_name(path).extension()?.to_ascii_lowercase().to_str()? {
            "vectors" => Self::Native,
            "txt" | "vec" => Self::Word2VecText,
            "glove" => Self::Glove,
            "bin" => Self::Word2VecBinary,
            "npy" => Self::Npy,
            _ => return None,
        })
    }

    /// `format`, or the one that `path` names, once it is clear that the file could be written.
    /// Call it before long work.
    pub fn for_writing(path: &Path, format: Option<Self>) -> Result<Self, Error> {
        let refuse = |problem| Err(FileError::file(path, problem).into());
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        match format.or_else(|| Self::from_name(path)) {
            None => refuse(
                "name the file .vectors, .txt, .vec, .glove, .bin or .npy, or give its format",
            ),
            Some(Self::FastText) => {
                refuse("fastText models can be read but not written; .vectors keeps subwords")
            }
            Some(Self::Native | Self::Npy) if is_compressed(path) => {
                refuse("this format is mapped into memory, so it cannot be compressed")
            }
            _ if path.is_dir() => refuse("this is a folder"),
            _ if folder.is_some_and(|folder| !folder.is_dir()) => {
                refuse("its folder does not exist")
            }
            Some(format) => Ok(format),
        }
    }

    /// By its first bytes where the format has a signature, and otherwise by its name.
    fn of_file(path: &Path) -> Result<Self, FileError> {
        let mut start = Vec::new();
        Input::open(path)?.take(8).read_to_end(&mut start).map_err(FileError::io(path))?;
        let signatures: [(&[u8], _); 3] = [
            (native::MAGIC, Self::Native),
            (&fasttext::MAGIC, Self::FastText),
            (npy::MAGIC, Self::Npy),
        ];
        let signed = signatures
            .into_iter()
            .find(|(magic, _)| start.starts_with(magic))
            .map(|(_, format)| format);
        Ok(signed.or_else(|| Self::from_name(path)).unwrap_or(Self::Word2VecText))
    }
}

/// How to read a vector file.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct LoadOptions<'a> {
    /// `None` finds it from the file. The two text formats are read alike.
    pub format: Option<Format>,
    /// Keep only these words.
    pub only: Option<&'a Vocab>,
    /// In binary files, replace bytes that are not UTF-8 instead of refusing them.
    pub lossy: bool,
}

impl WordVectors {
    /// Reads a file in any [`Format`]. Of a repeated word, the first vector is kept.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// As [`load`](Self::load), with options.
    pub fn load_with(path: &Path, options: &LoadOptions) -> Result<Self, Error> {
        let restricted = |vectors: Self| match options.only {
            Some(wanted) => vectors.restricted_to(wanted),
            None => vectors,
        };
        Ok(match options.format.map_or_else(|| Format::of_file(path), Ok)? {
            Format::Word2VecText | Format::Glove => text::read(path, options)?,
            Format::Word2VecBinary => word2vec_binary::read(path, options)?,
            Format::Npy => npy::read(path, options)?,
            Format::Native => restricted(native::read(path)?),
            Format::FastText => restricted(fasttext::read(path, options)?),
        })
    }

    /// Writes the file atomically, in `format` or in the one that its name gives. Only
    /// [`Format::Native`] holds more than the word vectors. A word that the format could not give
    /// back is refused.
    pub fn save(&self, path: &Path, format: Option<Format>) -> Result<(), Error> {
        Ok(match Format::for_writing(path, format)? {
            Format::Native => native::write(self, path),
            Format::Word2VecText => text::write(self, path, true),
            Format::Glove => text::write(self, path, false),
            Format::Word2VecBinary => word2vec_binary::write(self, path),
            Format::Npy => npy::write(self, path),
            Format::FastText => unreachable!("`for_writing` refuses it"),
        }?)
    }

    fn check_words(&self, path: &Path, fits: impl Fn(&str) -> bool) -> Result<(), FileError> {
        match self
            .vocab
            .words()
            .find(|word| word.is_empty() || word.contains(['\n', '\r']) || !fits(word))
        {
            Some(word) => Err(FileError::file(
                path,
                format!("this format cannot hold the word {word:?}; .vectors can"),
            )),
            None => Ok(()),
        }
    }
}

fn is_compressed(path: &Path) -> bool {
    path.file_name() != Some(uncompressed_name(path).as_os_str())
}

/// Refuses sizes that the file is too small for, where each number takes `bytes_each` or more.
fn check_promise(
    path: &Path,
    [rows, dimensions]: [usize; 2],
    bytes_each: usize,
) -> Result<(), String> {
    if !(1..=MAX_DIMENSIONS).contains(&dimensions) {
        return Err(format!(
            "the header gives {dimensions} dimensions; from 1 to {MAX_DIMENSIONS} are allowed"
        ));
    }
    let size = fs::metadata(path)
        .ok()
        .filter(|facts| facts.is_file() && !is_compressed(path))
        .map(|facts| facts.len());
    match size.filter(|&size| (rows as u64).saturating_mul((dimensions * bytes_each) as u64) > size)
    {
        Some(size) => Err(format!(
            "the header promises {rows} × {dimensions} numbers, more than the file's {size} bytes can hold"
        )),
        None => Ok(()),
    }
}

fn sizes(header: &str) -> Option<[usize; 2]> {
    header
        .split_ascii_whitespace()
        .map(|field| field.parse().ok())
        .collect::<Option<Vec<_>>>()?
        .try_into()
        .ok()
}
