//! The tasks, and where their data is.

use std::fmt;

/// One test of sentence vectors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SentenceTask {
    /// The STS benchmark, by the correlation of cosines with its ratings.
    Sts,
    /// SICK's relatedness, by the correlation of cosines with its ratings.
    SickRelatedness,
    /// Binary sentiment of the Sentiment Treebank's sentences, by logistic regression.
    Sst,
    /// SICK's entailment, by logistic regression.
    SickEntailment,
    /// Paraphrases of MSRP, by logistic regression.
    Msrp,
    /// A probe for the sentence's length.
    Length,
    /// A probe for whether a word is in the sentence.
    WordContent,
    /// A probe for which of two words comes first.
    WordOrder,
    /// Paraphrases of PAWS, whose pairs share nearly all their words, by a threshold on the cosine.
    Paws,
    /// SemAntoNeg: telling a negated antonym from a negation and an antonym, by the nearest cosine.
    Negation,
    /// Telling a sentence's passive from both voices with the roles swapped, by the nearest cosine.
    RoleSwaps,
}

/// Each task's name on the command line, and as a heading.
const NAMES: [[&str; 2]; SentenceTask::ALL.len()] = [
    ["sts", "STS"],
    ["sick-r", "SICK-R"],
    ["sst", "SST-2"],
    ["sick-e", "SICK-E"],
    ["msrp", "MSRP"],
    ["length", "Length"],
    ["content", "Content"],
    ["order", "Order"],
    ["paws", "PAWS"],
    ["semantoneg", "SemAntoNeg"],
    ["roles", "Roles"],
];

/// Tasks of one source share its sentences.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Sts,
    Sick,
    Sst,
    Msrp,
    /// The words that probes ask about, each as a sentence.
    Words,
    Paws,
    Negation,
    RoleSwaps,
}

impl SentenceTask {
    /// Every task.
    pub const ALL: [Self; 11] = [
        Self::Sts,
        Self::SickRelatedness,
        Self::Sst,
        Self::SickEntailment,
        Self::Msrp,
        Self::Length,
        Self::WordContent,
        Self::WordOrder,
        Self::Paws,
        Self::Negation,
        Self::RoleSwaps,
    ];

    /// The task's name on the command line, such as `sick-r`.
    pub fn name(self) -> &'static str {
        NAMES[self as usize][0]
    }

    /// The files that the task reads, each as a set of the catalogue and a role in that set.
    pub fn files(self) -> &'static [[&'static str; 2]] {
        match self.source() {
            Source::Sts => &[["sts-dev", "data"], ["sts-test", "data"]],
            Source::Sick => &[["sick-train", "data"], ["sick-dev", "data"], ["sick-test", "data"]],
            Source::Msrp => &[["msrp-train", "data"], ["msrp-test", "data"]],
            Source::Sst | Source::Words => &[["sst", "train"], ["sst", "dev"], ["sst", "test"]],
            Source::Paws => &[["paws-dev", "data"], ["paws-test", "data"]],
            Source::Negation => &[["semantoneg", "data"]],
            Source::RoleSwaps => &[],
        }
    }

    /// Whether the task is built so that the words alone mislead. Such a task has a
    /// [rule](crate::Harness::score_rules) to compare with.
    pub fn tests_composition(self) -> bool {
        matches!(self, Self::Paws | Self::Negation | Self::RoleSwaps)
    }

    /// Whether the task is one of Adi et al.'s probes.
    pub fn is_probe(self) -> bool {
        matches!(self, Self::Length | Self::WordContent | Self::WordOrder)
    }

    pub(super) fn source(self) -> Source {
        match self {
            Self::Sts => Source::Sts,
            Self::SickRelatedness | Self::SickEntailment => Source::Sick,
            Self::Msrp => Source::Msrp,
            Self::Paws => Source::Paws,
            Self::Negation => Source::Negation,
            Self::RoleSwaps => Source::RoleSwaps,
            Self::Sst | Self::Length | Self::WordContent | Self::WordOrder => Source::Sst,
        }
    }
}

/// The task's name as a column's heading.
impl fmt::Display for SentenceTask {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(NAMES[*self as usize][1])
    }
}
