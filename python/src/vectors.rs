//! Word vectors.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;
use compsem_corpora::{CorpusOptions, Tokeniser, Vocab};
use compsem_embeddings::{Error, Format, IdCorpus, MODELS, Neighbour, Space, TrainConfig};
use compsem_tensor::kernels::is_finite;
use numpy::{PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2, ToPyArray};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use self_cell::self_cell;

use crate::convert::{choose, sentences, texts};
use crate::error::exception;
use crate::work::{Call, quick};

type Table = compsem_embeddings::WordVectors;

self_cell!(
    struct Searchable {
        owner: Arc<Table>,
        #[covariant]
        dependent: Space,
    }
);

#[pyclass(frozen)]
pub(crate) struct WordVectors {
    pub(crate) table: Arc<Table>,
    /// Made for the first query, since it copies every vector.
    searchable: PyOnceLock<Searchable>,
}

/// The settings under gensim's names. `None` leaves the model's default.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    model: String,
    vector_size: Option<usize>,
    window: Option<usize>,
    min_count: Option<u64>,
    epochs: Option<usize>,
    negative: Option<usize>,
    sample: Option<f64>,
    alpha: Option<f64>,
    seed: u64,
}

impl Settings {
    fn config(self) -> PyResult<TrainConfig> {
        let model =
            choose("model", &self.model, MODELS.iter().map(|spec| (spec.name, spec.model)))?;
        let usual = TrainConfig::new(model);
        let config = TrainConfig {
            dimensions: self.vector_size.unwrap_or(usual.dimensions),
            window: self.window.unwrap_or(usual.window),
            min_count: self.min_count.unwrap_or(usual.min_count),
            epochs: self.epochs.or(usual.epochs),
            negatives: self.negative.unwrap_or(usual.negatives),
            sample: self.sample.unwrap_or(usual.sample),
            learning_rate: self.alpha.unwrap_or(usual.learning_rate),
            seed: self.seed,
            ..usual
        };
        config.check().map_err(exception)?;
        Ok(config)
    }
}

/// Streams an iterable into a corpus. Raw text is put in lower case, as a file's is.
fn read_iterable(items: &Bound<PyAny>) -> PyResult<IdCorpus> {
    let mut failure = None;
    let read = sentences(items)?.map_while(|item| item.map_err(|error| failure = Some(error)).ok());
    let corpus = IdCorpus::from_sentences(read.flat_map(|text| {
        let is_raw = text.text().is_some();
        let spell = move |token: String| {
            if is_raw { Tokeniser::Current.lowercase(&token) } else { token }
        };
        text.split_paragraph().into_iter().map(move |one| one.tokens.into_iter().map(spell))
    }));
    failure.map_or_else(|| corpus.map_err(exception), Err)
}

fn with_scores(neighbours: Vec<Neighbour>) -> Vec<(String, f32)> {
    neighbours.into_iter().map(|Neighbour { word, score }| (word, score)).collect()
}

impl From<Table> for WordVectors {
    fn from(table: Table) -> Self {
        Self { table: Arc::new(table), searchable: PyOnceLock::new() }
    }
}

impl WordVectors {
    fn space(&self, py: Python) -> PyResult<&Space<'_>> {
        let build = || Ok(Searchable::new(self.table.clone(), |table| Space::new(table)));
        Ok(self.searchable.get_or_try_init(py, || quick(py, build))?.borrow_dependent())
    }
}

#[pymethods]
impl WordVectors {
    #[new]
    fn new(words: &Bound<PyAny>, vectors: PyReadonlyArray2<f32>) -> PyResult<Self> {
        let words = texts(words)?;
        let vocab = Vocab::from_iter(&words);
        let table = Table::from_matrix(vocab, vectors.as_array());
        let table = table.filter(|table| table.vocab().len() == words.len() && !words.is_empty());
        let table = table.filter(|table| table.entries().all(|(_, vector)| is_finite(vector)));
        let problem = "give distinct words, and a row of finite numbers for each";
        table.map(Self::from).ok_or_else(|| PyValueError::new_err(problem))
    }

    #[staticmethod]
    fn train(corpus: &Bound<PyAny>, settings: Settings, call: Call) -> PyResult<Self> {
        let config = settings.config()?;
        let corpus = match corpus.extract::<PathBuf>() {
            Ok(path) => {
                call.run(move |_| Ok(IdCorpus::prepare(&path, &CorpusOptions::default(), None)?))?
            }
            Err(_) => read_iterable(corpus)?,
        };
        call.run(move |task| {
            let config = TrainConfig { cancel: task.cancel.clone(), ..config };
            Ok(config.train(&corpus, |progress| task.report(progress))?.into())
        })
    }

    #[staticmethod]
    fn load(path: PathBuf, call: Call) -> PyResult<Self> {
        call.run(move |_| Ok(Table::load(&path)?.into()))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        quick(py, || {
            ensure!(
                !self.table.is_extended() || Format::for_writing(&path, None)? == Format::Native,
                "this model is more than its word vectors, and only a .vectors file keeps the rest"
            );
            Ok(self.table.save(&path, None)?)
        })
    }

    fn shape(&self) -> (usize, usize) {
        self.table.matrix().dim()
    }

    fn words(&self) -> Vec<&str> {
        self.table.vocab().words().collect()
    }

    fn matrix<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f32>> {
        self.table.matrix().to_pyarray(py)
    }

    fn vector<'py>(&self, py: Python<'py>, word: &str) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let vector = self.table.get(self.table.spelling(word).unwrap_or(word));
        let vector = vector.ok_or_else(|| exception(Error::UnknownWord(word.to_owned())))?;
        Ok(vector.to_pyarray(py))
    }

    fn similarity(&self, py: Python, first: &str, second: &str) -> PyResult<f32> {
        quick(py, || Ok(Space::of_first(&self.table, 0).similarity(first, second)?))
    }

    fn most_similar(
        &self,
        py: Python,
        positive: Vec<String>,
        negative: Vec<String>,
        count: usize,
    ) -> PyResult<Vec<(String, f32)>> {
        let space = self.space(py)?;
        quick(py, || Ok(with_scores(space.most_similar(&positive, &negative, count)?)))
    }

    fn nearest(
        &self,
        py: Python,
        vector: PyReadonlyArray1<f32>,
        count: usize,
    ) -> PyResult<Vec<(String, f32)>> {
        let space = self.space(py)?;
        let vector = vector.as_array().to_vec();
        quick(py, || Ok(with_scores(space.nearest(&vector, count)?)))
    }
}
