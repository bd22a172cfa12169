//! Putting sentence encoders through the harness.

mod affixes;
pub(crate) mod words;

use std::rc::Rc;
use std::time::Duration;

use compsem_embeddings::{Harness, SentenceEncoder, SentenceTask};
use serde_json::{Value, json};

use super::{Runner, Work, step_folder};
use crate::Error;
use crate::table::Measurement;

/// A sentence encoder that has a row in the leaderboard.
pub(crate) trait Entrant {
    /// The most time that training the encoder can take.
    fn estimate(&self, _: Runner) -> Result<Duration, Error> {
        Ok(Duration::ZERO)
    }

    /// Trains the encoder, unless that is cached.
    fn train(&self, runner: Runner) -> Result<Trained, Error>;

    /// The tasks to score the encoder on, which include the STS benchmark.
    fn tasks(&self) -> &[SentenceTask] {
        &SentenceTask::ALL
    }
}

pub(crate) struct Trained {
    pub(crate) encoder: Box<dyn SentenceEncoder>,
    /// The row without its scores, whose columns will come before this one's `details`.
    pub(crate) run: Measurement,
    /// The part of the scores' cache key that `run`'s model and time do not cover.
    pub(crate) key: Value,
}

pub(crate) struct Entry {
    pub(crate) entrant: Box<dyn Entrant>,
    /// The harness's first task is the STS benchmark.
    pub(crate) harness: Rc<Harness>,
    pub(crate) seed: u64,
}

impl Work for Entry {
    /// Scoring takes seconds.
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        self.entrant.estimate(runner)
    }

    fn run(&self, runner: Runner) -> Result<Option<Measurement>, Error> {
        let Trained { encoder, run, key } = self.entrant.train(runner)?;
        // The time distinguishes a model that was trained again in the same folder.
        let key = json!([run.model, run.seconds, key, self.harness.fingerprint(), self.seed]);
        let (sts, mut details) = runner.cached(&step_folder(key), || {
            let mut scores =
                self.harness.score_only(self.entrant.tasks(), &*encoder, self.seed)?.into_iter();
            let (_, sts) = scores.next().expect("there is a task");
            let pearson = sts.pearson.map(|r| ("STS, Pearson".to_owned(), format!("{r:.3}")));
            let others = scores.map(|(task, score)| (task.to_string(), score.to_string()));
            Ok((sts, Vec::from_iter(pearson.into_iter().chain(others))))
        })?;
        details.extend(run.details);
        Ok(Some(Measurement { value: sts.value, interval: Some(sts.interval), details, ..run }))
    }
}
