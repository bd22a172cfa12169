//! Trees: reading, drawing and scoring them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use compsem_corpora::drawing::tree_svg;
use compsem_corpora::{LabelledOptions, LabelledReader, Sentence, Tree, is_same_token};
use compsem_eval_metrics::BracketScores;
use compsem_files::Error as FileError;
use pyo3::prelude::*;

use crate::error::exception;
use crate::work::{Call, quick};

/// A picture's size can be quadratic in its tokens.
const MAX_DRAWN_TOKENS: usize = 1000;

/// The fields of a `compsem.Tree`. Python gets them as a dictionary.
#[derive(FromPyObject, IntoPyObject)]
pub(crate) struct PyTree {
    tokens: Vec<String>,
    spans: Vec<(usize, usize)>,
    weights: Option<Vec<f32>>,
    labels: Vec<(String, usize, usize)>,
}

impl PyTree {
    pub(crate) fn new(tokens: Vec<String>, tree: &Tree, weights: Option<Vec<f32>>) -> Self {
        let spans = tree.spans().iter().map(|span| (span.start, span.end)).collect();
        Self { tokens, spans, weights, labels: Vec::new() }
    }

    fn of(sentence: &Sentence) -> Option<Self> {
        let labels = sentence.labels().iter();
        let labels = labels.map(|(label, span)| (label.clone(), span.start, span.end)).collect();
        Some(Self { labels, ..Self::new(sentence.tokens.clone(), sentence.tree.as_ref()?, None) })
    }

    pub(crate) fn into_sentence(self) -> PyResult<Sentence> {
        let sentence = if self.labels.is_empty() {
            Sentence::with_spans(self.tokens, self.spans.into_iter().map(|(start, end)| start..end))
        } else {
            let labels = self.labels.into_iter().map(|(label, start, end)| (label, start..end));
            Sentence::with_labels(self.tokens, labels.collect())
        };
        sentence.map_err(exception)
    }
}

fn tree_of(sentence: &Sentence) -> &Tree {
    sentence.tree.as_ref().expect("the sentence was made from a tree")
}

#[pyfunction]
pub(crate) fn read_brackets(text: &str) -> PyResult<Option<PyTree>> {
    Ok(PyTree::of(&Sentence::from_any_brackets(text).map_err(exception)?))
}

#[pyfunction]
pub(crate) fn write_brackets(tree: PyTree) -> PyResult<String> {
    let sentence = tree.into_sentence()?;
    Ok(tree_of(&sentence).to_brackets(&sentence.tokens))
}

#[pyfunction]
pub(crate) fn draw_tree(py: Python, mut tree: PyTree) -> PyResult<String> {
    let weights = tree.weights.take();
    let sentence = tree.into_sentence()?;
    quick(py, || {
        let tree = tree_of(&sentence);
        ensure!(tree.leaves() <= MAX_DRAWN_TOKENS, "at most {MAX_DRAWN_TOKENS} tokens are drawn");
        let has_each = weights.as_ref().is_none_or(|weights| weights.len() == tree.spans().len());
        ensure!(has_each, "a tree needs a weight for each span, or none");
        Ok(tree_svg(tree, &sentence.tokens, weights.as_deref()).to_string())
    })
}

#[pyfunction]
pub(crate) fn read_trees(path: PathBuf, call: Call) -> PyResult<Vec<PyTree>> {
    call.run(move |task| {
        let options =
            LabelledOptions { text_only: true, expects_trees: true, ..LabelledOptions::default() };
        let mut trees = Vec::new();
        for row in LabelledReader::open(&path, &options)? {
            task.cancel.check()?;
            let row = row?;
            let no_tree = || FileError::line(&path, row.line, "this sentence has no tree");
            for sentence in &row.sentences {
                trees.push(PyTree::of(sentence).ok_or_else(no_tree)?);
            }
        }
        Ok(trees)
    })
}

fn add_pair(scores: &mut BracketScores, predicted: &Sentence, gold: &Sentence) -> Result<()> {
    let words = gold.keeping(&gold.are_words());
    let has_tokens_of = |other: &Sentence| {
        let mut pairs = predicted.tokens.iter().zip(&other.tokens);
        predicted.tokens.len() == other.tokens.len() && pairs.all(|(a, b)| is_same_token(a, b))
    };
    let trees = if has_tokens_of(gold) {
        gold.trees_over_words(tree_of(predicted))
    } else {
        ensure!(has_tokens_of(&words), "the two trees are of different sentences");
        words.tree.map(|gold| [tree_of(predicted).clone(), gold])
    };
    if let Some([predicted, gold]) = trees {
        scores.add(predicted.spans(), gold.spans(), gold.leaves());
    }
    Ok(())
}

#[pyfunction]
pub(crate) fn score_trees(
    py: Python,
    pairs: Vec<(PyTree, PyTree)>,
) -> PyResult<BTreeMap<&'static str, Option<f64>>> {
    let read = |(predicted, gold): (PyTree, PyTree)| {
        Ok([predicted.into_sentence()?, gold.into_sentence()?])
    };
    let pairs = pairs.into_iter().map(read).collect::<PyResult<Vec<_>>>()?;
    quick(py, || {
        let mut scores = BracketScores::default();
        for (row, [predicted, gold]) in pairs.iter().enumerate() {
            add_pair(&mut scores, predicted, gold).with_context(|| format!("item {row}"))?;
        }
        Ok(BTreeMap::from([
            ("sentence_f1", scores.sentence_f1.value()),
            ("corpus_f1", scores.corpus_f1.value()),
            ("precision", scores.precision.value()),
            ("recall", scores.recall.value()),
        ]))
    })
}
