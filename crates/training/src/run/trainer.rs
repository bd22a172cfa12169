//! The one training loop.

use std::mem;
use std::time::{Duration, Instant};

use compsem_tensor::{CancelFlag, Progress, Random};
use serde::{Deserialize, Serialize};

use super::balance::Balance;
use super::updater::Updater;
use super::{Check, History};
use crate::config::{DevMetric, Rules, Schedule};
use crate::data::{Dataset, Example};
use crate::duration::rounded;
use crate::error::Error;
use crate::model::{SentenceModel, Task};
use crate::objectives::{BatchLoss, Objective};

/// The steps of this long give the estimate of the run's time.
const WARM_UP: Duration = Duration::from_secs(2);

/// Where the loop is in its run.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Position {
    pub(crate) history: History,
    steps: usize,
    loss_since_check: f64,
    examples_since_check: usize,
}

pub(crate) struct Trainer<'a> {
    pub(crate) model: SentenceModel,
    pub(crate) position: Position,
    pub(crate) updater: Updater,
    pub(crate) objective: Box<dyn Objective + 'a>,
    schedule: &'a Schedule,
    dev: Option<&'a Dataset>,
    pub(crate) balance: Balance,
    /// An epoch, and its order of the examples.
    order: Option<(usize, Vec<usize>)>,
}

impl<'a> Trainer<'a> {
    pub(crate) fn new(
        model: SentenceModel,
        objective: Box<dyn Objective + 'a>,
        schedule: &'a Schedule,
        dev: Option<&'a Dataset>,
        balance: Balance,
    ) -> Self {
        let updater = Updater::new(&model, schedule);
        let position = Position::default();
        Self { model, position, updater, objective, schedule, dev, balance, order: None }
    }

    /// Trains until the schedule says to stop. It calls `save` after each check, whenever
    /// `save_every` has passed, and before it gives way to `cancel`.
    pub(crate) fn run(
        &mut self,
        cancel: &CancelFlag,
        save_every: Duration,
        mut save: impl FnMut(&Self) -> Result<(), Error>,
        mut report: impl FnMut(Progress),
    ) -> Result<(), Error> {
        let total = self.objective.examples().len().saturating_mul(self.schedule.epochs);
        let mut clock = Instant::now();
        let mut saved = Instant::now();
        // When this call began and how far the run had come, until the time is estimated.
        let mut unestimated = Some((Instant::now(), self.position.history.examples));
        while !self.is_finished() {
            report(Progress { done: self.position.history.examples, total });
            if let Err(cancelled) = cancel.check() {
                save(self)?;
                return Err(cancelled.into());
            }
            self.step()?;
            let is_check_due = self.is_check_due();
            let is_warm =
                |(start, _): &mut (Instant, _)| is_check_due || start.elapsed() >= WARM_UP;
            if let Some((start, examples)) = unestimated.take_if(is_warm) {
                let done = self.position.history.examples - examples;
                self.log_estimate(self.epoch_seconds(done, start.elapsed()));
            }
            if is_check_due {
                self.check()?;
            }
            self.position.history.seconds +=
                mem::replace(&mut clock, Instant::now()).elapsed().as_secs_f64();
            if is_check_due || saved.elapsed() >= save_every {
                save(self)?;
                saved = Instant::now();
            }
        }
        Ok(())
    }

    pub(crate) fn step(&mut self) -> Result<(), Error> {
        let started = Instant::now();
        let examples = self.objective.examples().len();
        let epoch = self.position.steps / self.steps_per_epoch();
        let step = self.position.steps % self.steps_per_epoch();
        let all_steps = self.steps_per_epoch() as f64 * self.schedule.epochs as f64;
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
        let share = (position.steps as f64 + 0.5) / all_steps;
        // The epochs' streams count up from the other end.
        let mut random = Random::with_stream(self.schedule.seed, u64::MAX - position.steps as u64);
        let BatchLoss { loss, word_gradient, node_counts } =
            self.objective.differentiate(&self.model, batch, &mut random)?;
        let frozen = if self.schedule.freeze_words { self.model.config().word_size } else { 0 };
        let word_gradient = word_gradient.into_update(frozen);
        let rate = self.schedule.rate_at(self.model.epochs_done, share);
        if !loss.is_finite() || self.updater.step(&word_gradient, rate).is_err() {
            let mut lines: Vec<usize> =
                batch.iter().map(|&at| self.objective.examples()[at].line).collect();
            lines.sort_unstable();
            return Err(Error::Diverged { epoch: epoch + 1, batch: step + 1, lines });
        }
        position.steps += 1;
        if let Some(counts) = node_counts {
            position.history.node_counts =
                Some(position.history.node_counts.unwrap_or_default() + counts);
        }
        position.loss_since_check += loss * batch.len() as f64;
        position.examples_since_check += batch.len();
        position.history.examples += batch.len();
        position.history.step_seconds += started.elapsed().as_secs_f64();
        self.model.epochs_done = position.history.examples as f64 / examples as f64;
        Ok(())
    }

