//! Values that several classes take from Python.

use std::path::PathBuf;

use compsem_corpora::{Sentence, Vocab};
use compsem_datasets::StoreOptions;
use compsem_embeddings::StoredVectors;
use numpy::PyReadonlyArray2;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::error::exception;
use crate::trees::PyTree;

/// How many sentences are read before the GIL is offered to other threads.
const ITEMS_IN_A_TURN: usize = 4096;

/// `compsem._data.Folders`: where downloads are kept, and where copies may be.
#[derive(FromPyObject)]
pub(crate) struct Folders {
    cache: PathBuf,
    mirror: Option<PathBuf>,
}

impl From<Folders> for StoreOptions {
    fn from(Folders { cache, mirror }: Folders) -> Self {
        Self { cache: Some(cache), mirror, ..Self::default() }
    }
}

fn wrong_type(item: &Bound<PyAny>, row: usize, wanted: &str) -> PyErr {
    let found = item.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    PyTypeError::new_err(format!("item {row} is of type {found}, and must be {wanted}"))
}

/// The strings of an iterable. A lone surrogate, which UTF-8 cannot hold, becomes U+FFFD.
pub(crate) fn texts(items: &Bound<PyAny>) -> PyResult<Vec<String>> {
    let text = |(row, item): (usize, PyResult<Bound<PyAny>>)| {
        let item = item?;
        let text = item.cast::<PyString>().map_err(|_| wrong_type(&item, row, "a string"))?;
        Ok(text.to_string_lossy().into_owned())
    };
    items.try_iter()?.enumerate().map(text).collect()
}

/// Raw text, a list of tokens, or a `compsem.Tree`. `row` is its place, for an error.
pub(crate) fn sentence(item: &Bound<PyAny>, row: usize) -> PyResult<Sentence> {
    if let Ok(text) = item.cast::<PyString>() {
        Ok(Sentence::from_text(&text.to_string_lossy()))
    } else if let Ok(tokens) = item.extract() {
        Ok(Sentence::from_tokens(tokens))
    } else if let Ok(tree) = item.extract::<PyTree>() {
        tree.into_sentence()
    } else {
        Err(wrong_type(item, row, "a string, a list of tokens or a compsem.Tree"))
    }
}

/// Each of an iterable's items as a [`sentence`]. Ctrl-C is heard between them, and other
/// threads get their turn.
pub(crate) fn sentences<'py>(
    items: &Bound<'py, PyAny>,
) -> PyResult<impl Iterator<Item = PyResult<Sentence>> + use<'py>> {
    let py = items.py();
    Ok(items.try_iter()?.enumerate().map(move |(row, item)| {
        py.check_signals()?;
        if (row + 1).is_multiple_of(ITEMS_IN_A_TURN) {
            py.detach(|| ());
        }
        sentence(&item?, row)
    }))
}

/// An encoder that gives back the `vectors` which Python computed for some distinct `texts`.
pub(crate) fn stored(
    texts: &Bound<PyAny>,
    vectors: PyReadonlyArray2<f32>,
) -> PyResult<StoredVectors> {
    let texts = Vocab::from_iter(self::texts(texts)?);
    StoredVectors::new(texts, vectors.as_array().to_owned()).map_err(exception)
}

/// The choice that has this `name`. An error lists the names of the `kind`.
pub(crate) fn choose<T>(
    kind: &str,
    name: &str,
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> PyResult<T> {
    let mut names = Vec::new();
    for (known, choice) in choices {
        if known == name {
            return Ok(choice);
        }
        names.push(known);
    }
    let names = names.join(", ");
    Err(PyValueError::new_err(format!("there is no {kind} `{name}`: choose from {names}")))
}
