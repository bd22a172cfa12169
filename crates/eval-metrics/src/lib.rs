#![doc = include_str!("../README.md")]

mod accuracy;
mod correlation;
mod fixed_effects;
mod ranking;
mod ranks;
mod significance;
mod span_f1;

pub use accuracy::Accuracy;
pub use correlation::{Spearman, pearson};
pub use fixed_effects::{Controlled, Observation};
pub use ranking::Ranking;
pub use ranks::Ranks;
pub use significance::{Mean, Spread, Welch, paired_permutation};
pub use span_f1::span_f1;
