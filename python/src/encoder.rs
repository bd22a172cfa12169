//! Sentence encoders that need no libtorch.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail, ensure};
use compsem_distilled::Distilled;
use compsem_embeddings::{ComposedWords, Composition, CompositionConfig};
use compsem_tensor::Progress;
use ndarray::Array2;
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::convert::{choose, texts};
use crate::vectors::WordVectors;
use crate::work::{Call, Task, quick};

/// The number of texts between two looks at the task's flag. Their vectors stay in the cache.
const BLOCK: usize = 256;

const METHODS: [(&str, Composition); 5] = [
    ("own", Composition::Own),
    ("mean", Composition::Mean),
    ("tfidf", Composition::TfIdf),
    ("sif", Composition::Sif),
    ("gem", Composition::Gem),
];

enum Model {
    Distilled(Box<Distilled>),
    Words(Box<ComposedWords>),
}

impl Model {
    fn size(&self) -> usize {
        match self {
            Self::Distilled(model) => model.size(),
            Self::Words(model) => model.size(),
        }
    }

    fn encode(&self, texts: &[String]) -> Result<Array2<f32>> {
        let texts = Vec::from_iter(texts.iter().map(String::as_str));
        Ok(match self {
            Self::Distilled(model) => model.encode(&texts)?,
            Self::Words(model) => model.compose(&texts)?,
        })
    }

    fn encode_in_blocks(&self, texts: &[String], task: &Task) -> Result<Array2<f32>> {
        let mut values = vec![0.0; texts.len() * self.size()];
        let done = AtomicUsize::new(0);
        let blocks = texts.par_chunks(BLOCK).zip(values.par_chunks_mut(BLOCK * self.size()));
        blocks.try_for_each(|(block, values)| {
            task.cancel.check()?;
            values.copy_from_slice(self.encode(block)?.as_slice().expect("rows are contiguous"));
            let done = done.fetch_add(block.len(), Ordering::Relaxed) + block.len();
            task.report(Progress { done, total: texts.len() });
            anyhow::Ok(())
        })?;
        Ok(Array2::from_shape_vec((texts.len(), self.size()), values)?)
    }
}

#[pyclass(frozen)]
pub(crate) struct Encoder(Arc<Model>);

#[pymethods]
impl Encoder {
    #[staticmethod]
    fn is_distilled(path: PathBuf) -> bool {
        Distilled::is_at(&path)
    }

    #[staticmethod]
    fn load_distilled(path: PathBuf, call: Call) -> PyResult<Self> {
        call.run(move |_| Ok(Self(Arc::new(Model::Distilled(Distilled::load(&path)?.into())))))
    }

    #[staticmethod]
    fn model2vec_files(folder: PathBuf) -> [PathBuf; 4] {
        Distilled::model2vec_files(&folder)
    }

    #[staticmethod]
    fn from_words(
        words: &WordVectors,
        method: &str,
        fit: Option<&Bound<PyAny>>,
        call: Call,
    ) -> PyResult<Self> {
        let config = CompositionConfig::new(choose("method", method, METHODS)?);
        let fit = fit.map(texts).transpose()?;
        let table = words.table.clone();
        call.run(move |_| {
            let mut model = ComposedWords::new((*table).clone(), config)?;
            if let Some(fit) = fit {
                let fit = fit.iter().map(String::as_str).filter(|text| !text.is_empty());
                model = model.fitted_to(&Vec::from_iter(fit))?;
            }
            ensure!(
                model.is_streamable(),
                "this method needs `fit`: sentences to take statistics from"
            );
            Ok(Self(Arc::new(Model::Words(model.into()))))
        })
    }

    fn save_distilled(&self, py: Python, path: PathBuf) -> PyResult<()> {
        quick(py, || match &*self.0 {
            Model::Distilled(model) => Ok(model.save(&path)?),
            Model::Words(_) => bail!("this encoder is not a distilled one"),
        })
    }

    fn size(&self) -> usize {
        self.0.size()
    }

    fn encode<'py>(
        &self,
        items: &Bound<'py, PyAny>,
        call: Call,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let py = items.py();
        let texts = texts(items)?;
        let vectors = if texts.len() <= BLOCK {
            quick(py, || self.0.encode(&texts))?
        } else {
            let model = self.0.clone();
            call.run(move |task| model.encode_in_blocks(&texts, task))?
        };
        Ok(vectors.into_pyarray(py))
    }
}
