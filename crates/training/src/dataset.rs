//! Labelled examples, held as word ids.

use std::path::Path;

use compsem_corpora::synthetic::ListOpsItem;
use compsem_corpora::{NliLabel, NliPair, NliReader, Sentence, Vocab, WordId};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::settings::require;
use crate::{Error, Runtime};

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
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { limit: None, max_tokens: Runtime::default().max_tokens(), too_long: TooLong::Refuse }
    }
}

/// How many of a file's examples were left out or changed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Omissions {
    /// Left out for the label `-`.
    pub unlabelled: usize,
    /// Left out for their length.
    pub skipped: usize,
    /// Cut short.
    pub truncated: usize,
}

#[derive(Debug)]
pub(crate) struct Example {
    pub(crate) sentences: Vec<Vec<WordId>>,
    pub(crate) label: usize,
}

/// Examples of one task: each is one sentence or a pair, with a label.
#[derive(Debug)]
pub struct Dataset {
    /// As they were written; a model maps them to its own.
    pub(crate) words: Vocab,
    pub(crate) examples: Vec<Example>,
    pub(crate) labels: Vec<String>,
    pub(crate) sentences_per_example: usize,
    omissions: Omissions,
}

impl Dataset {
    /// Reads a file that [`NliReader`] understands. One without a usable pair is an error.
    pub fn read_nli(path: &Path, options: &ReadOptions) -> Result<Self, Error> {
        let limit = options.max_tokens;
        require(limit > 0, "the limit on tokens must be at least 1")?;
        require(options.limit != Some(0), "the limit on examples must be at least 1")?;
        let (mut dataset, mut reader) = (Self::from_nli([]), NliReader::open(path)?);
        while options.limit != Some(dataset.len())
            && let Some(pair) = reader.next().transpose()?
        {
            let tokens = pair.premise.tokens.len().max(pair.hypothesis.tokens.len());
            match options.too_long {
                _ if tokens <= limit => {}
                TooLong::Refuse => {
                    return Err(Error::TooLong {
                        path: path.to_owned(),
                        line: reader.line(),
                        tokens,
                        limit,
                    });
                }
                TooLong::Truncate => dataset.omissions.truncated += 1,
                TooLong::Skip => {
                    dataset.omissions.skipped += 1;
                    continue;
                }
            }
            dataset.push(&[&pair.premise, &pair.hypothesis], pair.label as usize, limit);
        }
        dataset.omissions.unlabelled = reader.unlabelled();
        let Omissions { unlabelled, skipped, truncated } = dataset.omissions;
        let counts = [
            (unlabelled, "skipped for the label -"),
            (skipped, "skipped as too long"),
            (truncated, "truncated"),
        ];
        let counts = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!(", {count} {what}"));
        let summary = format!("{} pairs{}", dataset.len(), counts.collect::<String>());
        if dataset.is_empty() {
            return Err(
                compsem_corpora::Error::file(path, format!("nothing to use: {summary}")).into()
            );
        }
        tracing::info!("{}: {summary}", path.display());
        Ok(dataset)
    }

    /// Takes inference pairs of any length.
    pub fn from_nli(pairs: impl IntoIterator<Item = NliPair>) -> Self {
        let mut dataset = Self::empty(NliLabel::ALL.map(|label| label.name().to_owned()).into(), 2);
        for pair in pairs {
            dataset.push(&[&pair.premise, &pair.hypothesis], pair.label as usize, usize::MAX);
        }
        dataset
    }

    /// Takes ListOps expressions of any length, without their trees.
    pub fn from_listops(items: impl IntoIterator<Item = ListOpsItem>) -> Self {
        let mut dataset = Self::empty((0..10).map(|digit| digit.to_string()).collect(), 1);
        for item in items {
            dataset.push(&[&item.expression], item.answer.into(), usize::MAX);
        }
        dataset
    }

    fn empty(labels: Vec<String>, sentences_per_example: usize) -> Self {
        Self {
            words: Vocab::default(),
            examples: Vec::new(),
            labels,
            sentences_per_example,
            omissions: Omissions::default(),
        }
    }

    fn push(&mut self, sentences: &[&Sentence], label: usize, max_tokens: usize) {
        let ids = |sentence: &&Sentence| {
            sentence.tokens.iter().take(max_tokens).map(|word| self.words.add(word)).collect()
        };
        let sentences = sentences.iter().map(ids).collect();
        self.examples.push(Example { sentences, label });
    }

    /// The number of examples.
    pub fn len(&self) -> usize {
        self.examples.len()
    }

    /// Whether there are no examples.
    pub fn is_empty(&self) -> bool {
        self.examples.is_empty()
    }

    /// What reading left out or changed.
    pub fn omissions(&self) -> Omissions {
        self.omissions
    }

    /// The accuracy of always giving the commonest label.
    pub fn majority_share(&self) -> f64 {
        let mut counts = vec![0_usize; self.labels.len()];
        self.examples.iter().for_each(|example| counts[example.label] += 1);
        counts.into_iter().max().unwrap_or(0) as f64 / self.len().max(1) as f64
    }

    /// A hash of the tokens and labels, whatever file format they came in.
    pub fn fingerprint(&self) -> String {
        let mut hash = Sha256::new();
        for example in &self.examples {
            hash.update(&self.labels[example.label]);
            // Neither separator occurs in UTF-8.
            for sentence in &example.sentences {
                for &word in sentence {
                    hash.update([0xfe]);
                    hash.update(self.words.word(word));
                }
                hash.update([0xff]);
            }
        }
        hex::encode(hash.finalize())
    }
}
