//! Training one of the tutorial's neural models, and scoring it beside its untrained weights.

use std::rc::Rc;
use std::time::Duration;

use compsem_training::{
    Classification, Dataset, Evaluation, ModelConfig, Pretext, Runtime, Schedule, SentenceModel,
    Training, VectorSource, WEIGHTS_FILE,
};
use serde_json::{Value, json};

use super::classifier::Inputs;
use super::leaderboard::{Cost, Entrant, Trained};
use super::{Runner, Work, step_folder};
use crate::Error;
use crate::table::{Measurement, percent};

/// How many of the commonest words keep their vectors, for the leaderboard's sentences.
const COMMON_WORDS: usize = 50_000;
const UNTRAINED: &str = "Untrained";

pub(crate) struct NeuralJob {
    pub(crate) inputs: Rc<Inputs>,
    /// The running text of a second task.
    pub(crate) text: Option<Rc<Dataset>>,
    pub(crate) model: ModelConfig,
    pub(crate) schedule: Schedule,
    pub(crate) runtime: Runtime,
}

impl NeuralJob {
    fn training(&self) -> Training<'_> {
        Training {
            dev: Some(&self.inputs.dev),
            extra_words: Some(&self.inputs.test),
            text: self.text.as_deref(),
            model: self.model.clone(),
            schedule: self.schedule.clone(),
            runtime: self.runtime,
            ..Training::new(&self.inputs.train)
        }
    }

    fn folder(&self) -> String {
        let text = self.text.as_deref().map(Dataset::fingerprint);
        step_folder(json!([self.model, self.schedule, self.inputs.fingerprint, text, COMMON_WORDS]))
    }

    fn measure(&self, runner: Runner) -> Result<Measurement, Error> {
        let file = self.inputs.vectors(runner)?;
        let vectors = file.as_deref().map(VectorSource::File);
        let kept_words = file.is_some().then_some(COMMON_WORDS);
        let training = Training { vectors, kept_words, ..self.training() };
        let untrained = training.untrained()?;
        let outcome = runner.train(&self.folder(), training)?;

        let test = &self.inputs.test;
        let before = untrained.evaluate(test)?.value();
        let after = outcome.model.evaluate(test)?;
        let mut run = Measurement::of_run(&outcome, self.schedule.seed, &self.folder());
        run.value = after.value();
        match after {
            Evaluation::Labels(Classification { accuracy, .. }) => {
                run.interval = Some(accuracy.interval());
                run.add(UNTRAINED, percent(before));
                run.add("Majority", percent(test.majority_share()));
            }
            Evaluation::Scores { spearman, mean_squared_error } => {
                run.interval = spearman.map(|rho| rho.interval());
                run.add(UNTRAINED, format!("{before:.3}"));
                run.add("Squared error", format!("{mean_squared_error:.3}"));
            }
            Evaluation::Text { loss, mismatched_loss, .. } => {
                run.value = loss;
                run.add(UNTRAINED, format!("{:.3}", -before));
                run.add("Mismatched", format!("{mismatched_loss:.3}"));
            }
            _ => {}
        }
        if self.model.pretext() == Some(Pretext::Adnet) {
            let [from_untrained, _] = untrained.probe_forms(test, run.seed)?;
            let [from_meaning, from_form] = outcome.model.probe_forms(test, run.seed)?;
            for (heading, probes) in [
                ("Form from meaning", from_meaning),
                ("Form from form", from_form),
                ("Form from untrained meaning", from_untrained),
            ] {
                for (probe, kind) in probes.into_iter().zip(["linear", "hidden layer"]) {
                    run.add(&format!("{heading}, {kind}"), percent(probe.value()));
                }
            }
        }
        Ok(run)
    }
}

impl Work for NeuralJob {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        if runner.stored::<Measurement>(&self.folder()).is_some() {
            return Ok(Duration::ZERO);
        }
        Ok(self.inputs.estimate(runner)? + self.training().estimate()?)
    }

    fn run(&self, runner: Runner) -> Result<Option<Measurement>, Error> {
        runner.cached(&self.folder(), || self.measure(runner)).map(Some)
    }
}

impl Entrant for NeuralJob {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        Work::estimate(self, runner)
    }

    fn train(&self, runner: Runner) -> Result<Trained, Error> {
        let run = runner.cached(&self.folder(), || self.measure(runner))?;
        let folder = runner.results.join(&run.model);
        let model = SentenceModel::load(&folder, self.runtime)?;
        let cost = Cost::OfFiles(vec![folder.join(WEIGHTS_FILE)]);
        let run = Measurement { details: Vec::new(), history: Default::default(), ..run };
        Ok(Trained { encoder: Box::new(model), run, key: Value::Null, cost })
    }
}
