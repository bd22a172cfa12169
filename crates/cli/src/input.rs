//! Where sentences and trees come from, a row at a time.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use compsem_corpora::{Columns, LabelledOptions, LabelledReader, Sentence, Tree, TreeReader};
use compsem_files::{Error, Lines, uncompressed_name};
use compsem_training::Parses;

use crate::options::TextColumns;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Input {
    /// On each line a sentence to be tokenised, or two with a tab between them
    Text,
    /// The same, with spaces between the tokens
    Tokens,
    /// Bracketed trees
    Trees,
    /// Any file that `compsem train` reads; a table needs no labels
    Data,
}

impl Input {
    /// Data or `otherwise`, by the file's name.
    fn by_name(path: &Path, otherwise: Self) -> Self {
        let extension =
            uncompressed_name(path).extension().unwrap_or_default().to_ascii_lowercase();
        let is_data =
            ["csv", "tsv", "jsonl", "json", "conllu", "tok"].iter().any(|data| extension == *data);
        if is_data { Self::Data } else { otherwise }
    }
}

/// What a command takes as one row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rows {
    /// A row of the file, which must have so many sentences.
    Of(usize),
    /// Each sentence in turn, without the pairs labelled `-`, as Williams et al. (2018) count them.
    EachSentence,
}

impl Rows {
    pub(crate) fn single(both: bool) -> Self {
        if both { Self::EachSentence } else { Self::Of(1) }
    }
}

#[derive(Args)]
pub(crate) struct Sentences {
    /// The sentences [default: standard input]
    #[arg(default_value = "-", hide_default_value = true)]
    file: PathBuf,
    /// What the file holds [default: data if it is .csv, .tsv, .jsonl, .json, .conllu or .tok, and
    /// else text]
    #[arg(long, value_enum)]
    input: Option<Input>,
    #[command(flatten)]
    columns: TextColumns,
}

impl Sentences {
    /// `saved` are the columns that a model was trained with, and `parses` those that it needs.
    pub(crate) fn open(
        &self,
        saved: &Columns,
        parses: Parses,
        rows: Rows,
    ) -> Result<Source, Error> {
        let mut options = LabelledOptions::default();
        (options.columns, options.full_parses) = (self.columns.over(saved), parses == Parses::Full);
        Source::open(
            &self.file,
            self.input.unwrap_or(Input::by_name(&self.file, Input::Text)),
            options,
            rows,
        )
    }

    /// Whether someone is typing them, and waits for each answer.
    pub(crate) fn is_typed(&self) -> bool {
        self.file == Path::new("-") && io::stdin().is_terminal()
    }
}

enum Reader {
    Lines(Lines, Input),
    Trees(TreeReader),
    Data(LabelledReader),
}

pub(crate) struct Source {
    reader: Reader,
    rows: Rows,
    /// The second sentence of a pair that is taken in turn.
    rest: Option<Sentence>,
    path: PathBuf,
    line: usize,
}

impl Source {
    fn open(
        path: &Path,
        input: Input,
        mut options: LabelledOptions,
        rows: Rows,
    ) -> Result<Self, Error> {
        (options.text_only, options.every_row) = (true, rows != Rows::EachSentence);
        let reader = match input {
            Input::Text | Input::Tokens => Reader::Lines(Lines::open(path)?, input),
            Input::Trees => Reader::Trees(TreeReader::open(path)?),
            Input::Data => Reader::Data(LabelledReader::open(path, &options)?),
        };
        let path = if path == "-" { "standard input".into() } else { path.to_owned() };
        Ok(Self { reader, rows, rest: None, path, line: 0 })
    }

    /// Bracketed trees, or by its name data with parses.
    pub(crate) fn of_trees(path: &Path) -> Result<Self, Error> {
        Self::open(
            path,
            Input::by_name(path, Input::Trees),
            LabelledOptions::default(),
            Rows::EachSentence,
        )
    }

    /// An empty cell gives a sentence with no tokens, as does a blank line that text follows.
    pub(crate) fn next_row(&mut self) -> Result<Option<Vec<Sentence>>, Error> {
        if let Some(second) = self.rest.take() {
            return Ok(Some(vec![second]));
        }
        let Some(mut row) = self.read()? else { return Ok(None) };
        match (self.rows, row.len()) {
            (Rows::EachSentence, 2) => self.rest = row.pop(),
            (Rows::Of(1), 2) => {
                return Err(self.error("this row is a pair: choose a sentence with --text-column"));
            }
            (Rows::Of(2), found) if found != 2 => {
                return Err(self.error("the model takes pairs: two columns, or two sentences with one tab between them"));
            }
            _ => {}
        }
        Ok(Some(row))
    }

    fn read(&mut self) -> Result<Option<Vec<Sentence>>, Error> {
        let (row, line) = match &mut self.reader {
            Reader::Lines(lines, input) => {
                // The reader skips blank lines, so it runs ahead of them.
                if lines.number() == self.line && !lines.advance()? {
                    return Ok(None);
                }
                let sentence = |text: &str| match input {
                    Input::Text => Sentence::from_text(text),
                    _ => Sentence::from_tokens(
                        text.split_ascii_whitespace().map(str::to_owned).collect(),
                    ),
                };
                let row = match (lines.number() == self.line + 1, self.rows == Rows::Of(2)) {
                    (true, true) => lines.text().split('\t').map(sentence).collect(),
                    (true, false) => vec![sentence(lines.text())],
                    (false, takes_pairs) => vec![sentence(""); 1 + usize::from(takes_pairs)],
                };
                (Some(row), self.line + 1)
            }
            Reader::Trees(trees) => {
                (trees.next().transpose()?.map(|tree| vec![tree]), trees.line())
            }
            Reader::Data(examples) => match examples.next().transpose()? {
                Some(example) => (Some(example.sentences), example.line),
                None => (None, self.line),
            },
        };
        self.line = line;
        Ok(row)
    }

    pub(crate) fn next_tree(&mut self) -> Result<Option<(Vec<String>, Tree)>, Error> {
        let Some(Sentence { tokens, tree, .. }) = self.next_row()?.and_then(|mut row| row.pop())
        else {
            return Ok(None);
        };
        Ok(Some((
            tokens,
            tree.ok_or_else(|| self.error("this sentence has no constituency tree"))?,
        )))
    }

    /// Where the latest row is.
    pub(crate) fn place(&self) -> String {
        format!("{}:{}", self.path.display(), self.line)
    }

    pub(crate) fn error(&self, problem: impl ToString) -> Error {
        Error::Line { path: self.path.clone(), line: self.line, problem: problem.to_string() }
    }

    /// Blames the latest row for a failure to print it, unless the output is at fault.
    pub(crate) fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        if error.is::<io::Error>() { error } else { self.error(error).into() }
    }
}
