//! The papers' claims as data, and the one rule that gives each its verdict.
//!
//! A claim is one or more comparisons of rows. Each comparison has an interval for its difference,
//! which covers the choice of test items and, for sentence models, of seeds. The comparison holds
//! if the whole interval is above its threshold, and does not hold if the whole interval is below.

mod evidence;
mod judgement;
#[cfg(test)]
mod tests;

pub(crate) use evidence::Evidence;
pub(crate) use judgement::{Finding, Judgement, RULE, Verdict};
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Paper {
    Thesis,
    Tutorial,
}

#[derive(Debug)]
pub(crate) struct Claim {
    pub(crate) id: &'static str,
    pub(crate) paper: Paper,
    /// Where the paper makes the claim.
    pub(crate) place: &'static str,
    pub(crate) statement: &'static str,
    /// The tables that have the claim's rows. A report with the first of them has the claim.
    pub(crate) tables: &'static [&'static str],
    /// The claim holds if all of these do.
    pub(crate) comparisons: &'static [Comparison],
}

/// The names of the rows on one side of a comparison. The items of several rows are pooled.
type Side = &'static [&'static str];

/// The statement that `first` scores better than `second`, or is worse by less than `margin`.
#[derive(Debug)]
pub(crate) struct Comparison {
    first: Side,
    /// With no rows here, `first` is a t statistic, and is compared with zero.
    second: Side,
    margin: f64,
    /// Whether both sides were scored on the same items.
    is_paired: bool,
}

impl Comparison {
    pub(crate) const fn beats(first: Side, second: Side) -> Self {
        Self { first, second, margin: 0.0, is_paired: true }
    }

    /// `margin` is in the metric's own unit, so 0.02 is two points of accuracy.
    pub(crate) const fn keeps_up_with(first: Side, second: Side, margin: f64) -> Self {
        Self { margin, ..Self::beats(first, second) }
    }

    /// One system does better on some items than on others.
    pub(crate) const fn beats_on_other_items(first: Side, second: Side) -> Self {
        Self { is_paired: false, ..Self::beats(first, second) }
    }

    pub(crate) const fn is_positive(statistic: Side) -> Self {
        Self::beats_on_other_items(statistic, &[])
    }
}

impl Claim {
    /// The names of all the rows that the claim compares.
    pub(crate) fn rows(&self) -> impl Iterator<Item = &'static str> {
        self.comparisons.iter().flat_map(|each| each.first.iter().chain(each.second)).copied()
    }
}
