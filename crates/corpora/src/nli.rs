//! SNLI (Bowman et al. 2015) and MultiNLI (Williams et al. 2018).

use std::path::Path;

use compsem_files::{Error, Field, Record, Records, excerpt};

use crate::kind::open_data;
use crate::{Sentence, Tokeniser};

fn fields() -> Vec<Field> {
    vec![
        Field::required(&["gold_label", "label"]),
        Field::required(&["sentence1", "premise"]),
        Field::required(&["sentence2", "hypothesis"]),
        Field::optional(&["sentence1_binary_parse"]),
        Field::optional(&["sentence2_binary_parse"]),
    ]
}

/// The logical relation of a hypothesis to its premise.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum NliLabel {
    /// The hypothesis follows from the premise.
    Entailment,
    /// The hypothesis may or may not hold.
    Neutral,
    /// The hypothesis cannot hold if the premise does.
    Contradiction,
}

impl NliLabel {
    /// The three labels, in the order of their discriminants.
    pub const ALL: [Self; 3] = [Self::Entailment, Self::Neutral, Self::Contradiction];

    /// The label as the corpora spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Entailment => "entailment",
            Self::Neutral => "neutral",
            Self::Contradiction => "contradiction",
        }
    }
}

/// One labelled pair of sentences.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct NliPair {
    /// The first sentence.
    pub premise: Sentence,
    /// The second sentence.
    pub hypothesis: Sentence,
    /// The gold label.
    pub label: NliLabel,
}

/// Streams the pairs of a `.jsonl` or `.txt` file in the official form, or of any table with
/// columns for the label and both sentences.
///
/// A sentence's tokens come from its binary parse if it has one, and from
/// [`tokenise`](crate::tokenise) otherwise. Pairs labelled `-` are skipped and counted.
pub struct NliReader {
    records: Records,
    line: usize,
    unlabelled: usize,
}

impl NliReader {
    /// Opens `path`, which may be compressed: see [`Lines`](compsem_files::Lines).
    pub fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self { records: open_data(path, fields())?, line: 0, unlabelled: 0 })
    }

    /// How many pairs so far were labelled `-`, for want of a majority among their annotators.
    pub fn unlabelled(&self) -> usize {
        self.unlabelled
    }

    /// The line on which the latest pair began.
    pub fn line(&self) -> usize {
        self.line
    }

    fn read(&mut self) -> Result<Option<NliPair>, Error> {
        while let Some(Record { line, values, .. }) = self.records.read()? {
            self.line = line;
            if values[0] != "-" {
                return pair(&values)
                    .map(Some)
                    .map_err(|problem| self.records.lines().error_at(line, problem));
            }
            self.unlabelled += 1;
        }
        Ok(None)
    }
}

impl Iterator for NliReader {
    type Item = Result<NliPair, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

fn pair(values: &[String]) -> Result<NliPair, String> {
    let label =
        NliLabel::ALL.into_iter().find(|label| label.name().eq_ignore_ascii_case(&values[0]));
    Ok(NliPair {
        label: label.ok_or_else(|| {
            format!(
                "the label is `{}`, not entailment, neutral, contradiction or -",
                excerpt(&values[0])
            )
        })?,
        premise: sentence("premise", &values[1], &values[3])?,
        hypothesis: sentence("hypothesis", &values[2], &values[4])?,
    })
}

fn sentence(role: &str, text: &str, parse: &str) -> Result<Sentence, String> {
    let sentence = Sentence::from_cells(role, text, parse, Tokeniser::Current)?;
    if sentence.tokens.is_empty() {
        return Err(format!("the {role} is empty"));
    }
    Ok(sentence)
}
