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
}

/// Tasks of one source share its sentences.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Sts,
    Sick,
    Sst,
    Msrp,
    /// The words that probes ask about, each as a sentence.
    Words,
}

impl SentenceTask {
    /// Every task.
    pub const ALL: [Self; 8] = [
        Self::Sts,
        Self::SickRelatedness,
        Self::Sst,
        Self::SickEntailment,
        Self::Msrp,
        Self::Length,
        Self::WordContent,
        Self::WordOrder,
    ];

    /// The task's name on the command line, such as `sick-r`.
    pub fn name(self) -> &'static str {
        ["sts", "sick-r", "sst", "sick-e", "msrp", "length", "content", "order"][self as usize]
    }

    /// The files that the task reads, each as a set of the catalogue and a role in that set.
    pub fn files(self) -> &'static [[&'static str; 2]] {
        match self.source() {
            Source::Sts => &[["sts-dev", "data"], ["sts-test", "data"]],
            Source::Sick => &[["sick-train", "data"], ["sick-dev", "data"], ["sick-test", "data"]],
            Source::Msrp => &[["msrp-train", "data"], ["msrp-test", "data"]],
            Source::Sst | Source::Words => &[["sst", "train"], ["sst", "dev"], ["sst", "test"]],
        }
    }

    pub(super) fn is_probe(self) -> bool {
        matches!(self, Self::Length | Self::WordContent | Self::WordOrder)
    }

    pub(super) fn source(self) -> Source {
        match self {
            Self::Sts => Source::Sts,
            Self::SickRelatedness | Self::SickEntailment => Source::Sick,
            Self::Msrp => Source::Msrp,
            Self::Sst | Self::Length | Self::WordContent | Self::WordOrder => Source::Sst,
        }
    }
}

/// The task's name as a column's heading.
impl fmt::Display for SentenceTask {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let titles = ["STS", "SICK-R", "SST-2", "SICK-E", "MSRP", "Length", "Content", "Order"];
        formatter.write_str(titles[*self as usize])
    }
}
