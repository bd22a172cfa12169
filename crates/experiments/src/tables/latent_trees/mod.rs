//! Tables 8.1, 8.2 and 8.3: the latent tree learners, and the trees that they induce.

mod published;

use std::time::Duration;

use compsem_corpora::Tree;
use compsem_eval_metrics::{Mean, Spread};
use compsem_tensor::Random;
use compsem_training::{ModelConfig, Parses};
pub(super) use published::CLAIMS;
use published::{MULTINLI, PARSERS, Published, SNLI};

use super::Plan;
use super::inference::{Data, Limits, Reader, multinli_dev, snli_dev};
use super::sources::{Found, Sources, or_advice};
use crate::claims::Evidence;
use crate::table::{
    Measurement, Metric, OrAdvice, Placing, Row, SET_FIRST, Table, halves, out_of_100,
};
use crate::treebank::Treebank;
use crate::work::classifier::{ClassifierJob, best_on_dev};
use crate::work::parsed_dev::ParsedDev;
use crate::work::sentence_models::add_saving;
use crate::work::{Experiment, Runner, Work};
use crate::{Error, Profile};

pub(super) const NAME: &str = "latent-trees";
const SELF_F1: &str = "self-f1";
const TREE_F1: &str = "tree-f1";

const REFERENCES: [&str; 3] = ["left-branching", "right-branching", "the parser"];
const QUICK_PAIRS: Limits = Limits { train: 6_000, dev: 500, test: 1_000 };
/// Five parsers with three seeds on two corpora share six hours with the other tables.
const STANDARD_PAIRS: Limits = Limits { train: 20_000, dev: 2_000, ..Limits::NONE };
const STANDARD_EPOCHS: usize = 2;
const RANDOM_RUNS: u64 = 5;

struct Corpus {
    published: Published,
    /// Each parser's row of Table 8.1.
    parsers: Vec<Row<ClassifierJob>>,
    dev: OrAdvice<ParsedDev>,
}

struct LatentTrees {
    corpora: [Corpus; 2],
    seed: u64,
}

pub(super) fn plan(sources: &Sources) -> Result<Plan, Error> {
    let limits = match sources.settings.profile {
        Profile::Quick => QUICK_PAIRS,
        Profile::Standard => STANDARD_PAIRS,
        Profile::Full => Limits::NONE,
    };
    let reader = Reader::always(sources, limits);
    let snli = Corpus {
        parsers: parsers(sources, &SNLI, |parses| reader.snli(parses))?,
        published: SNLI,
        dev: or_advice(sources.check_time(NAME).and_then(|()| snli_dev(sources)))?,
    };
    let multinli = Corpus {
        parsers: parsers(sources, &MULTINLI, |parses| reader.multinli(parses))?,
        published: MULTINLI,
        dev: or_advice(sources.check_time(NAME).and_then(|()| multinli_dev(sources)))?,
    };
    Ok(Box::new(LatentTrees { corpora: [snli, multinli], seed: sources.settings.seed }))
}

/// A corpus's rows of Table 8.1. A whole quick run leaves them out: after so few pairs the seeds'
/// trees differ too much to decide a claim.
fn parsers(
    sources: &Sources,
    published: &Published,
    read: impl Fn(Parses) -> Found<Data>,
) -> Result<Vec<Row<ClassifierJob>>, Error> {
    let settings = sources.settings;
    let mut rows = Vec::new();
    for ((name, encoder), accuracy) in PARSERS.into_iter().zip(published.accuracy) {
        let time = sources.check_time(NAME);
        let data = or_advice(time.and_then(|()| read(encoder.parses_to_train)))?;
        let system = format!("{name}, {}", published.corpus);
        let accuracy = accuracy.map(|percentage| percentage / 100.0);
        // Self-F1 needs two runs.
        let runs = super::runs(settings, encoder, true).max(2);
        let model = ModelConfig::new(encoder);
        rows.push(Row::new(&system, accuracy, data).map(|inputs| ClassifierJob {
            runs,
            ..super::brief_classifier(settings, inputs, model, STANDARD_EPOCHS)
        }));
    }
    Ok(rows)
}

