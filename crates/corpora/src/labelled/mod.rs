//! Labelled sentences and pairs, from the file of any task.

mod conllu;
mod definitions;
mod listops;
mod sentiment;
mod table;

use std::path::Path;

pub use table::Columns;

use compsem_files::{Error, Lines};

use crate::{Sentence, Tokeniser};

/// One example.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Labelled {
    /// One sentence or two. An empty cell gives one with no tokens.
    pub sentences: Vec<Sentence>,
    /// The gold label, the score as it was written, or the word that is defined. It may be empty.
    pub label: String,
    /// The line on which it began.
    pub line: usize,
}

/// What to take from a file that offers a choice.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LabelledOptions {
    /// Of a table, the columns that do not have their usual names.
    pub columns: Columns,
    /// Of a table, only the sentences: it needs no labels.
    pub text_only: bool,
    /// Of a table, also the pairs that are labelled `-`.
    pub every_row: bool,
    /// Of SNLI's and MultiNLI's two parses, the parser's own in place of the binary one.
    pub full_parses: bool,
    /// Of the Sentiment Treebank, only negative against positive, without the neutral items.
    pub binary_sentiment: bool,
    /// Of the Sentiment Treebank, each distinct phrase and not only the whole sentences.
    pub phrases: bool,
    /// How raw text is cut into tokens.
    pub tokeniser: Tokeniser,
}

trait Source {
    fn read(&mut self) -> Result<Option<Labelled>, Error>;

    /// The task's labels, or none if the file is free to name its own.
    fn labels(&self) -> Vec<String> {
        Vec::new()
    }

    /// `None` unless it is a table.
    fn has_scores(&self) -> Option<bool> {
        None
    }

    fn unlabelled(&self) -> usize {
        0
    }
}

/// Streams the examples of any task's file.
///
/// Its first line shows it to be ListOps, the Sentiment Treebank, or CoNLL-U with `# label = …`
/// comments. Its name shows it to hold definitions: `.tok`, `.json`, or WordNet's `data.noun` and
/// the like, alone or in their folder. Any other file is JSON Lines or a table with a header.
pub struct LabelledReader(Box<dyn Source>);

impl LabelledReader {
    /// Opens `path`, which may be compressed: see [`Lines`].
    pub fn open(path: &Path, options: &LabelledOptions) -> Result<Self, Error> {
        if let Some(definitions) = definitions::open(path)? {
            return Ok(Self(definitions));
        }
        let mut lines = Lines::open(path)?;
        if !lines.advance()? {
            return Err(Error::file(lines.path(), "the file is empty"));
        }
        lines.hold();
        Ok(Self(if sentiment::starts(lines.text()) {
            Box::new(sentiment::Sentiment::new(lines, options.clone()))
        } else if listops::starts(lines.text()) {
            Box::new(listops::ListOpsFile(lines))
        } else if conllu::starts(&lines) {
            Box::new(conllu::Conllu::new(lines))
        } else {
            Box::new(table::Table::new(lines, options)?)
        }))
    }

    /// Whether each [`Labelled::label`] should be a number to predict.
    pub fn has_scores(&self) -> bool {
        self.0.has_scores() == Some(true)
    }

    /// Whether the file has named columns.
    pub fn is_table(&self) -> bool {
        self.0.has_scores().is_some()
    }

    /// The task's labels in their usual order, or none if the file is free to name its own.
    pub fn labels(&self) -> Vec<String> {
        self.0.labels()
    }

    /// How many items so far were left out for having no label in this task.
    pub fn unlabelled(&self) -> usize {
        self.0.unlabelled()
    }
}

impl Iterator for LabelledReader {
    type Item = Result<Labelled, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.read().transpose()
    }
}
