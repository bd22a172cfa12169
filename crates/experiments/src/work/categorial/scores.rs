//! Scores as rows.

use compsem_categorial::{Coverage, Learner, PhraseScore};
use serde::{Deserialize, Serialize};

use super::study::Stage;
use crate::claims::Evidence;
use crate::table::{Measurement, p_value};
use crate::work::TOO_FEW_WORDS;

/// A measured row.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Scored {
    pub(crate) system: String,
    pub(crate) data: String,
    pub(crate) tokens: usize,
    pub(crate) ours: Option<Measurement>,
}

impl Scored {
    pub(super) fn missing(system: &str, advice: &str) -> Self {
        Self { system: system.to_owned(), data: advice.to_owned(), tokens: 0, ours: None }
    }

    /// Adds a column, if the cell has text.
    pub(super) fn with(mut self, heading: &str, cell: impl ToString) -> Self {
        if let Some(ours) = self.ours.as_mut().filter(|_| !cell.to_string().is_empty()) {
            ours.add(heading, cell.to_string());
        }
        self
    }

    pub(super) fn against_addition(self, p: f64) -> Self {
        if p < 1.0 { self.with("p against addition", p_value(p)) } else { self }
    }

    /// Adds each item's score, for the claims.
    pub(super) fn by_item(mut self, scores: impl Iterator<Item = f64>) -> Self {
        if let Some(ours) = &mut self.ours {
            ours.evidence = Evidence::of_items(scores);
        }
        self
    }

    /// Replaces the description of the data.
    pub(super) fn on(self, data: &str) -> Self {
        Self { data: data.to_owned(), ..self }
    }
}

impl Stage {
    pub(super) fn row(
        &self,
        system: &str,
        score: Option<(f64, Option<[f64; 2]>)>,
        coverage: &Coverage,
    ) -> Scored {
        let run = Measurement {
            coverage: Some([coverage.covered, coverage.total]),
            ..Measurement::of_seed(self.config.seed)
        };
        let ours = score.map(|(value, interval)| run.scored(value, interval));
        let data = self.data.clone() + if ours.is_some() { "" } else { TOO_FEW_WORDS };
        let row = Scored { system: system.to_owned(), data, tokens: self.tokens, ours };
        if coverage.functors.is_empty() {
            return row;
        }
        row.with("Occurrences trained on", coverage).with("Items backed off", coverage.backed_off)
    }

    pub(super) fn correlation(&self, system: &str, score: &PhraseScore) -> Scored {
        let rho = score.correlation.map(|rho| (rho.value(), Some(rho.interval())));
        self.row(system, rho, &score.coverage).by_item(score.by_pair())
    }

    /// A correlation, with the significance of its difference from that of `addition`.
    pub(super) fn compared(
        &self,
        system: &str,
        score: &PhraseScore,
        addition: &PhraseScore,
    ) -> Scored {
        let p = score.significance(addition, self.config.seed);
        self.correlation(system, score).against_addition(p)
    }
}

/// A model's name, with its learner unless that is the thesis's ridge regression.
pub(super) fn system(model: &str, learner: Learner) -> String {
    let by = if learner.is_skipgram() { " by TBSG" } else { "" };
    format!("{model}{by}{}", if learner.is_shrunk() { ", shrunk" } else { "" })
}

/// The settings that the folds chose, without repeats.
pub(super) fn chosen(settings: impl IntoIterator<Item = impl ToString>) -> String {
    let mut settings: Vec<String> =
        settings.into_iter().map(|setting| setting.to_string()).collect();
    settings.sort();
    settings.dedup();
    settings.join("; ")
}

pub(super) const LEARNERS: [Learner; 4] =
    [Learner::Ridge, Learner::ShrunkRidge, Learner::Skipgram, Learner::ShrunkSkipgram];
pub(super) const TUNED: &str = "Penalty or rate";
