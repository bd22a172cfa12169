//! Pairs of a sentence and what a decoder is to write from it.

use std::path::Path;

use compsem_corpora::{Labelled, LabelledOptions, LabelledReader, Sentence, Targets};
use compsem_files::Error as FileError;

use super::{Dataset, ExampleKind, ExampleText, Labels, ReadOptions};
use crate::error::Error;

/// Stands in for the label that a pair lacks, while it passes the checks of a labelled one.
const NO_LABEL: &str = "pair";

impl Dataset {
    pub(super) fn read_translations(path: &Path, options: &ReadOptions) -> Result<Self, Error> {
        let choices = LabelledOptions {
            input: options.input,
            columns: options.columns.clone(),
            tokeniser: options.tokeniser,
            text_only: true,
            keeps_unlabelled: true,
            splits_at_tabs: true,
            ..LabelledOptions::default()
        };
        let reader = LabelledReader::open(path, &choices)?;
        let path = &reader.path().to_owned();
        let rows = reader.map(|row| row.map(|row| (row.line, row.sentences)));
        let pairs = Self::of_translations(rows, path, options)?;
        tracing::info!("{}: {}", path.display(), pairs.summary());
        Ok(pairs)
    }

    /// Takes pairs for [`Pretext::Seq2seq`](crate::Pretext::Seq2seq): each a source and its target.
    pub fn from_translations(
        pairs: impl IntoIterator<Item = impl ExampleText>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let rows = (1..).zip(pairs).map(|(line, pair)| Ok((line, pair.into_sentences())));
        Self::of_translations(rows, Self::IN_MEMORY.as_ref(), options)
    }

    fn of_translations(
        mut rows: impl Iterator<Item = Result<(usize, Vec<Sentence>), FileError>>,
        path: &Path,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let mut pairs = Self::empty(Labels::default(), 2);
        while options.limit != Some(pairs.len())
            && let Some((line, sentences)) = rows.next().transpose()?
        {
            if sentences.len() != 2 {
                let problem =
                    "expected a source and its target: two columns, or one tab between them";
                return Err(FileError::line(path, line, problem).into());
            }
            let pair = Labelled { sentences, label: NO_LABEL.to_owned(), line };
            pairs.admit(pair, path, Targets::Labels, options)?;
        }
        if pairs.is_empty() {
            return Err(FileError::file(path, "nothing to use: it has no pairs").into());
        }
        // The model that learns from them is given one sentence at a time.
        Ok(Self {
            kind: ExampleKind::Translation,
            labels: Labels::default(),
            sentences_per_example: 1,
            tokeniser: options.tokeniser,
            ..pairs
        })
    }
}
