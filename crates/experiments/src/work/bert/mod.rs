//! Kovaleva et al.'s (2019) experiments: fine-tuning a BERT, and looking at what that did to its heads.

mod attention;
mod heads_off;

use std::rc::Rc;
use std::time::Duration;

pub(crate) use attention::{LayerChange, PatternShare, Texts};
use compsem_tensor::Random;
use compsem_training::{ClassWeights, ModelConfig, Training, encoders, remove_checkpoints};
pub(crate) use heads_off::{HeadsOff, Off};
use serde::Serialize;
use serde_json::json;

use super::classifier::{Inputs, with_each_seed, with_test_score};
use super::pretrained::Pretrained;
use super::{Runner, Work, step_folder};
use crate::Error;
use crate::table::{Measurement, Metric};

/// The three columns of Kovaleva et al.'s table.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) enum Regime {
    /// The pretrained model under a classifier that has not been trained.
    Pretrained,
    /// The same shape with random weights, trained as if it were being fine-tuned.
    Random,
    FineTuned,
}

/// Fine-tunes a model with the defaults of `compsem train`, on consecutive seeds.
#[derive(Clone)]
pub(crate) struct FineTuning {
    pub(crate) model: Pretrained,
    pub(crate) inputs: Rc<Inputs>,
    pub(crate) metric: Metric,
    pub(crate) regime: Regime,
    /// In place of the default number.
    pub(crate) epochs: Option<usize>,
    pub(crate) seed: u64,
    pub(crate) runs: usize,
}

impl FineTuning {
    fn seeds(&self) -> impl Iterator<Item = u64> {
        (0..self.runs as u64).map(|run| self.seed.wrapping_add(run))
    }

    fn folder(&self, seed: u64) -> Result<String, Error> {
        let Self { model, inputs, regime, epochs, .. } = self;
        let backend = model.runtime.backend();
        Ok(step_folder(json!([model.key()?, inputs.fingerprint, regime, epochs, seed, backend])))
    }

    fn training(&self, seed: u64) -> Result<Training<'_>, Error> {
        let mut bert = self.model.load()?;
        if self.regime == Regime::Random {
            bert.randomise(&mut Random::with_stream(seed, 1));
        }
        let mut training = Training {
            dev: Some(&self.inputs.dev),
            model: ModelConfig::new(&encoders::BERT),
            runtime: self.model.runtime,
            ..Training::new(&self.inputs.train)
        };
        training.use_pretrained(compsem_training::Pretrained::Bert(bert.into()).into());
        training.schedule.seed = seed;
        training.schedule.epochs = self.epochs.unwrap_or(training.schedule.epochs);
        training.schedule.class_weights = ClassWeights::Equal;
        Ok(training)
    }

    fn run_one(&self, seed: u64, folder: &str, runner: Runner) -> Result<Measurement, Error> {
        let training = self.training(seed)?;
        let test = &self.inputs.test;
        if self.regime == Regime::Pretrained {
            return with_test_score(Measurement::of_seed(seed), &training.untrained()?, test);
        }
        let outcome = runner.train(folder, training)?;
        let run =
            with_test_score(Measurement::of_run(&outcome, seed, folder), &outcome.model, test)?;
        // They are six times the size of the model.
        remove_checkpoints(&runner.results.join(folder))?;
        Ok(run)
    }

    fn run_all(&self, runner: Runner) -> Result<Vec<Measurement>, Error> {
        let run = |seed| {
            let folder = self.folder(seed)?;
            runner.cached(&folder, || self.run_one(seed, &folder, runner))
        };
        self.seeds().map(run).collect()
    }
}

impl Work for FineTuning {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        let folders: Vec<String> =
            self.seeds().map(|seed| self.folder(seed)).collect::<Result<_, _>>()?;
        let pending =
            folders.iter().filter(|folder| runner.stored::<Measurement>(folder).is_none());
        match pending.count() {
            pending @ 1.. if self.regime != Regime::Pretrained => {
                Ok(self.training(self.seed)?.estimate()? * pending as u32)
            }
            _ => Ok(Duration::ZERO),
        }
    }

    fn run(&self, runner: Runner) -> Result<Option<Measurement>, Error> {
        Ok(with_each_seed(&self.run_all(runner)?, self.metric))
    }
}
