//! From a file to a [`Dataset`], within limits.

use std::path::Path;

use compsem_corpora::{Columns, Labelled, LabelledOptions, LabelledReader, Sentence, Tokeniser};
use compsem_files::Error as FileError;
use serde::Serialize;

use super::labels::{is_missing, parse_score};
use super::{Dataset, nli_labels};
use crate::settings::require;
use crate::{EncoderKind, Error, ModelConfig, Runtime};

/// What to do with a sentence past the limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TooLong {
    /// Stop with [`Error::TooLong`].
    Refuse,
    /// Keep its first tokens.
    Truncate,
    /// Leave its example out.
    Skip,
}

/// Which of a file's parses to keep.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Parses {
    /// None.
    Ignored,
    /// Every sentence needs a constituency tree. SNLI gives its binary one.
    Binary,
    /// Every sentence needs a tree of any kind. SNLI gives the parser's own.
    Full,
    /// A sentence's constituency tree, if it has one. SNLI gives its binary one.
    Optional,
}

/// How much of a file to take.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Stop after this many examples.
    pub limit: Option<usize>,
    /// The longest sentence allowed: a chart's time is cubic in it.
    pub max_tokens: usize,
    /// What to do with a longer one.
    pub too_long: TooLong,
    /// Whether to leave out an example with an empty sentence, label or score, and not refuse it.
    pub skip_empty: bool,
    /// Of a table, the columns that do not have their usual names.
    pub columns: Columns,
    /// Which parses to keep.
    pub parses: Parses,
    /// Of the Sentiment Treebank, only negative against positive, without the neutral items.
    pub binary_sentiment: bool,
    /// Of the Sentiment Treebank, each distinct phrase and not only the whole sentences.
    pub phrases: bool,
    /// How raw text is cut into tokens. To score a model, give [its own](crate::SentenceModel::tokeniser).
    pub tokeniser: Tokeniser,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self::for_encoder(EncoderKind::Cky, Runtime::default(), false)
    }
}

impl ReadOptions {
    /// The length limit and the parses that suit an encoder, for its training set or any other.
    pub fn for_encoder(encoder: EncoderKind, runtime: Runtime, is_training: bool) -> Self {
        Self {
            limit: None,
            max_tokens: encoder.max_tokens(runtime),
            too_long: TooLong::Refuse,
            skip_empty: false,
            columns: Columns::default(),
            parses: encoder.parses(is_training),
            binary_sentiment: false,
            phrases: false,
            tokeniser: Tokeniser::Current,
        }
    }

    /// The same for an encoder with all its settings.
    pub fn for_model(model: &ModelConfig, runtime: Runtime, is_training: bool) -> Self {
        let (max_tokens, parses) = (model.max_tokens(runtime), model.parses(is_training));
        Self { max_tokens, parses, ..Self::for_encoder(model.encoder, runtime, is_training) }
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
#[non_exhaustive]
pub struct Omissions {
    /// Left out for the label `-`, or for being neutral in binary sentiment.
    pub unlabelled: usize,
    /// Left out for their length.
    pub skipped: usize,
    /// Cut short.
    pub truncated: usize,
    /// Left out for an empty sentence, label or score.
    pub empty: usize,
}

impl std::ops::Add for Omissions {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            unlabelled: self.unlabelled + other.unlabelled,
            skipped: self.skipped + other.skipped,
            truncated: self.truncated + other.truncated,
            empty: self.empty + other.empty,
        }
    }
}

