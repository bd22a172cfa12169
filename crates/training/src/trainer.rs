//! The one training loop.

use std::mem;
use std::time::{Duration, Instant};

use compsem_tensor::Random;
use serde::{Deserialize, Serialize};

use crate::folder::RunFolder;
use crate::objective::{Objective, Step};
use crate::optimiser::Updater;
use crate::{Check, Error, History, Schedule, SentenceModel};

/// How far a run has come.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Progress {
    /// Training examples seen, counting repeats.
    pub done: usize,
    /// How many there will be, unless training stops early.
    pub total: usize,
}

/// With the weights and Adam's moments, all that a run needs to go on exactly as it would have.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Position {
    pub(crate) history: History,
    steps: usize,
    loss_since_check: f64,
    examples_since_check: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reward_baseline: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    compositions: Vec<u8>,
}

pub(crate) struct Trainer<'a> {
    pub(crate) model: SentenceModel,
    pub(crate) position: Position,
    updater: Updater,
    pub(crate) objective: Box<dyn Objective + 'a>,
    schedule: &'a Schedule,
    /// An epoch, and its order of the examples.
    order: Option<(usize, Vec<usize>)>,
}

impl<'a> Trainer<'a> {
    pub(crate) fn new(
        model: SentenceModel,
        objective: Box<dyn Objective + 'a>,
        schedule: &'a Schedule,
    ) -> Self {
        let updater = Updater::new(&model, schedule);
        Self { model, position: Position::default(), updater, objective, schedule, order: None }
    }

    /// Trains from the folder's checkpoint, if it has one, until the schedule says to stop.
    pub(crate) fn run(
        &mut self,
        folder: &mut RunFolder,
        save_every: Duration,
        report: &mut dyn FnMut(Progress),
    ) -> Result<(), Error> {
        if let Some(position) = folder.restore(&mut self.model, &mut self.updater)? {
            self.position = position;
            let verb = if self.is_finished() { "already finished" } else { "resuming" };
            tracing::info!("{verb} at epoch {:.2}", self.model.epochs_done);
            // A kill may have come between a checkpoint and the model that follows it.
            self.save_model_if_best(folder)?;
        }
        if !self.is_finished() {
            folder.begin()?;
        }
        let total = self.objective.examples().saturating_mul(self.schedule.epochs);
        let (mut clock, mut saved) = (Instant::now(), Instant::now());
        while !self.is_finished() {
            report(Progress { done: self.position.history.examples, total });
            self.step()?;
            let checked = self.is_check_due();
            if checked {
                self.check()?;
            }
            self.position.history.seconds +=
                mem::replace(&mut clock, Instant::now()).elapsed().as_secs_f64();
            if checked || saved.elapsed() >= save_every {
                folder.save_checkpoint(&self.model, &self.updater, &self.position)?;
                self.save_model_if_best(folder)?;
                saved = Instant::now();
            }
        }
        Ok(())
    }

    pub(crate) fn step(&mut self) -> Result<(), Error> {
        let (started, examples) = (Instant::now(), self.objective.examples());
        let (epoch, step) = (
            self.position.steps / self.steps_per_epoch(),
            self.position.steps % self.steps_per_epoch(),
        );
        self.order.take_if(|(ordered, _)| *ordered != epoch);
        let (_, order) = self.order.get_or_insert_with(|| {
            let mut order: Vec<usize> = (0..examples).collect();
            if epoch > 0 || !self.schedule.curriculum {
                // Stream zero drew the first weights.
                Random::with_stream(self.schedule.seed, 1 + epoch as u64).shuffle(&mut order);
            }
            (epoch, order)
        });
        let batch =
            order.chunks(self.schedule.batch_size).nth(step).expect("the step is within the epoch");

        let position = &mut self.position;
        let mut context = Step {
            // The epochs' streams count up from the other end.
            random: Random::with_stream(self.schedule.seed, u64::MAX - position.steps as u64),
            baseline: &mut position.reward_baseline,
            node_counts: &mut position.history.node_counts,
            compositions: &mut position.compositions,
        };
        let (loss, word_gradient) =
            self.objective.differentiate(&self.model, batch, &mut context)?;
        let frozen = if self.schedule.freeze_words { self.model.config().word_size } else { 0 };
        let word_gradient = word_gradient.into_update(frozen);
        let rate = self.schedule.rate_at(self.model.epochs_done);
        if !loss.is_finite() || self.updater.step(&word_gradient, rate).is_err() {
            let mut lines: Vec<usize> =
                batch.iter().map(|&example| self.objective.line(example)).collect();
            lines.sort_unstable();
            return Err(Error::Diverged { epoch: epoch + 1, batch: step + 1, lines });
        }
        position.steps += 1;
        position.loss_since_check += loss * batch.len() as f64;
        position.examples_since_check += batch.len();
        position.history.examples += batch.len();
        position.history.step_seconds += started.elapsed().as_secs_f64();
        self.model.epochs_done = position.history.examples as f64 / examples as f64;
        Ok(())
    }

    fn check(&mut self) -> Result<(), Error> {
        let position = &mut self.position;
        let check = Check {
            epochs: self.model.epochs_done,
            train_loss: mem::take(&mut position.loss_since_check)
                / mem::take(&mut position.examples_since_check) as f64,
            dev_score: self.objective.dev_score(&self.model)?,
        };
        position.history.checks.push(check);
        let dev = check
            .dev_score
            .map(|score| format!(", dev {}", self.model.task().show(score)))
            .unwrap_or_default();
        tracing::info!("epoch {:.2}: loss {:.4}{dev}", check.epochs, check.train_loss);
        Ok(())
    }

    fn save_model_if_best(&self, folder: &mut RunFolder) -> Result<(), Error> {
        let is_best =
            self.position.history.best().is_some_and(|best| best.epochs == self.model.epochs_done);
        if is_best { folder.save_model(&self.model) } else { Ok(()) }
    }

    fn steps_per_epoch(&self) -> usize {
        self.objective.examples().div_ceil(self.schedule.batch_size)
    }

    /// Whether the last step ended one of the equal parts into which checks cut an epoch.
    fn is_check_due(&self) -> bool {
        let checks = self.schedule.checks_per_epoch(self.objective.examples());
        let part = |steps: usize| steps * checks / self.steps_per_epoch();
        part(self.position.steps) > part(self.position.steps - 1)
    }

    fn is_finished(&self) -> bool {
        self.position.steps / self.steps_per_epoch() >= self.schedule.epochs
            || self.position.history.has_stalled(self.schedule.patience)
    }
}
