//! A NumPy matrix, and its words in a file beside it.

use std::fs::File;
use std::io;
use std::path::Path;

use compsem_files::{Error, Lines, stream_atomically};
use compsem_tensor::kernels::Mapped;
use ndarray::{Array2, ArrayView2, CowArray, Ix2};
use ndarray_npy::{ViewNpyError, ViewNpyExt, WriteNpyExt};

use super::collector::Collector;
use super::{LoadOptions, check_promise};
use crate::WordVectors;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
const WORDS_EXTENSION: &str = "vocab";

fn map(path: &Path) -> Result<Mapped, Error> {
    File::open(path).and_then(|file| Mapped::new(&file, None)).map_err(Error::io(path))
}

fn view<'a>(path: &Path, bytes: &'a [u8]) -> Result<CowArray<'a, f32, Ix2>, Error> {
    let matrix = match ArrayView2::<f32>::view_npy(bytes) {
        Err(ViewNpyError::WrongDescriptor(_)) => {
            ArrayView2::<f64>::view_npy(bytes).map(|wide| wide.mapv(|value| value as f32).into())
        }
        narrow => narrow.map(CowArray::from),
    };
    let matrix = matrix.map_err(|error| {
        Error::file(path, format!("expected a matrix of float32 or float64: {error}"))
    })?;
    check_promise(path, matrix.dim().into(), size_of::<f32>())
        .map_err(|problem| Error::file(path, problem))?;
    Ok(matrix)
}

/// A matrix that has no words.
pub(crate) fn read_matrix(path: &Path) -> Result<Array2<f32>, Error> {
    Ok(view(path, &map(path)?)?.into_owned())
}

pub(super) fn read(path: &Path, options: &LoadOptions) -> Result<WordVectors, Error> {
    let bytes = map(path)?;
    let matrix = view(path, &bytes)?;
    let (mut lines, mut collector) = (
        Lines::open(&path.with_extension(WORDS_EXTENSION))?,
        Collector::new(matrix.ncols(), options),
    );
    let mismatch =
        |amount| format!("the matrix has {} rows, but there are {amount} words", matrix.nrows());
    for row in matrix.rows() {
        if !lines.advance()? {
            return Err(lines.error(mismatch("fewer")));
        }
        if !row.iter().all(|value| value.is_finite()) {
            return Err(lines.error("this word's row holds a number that is not finite"));
        }
        collector.push(lines.text().trim_ascii(), &row.to_vec(), || {
            format!("{}:{}", lines.path().display(), lines.number())
        });
    }
    if lines.advance()? { Err(lines.error(mismatch("more"))) } else { Ok(collector.finish()) }
}

pub(super) fn write(vectors: &WordVectors, path: &Path) -> Result<(), Error> {
    vectors.check_words(path, |word| word == word.trim_ascii())?;
    let matrix =
        ArrayView2::from_shape((vectors.vocab.len(), vectors.dimensions), &vectors.values[..])
            .expect("one row for each word");
    // Nested, so that neither file is replaced until both are written.
    stream_atomically(path, |file| {
        matrix.write_npy(file).map_err(io::Error::other)?;
        let words = |file: &mut dyn io::Write| {
            vectors.vocab.words().try_for_each(|word| writeln!(file, "{word}"))
        };
        stream_atomically(&path.with_extension(WORDS_EXTENSION), words).map_err(io::Error::other)
    })
}
