//! From a file to a [`Dataset`], within limits.

use std::ops::Range;
use std::path::Path;

use compsem_corpora::{
    Columns, InputKind, Labelled, LabelledOptions, LabelledReader, Sentence, Targets, Tokeniser,
    sentence_spans,
};
use compsem_files::{Error as FileError, excerpt};
use compsem_tensor::check_range;
use serde::Serialize;

use super::dataset::nli_labels;
use super::labels::{is_missing, parse_score};
use super::{Dataset, Example};
use crate::config::Parses;
use crate::error::Error;

/// What to do with a sentence past the limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TooLong {
    /// Stop with [`Error::TooLong`].
    Refuse,
    /// Cut the text into sentences, whose vectors are averaged. Refuse it if one is still too long.
    Split,
    /// Keep its first tokens.
    Truncate,
    /// Leave its example out.
    Skip,
}

/// How much of a file to take.
#[derive(Debug, Clone)]
pub struct ReadOptions {
    /// The most examples to read.
    pub limit: Option<usize>,
    /// The longest sentence allowed: a chart's time is cubic in it.
    pub max_tokens: usize,
    /// Whether the encoder has a whole chart, and would take longer sentences with a pruned one.
    pub could_prune: bool,
    /// What to do with a sentence that is longer than `max_tokens`.
    pub too_long: TooLong,
    /// Whether to leave out an example with an empty sentence, label or score, and not refuse it.
    pub skip_empty: bool,
    /// What the file holds. `None` tells that from its name and its first lines.
    pub input: Option<InputKind>,
    /// The columns of a table that do not have their usual names.
    pub columns: Columns,
    /// Which parses to keep.
    pub parses: Parses,
    /// Whether a table's sentences come from their text even where it has their parses.
    pub prefers_text: bool,
    /// Whether to read the Sentiment Treebank as negative against positive, without neutral items.
    pub binary_sentiment: bool,
    /// Whether to read each distinct phrase of the Sentiment Treebank, and not only its sentences.
    pub phrases: bool,
    /// How raw text is cut into tokens. To score a model, give [its own](crate::SentenceModel::tokeniser).
    pub tokeniser: Tokeniser,
}

impl Default for ReadOptions {
    /// Takes a whole file, keeps no parses, and has the default encoder's limit on tokens.
    /// [`ModelConfig::read_options`](crate::ModelConfig::read_options) suits the options to a model.
    fn default() -> Self {
        Self {
            limit: None,
            max_tokens: 256,
            could_prune: false,
            too_long: TooLong::Refuse,
            skip_empty: false,
            input: None,
            columns: Columns::default(),
            parses: Parses::Ignored,
            prefers_text: false,
            binary_sentiment: false,
            phrases: false,
            tokeniser: Tokeniser::Current,
        }
    }
}

impl ReadOptions {
    /// Refuses a limit of zero.
    pub fn check(&self) -> Result<(), Error> {
        check_range("the limit on tokens", self.max_tokens, 1..)?;
        Ok(check_range("the limit on examples", self.limit, 1..)?)
    }

    /// The length that [`max_tokens`](Self::max_tokens) limits: the text's or, if it is to be cut,
    /// that of its longest sentence.
    pub fn limited_length(&self, text: &Sentence) -> usize {
        if self.too_long == TooLong::Split && text.tokens.len() > self.max_tokens {
            return sentence_spans(&text.tokens).iter().map(Range::len).max().unwrap_or(0);
        }
        text.tokens.len()
    }

    /// Says what is wrong if the sentence lacks the parse that is needed.
    pub fn check_parse(&self, sentence: &Sentence) -> Result<(), &'static str> {
        match (self.parses, &sentence.tree, &sentence.dependencies) {
            (Parses::Binary, None, Some(_)) => {
                Err("this encoder needs constituency trees, and only child-sum takes dependencies")
            }
            (Parses::Binary | Parses::Full, None, None) => {
                Err("this encoder needs parses, and a sentence here has none")
            }
            _ => Ok(()),
        }
    }
}

