//! Training a sentence model and scoring it on test.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use compsem_corpora::{Sentence, Tree};
use compsem_datasets::file_sha256;
use compsem_training::{
    Dataset, Evaluation, ModelConfig, Runtime, Schedule, SentenceModel, Task, Training,
    VectorSource,
};
use serde_json::json;

use super::vectors::VectorJob;
use super::{Runner, Work, step_folder};
use crate::Error;
use crate::claims::Evidence;
use crate::table::{Measurement, Metric, out_of_100, percent};

/// The word vectors that a model starts from.
#[derive(Clone)]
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

    /// A copy whose sentences have the trees that `parse` gives.
    pub(super) fn with_trees(
        &self,
        parse: impl Fn(&[Sentence]) -> Result<Vec<Tree>, Error>,
    ) -> Result<Rc<Self>, Error> {
        let mut splits = [&self.train, &self.dev, &self.test].map(Dataset::clone);
        for split in &mut splits {
            split.set_trees(None, &parse)?;
        }
        Self::new(splits, self.start.clone())
    }

    /// The time that the word vectors still need.
    pub(super) fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        match &self.start {
            Start::Trained(job) => job.estimate(runner),
            _ => Ok(Duration::ZERO),
        }
    }

    /// The file of the word vectors, unless they are random.
    pub(super) fn vectors(&self, runner: Runner) -> Result<Option<PathBuf>, Error> {
        Ok(match &self.start {
            Start::Random => None,
            Start::File(path) => Some(path.clone()),
            Start::Trained(job) => Some(job.file(runner)?.0),
        })
    }
}

/// Trains `runs` models on consecutive seeds, and reports the test score of the best on dev.
#[derive(Clone)]
pub(crate) struct ClassifierJob {
    pub(crate) inputs: Rc<Inputs>,
    pub(crate) model: ModelConfig,
    pub(crate) schedule: Schedule,
    pub(crate) runs: usize,
    pub(crate) runtime: Runtime,
    /// Whether to report the dev score, and leave the test set unscored.
    pub(crate) is_tuning: bool,
    /// Whether the model will read other text than its data, and so keeps all the word vectors.
    pub(crate) keeps_words: bool,
}

impl Work for ClassifierJob {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        let is_pending = |&seed: &u64| runner.stored::<Measurement>(&self.folder(seed)).is_none();
        let pending: Vec<u64> = self.seeds().filter(is_pending).collect();
        let Some(&first) = pending.first() else { return Ok(Duration::ZERO) };
        Ok(self.inputs.estimate(runner)? + self.training(first).estimate()? * pending.len() as u32)
    }

    fn run(&self, runner: Runner) -> Result<Option<Measurement>, Error> {
        Ok(best_on_dev(&self.run_all(runner)?))
    }
}

fn dev_score(run: &Measurement) -> Option<f64> {
    run.history.best()?.dev_score
}

/// The run that did best on dev, with the number of runs, their total time and their evidence.
pub(crate) fn best_on_dev(runs: &[Measurement]) -> Option<Measurement> {
    let better = |best, run| if dev_score(run) > dev_score(best) { run } else { best };
    let best = runs.iter().reduce(better)?;
    let seconds = runs.iter().map(|run| run.seconds).sum();
    let evidence = Evidence::of_runs(&Vec::from_iter(runs.iter().map(|run| &run.evidence)));
    Some(Measurement { runs: runs.len(), seconds, evidence, ..best.clone() })
}

/// The `run` that trained `model`, scored on `test`.
pub(super) fn with_test_score(
    run: Measurement,
    model: &SentenceModel,
    test: &Dataset,
) -> Result<Measurement, Error> {
    let scored = match model.task() {
        Task::Scores { .. } => run.of_correlation(&model.scores(test)?),
        Task::Answers => with_marks(run, model.evaluate(test)?),
        _ => run.of_hits(&model.hits(test)?),
    };
    Ok(scored.ok_or(Error::WrongSet("test examples"))?.seeded())
}

/// Scores a run by its exact answers, with its F1, and its accuracy and layout on each type of question.
fn with_marks(mut run: Measurement, evaluation: Evaluation) -> Option<Measurement> {
    let Evaluation::Answers(marks) = evaluation else { return None };
    run.add("F1", out_of_100(marks.f1()));
    for (kind, marks) in marks.by_kind() {
        let (layout, share) = marks.commonest_layout();
        run.add(&format!("Exact, {kind}"), out_of_100(marks.exact()));
        run.add(&format!("Layout, {kind}"), format!("{layout} ({})", percent(share)));
    }
    run.of_hits(&Vec::from_iter(marks.0.iter().map(|marked| marked.is_exact)))
}

/// The run that did best on dev, with each seed's score if there are several.
pub(super) fn with_each_seed(runs: &[Measurement], metric: Metric) -> Option<Measurement> {
    let best = best_on_dev(runs)?;
    let scores = Vec::from_iter(runs.iter().map(|run| metric.show(run.value))).join(", ");
    Some(if runs.len() > 1 { best.with("Each seed", scores) } else { best })
}

impl ClassifierJob {
    pub(crate) fn run_all(&self, runner: Runner) -> Result<Vec<Measurement>, Error> {
        let run = |seed| runner.cached(&self.folder(seed), || self.run_one(seed, runner));
        self.seeds().map(run).collect()
    }

    pub(crate) fn load(&self, run: &Measurement, runner: Runner) -> Result<SentenceModel, Error> {
        Ok(SentenceModel::load(&runner.results.join(&run.model), self.runtime)?)
    }

    fn run_one(&self, seed: u64, runner: Runner) -> Result<Measurement, Error> {
        let file = self.inputs.vectors(runner)?;
        let vectors = file.as_deref().map(VectorSource::File);
        let kept_words = (!self.keeps_words).then_some(0);
        let training = Training { vectors, kept_words, ..self.training(seed) };
        let folder = self.folder(seed);
        let outcome = runner.train(&folder, training)?;
        let run = Measurement::of_run(&outcome, seed, &folder);
        if self.is_tuning {
            return Ok(Measurement { value: dev_score(&run).unwrap_or_default(), ..run });
        }
        with_test_score(run, &outcome.model, &self.inputs.test)
    }

    pub(super) fn seeds(&self) -> impl Iterator<Item = u64> {
        (0..self.runs as u64).map(|run| self.schedule.seed.wrapping_add(run))
    }

    pub(super) fn training(&self, seed: u64) -> Training<'_> {
        Training {
            dev: Some(&self.inputs.dev),
            extra_words: Some(&self.inputs.test),
            model: self.model.clone(),
            schedule: Schedule { seed, ..self.schedule.clone() },
            runtime: self.runtime,
            ..Training::new(&self.inputs.train)
        }
    }

    pub(super) fn folder(&self, seed: u64) -> String {
        let data = self.inputs.fingerprint.clone() + if self.is_tuning { "dev" } else { "" };
        let schedule = self.training(seed).schedule;
        step_folder(json!([self.model, schedule, self.runtime.backend(), data, self.keeps_words]))
    }
}
