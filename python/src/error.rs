//! From the crates' errors to Python's exceptions.

use std::io;

use compsem_embeddings::Error as VectorsError;
use compsem_files::Error as FileError;
use pyo3::PyErr;
use pyo3::exceptions::{PyConnectionError, PyKeyError, PyValueError};

/// The error about a file that `error` is or holds.
fn file_error(error: &anyhow::Error) -> Option<&FileError> {
    macro_rules! find_in {
        ($($wrapper:ident),*) => {
            $(if let Some($wrapper::Error::File(cause)) = error.downcast_ref() {
                return Some(cause);
            })*
        };
    }
    find_in!(compsem_categorial, compsem_datasets, compsem_distilled, compsem_embeddings);
    find_in!(compsem_grammar, compsem_search);
    #[cfg(feature = "neural")]
    find_in!(compsem_experiments, compsem_training);
    error.downcast_ref()
}

/// A system error is an `OSError`, an unknown word a `KeyError`, and any other a `ValueError`.
pub(crate) fn exception(error: impl Into<anyhow::Error>) -> PyErr {
    let error = match error.into().downcast::<PyErr>() {
        Ok(exception) => return exception,
        Err(other) => other,
    };
    let message = format!("{error:#}");
    if let Some(FileError::Io { cause, .. }) = file_error(&error) {
        io::Error::new(cause.kind(), message).into()
    } else if let Some(compsem_datasets::Error::Download { .. }) = error.downcast_ref() {
        PyConnectionError::new_err(message)
    } else if let Some(VectorsError::UnknownWord(_)) = error.downcast_ref() {
        PyKeyError::new_err(message)
    } else {
        PyValueError::new_err(message)
    }
}
