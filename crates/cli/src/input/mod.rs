//! Where sentences and trees come from, a row at a time.

mod batches;
mod flags;

use std::path::Path;

pub(crate) use batches::{answer_rows, answer_rows_with_cells};
use compsem_corpora::{LabelledOptions, LabelledReader, Sentence, Tokeniser};
use compsem_files::Error;
pub(crate) use flags::{ExampleFlags, InputFlags, READING, Sentences};

/// What a command takes as one row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rows {
    /// A row of the file, which must have this many sentences.
    Of(usize),
    /// A row of the file, with one sentence or two.
    OneOrTwo,
    /// Each sentence in turn, without the pairs labelled `-`, as Williams et al. (2018) count them.
    EachSentence,
    /// Like `EachSentence`, but a line of text may be a pair with a tab between its sentences.
    Both,
}

impl Rows {
    pub(crate) fn single(both: bool) -> Self {
        if both { Self::Both } else { Self::Of(1) }
    }
}

/// What to ask of the reader for a model that cuts [raw text](Sentence::raw_text) in its own way.
pub(crate) fn as_raw_text() -> LabelledOptions {
    LabelledOptions {
        ignores_parses: true,
        tokeniser: Tokeniser::Spaces,
        ..LabelledOptions::default()
    }
}

/// A file of sentences or trees, read a row at a time.
pub(crate) struct Source {
    reader: LabelledReader,
    rows: Rows,
    /// The second sentence of a pair that is taken in turn.
    rest: Option<Sentence>,
    line: usize,
    /// How many more rows with text are wanted.
    wanted: usize,
}

impl Source {
    /// Opens a file of bracketed trees, or of data with parses.
    pub(crate) fn of_trees(path: &Path, flags: &InputFlags) -> anyhow::Result<Self> {
        flags.refuse_unused()?;
        anyhow::ensure!(!flags.tokenised, "a tree has its own tokens: leave out --tokenised");
        let usual = LabelledOptions { expects_trees: true, ..LabelledOptions::default() };
        Ok(flags.open(path, usual, Rows::EachSentence)?)
    }

    /// Ends after `limit` rows that have text, if there is a limit.
    pub(crate) fn limited_to(self, limit: Option<usize>) -> Self {
        Self { wanted: limit.unwrap_or(usize::MAX), ..self }
    }

    /// The sentences of the next row. An empty row or cell gives a sentence with no tokens.
    pub(crate) fn next_row(&mut self) -> Result<Option<Vec<Sentence>>, Error> {
        if let Some(second) = self.rest.take() {
            return Ok(Some(vec![second]));
        }
        if self.wanted == 0 {
            return Ok(None);
        }
        let Some(example) = self.reader.next().transpose()? else { return Ok(None) };
        self.line = example.line;
        let mut row = example.sentences;
        self.wanted -= usize::from(!row.is_empty());
        match (self.rows, row.len()) {
            (Rows::Of(count), 0) => row.resize(count, Sentence::from_tokens(Vec::new())),
            (_, 0) => row.push(Sentence::from_tokens(Vec::new())),
            (Rows::EachSentence | Rows::Both, 2) => self.rest = row.pop(),
            (Rows::Of(1), 2) => {
                return Err(self.error("this row is a pair: choose a sentence with --text-column"));
            }
            (Rows::Of(2), found) if found != 2 => {
                return Err(self.error("the model takes pairs: two columns, or two sentences with one tab between them"));
            }
            (Rows::OneOrTwo | Rows::Both, 3..) => {
                return Err(self.error("expected one text, or two with one tab between them"));
            }
            _ => {}
        }
        Ok(Some(row))
    }

    /// The next sentence, which must have a constituency tree.
    pub(crate) fn next_parsed(&mut self) -> Result<Option<Sentence>, Error> {
        match self.next_row()?.and_then(|mut row| row.pop()) {
            Some(Sentence { tree: None, .. }) => {
                Err(self.error("this sentence has no constituency tree"))
            }
            sentence => Ok(sentence),
        }
    }

    /// The name that errors give the file.
    pub(crate) fn path(&self) -> &Path {
        self.reader.path()
    }

    /// The line on which the latest row began.
    pub(crate) fn line(&self) -> usize {
        self.line
    }

    /// The file and line of the latest row.
    pub(crate) fn place(&self) -> String {
        format!("{}:{}", self.path().display(), self.line)
    }

    pub(crate) fn error(&self, problem: impl ToString) -> Error {
        Error::line(self.path(), self.line, problem)
    }

    /// Blames the latest row for a failure to answer it, unless the output is at fault.
    pub(crate) fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        batches::blame(error, self.path(), self.line)
    }
}
