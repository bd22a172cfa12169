//! The training behind one row, cached by a hash of its settings and inputs.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use compsem_corpora::write_atomically;
use compsem_datasets::file_sha256;
use compsem_training::{Dataset, ModelConfig, Progress, Runtime, Schedule, Training};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::Error;
use crate::table::Measurement;

const FORMAT_VERSION: u32 = 1;
const RESULT: &str = "result.json";

/// The inputs that some rows share.
pub(crate) struct Inputs {
    pub(crate) train: Dataset,
    pub(crate) dev: Dataset,
    pub(crate) test: Dataset,
    vectors: Option<PathBuf>,
    fingerprint: String,
}

impl Inputs {
    pub(crate) fn new(
        [train, dev, test]: [Dataset; 3],
        vectors: Option<PathBuf>,
    ) -> Result<Rc<Self>, Error> {
        let mut fingerprint = [&train, &dev, &test].map(Dataset::fingerprint).concat();
        fingerprint.extend(vectors.as_deref().map(file_sha256).transpose()?);
        Ok(Rc::new(Self { train, dev, test, vectors, fingerprint }))
    }
}

/// Train `runs` models on consecutive seeds, and report the test score of the best on dev.
pub(crate) struct Job {
    pub(crate) inputs: Rc<Inputs>,
    pub(crate) model: ModelConfig,
    pub(crate) schedule: Schedule,
    pub(crate) runs: usize,
    pub(crate) runtime: Runtime,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format_version: u32,
    measurement: Measurement,
}

impl Job {
    /// The most time that the runs not yet cached can take.
    pub(crate) fn estimate(&self, results: &Path) -> Result<Duration, Error> {
        let pending: Vec<_> = self
            .trainings()
            .filter(|training| cached(&results.join(self.folder(training))).is_none())
            .collect();
        let one = pending.first().map(Training::estimate).transpose()?.unwrap_or_default();
        Ok(one * pending.len() as u32)
    }

    pub(crate) fn run(
        &self,
        results: &Path,
        mut report: impl FnMut(u64, Progress),
    ) -> Result<Measurement, Error> {
        let runs = self.trainings().map(|training| self.run_one(&training, results, &mut report));
        let runs: Vec<Measurement> = runs.collect::<Result<_, _>>()?;
        let seconds = runs.iter().map(|run| run.seconds).sum();
        let dev_score = |run: &Measurement| run.history.best().and_then(|check| check.dev_score);
        let best = runs
            .into_iter()
            .reduce(|best, run| if dev_score(&run) > dev_score(&best) { run } else { best });
        Ok(Measurement { runs: self.runs, seconds, ..best.expect("a job has a run") })
    }

    fn run_one(
        &self,
        training: &Training,
        results: &Path,
        report: &mut impl FnMut(u64, Progress),
    ) -> Result<Measurement, Error> {
        let (model, seed) = (self.folder(training), training.schedule.seed);
        let folder = results.join(&model);
        if let Some(measurement) = cached(&folder) {
            tracing::info!("seed {seed}: cached in {}", folder.display());
            return Ok(measurement);
        }
        let outcome = training.run(&folder, |progress| report(seed, progress))?;
        let accuracy = outcome.model.evaluate(&self.inputs.test)?;
        let measurement = Measurement {
            accuracy: accuracy.value(),
            interval: accuracy.interval(),
            parameters: outcome.model.parameter_count(),
            backend: self.runtime.backend(),
            seed,
            runs: 1,
            seconds: outcome.history.seconds,
            model,
            history: outcome.history,
        };
        let stored = Stored { format_version: FORMAT_VERSION, measurement };
        write_atomically(&folder.join(RESULT), format!("{:#}\n", json!(stored)).as_bytes())?;
        Ok(stored.measurement)
    }

    fn trainings(&self) -> impl Iterator<Item = Training<'_>> {
        (0..self.runs as u64).map(|run| {
            let Inputs { train, dev, test, vectors, .. } = &*self.inputs;
            let mut training = Training::new(train);
            (training.dev, training.extra_words, training.vectors) =
                (Some(dev), Some(test), vectors.as_deref());
            (training.model, training.schedule, training.runtime) =
                (self.model.clone(), self.schedule.clone(), self.runtime);
            training.schedule.seed = self.schedule.seed.wrapping_add(run);
            training
        })
    }

    fn folder(&self, training: &Training) -> String {
        let version = env!("CARGO_PKG_VERSION");
        let key = json!([
            version,
            training.model,
            training.schedule,
            self.runtime.backend(),
            self.inputs.fingerprint
        ]);
        format!("cache/{}", hex::encode(&Sha256::digest(key.to_string())[..8]))
    }
}

/// A result that cannot be read is scored again from the model beside it.
fn cached(folder: &Path) -> Option<Measurement> {
    let stored: Stored = serde_json::from_slice(&fs::read(folder.join(RESULT)).ok()?).ok()?;
    (stored.format_version == FORMAT_VERSION).then_some(stored.measurement)
}
