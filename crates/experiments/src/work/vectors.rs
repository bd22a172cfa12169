//! Training word vectors, which many rows share, and scoring them.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use compsem_embeddings::{
    AnalogySet, IdCorpus, Method, SimilaritySet, Space, Tally, TrainConfig, WordVectors,
};
use compsem_eval_metrics::Accuracy;
use compsem_tensor::Progress;
use serde_json::json;

use super::{Report, Work, cached, step_folder, stored};
use crate::Error;
use crate::table::Measurement;

pub(super) const FILE: &str = "words.vectors";

pub(crate) struct VectorJob {
    pub(super) corpus: Rc<IdCorpus>,
    config: TrainConfig,
    pub(super) folder: String,
    is_estimated: Cell<bool>,
}

impl VectorJob {
    pub(crate) fn new(corpus: Rc<IdCorpus>, config: TrainConfig) -> Self {
        let config = config.for_corpus(corpus.tokens());
        Self {
            folder: step_folder(json!([config, corpus.fingerprint()])),
            corpus,
            config,
            is_estimated: Cell::new(false),
        }
    }

    /// The same with vectors of another length.
    pub(crate) fn resized(&self, dimensions: usize) -> Self {
        let mut config = self.config.clone();
        config.dimensions = dimensions;
        Self::new(self.corpus.clone(), config)
    }

    pub(super) fn estimate(&self, results: &Path) -> Result<Duration, Error> {
        if self.is_estimated.replace(true) || stored::<f64>(&results.join(&self.folder)).is_some() {
            return Ok(Duration::ZERO);
        }
        Ok(self.config.estimate(&self.corpus)?)
    }

    /// The vectors' file, and the seconds that they took to train.
    pub(super) fn file(&self, results: &Path, report: Report) -> Result<(PathBuf, f64), Error> {
        let (folder, name) =
            (results.join(&self.folder), format!("{:?} vectors", self.config.model));
        let seconds = cached(&folder, || {
            tracing::info!("training {name} in {}", self.folder);
            let started = Instant::now();
            let on_progress = |progress: Progress| report(&name, progress.done, progress.total);
            self.config.train(&self.corpus, on_progress)?.save(&folder.join(FILE), None)?;
            Ok(started.elapsed().as_secs_f64())
        })?;
        Ok((folder.join(FILE), seconds))
    }
}

pub(crate) enum Test {
    Similarity,
    /// A method, a word that is in the category's name, and the set's checksum.
    Analogy(Method, &'static str, String),
}

/// One score of some vectors on the set at `set`.
pub(crate) struct ScoreJob {
    pub(crate) vectors: Rc<VectorJob>,
    pub(crate) set: PathBuf,
    pub(crate) test: Test,
}

impl Work for ScoreJob {
    /// Scoring takes seconds.
    fn estimate(&self, results: &Path) -> Result<Duration, Error> {
        self.vectors.estimate(results)
    }

    fn run(&self, results: &Path, report: Report) -> Result<Option<Measurement>, Error> {
        let ((file, seconds), seed) =
            (self.vectors.file(results, report)?, self.vectors.config.seed);
        let measurement = match self.test {
            Test::Similarity => {
                let score = SimilaritySet::read(&self.set)?.score(&WordVectors::load(&file)?);
                let coverage = Some([score.covered, score.total]);
                score.correlation.map(|rho| Measurement {
                    coverage,
                    ..Measurement::new(rho.value(), rho.interval())
                })
            }
            Test::Analogy(method, category, ref sha256) => {
                // The time tells vectors that were trained again from their namesakes.
                let folder =
                    step_folder(json!([self.vectors.folder, seconds, sha256, method.to_string()]));
                let categories =
                    cached(&results.join(folder), || by_category(&file, &self.set, method, seed))?;
                categories
                    .into_iter()
                    .find(|(name, _)| name.to_lowercase().contains(category))
                    .and_then(|(_, found)| found)
            }
        };
        let model = format!("{}/{FILE}", self.vectors.folder);
        Ok(measurement.map(|measurement| Measurement {
            seed,
            runs: 1,
            seconds,
            model,
            ..measurement
        }))
    }
}

fn by_category(
    vectors: &Path,
    set: &Path,
    method: Method,
    seed: u64,
) -> Result<Vec<(String, Option<Measurement>)>, Error> {
    let score =
        AnalogySet::read(set)?.score(&Space::new(&WordVectors::load(vectors)?), method, seed);
    let measure = |category: &str| {
        let (accuracy, Tally { covered, total, .. }) = score.summary(Some(category));
        // The n(n − 1) questions of n pairs are far from independent, so the interval counts pairs.
        let relations = score.relations.iter().filter(|relation| relation.category == category);
        let pairs = relations
            .map(
                |relation| {
                    if method.is_pairwise() { relation.asked.isqrt() + 1 } else { relation.asked }
                },
            )
            .sum();
        let interval =
            Accuracy::new((accuracy? * pairs as f64).round() as usize, pairs)?.interval();
        Some(Measurement {
            coverage: Some([covered, total]),
            ..Measurement::new(accuracy?, interval)
        })
    };
    Ok(score
        .categories()
        .into_iter()
        .map(|category| (category.to_owned(), measure(category)))
        .collect())
}
