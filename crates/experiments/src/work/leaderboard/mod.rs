//! Putting sentence encoders through the harness.

mod affixes;
pub(crate) mod distilled;
pub(crate) mod lexicon;
pub(crate) mod rival;
pub(crate) mod words;

use std::fs;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use compsem_embeddings::{Harness, SentenceEncoder, SentenceTask};
use compsem_files::Error as FileError;
use serde_json::{Value, json};

use super::{Runner, Work, step_folder};
use crate::Error;
use crate::table::{Measurement, grouped};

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
    pub(crate) cost: Cost,
}

/// Where a row's size and speed come from.
pub(crate) enum Cost {
    /// The size is that of these files, and the speed is timed as the harness encodes.
    OfFiles(Vec<PathBuf>),
    /// Another program encoded the sentences, and measured both.
    Reported { bytes: u64, sentences_per_second: f64 },
}

impl Cost {
    /// The columns. `timed` is the speed that the harness saw.
    fn cells(&self, timed: f64) -> Result<[(String, String); 2], Error> {
        let (bytes, speed) = match self {
            Self::OfFiles(files) => {
                let size =
                    |file: &PathBuf| Ok(fs::metadata(file).map_err(FileError::io(file))?.len());
                (files.iter().map(size).sum::<Result<u64, Error>>()?, timed)
            }
            &Self::Reported { bytes, sentences_per_second } => (bytes, sentences_per_second),
        };
        Ok([
            ("Size, MB".to_owned(), format!("{:.1}", bytes as f64 / 1e6)),
            ("Sentences a second".to_owned(), grouped(speed.round() as usize)),
        ])
    }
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
        let Trained { encoder, run, key, cost } = self.entrant.train(runner)?;
        // The time distinguishes a model that was trained again in the same folder.
        let key = json!([run.model, run.seconds, key, self.harness.fingerprint(), self.seed]);
        let (sts, mut details) = runner.cached(&step_folder(key), || {
            let totals = Mutex::new((0, Duration::ZERO));
            let timed = |sentences: &[&str]| {
                let started = Instant::now();
                let vectors = encoder.encode(sentences);
                let (count, time) =
                    &mut *totals.lock().expect("nothing panics while it holds the lock");
                *count += sentences.len();
                *time += started.elapsed();
                vectors
            };
            let mut scores =
                self.harness.score_only(self.entrant.tasks(), &timed, self.seed)?.into_iter();
            let (count, time) =
                totals.into_inner().expect("nothing panics while it holds the lock");
            let costs = cost.cells(count as f64 / time.as_secs_f64())?;
            let (_, sts) = scores.next().expect("there is a task");
            let pearson = sts.pearson.map(|r| ("STS, Pearson".to_owned(), format!("{r:.3}")));
            let others = scores.map(|(task, score)| (task.to_string(), score.to_string()));
            Ok((sts, Vec::from_iter(pearson.into_iter().chain(others).chain(costs))))
        })?;
        details.extend(run.details);
        Ok(Some(Measurement { value: sts.value, interval: Some(sts.interval), details, ..run }))
    }
}
