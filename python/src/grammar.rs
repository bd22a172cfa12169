//! Grammar induction.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use compsem_corpora::Sentence;
use compsem_grammar::GrammarConfig;
use compsem_tensor::Progress;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::convert::sentences;
use crate::error::exception;
use crate::trees::PyTree;
use crate::work::{Call, Task, quick};

/// The number of sentences between two looks at the task's flag.
const BLOCK: usize = 256;

#[pyclass(frozen)]
pub(crate) struct Grammar(Arc<compsem_grammar::Grammar>);

/// `None` leaves a setting's default.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    punctuation: bool,
    members: Option<usize>,
    epochs: Option<usize>,
    phrases: Option<usize>,
    max_words: Option<usize>,
    seed: u64,
}

impl Settings {
    fn config(self) -> GrammarConfig {
        let usual = GrammarConfig::default();
        GrammarConfig {
            uses_punctuation: self.punctuation,
            members: self.members.unwrap_or(usual.members),
            epochs: self.epochs,
            phrases: self.phrases.unwrap_or(usual.phrases),
            max_words: self.max_words.unwrap_or(usual.max_words),
            seed: self.seed,
            ..usual
        }
    }
}

fn parse_all(
    grammar: &compsem_grammar::Grammar,
    text: &[Sentence],
    task: &Task,
) -> Result<Vec<PyTree>> {
    let mut trees = Vec::new();
    for block in text.chunks(BLOCK) {
        task.cancel.check()?;
        task.report(Progress { done: trees.len(), total: text.len() });
        let parses: Vec<_> = block.par_iter().map(|sentence| grammar.parse(sentence)).collect();
        for (sentence, parse) in block.iter().zip(parses) {
            let parse = parse.with_context(|| format!("item {}", trees.len()))?;
            trees.push(PyTree::new(sentence.tokens.clone(), &parse.tree, Some(parse.marginals)));
        }
    }
    Ok(trees)
}

#[pymethods]
impl Grammar {
    #[staticmethod]
    fn train(items: &Bound<PyAny>, settings: Settings, call: Call) -> PyResult<Self> {
        let config = settings.config();
        config.check().map_err(exception)?;
        let mut text = Vec::new();
        for item in sentences(items)? {
            text.extend(item?.split_paragraph().into_iter().filter(|one| config.can_train_on(one)));
        }
        call.run(move |task| {
            let dev = GrammarConfig::hold_out(&mut text);
            let config = GrammarConfig { cancel: task.cancel.clone(), ..config };
            let (grammar, _) = config.train(&text, &dev, |progress| task.report(progress))?;
            Ok(Self(Arc::new(grammar)))
        })
    }

    #[staticmethod]
    fn load(path: PathBuf, call: Call) -> PyResult<Self> {
        call.run(move |_| Ok(Self(Arc::new(compsem_grammar::Grammar::load(&path)?))))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        quick(py, || Ok(self.0.save(&path)?))
    }

    fn parse(&self, items: &Bound<PyAny>, call: Call) -> PyResult<Vec<PyTree>> {
        let text = sentences(items)?.collect::<PyResult<Vec<_>>>()?;
        let grammar = self.0.clone();
        call.run(move |task| parse_all(&grammar, &text, task))
    }
}
