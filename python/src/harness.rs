//! The harness, on vectors that any Python callable computed.

use std::sync::Arc;

use anyhow::Result;
use compsem_datasets::Store;
use compsem_embeddings::{SentenceTask, TaskScore};
use compsem_tensor::Progress;
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::convert::{Folders, choose, stored};
use crate::work::Call;

/// A task's name, and its score's value, interval, value on dev and number of items.
type Scored = (&'static str, f64, (f64, f64), Option<f64>, usize);

#[pyclass(frozen)]
pub(crate) struct Harness {
    harness: Arc<compsem_embeddings::Harness>,
    tasks: Vec<SentenceTask>,
}

#[pymethods]
impl Harness {
    /// Without `names`, takes every task but those that test composition.
    #[new]
    fn new(names: Option<Vec<String>>, folders: Folders, call: Call) -> PyResult<Self> {
        let named =
            |name: &String| choose("task", name, SentenceTask::ALL.map(|task| (task.name(), task)));
        let tasks: Vec<_> = match names {
            Some(names) => names.iter().map(named).collect::<PyResult<_>>()?,
            None => {
                SentenceTask::ALL.into_iter().filter(|task| !task.tests_composition()).collect()
            }
        };
        call.run(move |_| {
            let store = Store::open(&folders.into(), ".".as_ref())?;
            let path = |[set, role]: &[&str; 2]| Ok(store.obtain(set)?.path(role)?.to_owned());
            let mut files = Vec::new();
            for &task in &tasks {
                files.push((task, task.files().iter().map(path).collect::<Result<_>>()?));
            }
            Ok(Self { harness: Arc::new(compsem_embeddings::Harness::read(files)?), tasks })
        })
    }

    fn sentences(&self) -> Vec<String> {
        self.harness.sentences().words().map(str::to_owned).collect()
    }

    fn score(
        &self,
        sentences: &Bound<PyAny>,
        vectors: PyReadonlyArray2<f32>,
        seed: u64,
        call: Call,
    ) -> PyResult<Vec<Scored>> {
        let encoder = stored(sentences, vectors)?;
        let harness = self.harness.clone();
        let wanted = self.tasks.clone();
        call.run(move |task| {
            let mut scores = Vec::new();
            for (done, &one) in wanted.iter().enumerate() {
                task.cancel.check()?;
                task.report(Progress { done, total: wanted.len() });
                let (_, score) = harness.score_only(&[one], &encoder, seed)?.remove(0);
                let TaskScore { value, interval, dev, items, .. } = score;
                scores.push((one.name(), value, interval.into(), dev, items));
            }
            Ok(scores)
        })
    }
}
