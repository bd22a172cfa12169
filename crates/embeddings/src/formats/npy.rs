//! A NumPy matrix, and its words in a file beside it.

use std::fs::File;
use std::io;
use std::path::Path;

use compsem_corpora::{Error, Lines, stream_atomically};
use compsem_tensor::kernels::Mapped;
use ndarray::{ArrayView2, CowArray};
use ndarray_npy::{ViewNpyError, ViewNpyExt, WriteNpyExt};

use super::collector::Collector;
use super::{LoadOptions, check_promise};
use crate::WordVectors;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
const WORDS_EXTENSION: &str = "vocab";

pub(super) fn read(path: &Path, options: &LoadOptions) -> Result<WordVectors, Error> {
    let bytes =
        File::open(path).and_then(|file| Mapped::new(&file, None)).map_err(Error::io(path))?;
    let matrix = match ArrayView2::<f32>::view_npy(&bytes) {
        Err(ViewNpyError::WrongDescriptor(_)) => {
            ArrayView2::<f64>::view_npy(&bytes).map(|wide| wide.mapv(|value| value as f32).into())
        }
        narrow => narrow.map(CowArray::from),
    };
    let matrix = matrix.map_err(|error| {
        Error::file(path, format!("expected a matrix of float32 or float64: {error}"))
    })?;
    check_promise(path, matrix.dim().into(), size_of::<f32>())
        .map_err(|problem| Error::file(path, problem))?;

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
