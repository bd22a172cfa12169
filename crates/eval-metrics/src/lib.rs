#![doc = include_str!("../README.md")]

mod accuracy;
mod answers;
mod auc;
mod brackets;
mod calibration;
mod confusion;
mod correlation;
mod fixed_effects;
mod ranking;
mod ranks;
mod significance;
mod span_f1;

pub use accuracy::Accuracy;
pub use answers::{answer_f1, is_exact_match, overlap_f1};
pub use auc::area_under_roc;
pub use brackets::{BracketScores, Ratio, scored_spans};
pub use calibration::{calibration_error, fit_temperature, probabilities};
pub use confusion::{Confusion, LabelCounts};
pub use correlation::{Spearman, pearson};
pub use fixed_effects::{Controlled, Observation};
pub use ranking::Ranking;
pub use ranks::Ranks;
pub use significance::{Mean, Spread, Welch, paired_permutation};
pub use span_f1::span_f1;
