//! From a claim and the measured tables to a verdict.

use std::fmt;

use compsem_eval_metrics::Mean;
use serde::Serialize;

use super::{Claim, Comparison, Paper, Side};
use crate::finished::FinishedTable;
use crate::table::{Measurement, Metric, Row};

/// The chance of a wrong verdict, which a claim's comparisons share (Bonferroni).
const RISK: f64 = 0.05;
const FEWEST_ITEMS: usize = 10;

/// The rule, as a report states it.
pub(crate) const RULE: &str = "Each claim compares rows of a table. A difference has a 95% interval from Student's t \
    over the test items, paired where both rows have the same items; a claim with several comparisons shares the 5% \
    among them. For sentence models the score is the mean over seeds, and the interval includes the spread of the \
    seeds. Word vectors and what is learned over them have one seed. A comparison holds if its whole interval is above \
    its threshold, which is zero for “beats” and a stated margin below zero for “keeps up with”. It does not hold if \
    the whole interval is below. Otherwise it is undecided, as it is with fewer than ten items, with vectors for fewer \
    than half of them, or with one seed of a sentence model. A claim holds if all its comparisons do, and does not \
    hold if any does not. Ranks are compared by the mean of their logarithms.";

/// A claim's verdict is the first of these that one of its comparisons has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verdict {
    DoesNotHold,
    NotRun,
    Undecided,
    Holds,
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Holds => "holds",
            Self::DoesNotHold => "does not hold",
            Self::Undecided => "undecided at this size",
            Self::NotRun => "not run",
        })
    }
}

/// A claim with its verdict.
#[derive(Debug, Serialize)]
pub(crate) struct Judgement {
    pub(crate) id: &'static str,
    pub(crate) paper: Paper,
    pub(crate) place: &'static str,
    pub(crate) statement: &'static str,
    pub(crate) table: &'static str,
    pub(crate) metric: Metric,
    pub(crate) verdict: Verdict,
    pub(crate) comparisons: Vec<Finding>,
}

/// What a run shows about one comparison.
#[derive(Debug, Serialize)]
pub(crate) struct Finding {
    pub(crate) first: Side,
    pub(crate) second: Side,
    /// The paper's figure for each side.
    pub(crate) published: Option<[f64; 2]>,
    /// Our figure for each side.
    pub(crate) ours: Option<[f64; 2]>,
    /// By how much the first side is better.
    pub(crate) difference: Option<f64>,
    pub(crate) interval: Option<[f64; 2]>,
    pub(crate) threshold: f64,
    pub(crate) verdict: Verdict,
    /// Why there is no interval.
    pub(crate) reason: Option<String>,
}

impl Claim {
    /// Returns `None` if the claim's own table is not among `tables`.
    pub(crate) fn judge(&self, tables: &[&FinishedTable]) -> Option<Judgement> {
        let &Self { id, paper, place, statement, .. } = self;
        let table = self.tables[0];
        let metric = tables.iter().find(|finished| finished.name == table)?.metric;
        let own_tables = tables.iter().filter(|table| self.tables.contains(&&*table.name));
        let rows: Vec<&Row> = own_tables.flat_map(|table| &table.rows).collect();
        let confidence = 1.0 - RISK / self.comparisons.len() as f64;
        let find = |comparison: &Comparison| comparison.find(self, &rows, metric, confidence);
        let comparisons: Vec<Finding> = self.comparisons.iter().map(find).collect();
        let verdict = comparisons.iter().map(|finding| finding.verdict).min()?;
        Some(Judgement { id, paper, place, statement, table, metric, verdict, comparisons })
    }
}

impl Comparison {
    fn find(&self, claim: &Claim, rows: &[&Row], metric: Metric, confidence: f64) -> Finding {
        let row = |name: &&str| rows.iter().copied().find(|row| row.system == *name);
        let published = |side: Side| mean(side.iter().map(|name| row(name)?.published));
        let mut finding = Finding {
            first: self.first,
            second: self.second,
            published: published(self.first).zip(published(self.second)).map(<[f64; 2]>::from),
            ours: None,
            difference: None,
            interval: None,
            threshold: 0.0 - self.margin,
            verdict: Verdict::NotRun,
            reason: None,
        };
        let measured = |name: &&str| match row(name) {
            Some(row) => row.ours.as_ref().ok_or_else(|| row.data.clone()),
            None => Err(format!("It needs `--only {}`.", claim.tables.join(","))),
        };
        let side = |side: Side| side.iter().map(measured).collect::<Result<Vec<_>, String>>();
        let (first, second) = match (side(self.first), side(self.second)) {
            (Ok(first), Ok(second)) => (first, second),
            (Err(advice), _) | (_, Err(advice)) => {
                return Finding { reason: Some(advice), ..finding };
            }
        };

        let figure = |side: &[&Measurement]| mean(side.iter().map(|row| Some(figure(row, metric))));
        finding.ours = figure(&first).zip(figure(&second)).map(<[f64; 2]>::from);
        finding.verdict = Verdict::Undecided;
        match self.difference(&first, &second) {
            Ok(difference) => {
                finding.difference = Some(difference.value());
                finding.interval = difference.interval_at(confidence);
            }
            Err(reason) => finding.reason = Some(reason.to_owned()),
        }
        match finding.interval {
            Some([low, _]) if low > finding.threshold => finding.verdict = Verdict::Holds,
            Some([_, high]) if high < finding.threshold => finding.verdict = Verdict::DoesNotHold,
            _ => {}
        }
        finding
    }

    /// The difference with its uncertainty, or why the comparison is too small to have one.
    fn difference(
        &self,
        first: &[&Measurement],
        second: &[&Measurement],
    ) -> Result<Mean, &'static str> {
        let rows = || first.iter().chain(second);
        if rows().filter_map(|row| row.coverage).any(|[covered, total]| 2 * covered < total) {
            return Err("Fewer than half of the items have vectors for their words.");
        }
        if second.is_empty() {
            return Ok(Mean::standard_normal(first[0].value));
        }
        if rows().any(|row| row.evidence.runs.len() == 1) {
            return Err("There are too few seeds to tell their noise: give `--runs 3`.");
        }
        let pooled = |side: &[&Measurement]| -> Vec<f64> {
            side.iter().flat_map(|row| &row.evidence.items).copied().collect()
        };
        let sample = |items: &[f64]| {
            let mean = Mean::of(items).filter(|_| items.len() >= FEWEST_ITEMS);
            mean.ok_or("There are too few test items.")
        };
        let [first, second] = [first, second].map(pooled);
        let over_items = if !self.is_paired {
            sample(&first)?.minus(sample(&second)?)
        } else if first.len() == second.len() {
            sample(&Vec::from_iter(
                first.iter().zip(&second).map(|(first, second)| first - second),
            ))?
        } else {
            return Err("The rows were scored on different items.");
        };
        // Two models that never differ, as when both back off to addition, show nothing.
        if !over_items.varies() {
            return Err("The items do not tell the rows apart.");
        }
        let over_seeds = rows().filter_map(|row| Mean::of(&row.evidence.runs));
        Ok(over_seeds.fold(over_items, Mean::with_error_of))
    }
}

/// A row's score over all its seeds. A median rank is that of the seed that did best on dev.
fn figure(row: &Measurement, metric: Metric) -> f64 {
    row.evidence.mean().filter(|_| metric != Metric::MedianRank).unwrap_or(row.value)
}

/// The mean of a side's figures if it has them all. A side with no rows stands for zero.
fn mean(figures: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    let figures: Vec<f64> = figures.collect::<Option<_>>()?;
    Some(Mean::of(&figures).map_or(0.0, Mean::value))
}
