//! Vector files: one module for each format.

mod binary_input;
mod collector;
mod fasttext;
mod format;
mod kind;
mod native;
mod npy;
mod text;
mod word2vec_binary;

use std::io;
use std::path::{Path, PathBuf};

use compsem_corpora::Vocab;
use compsem_files::{Error as FileError, Input};
use compsem_tensor::kernels::Mapped;
pub use format::Format;
pub(crate) use npy::read_matrix;

use crate::error::Error;
use crate::model::{MAX_DIMENSIONS, WordVectors};

/// How to read a vector file.
#[derive(Debug, Clone, Copy, Default)]
pub struct LoadOptions<'a> {
    /// The file's format. `None` finds it from the file's first bytes.
    pub format: Option<Format>,
    /// The only words to keep.
    pub only: Option<&'a Vocab>,
    /// Whether to replace bytes that are not UTF-8 instead of refusing them.
    pub lossy: bool,
}

/// A vector file that is open and whose format is known, but which is yet to be read.
pub struct VectorFile<'a> {
    input: Input,
    format: Format,
    options: LoadOptions<'a>,
}

impl<'a> VectorFile<'a> {
    /// Opens a file of any name, a pipe, or `-` for standard input.
    pub fn open(path: &Path, options: &LoadOptions<'a>) -> Result<Self, Error> {
        let mut input = Input::open(path)?;
        let format = options.format.map_or_else(|| kind::of(&mut input), Ok)?;
        Ok(Self { input, format, options: *options })
    }

    /// The other file that reading needs, which no output may replace. See [`Format::second_file`].
    pub fn second_file(&self) -> Option<PathBuf> {
        self.format.second_file(self.input.path())
    }

    /// Reads the vectors. Of a repeated word, the first vector is kept. A number that is not finite
    /// is refused.
    pub fn read(self) -> Result<WordVectors, Error> {
        let Self { input, format, options } = self;
        Ok(match format {
            Format::Word2VecText | Format::Glove => text::read(input, &options),
            Format::Word2VecBinary => word2vec_binary::read(input, &options),
            Format::Npy => npy::read(input, &options),
            Format::Native => native::read(input, &options),
            Format::FastText => fasttext::read(input, &options),
        }?)
    }
}

impl WordVectors {
    /// Reads a file in any [`Format`], as [`VectorFile`] does.
    ///
    /// A `.vectors` file stays mapped into memory for as long as the result or a clone of it lives.
    /// It is safe to delete the file, or to replace it as [`save`](Self::save) and `mv` do.
    /// Overwriting it in place, as `cp` does, changes the vectors or kills the process with SIGBUS.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// Reads a file as [`load`](Self::load) does, with options.
    pub fn load_with(path: &Path, options: &LoadOptions) -> Result<Self, Error> {
        VectorFile::open(path, options)?.read()
    }

    /// Writes the file atomically, in `format` or in the one that its name gives. Only
    /// [`Format::Native`] holds more than the word vectors. A word that the format could not give
    /// back is refused, and so is a number that is not finite.
    pub fn save(&self, path: &Path, format: Option<Format>) -> Result<(), Error> {
        let format = Format::for_writing(path, format)?;
        format.check_words(path, self.vocab.words())?;
        self.check_finite().map_err(|problem| FileError::file(path, problem))?;
        Ok(match format {
            Format::Native => native::write(self, path),
            Format::Word2VecText => text::write(self, path, true),
            Format::Glove => text::write(self, path, false),
            Format::Word2VecBinary => word2vec_binary::write(self, path),
            Format::Npy => npy::write(self, path),
            Format::FastText => unreachable!("`for_writing` refuses it"),
        }?)
    }
}

/// All of `input`, mapped into memory. A pipe or a compressed file is copied to a temporary file.
fn map(mut input: Input) -> Result<Mapped, FileError> {
    let mapped = match input.plain_file() {
        Some(file) => Mapped::new(file, None),
        None => tempfile::tempfile().and_then(|mut copy| {
            io::copy(&mut input, &mut copy)?;
            Mapped::new(&copy, None)
        }),
    };
    mapped.map_err(FileError::io(input.path()))
}

/// The number of bytes in `input`, where that can be known without reading them.
fn known_size(input: &Input) -> Option<u64> {
    Some(input.plain_file()?.metadata().ok()?.len())
}

/// Refuses sizes that a file of `size` bytes is too small for, where each number takes `bytes_each`
/// or more.
fn check_promise(
    size: Option<u64>,
    [rows, dimensions]: [usize; 2],
    bytes_each: usize,
) -> Result<(), String> {
    if !(1..=MAX_DIMENSIONS).contains(&dimensions) {
        return Err(format!(
            "the header gives {dimensions} dimensions; from 1 to {MAX_DIMENSIONS} are allowed"
        ));
    }
    let needed = (rows as u64).saturating_mul((dimensions * bytes_each) as u64);
    match size.filter(|&size| needed > size) {
        Some(size) => Err(format!(
            "the header promises {rows} × {dimensions} numbers, more than the file's {size} bytes can hold"
        )),
        None => Ok(()),
    }
}

/// The numbers of words and of dimensions in word2vec's first line.
fn sizes(header: &str) -> Option<[usize; 2]> {
    let numbers = header.split_ascii_whitespace().map(|field| field.parse().ok());
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// What to do about bytes that are not UTF-8. Most commands that load vectors have no `--lossy`, so
/// this names the one that does.
fn lossy_advice(input: &Input) -> String {
    let path = input.path().to_string_lossy();
    let quoted = if input.is_stream() { None } else { shlex::try_quote(&path).ok() };
    format!(
        "`compsem vectors convert {} mended.vectors --lossy` makes a copy with � for such bytes",
        quoted.as_deref().unwrap_or("-")
    )
}
