//! Training word vectors, which many rows share, and scoring them.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use compsem_embeddings::{
    AnalogySet, IdCorpus, Method, SimilaritySet, Space, Tally, TrainConfig, WordVectors,
};
use compsem_eval_metrics::Accuracy;
use serde_json::json;

use super::{Runner, Work, step_folder};
use crate::Error;
use crate::claims::Evidence;
use crate::table::Measurement;

const FILE: &str = "words.vectors";

pub(crate) struct VectorJob {
    pub(super) corpus: Rc<IdCorpus>,
    config: TrainConfig,
    pub(super) folder: String,
    is_estimated: Cell<bool>,
}

impl VectorJob {
    pub(crate) fn new(corpus: Rc<IdCorpus>, config: TrainConfig) -> Self {
        let config = config.for_corpus(corpus.tokens());
        let folder = step_folder(json!([config, corpus.fingerprint()]));
        Self { corpus, config, folder, is_estimated: Cell::new(false) }
    }

    /// The same job, for vectors of another length.
    pub(crate) fn resized(&self, dimensions: usize) -> Self {
        Self::new(self.corpus.clone(), TrainConfig { dimensions, ..self.config.clone() })
    }

    pub(super) fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        if self.is_estimated.replace(true) || runner.stored::<f64>(&self.folder).is_some() {
            return Ok(Duration::ZERO);
        }
        Ok(self.config.estimate(&self.corpus)?)
    }

    /// The vectors' file, and the seconds that they took to train.
    pub(super) fn file(&self, runner: Runner) -> Result<(PathBuf, f64), Error> {
        make_vectors(runner, &self.folder, || {
            let name = format!("{:?} vectors", self.config.model);
            tracing::info!("training {name} in {}", self.folder);
            let config = TrainConfig { cancel: runner.cancel.clone(), ..self.config.clone() };
            config.train(&self.corpus, |progress| (runner.on_progress)(&name, progress))
        })
    }
}

/// Runs a step that makes word vectors. Returns their file, and the seconds that the step took.
pub(super) fn make_vectors(
    runner: Runner,
    folder: &str,
    make: impl FnOnce() -> Result<WordVectors, compsem_embeddings::Error>,
) -> Result<(PathBuf, f64), Error> {
    let file = runner.results.join(folder).join(FILE);
    let seconds = runner.cached(folder, || {
        let started = Instant::now();
        make()?.save(&file, None)?;
        Ok(started.elapsed().as_secs_f64())
    })?;
    Ok((file, seconds))
}

pub(crate) enum Test {
    Similarity,
    /// `category` is a word in the category's name, and `sha256` is the set's checksum.
    Analogy {
        method: Method,
        category: &'static str,
        sha256: String,
    },
}

/// One score of some vectors on the set at `set`.
pub(crate) struct ScoreJob {
    pub(crate) vectors: Rc<VectorJob>,
    pub(crate) set: PathBuf,
    pub(crate) test: Test,
}

impl Work for ScoreJob {
    /// Scoring takes seconds.
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        self.vectors.estimate(runner)
    }

    fn run(&self, runner: Runner) -> Result<Option<Measurement>, Error> {
        let (file, seconds) = self.vectors.file(runner)?;
        let seed = self.vectors.config.seed;
        let score = match self.test {
            Test::Similarity => {
                let score = SimilaritySet::read(&self.set)?.score(&WordVectors::load(&file)?);
                let coverage = Some([score.covered, score.total]);
                let run = Measurement { coverage, ..Measurement::default() };
                score.correlation.map(|rho| run.scored(rho.value(), rho.interval()))
            }
            Test::Analogy { method, category, ref sha256 } => {
                // The time distinguishes vectors that were trained again in the same folder.
                let key = json!([self.vectors.folder, seconds, sha256, method.to_string()]);
                let compute = || by_category(&file, &self.set, method, seed);
                let mut scores = runner.cached(&step_folder(key), compute)?.into_iter();
                let found = scores.find(|(name, _)| name.to_lowercase().contains(category));
                found.and_then(|(_, score)| score)
            }
        };
        let model = format!("{}/{FILE}", self.vectors.folder);
        Ok(score.map(|score| Measurement { seed, runs: 1, seconds, model, ..score }))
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
    // The n(n − 1) questions of n pairs are far from independent, so the interval counts pairs.
    let pairs_in = |asked: usize| if method.is_pairwise() { asked.isqrt() + 1 } else { asked };
    let measure = |category: &str| {
        let (_, Tally { covered, total, .. }) = score.summary(Some(category));
        let relations = score.relations.iter().filter(|relation| relation.category == category);
        // Every method is scored on the questions whose words have vectors, so that they compare.
        let tallies = relations.map(|relation| relation.tally).filter(|tally| tally.covered > 0);
        let pairs = tallies.clone().map(|tally| pairs_in(tally.covered)).sum();
        let evidence =
            Evidence::of_items(tallies.map(|tally| tally.correct as f64 / tally.covered as f64));
        let accuracy = evidence.mean()?;
        let right = (accuracy * pairs as f64).round() as usize;
        let coverage = Some([covered, total]);
        let run = Measurement { coverage, evidence, ..Measurement::default() };
        Some(run.scored(accuracy, Accuracy::new(right, pairs)?.interval()))
    };
    let categories = score.categories().into_iter();
    Ok(categories.map(|category| (category.to_owned(), measure(category))).collect())
}
