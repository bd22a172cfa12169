//! Tables 8.1, 8.2 and 8.3: the two parsers of chapter 8, and the trees that they induce.

use std::time::Duration;

use compsem_corpora::Tree;
use compsem_eval_metrics::Spread;
use compsem_tensor::Random;
use compsem_training::{EncoderSpec, ModelConfig, Parses, encoders};

use super::Plan;
use super::inference::{Limits, Reader, multinli_dev, snli_dev};
use super::sources::{Sources, or_advice};
use crate::Error;
use crate::table::{Measurement, Metric, OrAdvice, Row, Table, out_of_100};
use crate::treebank::Treebank;
use crate::work::classifier::{ClassifierJob, best_on_dev};
use crate::work::parsed_dev::ParsedDev;
use crate::work::sentence_models::add_saving;
use crate::work::{Experiment, Runner, Work};

pub(super) const NAME: &str = "latent-trees";

const PARSERS: [(&str, &EncoderSpec); 2] =
    [("100D CKY", &encoders::CKY_ST), ("100D shift-reduce", &encoders::SHIFT_REDUCE)];
const REFERENCES: [&str; 3] = ["left-branching", "right-branching", "the parser"];
const QUICK_PAIRS: Limits = Limits { train: 3_000, dev: 500, test: 1_000 };
const RANDOM_RUNS: u64 = 5;

/// Percentages, for the two parsers and then for random trees.
struct Published {
    corpus: &'static str,
    accuracy: [f64; 2],
    self_f1: [f64; 3],
    inter_model_f1: f64,
    /// The mean, deviation and maximum against each of [`REFERENCES`].
    f1: [[[f64; 3]; 3]; 3],
}

const SNLI: Published = Published {
    corpus: "SNLI",
    accuracy: [82.2, 83.0],
    self_f1: [59.2, 60.0, 35.9],
    inter_model_f1: 42.6,
    f1: [
        [[43.9, 2.2, 46.9], [33.7, 2.6, 36.7], [30.3, 1.1, 32.1]],
        [[48.8, 5.2, 53.9], [26.5, 6.9, 34.0], [32.8, 3.5, 36.4]],
        [[32.3, 0.1, 32.4], [32.5, 0.1, 32.6], [32.3, 0.1, 32.5]],
    ],
};
const MULTINLI: Published = Published {
    corpus: "MultiNLI",
    accuracy: [69.1, 69.0],
    self_f1: [45.9, 46.6, 32.6],
    inter_model_f1: 55.0,
    f1: [
        [[32.9, 1.9, 35.1], [31.5, 2.3, 35.1], [23.7, 1.1, 25.0]],
        [[40.6, 6.5, 47.6], [24.2, 6.0, 27.7], [23.5, 1.8, 26.2]],
        [[27.9, 0.1, 27.9], [28.0, 0.1, 28.1], [27.0, 0.1, 27.1]],
    ],
};

struct Corpus {
    published: Published,
    /// Each parser's row of Table 8.1.
    parsers: [Row<ClassifierJob>; 2],
    dev: OrAdvice<ParsedDev>,
}

struct LatentTrees {
    corpora: [Corpus; 2],
    seed: u64,
}

pub(super) fn plan(sources: &Sources) -> Result<Plan, Error> {
    let settings = sources.settings;
    let reader = Reader::new(sources, QUICK_PAIRS);
    let corpus = |published: Published, data, dev| {
        let data = or_advice(data)?;
        let parsers = [0, 1].map(|at| {
            let (name, encoder) = PARSERS[at];
            let system = format!("{name}, {}", published.corpus);
            Row::new(&system, Some(published.accuracy[at] / 100.0), data.clone()).map(|inputs| {
                let model = ModelConfig { encoder, ..ModelConfig::default() };
                let job = super::classifier(settings, inputs, model);
                // Self-F1 needs two runs.
                ClassifierJob { runs: job.runs.max(2), ..job }
            })
        });
        Ok::<_, Error>(Corpus { published, parsers, dev: or_advice(dev)? })
    };
    let corpora = [
        corpus(SNLI, reader.snli(Parses::Ignored), snli_dev(sources))?,
        corpus(MULTINLI, reader.multinli(), multinli_dev(sources))?,
    ];
    Ok(Box::new(LatentTrees { corpora, seed: settings.seed }))
}

