//! Trained sentence models.
//!
//! A model cannot move between threads, and Python's objects can. So each model stays on one thread
//! of a pool of its own, which takes jobs until the Python object is dropped.

mod fit;
mod pools;

use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};

use anyhow::{Context, Result, anyhow, ensure};
use compsem_training::{
    Explanation, Prediction, Progress, Runtime, Sentence, SentenceModel, Task as ModelTask,
};
use fit::{Settings, read_options};
use ndarray::Array2;
use numpy::{IntoPyArray, PyArray2};
use pools::idle_pool;
use pyo3::prelude::*;

use crate::convert::{Folders, sentence};
use crate::error::exception;
use crate::trees::PyTree;
use crate::work::{Call, Task};

/// The number of examples between two looks at the task's flag.
const BLOCK: usize = 512;

/// One text, or a pair.
type Example = Vec<Sentence>;
type Job = Box<dyn FnOnce(&mut Option<SentenceModel>) + Send>;
/// A phrase's side of the pair, its text, its span, its label and value alone, and its effect.
type Explained = (usize, String, (usize, usize), String, f32, Option<f32>);

#[pyclass(frozen)]
pub(crate) struct Model {
    jobs: Sender<Job>,
    runtime: Runtime,
}

fn examples(rows: Vec<Vec<Bound<PyAny>>>) -> PyResult<Vec<Example>> {
    let example =
        |(row, texts): (usize, &Vec<_>)| texts.iter().map(|text| sentence(text, row)).collect();
    rows.iter().enumerate().map(example).collect()
}

/// Refuses an example that the model cannot take, and cuts raw text as the model does.
fn admit(model: &SentenceModel, runtime: Runtime, example: &mut Example) -> Result<()> {
    let options = read_options(model.config(), runtime);
    for text in example {
        if let Some(raw) = text.text().filter(|_| model.tokeniser() != options.tokeniser) {
            *text = Sentence::cut(raw, model.tokeniser());
        }
        let tokens = options.limited_length(text);
        let limit = options.max_tokens;
        ensure!(tokens > 0, "the text is empty");
        ensure!(tokens <= limit, "a sentence has {tokens} tokens, and the limit is {limit}");
        options.check_parse(text).map_err(|problem| anyhow!(problem))?;
    }
    Ok(())
}

fn matrix(py: Python, rows: Vec<Vec<f32>>) -> PyResult<Bound<PyArray2<f32>>> {
    let shape = (rows.len(), rows.first().map_or(0, Vec::len));
    Ok(Array2::from_shape_vec(shape, rows.concat()).map_err(exception)?.into_pyarray(py))
}

fn explained_phrases(explanation: &Explanation) -> Vec<Explained> {
    let mut phrases = Vec::new();
    for (side, text) in explanation.texts.iter().enumerate() {
        for phrase in &text.phrases {
            let (label, value) = phrase.alone.verdict();
            let span = (phrase.span.start, phrase.span.end);
            phrases.push((side, text.words_of(phrase), span, label.into(), value, phrase.effect));
        }
    }
    phrases
}

impl Model {
    /// Takes a thread, on which `make` gives the model.
    fn start(
        device: &str,
        call: &Call,
        make: impl FnOnce(Runtime, &Task) -> Result<SentenceModel> + Send + 'static,
    ) -> PyResult<Self> {
        let runtime = Runtime::new(device, None).map_err(exception)?;
        let (jobs, queue) = mpsc::channel::<Job>();
        let pool = idle_pool(call.py(), call.threads)?;
        pool.clone().spawn(move || {
            let mut model = None;
            queue.iter().for_each(|job| job(&mut model));
            // The pool is idle only once the model has gone.
            drop(model);
            drop(pool);
        });
        let handle = Self { jobs, runtime };
        handle.send(call, move |slot, task| {
            runtime.share_threads();
            let model = slot.insert(make(runtime, task)?);
            model.cut_texts_above(model.config().max_tokens(runtime));
            Ok(())
        })?;
        Ok(handle)
    }