    /// The seconds of an epoch with its checks, if the last `timed` examples took `time`.
    pub(crate) fn epoch_seconds(&self, timed: usize, time: Duration) -> f64 {
        let examples = self.objective.examples();
        let done = self.position.history.examples;
        let mut seconds_per_example = time.as_secs_f64() / timed as f64;
        // A curriculum's first examples are no fair sample: they are often the shortest.
        if self.schedule.curriculum && done <= examples.len() {
            seconds_per_example *=
                mean_length(examples) / mean_length(&examples[done - timed..done]);
        }
        let checks = self.schedule.checks_per_epoch(examples.len());
        // Scoring is the forward third of a step.
        let work = examples.len() + self.dev.map_or(0, Dataset::len) * checks / 3;
        seconds_per_example * work as f64
    }

    fn log_estimate(&self, epoch_seconds: f64) {
        let time = |epochs: f64| {
            rounded(Duration::try_from_secs_f64(epoch_seconds * epochs).unwrap_or(Duration::MAX))
        };
        let epochs = self.schedule.epochs;
        let rest = time(epochs as f64 - self.model.epochs_done);
        let stop = if self.dev.is_some() { ", unless dev stops improving" } else { "" };
        tracing::info!("an epoch takes about {}: {rest} to the end of {epochs}{stop}", time(1.0));
    }

    fn check(&mut self) -> Result<(), Error> {
        let scores = self.dev.map(|dev| self.score(dev)).transpose()?;
        let dev_score = scores.map(|(score, _)| score);
        let dev_accuracy = scores.and_then(|(_, accuracy)| accuracy);
        let position = &mut self.position;
        let examples = mem::take(&mut position.examples_since_check);
        let train_loss = mem::take(&mut position.loss_since_check) / examples as f64;
        let epochs = self.model.epochs_done;
        position.history.checks.push(Check { epochs, train_loss, dev_score, dev_accuracy });
        let show = |score| format!(", dev {}", self.model.task().show(score, self.balance.metric));
        let dev = dev_score.map(show).unwrap_or_default();
        tracing::info!("epoch {epochs:.2}: loss {train_loss:.4}{dev}");
        Ok(())
    }

    /// The score on dev, and a classifier's accuracy if that is not its score. A classifier is
    /// calibrated first, which a run of the first release never was.
    fn score(&mut self, dev: &Dataset) -> Result<(f64, Option<f64>), Error> {
        if self.model.task() != Task::Labels {
            return Ok((self.model.evaluate(dev)?.value(), None));
        }
        let Balance { weights, metric, matches_shares } = &self.balance;
        let logits = if self.model.blueprint.rules == Rules::FirstRelease {
            self.model.logits(dev)?
        } else {
            self.model.calibrate(dev, weights.as_deref().filter(|_| *matches_shares))?
        };
        let result = self.model.classification(dev, &logits)?.expect("dev has an example");
        let accuracy = (*metric != DevMetric::Accuracy).then(|| result.accuracy.value());
        Ok((result.value(*metric), accuracy))
    }

    /// Whether the weights are those of the best check so far.
    pub(crate) fn is_best(&self) -> bool {
        self.position.history.best().is_some_and(|best| best.epochs == self.model.epochs_done)
    }

    fn steps_per_epoch(&self) -> usize {
        self.objective.examples().len().div_ceil(self.schedule.batch_size)
    }

    /// Whether the last step ended one of the equal parts into which checks cut an epoch.
    fn is_check_due(&self) -> bool {
        let checks = self.schedule.checks_per_epoch(self.objective.examples().len());
        let part = |steps: usize| steps * checks / self.steps_per_epoch();
        part(self.position.steps) > part(self.position.steps - 1)
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.position.steps / self.steps_per_epoch() >= self.schedule.epochs
            || self.position.history.has_stalled(self.schedule.patience)
    }
}

/// The mean number of tokens in an example.
fn mean_length(examples: &[&Example]) -> f64 {
    let tokens = examples.iter().flat_map(|example| example.words()).count();
    tokens as f64 / examples.len() as f64
}
