//! Putting sentence encoders through the harness.

mod affixes;
pub(crate) mod words;

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use compsem_embeddings::{Harness, SentenceEncoder, SentenceTask};
use serde_json::{Value, json};

use super::{Report, Work, cached, step_folder};
use crate::Error;
use crate::table::Measurement;

/// What stands behind a row of the leaderboard.
pub(crate) trait Entrant {
    /// The most time that its training can take.
    fn estimate(&self, results: &Path) -> Result<Duration, Error>;

    /// Trains it, unless that is cached.
    fn train(&self, results: &Path, report: Report) -> Result<Trained, Error>;

    /// The tasks that it has time for, which include the STS benchmark.
    fn tasks(&self) -> &[SentenceTask] {
        &SentenceTask::ALL
    }
}

pub(crate) struct Trained {
    pub(crate) encoder: Box<dyn SentenceEncoder>,
    /// All but the scores. Its `details` follow theirs.
    pub(crate) run: Measurement,
    /// Whatever decides the vectors besides `run`'s model and time, by which the scores are cached.
    pub(crate) key: Value,
}

pub(crate) struct Entry {
    pub(crate) entrant: Box<dyn Entrant>,
    /// It has the STS benchmark, which comes first.
    pub(crate) harness: Rc<Harness>,
    pub(crate) seed: u64,
}

impl Work for Entry {
    /// Scoring takes seconds.
    fn estimate(&self, results: &Path) -> Result<Duration, Error> {
        self.entrant.estimate(results)
    }

    fn run(&self, results: &Path, report: Report) -> Result<Option<Measurement>, Error> {
        let Trained { encoder, run, key } = self.entrant.train(results, report)?;
        // The time tells a model that was trained again from its namesake.
        let key = json!([run.model, run.seconds, key, self.harness.fingerprint(), self.seed]);
        let (sts, mut details) = cached(&results.join(step_folder(key)), || {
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
