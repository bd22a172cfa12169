//! Sentences and pairs, with their labels, from a file of any kind.

mod conllu;
mod definitions;
mod listops;
mod sentiment;
mod table;
mod text;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use compsem_files::{Error, Lines};
pub(crate) use listops::is_listops;
pub(crate) use sentiment::is_rated_tree;
pub(crate) use table::{SENTENCES, fields, open_records};
pub(crate) use text::FASTTEXT_LABEL;
use unicode_normalization::UnicodeNormalization;

use crate::kind::FileKind;
use crate::{Columns, InputKind, Sentence, SynsetReader, Tokeniser, TreeReader};

/// One example.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Labelled {
    /// One sentence or two. An empty cell gives one with no tokens, and an empty row gives none.
    pub sentences: Vec<Sentence>,
    /// The gold label, the score as it was written, or the word that is defined. It may be empty.
    pub label: String,
    /// The line on which the example began.
    pub line: usize,
}

/// What to take from a file that offers a choice.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LabelledOptions {
    /// What the file holds. `None` tells that from its name and its first lines.
    pub input: Option<InputKind>,
    /// The columns of a table that do not have their usual names.
    pub columns: Columns,
    /// Whether only the sentences are wanted, so that the file needs no labels.
    pub text_only: bool,
    /// Whether to give empty rows too, as examples with no sentences.
    pub keeps_empty_rows: bool,
    /// Whether to give the pairs that are labelled `-` too.
    pub keeps_unlabelled: bool,
    /// Whether a tab in a line of text separates the sentences of a pair.
    pub splits_at_tabs: bool,
    /// Whether a file that shows no sign of its kind holds trees, and not text.
    pub expects_trees: bool,
    /// Whether a file named `.tok` holds definitions even though no labels are wanted.
    pub expects_definitions: bool,
    /// Whether a table's sentences come from their text even where it has their parses.
    pub ignores_parses: bool,
    /// Whether to take the parser's own trees from SNLI and MultiNLI, and not the binary ones.
    pub full_parses: bool,
    /// Whether the Sentiment Treebank is only negative against positive, without the neutral items.
    pub binary_sentiment: bool,
    /// Whether the Sentiment Treebank gives each distinct phrase, and not only whole sentences.
    pub phrases: bool,
    /// How raw text is cut into tokens.
    pub tokeniser: Tokeniser,
    /// More columns of a table to read. See [`LabelledReader::kept_cells`].
    pub kept_columns: Vec<String>,
}

impl LabelledOptions {
    fn refuse_kept_columns(&self, path: &Path) -> Result<(), Error> {
        let problem = |name| format!("this is not a table, so it has no column `{name}`");
        self.kept_columns.first().map_or(Ok(()), |name| Err(Error::file(path, problem(name))))
    }
}

/// What a table's column of targets holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Targets {
    /// Labels, or words that are defined.
    Labels,
    /// Labels, as far as the column's name says. A fraction among them suggests scores.
    PresumedLabels,
    /// Numbers to predict.
    Scores,
}

trait Source: Send {
    fn read(&mut self) -> Result<Option<Labelled>, Error>;

    /// The task's labels, or none if the file is free to name its own.
    fn labels(&self) -> Vec<String> {
        Vec::new()
    }

    fn targets(&self) -> Targets {
        Targets::Labels
    }

    fn unlabelled(&self) -> usize {
        0
    }

    fn kept_cells(&self) -> &[String] {
        &[]
    }
}

/// Streams the examples of a table, JSON, fastText's lines, ListOps, a treebank, CoNLL-U or a file
/// of definitions. Where no labels are wanted, it reads plain lines of text too.
pub struct LabelledReader {
    source: Box<dyn Source>,
    path: PathBuf,
    is_stream: bool,
    is_sentiment_treebank: bool,
    options: LabelledOptions,
    /// The line numbers of the empty rows that have been read and not yet returned.
    empty_rows: VecDeque<usize>,
    /// The row that follows those empty rows.
    after_empty_rows: Option<Result<Labelled, Error>>,
}

impl LabelledReader {
    /// Opens `path`, which may be compressed: see [`Lines`]. A folder must be WordNet's.
    pub fn open(path: &Path, options: &LabelledOptions) -> Result<Self, Error> {
        if path.is_dir() {
            options.refuse_kept_columns(path)?;
            let source =
                Box::new(definitions::WordNet::new(SynsetReader::open(path)?, options.tokeniser));
            return Ok(Self::reading(source, path, options));
        }
        let mut lines = Lines::open(path)?;
        let is_interactive = options.text_only && !options.expects_trees;
        let kind = FileKind::of(&mut lines, options, is_interactive)?;
        Self::of_kind(lines, kind, options)
    }

