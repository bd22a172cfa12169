//! Raw texts for BERT, which has its own tokeniser.

use anyhow::{Result, ensure};
use clap::Args;
use compsem_corpora::Sentence;
use compsem_files::Error;
use compsem_sentence_encoders::bert::{Bert, Pieces};

use crate::input::{Rows, Sentences, Source, as_raw_text};

#[derive(Args)]
pub(super) struct Texts {
    #[command(flatten)]
    pub(super) sentences: Sentences,
    /// Read the first N texts only
    #[arg(long, value_name = "N")]
    pub(super) limit: Option<usize>,
    /// Keep the start of a single text that is longer than the model takes
    #[arg(long)]
    pub(super) truncate: bool,
}

impl Texts {
    pub(super) fn open(&self) -> Result<Source> {
        Ok(self.sentences.open(as_raw_text(), Rows::OneOrTwo)?.limited_to(self.limit))
    }

    /// The word pieces of a text or a pair. `None` if the row is blank.
    pub(super) fn pieces(&self, row: &[Sentence], bert: &Bert) -> Result<Option<Pieces>> {
        let texts: Vec<String> =
            row.iter().map(Sentence::raw_text).filter(|text| !text.is_empty()).collect();
        Ok(match &texts[..] {
            [] => None,
            [text] if self.truncate => Some(bert.truncated_pieces(text)?),
            [text, second @ ..] => Some(bert.pieces(text, second.first().map(String::as_str))?),
        })
    }

    /// Calls `visit` with each row that is not blank and its pieces, and returns the number of
    /// such rows. An error is given the row's line number.
    pub(super) fn each(
        &self,
        bert: &Bert,
        mut visit: impl FnMut(&[Sentence], Pieces) -> Result<()>,
    ) -> Result<usize> {
        let mut source = self.open()?;
        let mut count = 0;
        while let Some(row) = source.next_row()? {
            let explain = |error| source.explain(error);
            if let Some(pieces) = self.pieces(&row, bert).map_err(explain)? {
                visit(&row, pieces).map_err(explain)?;
                count += 1;
            }
        }
        ensure!(count > 0, Error::file(source.path(), "there is no text to read"));
        Ok(count)
    }
}
