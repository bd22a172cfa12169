//! Search and the reverse dictionary, over vectors that any Python callable computed.
//!
//! Each index is built in a temporary file, which stays mapped after its name has gone.

use std::path::PathBuf;

use compsem_datasets::Store;
use compsem_search::{Answer, Definition, Entry, WordFilter};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::convert::{Folders, choose, stored, texts};
use crate::work::{Call, quick};

const PARTS_OF_SPEECH: [&str; 4] = ["noun", "verb", "adjective", "adverb"];

/// A word, its gloss, and its part of speech or an empty string.
type Sense = (String, String, String);

fn part_of_speech(name: &str) -> PyResult<&'static str> {
    choose("part of speech", name, PARTS_OF_SPEECH.map(|part| (part, part)))
}

#[pyclass(frozen)]
pub(crate) struct Index(compsem_search::Index);

#[pymethods]
impl Index {
    /// `vectors` has a row for each of the `distinct` texts among the `entries`.
    #[new]
    fn new(
        entries: &Bound<PyAny>,
        distinct: &Bound<PyAny>,
        vectors: PyReadonlyArray2<f32>,
        call: Call,
    ) -> PyResult<Self> {
        let encoder = stored(distinct, vectors)?;
        let entries =
            texts(entries)?.into_iter().map(|text| Ok(Entry { text, note: String::new() }));
        call.run(move |_| {
            let folder = tempfile::tempdir()?;
            let path = folder.path().join("index");
            Ok(Self(compsem_search::Index::build(&path, "", &encoder, entries)?))
        })
    }

    fn nearest(
        &self,
        py: Python,
        query: PyReadonlyArray1<f32>,
        count: usize,
    ) -> PyResult<Vec<(usize, f32)>> {
        let query = query.as_array().to_vec();
        quick(py, || Ok(self.0.nearest(&query, count)?))
    }
}

/// Reads a file of definitions or, without a `path`, WordNet.
#[pyfunction]
pub(crate) fn read_definitions(
    path: Option<PathBuf>,
    folders: Folders,
    call: Call,
) -> PyResult<Vec<Sense>> {
    call.run(move |_| {
        let path = match path {
            Some(path) => path,
            None => {
                let wordnet = Store::open(&folders.into(), ".".as_ref())?.obtain("wordnet")?;
                wordnet.path("noun")?.with_file_name("")
            }
        };
        let sense =
            |Definition { word, gloss, part_of_speech }| (word, gloss, part_of_speech.into());
        Ok(Definition::read(&path)?.into_iter().map(sense).collect())
    })
}

#[pyclass(frozen)]
pub(crate) struct Dictionary(compsem_search::Dictionary);

#[pymethods]
impl Dictionary {
    /// `vectors` has a row for each of the `distinct` words and glosses of the `senses`.
    #[new]
    fn new(
        senses: Vec<Sense>,
        distinct: &Bound<PyAny>,
        vectors: PyReadonlyArray2<f32>,
        call: Call,
    ) -> PyResult<Self> {
        let encoder = stored(distinct, vectors)?;
        let definition = |(word, gloss, part): Sense| {
            let part_of_speech = if part.is_empty() { "" } else { part_of_speech(&part)? };
            Ok(Definition { word, gloss, part_of_speech })
        };
        let definitions = senses.into_iter().map(definition).collect::<PyResult<Vec<_>>>()?;
        call.run(move |_| {
            let folder = tempfile::tempdir()?;
            let path = folder.path().join("index");
            Ok(Self(compsem_search::Dictionary::build(&path, "", &encoder, &definitions)?))
        })
    }

    fn lookup(
        &self,
        description: &str,
        vector: PyReadonlyArray1<f32>,
        count: usize,
        part: Option<&str>,
        pattern: Option<String>,
        phrases: bool,
    ) -> PyResult<Vec<(&str, f32, &str, &str)>> {
        let part_of_speech = part.map(part_of_speech).transpose()?.map(str::to_owned);
        let filter = WordFilter { part_of_speech, pattern, phrases };
        let query = vector.as_array().to_vec();
        quick(vector.py(), || {
            let can_filter = part.is_none() || self.0.has_parts_of_speech();
            anyhow::ensure!(can_filter, "only WordNet's definitions have parts of speech");
            let answers = self.0.lookup(description, &query, &filter, count)?.into_iter();
            let fields = |Answer { word, score, gloss, part_of_speech }| {
                (word, score, gloss, part_of_speech)
            };
            Ok(answers.map(fields).collect())
        })
    }
}