    pub(crate) fn of_kind(
        lines: Lines,
        kind: FileKind,
        options: &LabelledOptions,
    ) -> Result<Self, Error> {
        let path = lines.path().to_owned();
        let is_stream = lines.is_stream();
        let tokeniser = options.tokeniser;
        if !matches!(kind, FileKind::Table | FileKind::Sts | FileKind::Json) {
            options.refuse_kept_columns(&path)?;
        }
        let source: Box<dyn Source> = match kind {
            FileKind::Text | FileKind::FastText => {
                Box::new(text::TextLines { lines, options: options.clone() })
            }
            FileKind::Trees if options.text_only => Box::new(TreeReader::new(lines)),
            FileKind::Trees => Box::new(sentiment::Sentiment::new(lines, options)?),
            FileKind::Conll => Box::new(conllu::Conllu::new(lines, options)),
            FileKind::ListOps => Box::new(listops::ListOpsFile(lines)),
            FileKind::Definitions => Box::new(definitions::Hill { lines, tokeniser }),
            FileKind::WordNet => {
                Box::new(definitions::WordNet::new(SynsetReader::new(lines), tokeniser))
            }
            FileKind::Table | FileKind::Sts | FileKind::Json => {
                Box::new(table::Table::new(lines, kind, options)?)
            }
        };
        let is_sentiment_treebank = kind == FileKind::Trees && !options.text_only;
        Ok(Self { is_stream, is_sentiment_treebank, ..Self::reading(source, &path, options) })
    }

    fn reading(source: Box<dyn Source>, path: &Path, options: &LabelledOptions) -> Self {
        Self {
            source,
            path: path.to_owned(),
            is_stream: false,
            is_sentiment_treebank: false,
            options: options.clone(),
            empty_rows: VecDeque::new(),
            after_empty_rows: None,
        }
    }

    /// The name that errors give the file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file is a pipe or a terminal, whose rows may be yet to come.
    pub fn is_stream(&self) -> bool {
        self.is_stream
    }

    /// Whether the file's labels are the Sentiment Treebank's.
    pub fn is_sentiment_treebank(&self) -> bool {
        self.is_sentiment_treebank
    }

    /// What each [`Labelled::label`] is.
    pub fn targets(&self) -> Targets {
        self.source.targets()
    }

    /// The task's labels in their usual order, or none if the file is free to name its own.
    pub fn labels(&self) -> Vec<String> {
        self.source.labels()
    }

    /// How many items so far were left out for having no label in this task.
    pub fn unlabelled(&self) -> usize {
        self.source.unlabelled()
    }

    /// The latest example's cells in [`LabelledOptions::kept_columns`]. An empty row has none.
    pub fn kept_cells(&self) -> &[String] {
        if self.after_empty_rows.is_some() { &[] } else { self.source.kept_cells() }
    }

    fn read(&mut self) -> Option<Result<Labelled, Error>> {
        // Editors and spreadsheets leave empty rows at the end of a file, so there they wait to see
        // whether more follows. A stream's writer may be waiting too, and gets every row at once.
        while self.after_empty_rows.is_none() {
            match self.source.read().transpose()? {
                Ok(row) if row.sentences.is_empty() && !self.options.keeps_empty_rows => {}
                Ok(row) if row.sentences.is_empty() && !self.is_stream => {
                    self.empty_rows.push_back(row.line)
                }
                other => self.after_empty_rows = Some(other),
            }
        }
        match self.empty_rows.pop_front() {
            Some(line) => Some(Ok(Labelled::empty(line))),
            None => self.after_empty_rows.take(),
        }
    }
}

impl Labelled {
    fn empty(line: usize) -> Self {
        Self { sentences: Vec::new(), label: String::new(), line }
    }

    fn single(sentence: Sentence, label: &str, line: usize) -> Self {
        Self { sentences: vec![sentence], label: label.to_owned(), line }
    }
}

impl Iterator for LabelledReader {
    type Item = Result<Labelled, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut example = self.read()?;
        // A model of the first release has its labels as they were written.
        if let Ok(Labelled { label, .. }) = &mut example
            && !label.is_ascii()
            && self.options.tokeniser != Tokeniser::FirstRelease
        {
            *label = label.nfc().collect();
        }
        Some(example)
    }
}

impl Source for TreeReader {
    fn read(&mut self) -> Result<Option<Labelled>, Error> {
        let tree = self.next().transpose()?;
        Ok(tree.map(|tree| Labelled::single(tree, "", self.line())))
    }
}
