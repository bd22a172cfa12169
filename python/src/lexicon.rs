//! The categorial lexicon.

use std::path::PathBuf;

use compsem_categorial::{Composer, Model, PhraseCorpus, TrainConfig, Trainer};
use compsem_corpora::{ParsedReader, PhraseKind};
use compsem_embeddings::TrainConfig as WordConfig;
use ndarray::Array1;
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, ToPyArray};
use pyo3::prelude::*;

use crate::convert::choose;
use crate::vectors::WordVectors;
use crate::work::{Call, quick};

#[pyclass(frozen)]
pub(crate) struct Lexicon(compsem_categorial::Lexicon);

/// `None` leaves a setting's default, which depends on the corpus's size.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    vector_size: Option<usize>,
    min_count: Option<u64>,
    seed: u64,
}

#[pymethods]
impl Lexicon {
    #[staticmethod]
    fn train(corpus: PathBuf, settings: Settings, call: Call) -> PyResult<Self> {
        let Settings { vector_size, min_count, seed } = settings;
        call.run(move |task| {
            let corpus = PhraseCorpus::read(&corpus, false, None)?;
            let config =
                TrainConfig { seed, cancel: task.cancel.clone(), ..TrainConfig::default() };
            let usual = corpus.word_config();
            let words = WordConfig {
                dimensions: vector_size.unwrap_or(usual.dimensions),
                min_count: min_count.unwrap_or(usual.min_count),
                window: config.window,
                seed,
                cancel: task.cancel.clone(),
                ..usual
            };
            let vectors = words.train(&corpus.lemmas()?, |progress| task.report(progress))?;
            Ok(Self(Trainer::new(&corpus, vectors, &words)?.train(&config, None, None)?))
        })
    }

    #[staticmethod]
    fn load(path: PathBuf, call: Call) -> PyResult<Self> {
        call.run(move |_| Ok(Self(compsem_categorial::Lexicon::load(&path)?)))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        quick(py, || Ok(self.0.save(&path)?))
    }

    fn size(&self) -> usize {
        self.0.vectors().dimensions()
    }

    fn words(&self) -> WordVectors {
        self.0.vectors().clone().into()
    }

    fn matrix<'py>(
        &self,
        py: Python<'py>,
        word: &str,
        kind: &str,
    ) -> PyResult<Option<Bound<'py, PyArray2<f32>>>> {
        let kind = choose("kind of phrase", kind, PhraseKind::ALL.map(|kind| (kind.name(), kind)))?;
        Ok(self.0.matrix(kind, word).map(|matrix| matrix.to_pyarray(py)))
    }

    fn compose_phrase<'py>(
        &self,
        py: Python<'py>,
        phrase: &str,
        model: &str,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let model = choose("model", model, Model::all().map(|model| (model.name(), model)))?;
        let compose = || Ok(Composer::new(&self.0, model).compose(&self.0.parse(phrase)?)?.vector);
        Ok(quick(py, compose)?.into_pyarray(py))
    }

    /// The sum of the vectors of some sentences of CoNLL-U.
    fn compose_parsed<'py>(
        &self,
        py: Python<'py>,
        conllu: String,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let compose = || {
            let mut reader = ParsedReader::from_text("the document".as_ref(), conllu);
            let mut sum = Array1::zeros(self.size());
            while let Some(sentence) = reader.read()? {
                sum += &self.0.compose_sentence(&sentence.terms())?;
            }
            Ok(sum)
        };
        Ok(quick(py, compose)?.into_pyarray(py))
    }

    fn nearest_nouns(
        &self,
        vector: PyReadonlyArray1<f32>,
        count: usize,
    ) -> PyResult<Vec<(&str, f32)>> {
        let query = vector.as_array().to_owned();
        quick(vector.py(), || Ok(self.0.nearest_nouns(query.view(), count)?))
    }
}