/// How many of a file's examples were left out or changed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Omissions {
    /// The examples left out for the label `-`, or for being neutral in binary sentiment.
    pub unlabelled: usize,
    /// The examples left out for their length.
    pub skipped: usize,
    /// The examples that were cut short.
    pub truncated: usize,
    /// The examples left out for an empty sentence, label or score.
    pub empty: usize,
}

impl Dataset {
    /// Reads a file that [`LabelledReader`] understands. One without a usable example is an error.
    pub fn read(path: &Path, options: &ReadOptions) -> Result<Self, Error> {
        options.check()?;
        let choices = LabelledOptions {
            input: options.input,
            columns: options.columns.clone(),
            full_parses: options.parses == Parses::Full,
            ignores_parses: options.prefers_text,
            binary_sentiment: options.binary_sentiment,
            phrases: options.phrases,
            tokeniser: options.tokeniser,
            ..LabelledOptions::default()
        };
        let mut reader = LabelledReader::open(path, &choices)?;
        let path = &reader.path().to_owned();
        let mut dataset = Self::empty(reader.labels().into_iter().collect(), 0);
        dataset.has_scores = reader.targets() == Targets::Scores;
        dataset.columns = Columns { no_header: false, ..choices.columns };
        dataset.tokeniser = options.tokeniser;
        dataset.is_sentiment_treebank = reader.is_sentiment_treebank();
        while options.limit != Some(dataset.len())
            && let Some(example) = reader.next().transpose()?
        {
            dataset.admit(example, path, reader.targets(), options)?;
        }
        dataset.omissions.unlabelled = reader.unlabelled();
        if dataset.is_empty() {
            let has_rows = dataset.omissions != Omissions::default();
            let found = if has_rows { dataset.summary() } else { "it has no rows".to_owned() };
            return Err(FileError::file(path, format!("nothing to use: {found}")).into());
        }
        if reader.labels().is_empty() && !dataset.has_scores {
            // A run of the first release took every label as it stood, and must go on with them.
            if options.tokeniser != Tokeniser::FirstRelease {
                dataset.check_single_labels(path)?;
                dataset.drop_pairs_labelled_minus_one();
            }
            dataset.order_labels();
        }
        if options.too_long == TooLong::Split {
            dataset.split_long_texts(path, options)?;
        }
        tracing::info!("{}: {}", path.display(), dataset.summary());
        Ok(dataset)
    }

    /// Marks the texts that are past the limit to be cut into sentences, and refuses a sentence that
    /// is past it. `path` is the file that the examples came from.
    pub fn split_long_texts(&mut self, path: &Path, options: &ReadOptions) -> Result<(), Error> {
        let ReadOptions { max_tokens: limit, could_prune, .. } = *options;
        for Example { sentences, line, .. } in &mut self.examples {
            for text in sentences {
                text.is_long = text.words.len() > limit;
                if let Some(tokens) = text.parts(false).map(<[_]>::len).find(|&part| part > limit) {
                    let path = path.to_owned();
                    return Err(Error::TooLong { path, line: *line, tokens, limit, could_prune });
                }
            }
        }
        Ok(())
    }

    pub(super) fn admit(
        &mut self,
        example: Labelled,
        path: &Path,
        targets: Targets,
        options: &ReadOptions,
    ) -> Result<(), Error> {
        let Labelled { sentences, label, line } = example;
        let refuse = |problem: &str| FileError::line(path, line, problem);
        let lengths = || sentences.iter().map(|sentence| sentence.tokens.len());
        if is_missing(&label) || lengths().any(|length| length == 0) {
            if options.skip_empty {
                self.omissions.empty += 1;
                return Ok(());
            }
            let target = if self.has_scores { "score" } else { "label" };
            let part = if is_missing(&label) { target } else { "sentence" };
            return Err(Error::Empty { path: path.to_owned(), line, part });
        }
        sentences.iter().try_for_each(|sentence| options.check_parse(sentence)).map_err(refuse)?;
        if self.sentences_per_example != sentences.len() && !self.is_empty() {
            return Err(refuse("this file mixes pairs with single sentences").into());
        }
        self.sentences_per_example = sentences.len();
        if !self.admit_length(lengths().max().unwrap_or(0), path, line, options)? {
            return Ok(());
        }
        let (label, score) = match parse_score(&label) {
            score if self.has_scores => (0, score.map_err(|problem| refuse(&problem))?),
            Ok(number) if targets == Targets::PresumedLabels && number.fract() != 0.0 => {
                return Err(Error::ScoreAsLabel { path: path.to_owned(), line, label });
            }
            _ => (self.labels.add(&label), 0.0),
        };
        let example = self.push(sentences.into_iter().map(|mut sentence| {
            if options.parses == Parses::Ignored {
                sentence.tree = None;
                sentence.dependencies = None;
            }
            if options.too_long == TooLong::Truncate {
                sentence.truncate(options.max_tokens);
            }
            sentence
        }));
        example.label = label;
        example.score = score;
        example.line = line;
        Ok(())
    }

