//! Streaming rows through a model, with one answer for each: what `predict`, `explain`, `encode`
//! and `parse` share.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use clap::Args;
use compsem_corpora::LabelledOptions;
use compsem_training::{
    Error, Parses, ReadOptions, Runtime, Sentence, SentenceModel, Task, TooLong,
};

use crate::input::{Rows, Sentences, answer_rows_with_cells};
use crate::options::{Common, Lengths};
use crate::trees::source::TreesFrom;

#[derive(Args)]
pub(crate) struct Questions {
    /// The folder that `compsem train` wrote
    pub(crate) model: PathBuf,
    #[command(flatten)]
    pub(crate) trees: TreesFrom,
    #[command(flatten)]
    pub(crate) sentences: Sentences,
    #[command(flatten)]
    pub(crate) lengths: Lengths,
}

impl Questions {
    /// Starts the threads and opens the model.
    pub(crate) fn load(&self, common: &Common) -> Result<(SentenceModel, Runtime)> {
        let (mut model, runtime) = common.load(&self.model)?;
        let options = self.lengths.read_options(model.config(), runtime);
        if options.too_long == TooLong::Split {
            model.cut_texts_above(options.max_tokens);
        }
        Ok((model, runtime))
    }

    /// Calls `print` with each row and its answer, or with `None` for a row that is empty or skipped.
    /// `answer` takes the sentences of many rows, end to end.
    pub(crate) fn answer<T>(
        &self,
        loaded: &(SentenceModel, Runtime),
        rows: Rows,
        answer: impl Fn(&SentenceModel, &[Sentence]) -> Result<Vec<T>, Error>,
        mut print: impl FnMut(Option<(&[Sentence], T)>) -> Result<()>,
    ) -> Result<()> {
        self.answer_keeping(&[], loaded, rows, answer, |_, answered| print(answered))
    }

    /// As [`answer`](Self::answer), but `print` also gets the row's cells in the `kept` columns.
    pub(crate) fn answer_keeping<T>(
        &self,
        kept: &[String],
        (model, runtime): &(SentenceModel, Runtime),
        rows: Rows,
        answer: impl Fn(&SentenceModel, &[Sentence]) -> Result<Vec<T>, Error>,
        mut print: impl FnMut(&[String], Option<(&[Sentence], T)>) -> Result<()>,
    ) -> Result<()> {
        let mut options = self.lengths.read_options(model.config(), *runtime);
        options.check()?;
        let parser = self.trees.open(options.parses, model.tree_source(), *runtime)?;
        if parser.is_some() {
            options.parses = Parses::Ignored;
        }
        let as_trained = LabelledOptions {
            columns: model.columns().clone(),
            tokeniser: model.tokeniser(),
            full_parses: options.parses == Parses::Full,
            ignores_parses: options.prefers_text,
            expects_definitions: matches!(model.task(), Task::Words { .. }),
            kept_columns: kept.to_vec(),
            ..LabelledOptions::default()
        };
        let mut unanswered = 0;
        let mut unknown = 0;
        let is_unknown =
            |sentence: &&Sentence| model.unknown_words(sentence) == sentence.tokens.len();
        answer_rows_with_cells(
            self.sentences.open(as_trained, rows)?,
            |row| {
                let admitted = admit(row, &options)?;
                let Some(parser) = &parser else { return Ok(admitted) };
                admitted.map(|row| parser.parsed(row)).transpose()
            },
            |rows| Ok(answer(model, &rows.concat())?),
            |cells, answered| {
                match &answered {
                    Some((row, _)) => unknown += row.iter().filter(is_unknown).count(),
                    None => unanswered += 1,
                }
                print(cells, answered.map(|(row, found)| (row.as_slice(), found)))
            },
        )?;
        if unanswered > 0 {
            tracing::warn!("rows left blank, being empty or skipped: {unanswered}");
        }
        if unknown > 0 {
            tracing::warn!("sentences with only unknown words: {unknown}");
        }
        Ok(())
    }
}

/// The row as the model can take it, or `None` if it gets no answer.
fn admit(mut row: Vec<Sentence>, options: &ReadOptions) -> Result<Option<Vec<Sentence>>> {
    let limit = options.max_tokens;
    for sentence in &mut row {
        let tokens = options.limited_length(sentence);
        match options.too_long {
            _ if tokens == 0 => return Ok(None),
            _ if tokens <= limit => {}
            TooLong::Skip => return Ok(None),
            TooLong::Truncate => sentence.truncate(limit),
            _ => bail!(
                "this sentence has {tokens} tokens, and the limit is {limit}: see --too-long and --max-tokens"
            ),
        }
        options.check_parse(sentence).map_err(|problem| anyhow!(problem))?;
    }
    Ok(Some(row))
}

/// A sentence from the command line: text, or brackets if the model follows given trees.
pub(crate) fn typed_sentence(
    text: &str,
    model: &SentenceModel,
    runtime: Runtime,
) -> Result<Sentence> {
    let sentence = match model.config().encoder.parses_to_encode {
        Parses::Ignored => Sentence::cut(text, model.tokeniser()),
        _ => Sentence::from_any_brackets(text)
            .map_err(|error| anyhow!("this model needs trees, and `{text}` is not one: {error}"))?,
    };
    let limit = model.config().max_tokens(runtime);
    let length = sentence.tokens.len();
    ensure!((1..=limit).contains(&length), "a sentence needs from 1 to {limit} tokens");
    Ok(sentence)
}
