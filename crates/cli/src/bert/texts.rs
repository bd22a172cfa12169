//! Raw texts for BERT, which has its own tokeniser.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use compsem_files::{Error, Lines, uncompressed_name};
use compsem_sentence_encoders::bert::{Bert, Pieces};

#[derive(Args)]
pub(super) struct Texts {
    /// On each line a text, or two with a tab between them [default: standard input]
    #[arg(default_value = "-", hide_default_value = true)]
    file: PathBuf,
    /// Read the first N texts only
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Keep the start of a single text that is longer than the model takes
    #[arg(long)]
    truncate: bool,
}

pub(super) struct Reader {
    lines: Lines,
    left: usize,
    truncate: bool,
}

impl Texts {
    pub(super) fn open(&self) -> Result<Reader> {
        let extension =
            uncompressed_name(&self.file).extension().unwrap_or_default().to_ascii_lowercase();
        ensure!(
            !["csv", "jsonl", "json", "conllu"].iter().any(|table| extension == *table),
            Error::file(
                &self.file,
                "BERT reads plain text: one on each line, or two with a tab between them"
            )
        );
        let left = self.limit.unwrap_or(usize::MAX);
        Ok(Reader { lines: Lines::open(&self.file)?, left, truncate: self.truncate })
    }
}

impl Reader {
    /// Moves to the next line that is not blank.
    pub(super) fn advance(&mut self) -> Result<bool, Error> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(false) };
        self.left = left;
        self.lines.advance()
    }

    pub(super) fn line(&self) -> usize {
        self.lines.number()
    }

    pub(super) fn pieces(&self, bert: &Bert) -> Result<Pieces, Error> {
        let pieces = match self.lines.text().trim().split('\t').collect::<Vec<_>>()[..] {
            [text] if self.truncate => Ok(bert.truncated_pieces(text)),
            [text] => bert.pieces(text, None),
            [text, second] => bert.pieces(text, Some(second)),
            _ => return Err(self.error("expected one text, or two with one tab between them")),
        };
        pieces.map_err(|error| self.error(error))
    }

    pub(super) fn error(&self, problem: impl ToString) -> Error {
        self.lines.error(problem)
    }

    /// Shows `visit` each line, and returns how many there were. None is an error.
    pub(super) fn each(mut self, mut visit: impl FnMut(&Self) -> Result<()>) -> Result<usize> {
        let mut count = 0;
        while self.advance()? {
            visit(&self)?;
            count += 1;
        }
        ensure!(count > 0, Error::file(self.lines.path(), "there is no text to read"));
        Ok(count)
    }
}