impl Dataset {
    /// Reads a file that [`LabelledReader`] understands. One without a usable example is an error.
    pub fn read(path: &Path, options: &ReadOptions) -> Result<Self, Error> {
        require(options.max_tokens > 0, "the limit on tokens must be at least 1")?;
        require(options.limit != Some(0), "the limit on examples must be at least 1")?;
        let mut choices = LabelledOptions::default();
        (choices.binary_sentiment, choices.phrases) = (options.binary_sentiment, options.phrases);
        (choices.full_parses, choices.columns) =
            (options.parses == Parses::Full, options.columns.clone());
        choices.tokeniser = options.tokeniser;
        let mut reader = LabelledReader::open(path, &choices)?;
        let mut dataset = Self::empty(reader.labels().into_iter().collect(), 0);
        (dataset.has_scores, dataset.columns) = (reader.has_scores(), choices.columns);
        dataset.tokeniser = options.tokeniser;
        while options.limit != Some(dataset.len())
            && let Some(example) = reader.next().transpose()?
        {
            dataset.admit(example, path, reader.is_table(), options)?;
        }
        dataset.omissions.unlabelled = reader.unlabelled();
        if dataset.is_empty() {
            return Err(
                FileError::file(path, format!("nothing to use: {}", dataset.summary())).into()
            );
        }
        if reader.labels().is_empty() && !dataset.has_scores {
            dataset.order_labels();
        }
        tracing::info!("{}: {}", path.display(), dataset.summary());
        Ok(dataset)
    }

    fn admit(
        &mut self,
        example: Labelled,
        path: &Path,
        is_table: bool,
        options: &ReadOptions,
    ) -> Result<(), Error> {
        let (Labelled { sentences, label, line, .. }, limit) = (example, options.max_tokens);
        let refuse = |problem: &str| FileError::Line {
            path: path.to_owned(),
            line,
            problem: problem.to_owned(),
        };
        let lengths = || sentences.iter().map(|sentence| sentence.tokens.len());
        if is_missing(&label) || lengths().any(|length| length == 0) {
            self.omissions.empty += 1;
            let part = match (is_missing(&label), self.has_scores) {
                (false, _) => "sentence",
                (true, false) => "label",
                (true, true) => "score",
            };
            return if options.skip_empty {
                Ok(())
            } else {
                Err(Error::Empty { path: path.to_owned(), line, part })
            };
        }
        sentences.iter().try_for_each(|sentence| options.check_parse(sentence)).map_err(refuse)?;
        if self.sentences_per_example != sentences.len() && !self.is_empty() {
            return Err(refuse("this file mixes pairs with single sentences").into());
        }
        self.sentences_per_example = sentences.len();
        let tokens = lengths().max().unwrap_or(0);
        match options.too_long {
            _ if tokens <= limit => {}
            TooLong::Refuse => {
                return Err(Error::TooLong { path: path.to_owned(), line, tokens, limit });
            }
            TooLong::Truncate => self.omissions.truncated += 1,
            TooLong::Skip => {
                self.omissions.skipped += 1;
                return Ok(());
            }
        }
        let (label, score) = match parse_score(&label) {
            score if self.has_scores => (0, score.map_err(|problem| refuse(&problem))?),
            Ok(number) if is_table && number.fract() != 0.0 => {
                return Err(Error::ScoreAsLabel { path: path.to_owned(), line, label });
            }
            _ => (self.labels.add(&label), 0.0),
        };
        let example = self.push(sentences.into_iter().map(|mut sentence| {
            if options.parses == Parses::Ignored {
                (sentence.tree, sentence.dependencies) = (None, None);
            }
            sentence.truncate(limit);
            sentence
        }));
        (example.label, example.score, example.line) = (label, score, line);
        Ok(())
    }

    /// Inference keeps its usual three. Other labels are sorted, so the order of rows does not matter.
    fn order_labels(&mut self) {
        let (inference, mut names) = (nli_labels(), self.labels.names().to_vec());
        if self.sentences_per_example == 2
            && names.iter().all(|name| inference.number(name).is_some())
        {
            return self.relabel(inference);
        }
        names.sort_by_cached_key(|name| (name.parse::<i64>().ok(), name.to_lowercase()));
        self.relabel(names.into_iter().collect());
    }

    fn summary(&self) -> String {
        let Omissions { unlabelled, skipped, truncated, empty } = self.omissions;
        let reason = if self.sentences_per_example == 1 {
            "skipped as neutral"
        } else {
            "skipped for the label -"
        };
        let counts = [
            (unlabelled, reason),
            (skipped, "skipped as too long"),
            (truncated, "truncated"),
            (empty, "skipped as empty"),
        ];
        let counts = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!(", {count} {what}"));
        let labels = if self.labels.names().is_empty() {
            String::new()
        } else {
            format!("; labels {}", self.labels)
        };
        format!("{} {}{}{labels}", self.len(), self.unit(), counts.collect::<String>())
    }
}
