//! Tables 8.1, 8.2 and 8.3: the two parsers of chapter 8, and the trees that they induce.

use std::path::Path;
use std::time::Duration;

use compsem_corpora::Tree;
use compsem_eval_metrics::Spread;
use compsem_tensor::Random;
use compsem_training::{EncoderSpec, ModelConfig, Parses, encoders};

use super::Plan;
use super::inference::{Data, Reader, parsed_dev};
use super::sources::{Found, Sources};
use crate::Error;
use crate::table::{Measurement, Metric, Row, Table, out_of_100};
use crate::treebank::Treebank;
use crate::work::classifier::{ClassifierJob, best_on_dev};
use crate::work::parsed_dev::ParsedDev;
use crate::work::sentence_models::with_saving;
use crate::work::{Experiment, Report, Work};

pub(super) const NAME: &str = "latent-trees";

const PARSERS: [(&str, &'static EncoderSpec); 2] =
    [("100D CKY", &encoders::CKY_ST), ("100D shift-reduce", &encoders::SHIFT_REDUCE)];
const REFERENCES: [&str; 3] = ["left-branching", "right-branching", "the parser"];
/// Of train, dev and test.
const QUICK_PAIRS: [usize; 3] = [3_000, 500, 1_000];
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
    /// One for each parser, if there is data.
    jobs: Vec<ClassifierJob>,
    /// What they train on, or how to get it.
    data: String,
    dev: Found<ParsedDev>,
}

struct LatentTrees {
    corpora: [Corpus; 2],
    seed: u64,
}

pub(super) fn plan(sources: &Sources) -> Result<Plan, Error> {
    let (settings, reader) = (sources.settings, Reader::new(sources, QUICK_PAIRS));
    let corpus = |published, data: Data, dev| {
        let job = |inputs, encoder| {
            let mut model = ModelConfig::default();
            model.encoder = encoder;
            let job = super::classifier(settings, inputs, model);
            // Self-F1 needs two.
            ClassifierJob { runs: job.runs.max(2), ..job }
        };
        let jobs = data
            .iter()
            .flat_map(|(inputs, _)| PARSERS.map(|(_, encoder)| job(inputs.clone(), encoder)))
            .collect();
        Corpus { published, jobs, data: data.map_or_else(|advice| advice, |(_, data)| data), dev }
    };
    let corpora = [
        corpus(SNLI, reader.snli(Parses::Ignored)?, parsed_dev(sources, "snli")?),
        corpus(MULTINLI, reader.multinli()?, parsed_dev(sources, "multinli")?),
    ];
    Ok(Box::new(LatentTrees { corpora, seed: settings.seed }))
}

impl Experiment for LatentTrees {
    fn estimate(&self, results: &Path) -> Result<Duration, Error> {
        self.corpora.iter().flat_map(|corpus| &corpus.jobs).map(|job| job.estimate(results)).sum()
    }

    fn run(self: Box<Self>, results: &Path, report: Report) -> Result<Vec<Table>, Error> {
        let table = |name, title, metric, note: &str| Table {
            name,
            title,
            metric,
            note: note.to_owned(),
            rows: Vec::new(),
            figures: Vec::new(),
        };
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
            let mut treebanks = corpus.train(results, report, &mut accuracy)?;
            treebanks
                .push(corpus.dev.iter().flat_map(|dev| random_trees(dev, self.seed)).collect());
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
    fn train(
        &self,
        results: &Path,
        report: Report,
        table: &mut Table,
    ) -> Result<Vec<Vec<Treebank>>, Error> {
        let (corpus, dev) = (self.published.corpus, self.dev.as_ref().ok());
        table.figures.extend(dev.map(ParsedDev::parser_figure));
        let mut treebanks = vec![Vec::new(); PARSERS.len()];
        for (at, (name, _)) in PARSERS.iter().enumerate() {
            let (system, job) = (format!("{name}, {corpus}"), self.jobs.get(at));
            let runs = job.map(|job| job.run_all(results, report)).transpose()?.unwrap_or_default();
            let best = best_on_dev(&runs);
            if let Some(((job, dev), best)) = job.zip(dev).zip(best.as_ref()) {
                treebanks[at] = runs
                    .iter()
                    .map(|run| dev.induced(job, run, results))
                    .collect::<Result<_, _>>()?;
                table.figures.push(dev.tree_figure(&system, &job.load(best, results)?)?);
            }
            let published = Some(self.published.accuracy[at] / 100.0);
            table.rows.push(Row {
                system,
                published,
                data: self.data.clone(),
                ours: best.map(with_saving),
            });
        }
        Ok(treebanks)
    }

    fn consistency(&self, treebanks: &[Vec<Treebank>]) -> Vec<Row> {
        let systems = systems().zip(treebanks).zip(self.published.self_f1);
        let mut rows: Vec<Row> = systems
            .map(|((name, runs), published)| {
                self.row(
                    &format!("{name}, self-F1"),
                    Some(published),
                    &Treebank::pairwise_f1(runs),
                    runs.len(),
                )
            })
            .collect();
        let across =
            treebanks[0].iter().flat_map(|chart| treebanks[1].iter().map(|beam| chart.f1(beam)));
        let published = Some(self.published.inter_model_f1);
        rows.push(self.row(
            "CKY against shift-reduce",
            published,
            &across.collect::<Vec<_>>(),
            treebanks[0].len(),
        ));
        rows
    }

    fn shapes(&self, treebanks: &[Vec<Treebank>]) -> Vec<Row> {
        let references = self.dev.as_ref().ok().map(|ParsedDev { parser, .. }| {
            [
                parser.reshaped(Tree::left_branching),
                parser.reshaped(Tree::right_branching),
                parser.clone(),
            ]
        });
        let reference =
            |at: usize| references.as_ref().map_or(&[][..], |references| &references[at..=at]);
        let compare =
            |name: &str, runs: &[Treebank], against: usize, published: Option<[f64; 3]>| {
                let scores = runs
                    .iter()
                    .flat_map(|run| reference(against).iter().map(|reference| run.f1(reference)));
                let system = format!("{name} against {}", REFERENCES[against]);
                let mut row = self.row(
                    &system,
                    published.map(|[mean, ..]| mean),
                    &scores.collect::<Vec<_>>(),
                    runs.len(),
                );
                if let Some(Measurement { details, .. }) = &mut row.ours {
                    let spread =
                        published.map(|[_, deviation, max]| format!("{deviation:.1}, {max:.1}"));
                    details.extend(
                        spread.map(|spread| ("Published deviation, maximum".to_owned(), spread)),
                    );
                    let depth =
                        runs.iter().map(Treebank::mean_depth).sum::<f64>() / runs.len() as f64;
                    details.push(("Depth".to_owned(), format!("{depth:.2}")));
                }
                row
            };
        let mut rows = Vec::new();
        for ((name, runs), published) in systems().zip(treebanks).zip(self.published.f1) {
            rows.extend(
                (0..REFERENCES.len())
                    .map(|against| compare(name, runs, against, Some(published[against]))),
            );
        }
        let fixed = [("Left-branching", 0, 2), ("Right-branching", 1, 0), ("The parser", 2, 1)];
        rows.extend(fixed.map(|(name, own, against)| compare(name, reference(own), against, None)));
        rows
    }

    /// The mean of `scores`, which come from so many `runs`. `published` is a percentage.
    fn row(&self, system: &str, published: Option<f64>, scores: &[f64], runs: usize) -> Row {
        let ours = Spread::of(scores).map(|Spread { mean, deviation, max, .. }| {
            let spread = deviation.map(|deviation| [deviation, max].map(out_of_100).join(", "));
            let details = spread
                .map(|spread| ("Deviation, maximum".to_owned(), spread))
                .into_iter()
                .collect();
            Measurement { value: mean, details, ..Measurement::default() }
        });
        let data = match &self.dev {
            Err(advice) => advice.clone(),
            Ok(_) if ours.is_none() => self.data.clone(),
            Ok(dev) if runs == 1 => dev.description(),
            Ok(dev) => format!("{}; {runs} runs", dev.description()),
        };
        let system = format!("{}: {system}", self.published.corpus);
        Row { system, published: published.map(|percentage| percentage / 100.0), data, ours }
    }
}
