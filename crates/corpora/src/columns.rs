//! The columns of a table that hold sentences, labels and scores.

use compsem_files::same_name;
use serde::{Deserialize, Serialize};

pub(crate) const TEXT: &[&str] = &[
    "sentence1",
    "premise",
    "text",
    "sentence",
    "text1",
    "text_a",
    "sentence_a",
    "question1",
    "#1 string",
    "review",
    "definition",
    "description",
    "definitions",
];
pub(crate) const SECOND: &[&str] = &[
    "sentence2",
    "hypothesis",
    "text2",
    "text_b",
    "sentence_b",
    "question2",
    "#2 string",
    "text_pair",
];
pub(crate) const LABEL: &[&str] = &[
    "gold_label",
    "label",
    "class",
    "category",
    "labels",
    "sentiment",
    "entailment_judgment",
    "is_duplicate",
    "quality",
    "target",
    "word",
];
pub(crate) const SCORE: &[&str] = &["score", "similarity", "relatedness_score"];
/// The STS benchmark's files have no header.
pub(crate) const STS: &[&str] = &["genre", "file", "year", "id", "score", "sentence1", "sentence2"];

/// The names of a table's columns. One that is not given is looked for under its usual names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Columns {
    /// The column with the sentence, or with the first of a pair.
    pub text: Option<String>,
    /// The column with the second of a pair. If `text` is given and this is not, there is none.
    pub second: Option<String>,
    /// The column with the label.
    pub label: Option<String>,
    /// The column with a number to predict, in place of a label.
    pub score: Option<String>,
    /// Whether the first row is no header, so that columns go by their numbers from 1. This
    /// describes one file, so a model does not remember it.
    #[serde(skip)]
    pub no_header: bool,
}

impl Columns {
    /// Whether a header's cell could name the column of sentences.
    pub(crate) fn names_text(&self, cell: &str) -> bool {
        // A number is a place in a table with no header.
        let given = self.text.as_deref().filter(|name| name.parse::<usize>().is_err());
        is_among(cell, TEXT) || given.is_some_and(|name| same_name(name, cell))
    }

    /// Whether a header's cell is any column that tables of sentences commonly have.
    pub(crate) fn names_any(&self, cell: &str) -> bool {
        let given = [&self.second, &self.label, &self.score];
        self.names_text(cell)
            || [SECOND, LABEL, SCORE, &["id"]].iter().any(|names| is_among(cell, names))
            || given.into_iter().flatten().any(|name| same_name(name, cell))
    }
}

pub(crate) fn is_among(cell: &str, names: &[&str]) -> bool {
    names.iter().any(|name| same_name(name, cell))
}