    fn send<T: Send + 'static>(
        &self,
        call: &Call,
        work: impl FnOnce(&mut Option<SentenceModel>, &Task) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        call.run_elsewhere(|reply| {
            // A job that cannot be sent is dropped with its reply, which the caller then reports.
            let _ = self.jobs.send(Box::new(|slot| reply.run(|task| work(slot, task))));
        })
    }

    fn with<T: Send + 'static>(
        &self,
        call: &Call,
        work: impl FnOnce(&SentenceModel, &Task) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        self.send(call, |slot, task| work(slot.as_ref().expect("`start` made the model"), task))
    }

    /// Gives `answer` the sentences of the examples end to end, a block at a time.
    fn answer<T: Send + 'static>(
        &self,
        rows: Vec<Vec<Bound<PyAny>>>,
        call: &Call,
        answer: fn(&SentenceModel, &[Sentence]) -> Result<Vec<T>>,
    ) -> PyResult<Vec<T>> {
        let mut examples = examples(rows)?;
        let runtime = self.runtime;
        self.with(call, move |model, task| {
            for (row, example) in examples.iter_mut().enumerate() {
                admit(model, runtime, example).with_context(|| format!("item {row}"))?;
            }
            let mut answers = Vec::new();
            for (done, block) in (0..).step_by(BLOCK).zip(examples.chunks(BLOCK)) {
                task.cancel.check()?;
                task.report(Progress { done, total: examples.len() });
                answers.extend(answer(model, &block.concat())?);
            }
            Ok(answers)
        })
    }
}

#[pymethods]
impl Model {
    /// `targets` are labels or, if they `are_scores`, numbers.
    #[staticmethod]
    fn fit(
        rows: Vec<Vec<Bound<PyAny>>>,
        targets: Vec<String>,
        are_scores: bool,
        settings: Settings,
        folders: Folders,
        call: Call,
    ) -> PyResult<Self> {
        let examples = examples(rows)?.into_iter().zip(targets).collect();
        Self::start(&settings.device.clone(), &call, move |runtime, task| {
            settings.fit(examples, are_scores, &folders.into(), runtime, task)
        })
    }

    #[staticmethod]
    fn load(folder: PathBuf, device: &str, call: Call) -> PyResult<Self> {
        Self::start(device, &call, move |runtime, _| Ok(SentenceModel::load(&folder, runtime)?))
    }

    fn save(&self, folder: PathBuf, call: Call) -> PyResult<()> {
        self.with(&call, move |model, _| Ok(model.save(&folder)?))
    }

    /// The model's task, its encoder's name, its labels, and the number of texts in an example.
    fn describe(&self, call: Call) -> PyResult<(&'static str, &'static str, Vec<String>, usize)> {
        self.with(&call, |model, _| {
            let task = match model.task() {
                ModelTask::Labels => "labels",
                ModelTask::Scores { .. } => "scores",
                ModelTask::Words { .. } => "words",
                ModelTask::Text => "sentence vectors",
                ModelTask::Trees => "trees",
                ModelTask::Answers => "answers",
            };
            let encoder = model.config().encoder.name;
            Ok((task, encoder, model.labels().to_vec(), model.sentences_per_example()))
        })
    }

    /// A row for each example: its labels' probabilities, or its score.
    fn predict<'py>(
        &self,
        py: Python<'py>,
        rows: Vec<Vec<Bound<PyAny>>>,
        call: Call,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let predictions = self.answer(rows, &call, |model, texts| Ok(model.predict(texts)?))?;
        let values = |prediction| match prediction {
            Prediction::Label { probabilities, .. } => probabilities,
            Prediction::Score(value) | Prediction::Word(_, value) => vec![value],
        };
        matrix(py, predictions.into_iter().map(values).collect())
    }

    /// A row for each text of each example.
    fn encode<'py>(
        &self,
        py: Python<'py>,
        rows: Vec<Vec<Bound<PyAny>>>,
        call: Call,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        matrix(py, self.answer(rows, &call, |model, texts| Ok(model.encode(texts)?))?)
    }

    /// A tree for each text of each example.
    fn parse(&self, rows: Vec<Vec<Bound<PyAny>>>, call: Call) -> PyResult<Vec<PyTree>> {
        self.answer(rows, &call, |model, texts| {
            let has_weights = model.config().encoder.is_parser;
            let parses = texts.iter().zip(model.parse(texts)?);
            let trees = parses.map(|(text, parse)| {
                PyTree::new(text.tokens.clone(), &parse.tree, has_weights.then_some(parse.weights))
            });
            Ok(trees.collect())
        })
    }

    /// The phrases of one example, and their picture as HTML.
    fn explain(&self, row: Vec<Bound<PyAny>>, call: Call) -> PyResult<(Vec<Explained>, String)> {
        let mut found = self.answer(vec![row], &call, |model, texts| {
            let explanation = model.explain(texts)?;
            Ok(vec![(explained_phrases(&explanation), model.explanation_html(&[explanation]))])
        })?;
        Ok(found.remove(0))
    }
}
