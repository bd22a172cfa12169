//! The pairs of SNLI (Bowman et al. 2015) and MultiNLI (Williams et al. 2018).

use crate::Sentence;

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
