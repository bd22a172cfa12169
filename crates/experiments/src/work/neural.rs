//! Training one of the tutorial's neural models, and scoring it beside its untrained weights.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use compsem_eval_metrics::Accuracy;
use compsem_sentence_encoders::TwoRegimes;
use compsem_training::{
    Dataset, Error as TrainingError, Evaluation, ModelConfig, Pretext, Runtime, Schedule,
    SentenceModel, Training, VectorSource,
};
use serde_json::{Value, json};

use super::classifier::Inputs;
use super::leaderboard::{Entrant, Trained};
use super::{Report, Work, cached, step_folder, stored, train_in};
use crate::Error;
use crate::table::{Measurement, percent};

/// So many of the commonest words keep their vectors, for the leaderboard's sentences.
const COMMON_WORDS: usize = 50_000;
const UNTRAINED: &str = "Untrained";

pub(crate) struct NeuralJob {
    pub(crate) inputs: Rc<Inputs>,
    /// For multi-task training.
    pub(crate) text: Option<Rc<Dataset>>,
    pub(crate) model: ModelConfig,
    pub(crate) schedule: Schedule,
    pub(crate) runtime: Runtime,
}

impl NeuralJob {
    fn training(&self) -> Training<'_> {
        let mut training = Training::new(&self.inputs.train);
        (training.dev, training.extra_words) = (Some(&self.inputs.dev), Some(&self.inputs.test));
        (training.model, training.schedule) = (self.model.clone(), self.schedule.clone());
        (training.text, training.runtime) = (self.text.as_deref(), self.runtime);
        training
    }

    fn folder(&self) -> String {
        let text = self.text.as_deref().map(Dataset::fingerprint);
        step_folder(json!([self.model, self.schedule, self.inputs.fingerprint, text, COMMON_WORDS]))
    }

    fn measure(&self, results: &Path, report: Report) -> Result<Measurement, Error> {
        let (folder, test, seed) = (self.folder(), &self.inputs.test, self.schedule.seed);
        cached(&results.join(&folder), || {
            let (vectors, mut training) = (self.inputs.vectors(results, report)?, self.training());
            training.vectors = vectors.as_deref().map(VectorSource::File);
            training.kept_words = vectors.is_some().then_some(COMMON_WORDS);
            let untrained = training.untrained()?;
            let outcome = train_in(results, &folder, training, report)?;

            let mut run = Measurement::of_run(&outcome, seed, &folder);
            let (before, after) =
                (untrained.evaluate(test)?.value(), outcome.model.evaluate(test)?);
            run.value = after.value();
            let details = match after {
                Evaluation::Labels { accuracy, .. } => {
                    run.interval = Some(accuracy.interval());
                    vec![(UNTRAINED, percent(before)), ("Majority", percent(test.majority_share()))]
                }
                Evaluation::Scores { spearman, mean_squared_error } => {
                    run.interval = spearman.map(|rho| rho.interval());
                    vec![
                        (UNTRAINED, format!("{before:.3}")),
                        ("Squared error", format!("{mean_squared_error:.3}")),
                    ]
                }
                Evaluation::Text { loss, mismatched_loss, .. } => {
                    run.value = loss;
                    vec![
                        (UNTRAINED, format!("{:.3}", -before)),
                        ("Mismatched", format!("{mismatched_loss:.3}")),
                    ]
                }
                _ => Vec::new(),
            };
            run.details =
                details.into_iter().map(|(heading, cell)| (heading.to_owned(), cell)).collect();
            if self.model.pretext() == Some(Pretext::Adnet) {
                let (before, after) =
                    (untrained.probe_forms(test, seed)?, outcome.model.probe_forms(test, seed)?);
                let probes = [
                    ("Form from meaning", after[0]),
                    ("Form from form", after[1]),
                    ("Form from untrained meaning", before[0]),
                ];
                run.details.extend(probes.map(|(heading, both)| {
                    (heading.to_owned(), both.map(|probe| percent(probe.value())).join(", "))
                }));
            }
            Ok(run)
        })
    }
}

impl Work for NeuralJob {
    fn estimate(&self, results: &Path) -> Result<Duration, Error> {
        if stored::<Measurement>(&results.join(self.folder())).is_some() {
            return Ok(Duration::ZERO);
        }
        Ok(self.inputs.estimate(results)? + self.training().estimate()?)
    }

    fn run(&self, results: &Path, report: Report) -> Result<Option<Measurement>, Error> {
        self.measure(results, report).map(Some)
    }
}

impl Entrant for NeuralJob {
    fn estimate(&self, results: &Path) -> Result<Duration, Error> {
        Work::estimate(self, results)
    }

    fn train(&self, results: &Path, report: Report) -> Result<Trained, Error> {
        let run = self.measure(results, report)?;
        let encoder = Box::new(SentenceModel::load(&results.join(&run.model), self.runtime)?);
        let run = Measurement { details: Vec::new(), history: Default::default(), ..run };
        Ok(Trained { encoder, run, key: Value::Null })
    }
}

/// The modular layer's toy regression, from a seed.
pub(crate) struct RegimesJob(pub(crate) u64);

impl Work for RegimesJob {
    fn estimate(&self, _: &Path) -> Result<Duration, Error> {
        Ok(Duration::from_secs(2))
    }

    fn run(&self, _: &Path, _: Report) -> Result<Option<Measurement>, Error> {
        let run = |modules| TwoRegimes::run(modules, self.0).map_err(TrainingError::from);
        let (one, two) = (run(1)?, run(2)?);
        let errors = format!(
            "{:.4}; {:.2} with one module, {:.2} untrained",
            two.error, one.error, two.untrained_error
        );
        Ok(Accuracy::new(two.separated(), TwoRegimes::POINTS).map(|share| Measurement {
            details: vec![("Squared error".to_owned(), errors)],
            seed: self.0,
            runs: 1,
            ..Measurement::new(share.value(), share.interval())
        }))
    }
}