impl Experiment for LatentTrees {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        let rows = self.corpora.iter().flat_map(|corpus| &corpus.parsers);
        rows.flat_map(|row| &row.ours).map(|job| job.estimate(runner)).sum()
    }

    fn run(&self, runner: Runner) -> Result<Vec<Table>, Error> {
        let table = |name, title, metric, note| Table::new(name, title, metric, note, Vec::new());
        let mut accuracy = table(
            NAME,
            "Latent tree learners on SNLI and MultiNLI (Table 8.1)",
            Metric::Accuracy,
            "Test accuracy of the seed that did best on dev. MultiNLI's test labels are secret, so it is scored on \
             the matched dev set and chosen on the mismatched one. The published figures are Maillard's (2019), from \
             all the training data and MultiNLI's matched test set.",
        );
        let mut consistency = table(
            "self-f1",
            "Agreement between runs (Table 8.2)",
            Metric::F1,
            "Unlabelled F1 on dev, averaged over sentences and then over all pairs of runs.",
        );
        let mut shapes = table(
            "tree-f1",
            "Agreement with fixed trees and with the Stanford parser's (Table 8.3)",
            Metric::F1,
            "Unlabelled F1 on dev, averaged over sentences; Ours and Published are its mean over runs. Depth is the \
             mean number of branches above a token.",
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
        for ((name, runs), published) in systems().zip(treebanks).zip(self.published.self_f1) {
            let scores = Treebank::pairwise_f1(runs);
            rows.push(self.row(&format!("{name}, self-F1"), Some(published), &scores, runs.len()));
        }
        let across =
            treebanks[0].iter().flat_map(|chart| treebanks[1].iter().map(|beam| chart.f1(beam)));
        let scores: Vec<f64> = across.collect();
        let published = Some(self.published.inter_model_f1);
        rows.push(self.row("CKY against shift-reduce", published, &scores, treebanks[0].len()));
        rows
    }

    /// This corpus's rows of Table 8.3.
    fn shapes(&self, treebanks: &[Vec<Treebank>]) -> Vec<Row> {
        let references: Vec<Treebank> = self.dev.iter().flat_map(ParsedDev::references).collect();
        let compare = |name, runs: &[Treebank], against: usize, published: Option<[f64; 3]>| {
            let scores: Vec<f64> = runs.iter().map(|run| run.f1(&references[against])).collect();
            let system = format!("{name} against {}", REFERENCES[against]);
            let mut row = self.row(&system, published.map(|[mean, ..]| mean), &scores, runs.len());
            if let Some(ours) = &mut row.ours {
                if let Some([_, deviation, max]) = published {
                    ours.add("Published deviation, maximum", format!("{deviation:.1}, {max:.1}"));
                }
                let depth = runs.iter().map(Treebank::mean_depth).sum::<f64>() / runs.len() as f64;
                ours.add("Depth", format!("{depth:.2}"));
            }
            row
        };
        let mut rows = Vec::new();
        for ((name, runs), published) in systems().zip(treebanks).zip(self.published.f1) {
            for (against, figures) in published.into_iter().enumerate() {
                rows.push(compare(name, runs, against, Some(figures)));
            }
        }
        // The references are also compared with each other. Without a dev set there are none.
        let fixed = [("Left-branching", 0, 2), ("Right-branching", 1, 0), ("The parser", 2, 1)];
        for (name, own, against) in fixed {
            rows.push(compare(name, references.get(own..=own).unwrap_or_default(), against, None));
        }
        rows
    }

    /// A row with the mean of `scores`, which come from `runs` runs. `published` is a percentage.
    fn row(&self, system: &str, published: Option<f64>, scores: &[f64], runs: usize) -> Row {
        let ours = Spread::of(scores).map(|Spread { mean, deviation, max, .. }| {
            let mut ours = Measurement { value: mean, ..Measurement::default() };
            if let Some(deviation) = deviation {
                ours.add("Deviation, maximum", [deviation, max].map(out_of_100).join(", "));
            }
            ours
        });
        let data = match &self.dev {
            Err(advice) => advice.clone(),
            Ok(_) if ours.is_none() => self.parsers[0].data.clone(),
            Ok(dev) if runs == 1 => dev.description(),
            Ok(dev) => format!("{}; {runs} runs", dev.description()),
        };
        let system = format!("{}: {system}", self.published.corpus);
        Row { system, published: published.map(|percentage| percentage / 100.0), data, ours }
    }
}