    /// Whether to keep an example whose longest text has this many `tokens`. One that is to be
    /// truncated or left out is counted.
    pub(super) fn admit_length(
        &mut self,
        tokens: usize,
        path: &Path,
        line: usize,
        options: &ReadOptions,
    ) -> Result<bool, Error> {
        let ReadOptions { max_tokens: limit, could_prune, .. } = *options;
        match options.too_long {
            _ if tokens <= limit => {}
            TooLong::Refuse => {
                let path = path.to_owned();
                return Err(Error::TooLong { path, line, tokens, limit, could_prune });
            }
            TooLong::Split => {}
            TooLong::Truncate => self.omissions.truncated += 1,
            TooLong::Skip => {
                self.omissions.skipped += 1;
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Hugging Face's copy of SNLI numbers its labels from 0 to 2, and gives -1 where SNLI gives `-`.
    fn drop_pairs_labelled_minus_one(&mut self) {
        let mut names: Vec<&str> = self.labels.names().iter().map(String::as_str).collect();
        names.sort_unstable();
        if self.sentences_per_example != 2 || names != ["-1", "0", "1", "2"] {
            return;
        }
        let unlabelled = self.labels.number("-1");
        self.omissions.unlabelled +=
            self.split_off(|example| Some(example.label) == unlabelled).len();
        self.relabel(["0", "1", "2"].into_iter().collect());
    }

    /// Refuses a file in which an example has several labels, each list of which would be a class.
    fn check_single_labels(&self, path: &Path) -> Result<(), FileError> {
        let Some(list) = self.labels.first_list() else { return Ok(()) };
        let example = self.examples.iter().find(|example| example.label == list);
        let problem = format!(
            "an example takes one label, and each part of `{}` is a label of this file",
            excerpt(&self.labels.names()[list])
        );
        Err(FileError::line(path, example.map_or(1, |example| example.line), problem))
    }

    /// Inference keeps its usual three. Other labels are sorted, so the order of rows does not matter.
    pub(super) fn order_labels(&mut self) {
        let inference = nli_labels();
        let mut names = self.labels.names().to_vec();
        let are_nli = names.iter().all(|name| inference.number(name).is_some());
        if self.sentences_per_example == 2 && are_nli {
            return self.relabel(inference);
        }
        names.sort_by_cached_key(|name| (name.parse::<i64>().ok(), name.to_lowercase()));
        self.relabel(names.into_iter().collect());
    }

    pub(super) fn summary(&self) -> String {
        let Omissions { unlabelled, skipped, truncated, empty } = self.omissions;
        let reason = if self.sentences_per_example == 1 { "as neutral" } else { "for the label -" };
        let counts = [
            (unlabelled, &*format!("skipped {reason}")),
            (skipped, "skipped as too long"),
            (truncated, "truncated"),
            (empty, "skipped as empty"),
        ];
        let mut text = format!("{} {}", self.len(), self.unit());
        for (count, what) in counts.into_iter().filter(|(count, _)| *count > 0) {
            text += &format!(", {count} {what}");
        }
        if !self.labels.names().is_empty() {
            text += &format!("; labels {}", self.labels);
        }
        text
    }
}