impl Experiment for LatentTrees {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        let rows = self.corpora.iter().flat_map(|corpus| &corpus.parsers);
        rows.flat_map(|row| &row.ours).map(|job| job.estimate(runner)).sum()
    }

    fn run(&self, runner: Runner) -> Result<Vec<Table>, Error> {
        let table = |name, title, metric, place: Placing, note| Table {
            place,
            ..Table::new(name, title, metric, note, Vec::new())
        };
        let mut accuracy = table(
            NAME,
            "Latent tree learners on SNLI and MultiNLI (Table 8.1)",
            Metric::Accuracy,
            |row| halves(&row.system, ", "),
            "Test accuracy of the seed that did best on dev. MultiNLI's test labels are secret, so it is scored on \
             the matched dev set and chosen on the mismatched one. The published figures are as Maillard (2019) gives \
             them, from all the training data and MultiNLI's matched test set.",
        );
        let mut consistency = table(
            SELF_F1,
            "Agreement between runs (Table 8.2)",
            Metric::F1,
            SET_FIRST,
            "Unlabelled F1 on dev, averaged over sentences and then over all pairs of runs. The published figures of \
             SPINN, RL-SPINN and Gumbel are Williams et al.'s (2018), at 300D.",
        );
        let mut shapes = table(
            TREE_F1,
            "Agreement with fixed trees and with the Stanford parser's (Table 8.3)",
            Metric::F1,
            |row| halves(&row.system, " against "),
            "Unlabelled F1 on dev, averaged over sentences and then over runs. Depth is the mean number of branches \
             above a token.",
        );
        for corpus in &self.corpora {
            let mut treebanks = corpus.train(runner, &mut accuracy)?;
            let random = corpus.dev.iter().flat_map(|dev| random_trees(dev, self.seed));
            treebanks.push(random.collect());
            consistency.rows.extend(corpus.consistency(&treebanks));
            shapes.rows.extend(corpus.shapes(&treebanks));
        }
        Ok(vec![accuracy, consistency, shapes])
    }
}

fn random_trees(dev: &ParsedDev, seed: u64) -> impl Iterator<Item = Treebank> {
    (0..RANDOM_RUNS).map(move |run| {
        let mut random = Random::new(seed.wrapping_add(run));
        dev.parser.reshaped(|leaves| Tree::by_merging(leaves, |pairs| random.below(pairs)))
    })
}

/// The parsers and random trees, in the order of the published figures.
fn systems() -> impl Iterator<Item = &'static str> {
    PARSERS.iter().map(|(name, _)| *name).chain(["Random trees"])
}

/// The mean of `scores`, which are those of runs or of pairs of runs, with their spread.
fn mean_of(scores: &[f64], evidence: Evidence) -> Option<Measurement> {
    let Spread { mean, deviation, max } = Spread::of(scores)?;
    let interval = Mean::of(&evidence.runs).and_then(Mean::interval);
    let interval = interval.map(|bounds| bounds.map(|bound| bound.clamp(0.0, 1.0)));
    let mut ours = Measurement { evidence, ..Measurement::default() }.scored(mean, interval);
    if let Some(deviation) = deviation {
        ours.add("Deviation", out_of_100(deviation));
        ours.add("Maximum", out_of_100(max));
    }
    Some(ours)
}

