//! The claims, as every format words them.

use serde::Serialize;

use super::dots::{Axis, Dots};
use crate::claims::{Finding, Judgement, Paper, Verdict};
use crate::table::Metric;

pub(super) const HEADINGS: [&str; 5] = ["Source", "Claim", "Published", "Ours", "Verdict"];

pub(super) const PAPERS: &str = "The thesis is Maillard (2019), and the tutorial Drozd and Rogers (2019). A verdict is \
    about this run's data, which is stated above each table and is often far less than the paper's.";

/// A claim's line in the summary.
#[derive(Serialize)]
pub(super) struct Line {
    id: &'static str,
    pub(super) table: &'static str,
    /// One for each of [`HEADINGS`].
    pub(super) cells: [String; 5],
    pub(super) verdict: Verdict,
    tests: Vec<Test>,
}

/// One comparison of a claim, which stands beside its table.
#[derive(Serialize)]
struct Test {
    rows: String,
    /// The difference with its interval, or why there is none.
    result: String,
    dots: Option<Dots>,
}

/// How many of the claims have each verdict.
pub(super) fn tally(claims: &[Judgement]) -> String {
    if claims.is_empty() {
        return "No claim of the papers rests on these tables.".to_owned();
    }
    let count = |verdict| claims.iter().filter(|claim| claim.verdict == verdict).count();
    let verdicts = [Verdict::Holds, Verdict::DoesNotHold, Verdict::Undecided, Verdict::NotRun];
    let counts = verdicts.map(|verdict| format!("{verdict}: {}", count(verdict)));
    format!("Claims: {}; {}.", claims.len(), counts.join("; "))
}

impl Line {
    pub(super) fn of(claim: &Judgement) -> Self {
        let source = match claim.paper {
            Paper::Thesis => format!("Thesis, {}", claim.place),
            Paper::Tutorial => format!("Tutorial, {}", claim.place.to_lowercase()),
        };
        let cells = [
            source,
            claim.statement.to_owned(),
            figures(claim, |finding| finding.published),
            figures(claim, |finding| finding.ours),
            claim.verdict.to_string(),
        ];
        let tests = claim.comparisons.iter().map(|finding| Test::of(finding, claim.metric));
        Self {
            id: claim.id,
            table: claim.table,
            cells,
            verdict: claim.verdict,
            tests: tests.collect(),
        }
    }
}

/// The first sides' figures against the second sides'. A side that all comparisons share stands once.
fn figures(claim: &Judgement, pair: fn(&Finding) -> Option<[f64; 2]>) -> String {
    let findings = &claim.comparisons;
    if findings.iter().all(|finding| pair(finding).is_none()) {
        return "–".to_owned();
    }
    let side = |at: usize| {
        let rows = |finding: &Finding| [finding.first, finding.second][at];
        let mut shown: Vec<&Finding> = findings.iter().collect();
        shown.sort_by_key(|finding| pair(finding).is_none());
        shown.dedup_by_key(|finding| rows(finding));
        let show = |finding: &&Finding| {
            pair(finding).map_or("–".to_owned(), |pair| claim.metric.show(pair[at]))
        };
        shown.iter().map(show).collect::<Vec<_>>().join(", ")
    };
    format!("{} vs {}", side(0), side(1))
}

impl Test {
    fn of(finding: &Finding, metric: Metric) -> Self {
        let name = |side: &[&str]| match side {
            [] => "zero".to_owned(),
            [row] => format!("“{row}”"),
            [row, others @ ..] => format!("“{row}”, pooled with {} more", others.len()),
        };
        let rows = format!("{} vs {}", name(finding.first), name(finding.second));
        let (Some(difference), Some(interval)) = (finding.difference, finding.interval) else {
            return Self { rows, result: finding.reason.clone().unwrap_or_default(), dots: None };
        };
        let is_rank = metric == Metric::MedianRank;
        let show = |value: f64| if is_rank { format!("{value:.2}") } else { metric.show(value) };
        let unit = if is_rank { " in the logarithm of the rank" } else { "" };
        let [low, high] = interval.map(show);
        let result = format!(
            "{}{unit} ({low} to {high}); must exceed {}",
            show(difference),
            show(finding.threshold)
        );
        let gap = |[first, second]: [f64; 2]| {
            if is_rank { (second / first).ln() } else { first - second }
        };
        let published = finding.published.map(gap);
        let axis =
            Axis::over(interval.into_iter().chain(published).chain([finding.threshold]), false);
        Self {
            rows,
            result,
            dots: Some(axis.dots(Some(difference), Some(interval), published, finding.threshold)),
        }
    }
}
