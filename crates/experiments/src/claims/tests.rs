//! The rule is given results that must lead to each verdict.

use compsem_tensor::Random;

use super::*;
use crate::table::{Measurement, Metric, Row, Table};

const BEATS: &[Comparison] = &[Comparison::beats(&["a"], &["b"])];
const KEEPS_UP: &[Comparison] = &[Comparison::keeps_up_with(&["a"], &["b"], 0.1)];
const BEATS_BOTH: &[Comparison] =
    &[Comparison::beats(&["a"], &["b"]), Comparison::beats(&["a"], &["c"])];

/// Scores around `mean`. All rows share the items' difficulty, which only a paired test removes.
fn scores(mean: f64, items: usize, seed: u64) -> Vec<f64> {
    let difficulty = Random::new(0).normal(items, 5.0);
    let noise = Random::new(seed).normal(items, 0.2);
    difficulty.iter().zip(noise).map(|(shared, own)| mean + f64::from(shared + own)).collect()
}

fn measured(evidence: Evidence) -> Option<Measurement> {
    Some(Measurement { evidence, ..Measurement::default() })
}

fn scoring(mean: f64, items: usize, seed: u64) -> Option<Measurement> {
    measured(Evidence::of_items(scores(mean, items, seed)))
}

fn judge(comparisons: &'static [Comparison], results: Vec<Option<Measurement>>) -> Judgement {
    let row = |(ours, system): (_, &str)| Row {
        system: system.to_owned(),
        published: Some(0.5),
        data: "Missing: fetch it.".to_owned(),
        ours,
    };
    let rows = results.into_iter().zip(["a", "b", "c"]).map(row).collect();
    let table = Table::new("t", "T", Metric::Accuracy, "", rows);
    let claim = Claim {
        id: "",
        paper: Paper::Thesis,
        place: "",
        statement: "",
        tables: &["t"],
        comparisons,
    };
    assert!(claim.judge(&[]).is_none());
    claim.judge(&[&table.into()]).unwrap()
}

fn verdict(comparisons: &'static [Comparison], means: &[f64], items: usize) -> Verdict {
    let results = means.iter().zip(1..).map(|(&mean, seed)| scoring(mean, items, seed));
    judge(comparisons, results.collect()).verdict
}

#[test]
fn a_difference_holds_or_fails_once_there_are_enough_items() {
    assert_eq!(verdict(BEATS, &[0.53, 0.5], 5000), Verdict::Holds);
    assert_eq!(verdict(BEATS, &[0.47, 0.5], 5000), Verdict::DoesNotHold);
    assert_eq!(verdict(BEATS, &[0.53, 0.5], 30), Verdict::Undecided);
    assert_eq!(verdict(BEATS, &[0.5, 0.5], 5000), Verdict::Undecided);
}

#[test]
fn keeping_up_is_shown_by_a_narrow_interval_and_not_by_a_wide_one() {
    assert_eq!(verdict(KEEPS_UP, &[0.45, 0.5], 5000), Verdict::Holds);
    assert_eq!(verdict(KEEPS_UP, &[0.35, 0.5], 5000), Verdict::DoesNotHold);
    assert_eq!(verdict(KEEPS_UP, &[0.45, 0.5], 12), Verdict::Undecided);
}

#[test]
fn a_row_without_a_result_gives_its_advice_and_the_papers_figures() {
    let judgement = judge(BEATS, vec![scoring(0.9, 100, 1), None]);
    assert_eq!(judgement.verdict, Verdict::NotRun);
    assert_eq!(judgement.comparisons[0].reason.as_deref(), Some("Missing: fetch it."));
    assert_eq!(judgement.comparisons[0].published, Some([0.5, 0.5]));
    assert_eq!(verdict(BEATS, &[0.9], 100), Verdict::NotRun);
}

#[test]
fn every_comparison_must_hold_and_one_failure_is_enough() {
    assert_eq!(verdict(BEATS_BOTH, &[0.6, 0.5, 0.5], 1000), Verdict::Holds);
    assert_eq!(verdict(BEATS_BOTH, &[0.6, 0.5, 0.6], 1000), Verdict::Undecided);
    assert_eq!(verdict(BEATS_BOTH, &[0.6, 0.5, 0.7], 1000), Verdict::DoesNotHold);
    assert_eq!(verdict(BEATS_BOTH, &[0.6, 0.5], 1000), Verdict::NotRun);
    assert_eq!(verdict(BEATS_BOTH, &[0.6, 0.7], 1000), Verdict::DoesNotHold);
}

#[test]
fn a_gain_inside_the_noise_of_the_seeds_is_no_gain() {
    let with_seeds = |means: &[f64]| {
        let run = |(&mean, seed)| Evidence::of_run(scores(mean, 5000, seed));
        let runs: Vec<Evidence> = means.iter().zip(10..).map(run).collect();
        let first = measured(Evidence::of_runs(&Vec::from_iter(&runs)));
        judge(BEATS, vec![first, scoring(0.5, 5000, 2)]).verdict
    };
    assert_eq!(with_seeds(&[0.59, 0.6, 0.61]), Verdict::Holds);
    assert_eq!(with_seeds(&[0.45, 0.6, 0.75]), Verdict::Undecided);
    assert_eq!(with_seeds(&[0.9]), Verdict::Undecided);
}

#[test]
fn a_comparison_that_is_too_small_never_passes() {
    let reason = |first, second| {
        let judgement = judge(KEEPS_UP, vec![first, second]);
        assert_eq!(judgement.verdict, Verdict::Undecided);
        judgement.comparisons[0].reason.clone().unwrap()
    };
    assert!(reason(scoring(9.0, 9, 1), scoring(0.0, 9, 2)).contains("too few test items"));
    assert!(reason(scoring(0.5, 99, 1), scoring(0.5, 99, 1)).contains("do not tell"));
    assert!(reason(scoring(9.0, 99, 1), scoring(0.0, 98, 2)).contains("different items"));
    let sparse = scoring(9.0, 99, 1).map(|row| Measurement { coverage: Some([49, 99]), ..row });
    assert!(reason(sparse, scoring(0.0, 99, 2)).contains("Fewer than half"));
}

#[test]
fn other_items_are_not_paired() {
    const UNPAIRED: &[Comparison] = &[Comparison::beats_on_other_items(&["a"], &["b"])];
    assert_eq!(verdict(UNPAIRED, &[0.53, 0.5], 5000), Verdict::Undecided);
    let results = vec![scoring(2.0, 500, 1), scoring(0.0, 300, 2)];
    assert_eq!(judge(UNPAIRED, results).verdict, Verdict::Holds);
}

#[test]
fn a_t_statistic_must_be_significant() {
    const POSITIVE: &[Comparison] = &[Comparison::is_positive(&["a"])];
    let verdict = |t| judge(POSITIVE, vec![Some(Measurement::default().scored(t, None))]).verdict;
    assert_eq!(
        [2.0, 1.9, -2.0].map(verdict),
        [Verdict::Holds, Verdict::Undecided, Verdict::DoesNotHold]
    );
}