impl Corpus {
    /// Adds this corpus to Table 8.1. Returns the dev trees of each parser's runs.
    fn train(&self, runner: Runner, table: &mut Table) -> Result<Vec<Vec<Treebank>>, Error> {
        table.figures.extend(self.dev.iter().map(ParsedDev::parser_figure));
        let mut treebanks = vec![Vec::new(); PARSERS.len()];
        for (row, trees) in self.parsers.iter().zip(&mut treebanks) {
            let mut ours = None;
            if let Some(job) = &row.ours {
                let runs = job.run_all(runner)?;
                let best = ours.insert(best_on_dev(&runs).expect("a job has a run"));
                add_saving(best);
                if let Ok(dev) = &self.dev {
                    for run in &runs {
                        trees.push(dev.induced(job, run, runner)?);
                    }
                    table.figures.push(dev.tree_figure(&row.system, &job.load(best, runner)?)?);
                }
            }
            table.rows.push(row.with_result(ours));
        }
        Ok(treebanks)
    }

    /// This corpus's rows of Table 8.2.
    fn consistency(&self, treebanks: &[Vec<Treebank>]) -> Vec<Row> {
        let mut rows = Vec::new();
        for (at, (name, runs)) in systems().zip(treebanks).enumerate() {
            let (scores, evidence) = Treebank::self_f1(runs);
            let ours =
                mean_of(&scores, evidence).map(|ours| ours.with("Runs", runs.len().to_string()));
            rows.push(self.row(&format!("{name}, self-F1"), at, self.published.self_f1[at], ours));
        }
        let across =
            treebanks[0].iter().flat_map(|chart| treebanks[1].iter().map(|beam| chart.f1(beam)));
        let ours = mean_of(&Vec::from_iter(across), Evidence::default());
        rows.push(self.row(
            "CKY against shift-reduce",
            0,
            Some(self.published.inter_model_f1),
            ours,
        ));
        rows
    }

    /// This corpus's rows of Table 8.3.
    fn shapes(&self, treebanks: &[Vec<Treebank>]) -> Vec<Row> {
        let references: Vec<Treebank> = self.dev.iter().flat_map(ParsedDev::references).collect();
        let compare = |runs: &[Treebank], against: usize| {
            let run = |run: &Treebank| Evidence::of_run(run.f1_by_sentence(&references[against]));
            let each: Vec<Evidence> = runs.iter().map(run).collect();
            let evidence = Evidence::of_runs(&Vec::from_iter(&each));
            let depth = runs.iter().map(Treebank::mean_depth).sum::<f64>() / runs.len() as f64;
            Some(mean_of(&evidence.runs.clone(), evidence)?.with("Depth", format!("{depth:.2}")))
        };
        let mut rows = Vec::new();
        for (at, (name, runs)) in systems().zip(treebanks).enumerate() {
            for (against, reference) in REFERENCES.into_iter().enumerate() {
                let published = self.published.f1[at].map(|shape| shape[against]);
                let mut ours = compare(runs, against);
                if let Some((ours, [_, deviation, max])) = ours.as_mut().zip(published) {
                    ours.add("Published deviation", format!("{deviation:.1}"));
                    ours.add("Published maximum", format!("{max:.1}"));
                }
                let mean = published.map(|[mean, ..]| mean);
                rows.push(self.row(&format!("{name} against {reference}"), at, mean, ours));
            }
        }
        // The references are also compared with each other. Without a dev set there are none.
        let fixed = [("Left-branching", 0, 2), ("Right-branching", 1, 0), ("The parser", 2, 1)];
        for (name, own, against) in fixed {
            let ours = compare(references.get(own..=own).unwrap_or_default(), against);
            rows.push(self.row(&format!("{name} against {}", REFERENCES[against]), 0, None, ours));
        }
        rows
    }

    /// A row about trees. Without a result, it has the advice of the parser at `parser`.
    /// `published` is a percentage.
    fn row(
        &self,
        system: &str,
        parser: usize,
        published: Option<f64>,
        ours: Option<Measurement>,
    ) -> Row {
        let data = match &self.dev {
            Err(advice) => advice.clone(),
            Ok(_) if ours.is_none() => self.parsers[parser].data.clone(),
            Ok(dev) => format!("{} of {}", dev.description(), self.published.corpus),
        };
        let system = format!("{}: {system}", self.published.corpus);
        Row { system, published: published.map(|percentage| percentage / 100.0), data, ours }
    }
}
