//! Training a sentence model and scoring it on test.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use compsem_datasets::file_sha256;
use compsem_training::{
    Dataset, Error as TrainingError, Evaluation, ModelConfig, Runtime, Schedule, SentenceModel,
    Training, VectorSource,
};
use serde_json::json;

use super::vectors::VectorJob;
use super::{Report, Work, cached, step_folder, stored, train_in};
use crate::Error;
use crate::table::Measurement;

/// The word vectors that a model starts from.
pub(crate) enum Start {
    Random,
    File(PathBuf),
    Trained(Rc<VectorJob>),
}

/// The inputs that some rows share.
pub(crate) struct Inputs {
    pub(crate) train: Dataset,
    pub(crate) dev: Dataset,
    pub(crate) test: Dataset,
    start: Start,
    pub(super) fingerprint: String,
}

impl Inputs {
    pub(crate) fn new([train, dev, test]: [Dataset; 3], start: Start) -> Result<Rc<Self>, Error> {
        let hashes = |split: &Dataset| split.fingerprint() + &split.parse_fingerprint();
        let mut fingerprint = [&train, &dev, &test].map(hashes).concat();
        match &start {
            Start::Random => {}
            Start::File(path) => fingerprint += &file_sha256(path)?,
            Start::Trained(job) => fingerprint += &job.folder,
        }
        Ok(Rc::new(Self { train, dev, test, start, fingerprint }))
    }

    /// The time that the word vectors still need.
    pub(super) fn estimate(&self, results: &Path) -> Result<Duration, Error> {
        if let Start::Trained(job) = &self.start {
            job.estimate(results)
        } else {
            Ok(Duration::ZERO)
        }
    }

    /// Their file, unless they are random.
    pub(super) fn vectors(&self, results: &Path, report: Report) -> Result<Option<PathBuf>, Error> {
        Ok(match &self.start {
            Start::Random => None,
            Start::File(path) => Some(path.clone()),
            Start::Trained(job) => Some(job.file(results, report)?.0),
        })
    }
}

/// Train `runs` models on consecutive seeds, and report the test score of the best on dev.
pub(crate) struct ClassifierJob {
    pub(crate) inputs: Rc<Inputs>,
    pub(crate) model: ModelConfig,
    pub(crate) schedule: Schedule,
    pub(crate) runs: usize,
    pub(crate) runtime: Runtime,
    /// Report the dev score, and leave the test set unscored.
    pub(crate) is_tuning: bool,
}

impl Work for ClassifierJob {
    fn estimate(&self, results: &Path) -> Result<Duration, Error> {
        let is_pending = |training: &Training| {
            stored::<Measurement>(&results.join(self.folder(training))).is_none()
        };
        let pending: Vec<_> = self.trainings().filter(is_pending).collect();
        let Some(first) = pending.first() else { return Ok(Duration::ZERO) };
        Ok(self.inputs.estimate(results)? + first.estimate()? * pending.len() as u32)
    }

    fn run(&self, results: &Path, report: Report) -> Result<Option<Measurement>, Error> {
        Ok(best_on_dev(&self.run_all(results, report)?))
    }
}

/// The run that did best on dev, with the count and the time of them all.
pub(crate) fn best_on_dev(runs: &[Measurement]) -> Option<Measurement> {
    let dev_score = |run: &Measurement| run.history.best().and_then(|check| check.dev_score);
    let best = runs
        .iter()
        .reduce(|best, run| if dev_score(run) > dev_score(best) { run } else { best })?;
    Some(Measurement {
        runs: runs.len(),
        seconds: runs.iter().map(|run| run.seconds).sum(),
        ..best.clone()
    })
}

impl ClassifierJob {
    pub(crate) fn run_all(
        &self,
        results: &Path,
        report: Report,
    ) -> Result<Vec<Measurement>, Error> {
        let run = |training| {
            cached(&results.join(self.folder(&training)), || {
                self.run_one(training, results, report)
            })
        };
        self.trainings().map(run).collect()
    }

    pub(crate) fn load(&self, run: &Measurement, results: &Path) -> Result<SentenceModel, Error> {
        Ok(SentenceModel::load(&results.join(&run.model), self.runtime)?)
    }

    fn run_one(
        &self,
        training: Training,
        results: &Path,
        report: Report,
    ) -> Result<Measurement, Error> {
        let vectors = self.inputs.vectors(results, report)?;
        let (model, seed, mut training) =
            (self.folder(&training), training.schedule.seed, training);
        training.vectors = vectors.as_deref().map(VectorSource::File);
        // The model will see only its own data, and a table has many runs to store.
        training.kept_words = Some(0);
        let outcome = train_in(results, &model, training, report)?;
        if self.is_tuning {
            let value =
                outcome.history.best().and_then(|check| check.dev_score).unwrap_or_default();
            return Ok(Measurement { value, ..Measurement::of_run(&outcome, seed, &model) });
        }
        let Evaluation::Labels { accuracy, .. } = outcome.model.evaluate(&self.inputs.test)? else {
            return Err(
                TrainingError::Setting("this table needs data with labels".to_owned()).into()
            );
        };
        let (value, interval) = (accuracy.value(), Some(accuracy.interval()));
        Ok(Measurement { value, interval, ..Measurement::of_run(&outcome, seed, &model) })
    }

    fn trainings(&self) -> impl Iterator<Item = Training<'_>> {
        (0..self.runs as u64).map(|run| {
            let mut training = Training::new(&self.inputs.train);
            (training.dev, training.extra_words) =
                (Some(&self.inputs.dev), Some(&self.inputs.test));
            (training.model, training.schedule, training.runtime) =
                (self.model.clone(), self.schedule.clone(), self.runtime);
            training.schedule.seed = self.schedule.seed.wrapping_add(run);
            training
        })
    }

    pub(super) fn folders(&self) -> Vec<String> {
        self.trainings().map(|training| self.folder(&training)).collect()
    }

    fn folder(&self, training: &Training) -> String {
        step_folder(json!([
            training.model,
            training.schedule,
            self.runtime.backend(),
            self.inputs.fingerprint.clone() + if self.is_tuning { "dev" } else { "" }
        ]))
    }
}
