//! The flags that say how to read a file of sentences. Every command that reads one takes them.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::{Args, ValueEnum};
use compsem_corpora::{
    Columns, InputKind, LabelledOptions, LabelledReader, ParsedReader, Tokeniser,
};
use compsem_files::Error;
use compsem_training::ReadOptions;

use super::{Rows, Source};

/// The heading of these flags in the help.
pub(crate) const READING: &str = "Reading sentences";

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Input {
    /// On each line a sentence, or two with a tab between them
    Text,
    /// Lines of text that already have spaces between their tokens
    Tokens,
    /// Bracketed trees
    Trees,
    /// CoNLL-U or CoNLL-X
    Conll,
    /// A table, JSON, or any other file that `compsem train` reads
    Data,
}

#[derive(Args, Debug, Default)]
pub(crate) struct InputFlags {
    /// What the file holds [default: told from its name and its first lines]
    #[arg(long, value_enum, help_heading = READING)]
    input: Option<Input>,
    /// The text already has spaces between its tokens
    #[arg(long, help_heading = READING)]
    pub(super) tokenised: bool,
    /// The column with the sentence, or the first of a pair [default: text, sentence1, premise and the like]
    #[arg(long, value_name = "NAME", help_heading = READING)]
    text_column: Option<String>,
    /// The column with the second of a pair [default: sentence2, hypothesis and the like; none after --text-column]
    #[arg(long, value_name = "NAME", help_heading = READING)]
    second_column: Option<String>,
    /// The table has no header, so its columns are named 1, 2 and so on
    #[arg(long, help_heading = READING)]
    no_header: bool,
}

impl InputFlags {
    /// The kind of file that the flags declare. To name a column is to say that there are columns.
    pub(crate) fn kind(&self) -> Option<InputKind> {
        match self.input {
            Some(Input::Text | Input::Tokens) => Some(InputKind::Text),
            Some(Input::Trees) => Some(InputKind::Trees),
            Some(Input::Conll) => Some(InputKind::Conll),
            Some(Input::Data) => Some(InputKind::Data),
            None => (self.names_columns() || self.no_header).then_some(InputKind::Data),
        }
    }

    /// The tokeniser for this text, where it would otherwise be `usual`.
    pub(crate) fn tokeniser(&self, usual: Tokeniser) -> Tokeniser {
        if self.tokenised || self.input == Some(Input::Tokens) { Tokeniser::Spaces } else { usual }
    }

    /// The columns that the flags name or, if they name none, the `saved` ones of a model.
    pub(crate) fn columns(&self, saved: &Columns) -> Columns {
        let mut columns = Columns { no_header: self.no_header, ..saved.clone() };
        if self.names_columns() {
            columns.text = self.text_column.clone();
            columns.second = self.second_column.clone();
        }
        columns
    }

    /// Opens the sentences of `file`. `usual` has what the command and its model ask of the reader.
    pub(crate) fn open(
        &self,
        file: &Path,
        usual: LabelledOptions,
        rows: Rows,
    ) -> Result<Source, Error> {
        let options = LabelledOptions {
            input: self.kind(),
            columns: self.columns(&usual.columns),
            tokeniser: self.tokeniser(usual.tokeniser),
            text_only: true,
            keeps_empty_rows: !usual.expects_trees,
            keeps_unlabelled: !matches!(rows, Rows::EachSentence | Rows::Both),
            splits_at_tabs: matches!(rows, Rows::Of(2) | Rows::OneOrTwo | Rows::Both),
            ..usual
        };
        let reader = LabelledReader::open(file, &options)?;
        Ok(Source { reader, rows, rest: None, line: 0, wanted: usize::MAX })
    }

    /// Refuses the flags for a table's columns if `--input` says that the file is no table.
    pub(crate) fn refuse_unused(&self) -> anyhow::Result<()> {
        ensure!(
            self.kind() == Some(InputKind::Data) || !(self.names_columns() || self.no_header),
            "--text-column, --second-column and --no-header need a table, and --input names another kind"
        );
        Ok(())
    }

    fn names_columns(&self) -> bool {
        self.text_column.is_some() || self.second_column.is_some()
    }
}

/// A file of sentences that need no labels.
#[derive(Args)]
pub(crate) struct Sentences {
    /// Lines of text, a table, JSON, a treebank or CoNLL-U [default: standard input]
    #[arg(default_value = "-", hide_default_value = true)]
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) flags: InputFlags,
}

impl Sentences {
    pub(crate) fn open(&self, usual: LabelledOptions, rows: Rows) -> Result<Source, Error> {
        self.flags.open(&self.file, usual, rows)
    }

    /// Whether the file is CoNLL. A stream cannot be read twice, so only `--input` can say that of one.
    pub(crate) fn is_conll(&self) -> bool {
        match self.flags.kind() {
            Some(kind) => kind == InputKind::Conll,
            None => self.file.is_file() && ParsedReader::open(&self.file, false).is_ok(),
        }
    }
}

/// The flags for a file of labelled examples.
#[derive(Args)]
pub(crate) struct ExampleFlags {
    #[command(flatten)]
    text: InputFlags,
    /// The column with the label [default: label, gold_label, class and the like]
    #[arg(long, value_name = "NAME", help_heading = READING)]
    label_column: Option<String>,
    /// The column with a number to predict [default: score or similarity, if there is no label]
    #[arg(
        long,
        value_name = "NAME",
        conflicts_with = "label_column",
        help_heading = READING
    )]
    score_column: Option<String>,
    /// Leave out and count the rows with an empty sentence, label or score
    #[arg(long, help_heading = READING)]
    skip_empty: bool,
}

impl ExampleFlags {
    /// `saved` are the columns that a model was trained with, and `options` has its tokeniser.
    pub(crate) fn apply(&self, saved: &Columns, options: &mut ReadOptions) {
        // Labels need more than bare lines, so here `tokens` says only how the text is cut.
        options.input = self.text.kind().filter(|_| self.text.input != Some(Input::Tokens));
        options.tokeniser = self.text.tokeniser(options.tokeniser);
        options.columns = self.text.columns(saved);
        options.skip_empty = self.skip_empty;
        if self.label_column.is_some() || self.score_column.is_some() {
            options.columns.label = self.label_column.clone();
            options.columns.score = self.score_column.clone();
        }
    }
}
