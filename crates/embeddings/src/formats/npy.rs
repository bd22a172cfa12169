//! A NumPy matrix, and its words in a file beside it.

use std::io;
use std::path::{Path, PathBuf};

use compsem_files::{Error, Input, Lines, stream_atomically, uncompressed_name};
use half::f16;
use ndarray::{Array2, ArrayView2, CowArray, Ix2, ShapeBuilder};
use ndarray_npy::npy::header::Header;
use ndarray_npy::{ViewNpyError, ViewNpyExt, WriteNpyExt};

use super::collector::Collector;
use super::{LoadOptions, check_promise, map};
use crate::model::WordVectors;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

pub(super) fn words_path(path: &Path) -> PathBuf {
    path.with_file_name(uncompressed_name(path)).with_extension("vocab")
}

fn view<'a>(path: &Path, bytes: &'a [u8]) -> Result<CowArray<'a, f32, Ix2>, Error> {
    let matrix = match ArrayView2::<f32>::view_npy(bytes) {
        Err(ViewNpyError::WrongDescriptor(kind))
            if kind.as_string().is_some_and(|kind| kind == "<f2") =>
        {
            from_float16(bytes).map(CowArray::from)
        }
        Err(ViewNpyError::WrongDescriptor(_)) => ArrayView2::<f64>::view_npy(bytes)
            .map(|wide| wide.mapv(|value| value as f32).into())
            .map_err(|error| error.to_string()),
        narrow => narrow.map(CowArray::from).map_err(|error| error.to_string()),
    };
    let matrix = matrix.map_err(|error| {
        Error::file(path, format!("expected a matrix of float16, float32 or float64: {error}"))
    })?;
    check_promise(None, matrix.dim().into(), size_of::<f32>())
        .map_err(|problem| Error::file(path, problem))?;
    Ok(matrix)
}

/// `ndarray_npy` reads the header of such a file, but has no type for its numbers.
fn from_float16(mut bytes: &[u8]) -> Result<Array2<f32>, String> {
    let header = Header::from_reader(&mut bytes).map_err(|error| error.to_string())?;
    let misfit = || format!("its data is no matrix of the shape {:?}", header.shape);
    let (&[rows, columns], (numbers, [])) = (&header.shape[..], bytes.as_chunks::<2>()) else {
        return Err(misfit());
    };
    let values = numbers.iter().map(|&number| f16::from_le_bytes(number).to_f32()).collect();
    let shape = (rows, columns).set_f(header.layout.is_fortran());
    Array2::from_shape_vec(shape, values).map_err(|_| misfit())
}

/// Reads a matrix that has no file of words.
pub(crate) fn read_matrix(path: &Path) -> Result<Array2<f32>, Error> {
    let matrix = view(path, &map(Input::open(path)?)?)?.into_owned();
    match matrix.rows().into_iter().position(|row| !row.iter().all(|value| value.is_finite())) {
        Some(row) => {
            Err(Error::file(path, format!("row {} holds a number that is not finite", row + 1)))
        }
        None => Ok(matrix),
    }
}

pub(super) fn read(input: Input, options: &LoadOptions) -> Result<WordVectors, Error> {
    let path = input.path().to_owned();
    if input.is_stream() {
        let problem = "a NumPy matrix has its words in a .vocab file beside it, so it cannot come from a pipe";
        return Err(Error::file(&path, problem));
    }
    let bytes = map(input)?;
    let matrix = view(&path, &bytes)?;
    let mut lines = Lines::open(&words_path(&path))?.lossy(options.lossy);
    let mut collector = Collector::new(matrix.ncols(), options);
    let mismatch =
        |amount| format!("the matrix has {} rows, but there are {amount} words", matrix.nrows());
    for (number, row) in (1_usize..).zip(matrix.rows()) {
        if !lines.advance()? {
            return Err(Error::file(lines.path(), mismatch("fewer")));
        }
        let place = || format!("{}:{}", lines.path().display(), lines.number());
        collector
            .push(lines.text().trim_ascii(), &row.to_vec(), place)
            .map_err(|problem| Error::file(&path, format!("row {number}: {problem}")))?;
    }
    if lines.advance()? { Err(lines.error(mismatch("more"))) } else { Ok(collector.finish()) }
}

pub(super) fn write(vectors: &WordVectors, path: &Path) -> Result<(), Error> {
    // Nested, so that neither file is replaced until both are written.
    stream_atomically(path, |file| {
        vectors.matrix().write_npy(file).map_err(io::Error::other)?;
        let words = |file: &mut dyn io::Write| {
            vectors.vocab.words().try_for_each(|word| writeln!(file, "{word}"))
        };
        stream_atomically(&words_path(path), words).map_err(io::Error::other)
    })
}
