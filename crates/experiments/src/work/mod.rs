//! The work that measures a row, and the cache of finished steps.

pub(crate) mod ablation;
pub(crate) mod bert;
pub(crate) mod categorial;
pub(crate) mod classifier;
pub(crate) mod dictionary;
pub(crate) mod kanji;
pub(crate) mod leaderboard;
pub(crate) mod neural;
pub(crate) mod nonces;
pub(crate) mod other_test;
pub(crate) mod parsed_dev;
pub(crate) mod parsers;
pub(crate) mod pretrained;
pub(crate) mod rewrites;
pub(crate) mod sentence_models;
pub(crate) mod syntax;
pub(crate) mod two_regimes;
pub(crate) mod vectors;

use std::path::Path;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};
use std::{env, fs};

use compsem_datasets::file_sha256;
use compsem_files::{Error as FileError, Lock, write_atomically};
use compsem_tensor::{CancelFlag, Progress};
use compsem_training::{Error as TrainingError, Outcome, Training};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::Error;
use crate::table::{Measurement, Row, Table};

const FORMAT_VERSION: u32 = 2;
/// Ends the description of the data of a row that could not be scored.
const TOO_FEW_WORDS: &str = "; too few of the set's words have vectors";

/// The work that measures one row.
pub(crate) trait Work {
    /// The most time that the work can take, or zero if that is only seconds. A step that several
    /// rows share is counted by the first row that is asked.
    fn estimate(&self, _: Runner) -> Result<Duration, Error> {
        Ok(Duration::ZERO)
    }

    /// Returns `None` if nothing could be measured.
    fn run(&self, runner: Runner) -> Result<Option<Measurement>, Error>;
}

/// Lets rows of different kinds share a table.
impl Work for Box<dyn Work> {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        (**self).estimate(runner)
    }

    fn run(&self, runner: Runner) -> Result<Option<Measurement>, Error> {
        (**self).run(runner)
    }
}

/// The trivial baseline: always the commonest label of a test set, or its commonest answer.
pub(crate) struct Majority(pub(crate) Rc<classifier::Inputs>);

impl Work for Majority {
    fn run(&self, _: Runner) -> Result<Option<Measurement>, Error> {
        Ok(Measurement::default().of_hits(&self.0.test.majority_hits()))
    }
}

/// The work that measures a whole table, or several tables together.
pub(crate) trait Experiment {
    /// The most time that the work can take.
    fn estimate(&self, runner: Runner) -> Result<Duration, Error>;

    fn run(&self, runner: Runner) -> Result<Vec<Table>, Error>;
}

pub(crate) type Plan = Box<dyn Experiment>;

impl<W: Work> Row<W> {
    fn measure(&self, runner: Runner) -> Result<Row, Error> {
        runner.cancel.check()?;
        let Some(work) = &self.ours else { return Ok(self.with_result(None)) };
        let mut row = self.with_result(work.run(runner)?);
        if row.ours.is_none() {
            row.data += TOO_FEW_WORDS;
        }
        Ok(row)
    }
}

impl<W: Work> Table<W> {
    pub(crate) fn measure(&self, runner: Runner) -> Result<Table, Error> {
        let rows = self.rows.iter().map(|row| row.measure(runner)).collect::<Result<_, _>>()?;
        let table = Table::new(self.name, self.title, self.metric, &self.note, rows);
        Ok(Table { place: self.place, ..table })
    }
}

/// A table whose rows are independent.
impl<W: Work> Experiment for Table<W> {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        self.filled().map(|work| work.estimate(runner)).sum()
    }

    fn run(&self, runner: Runner) -> Result<Vec<Table>, Error> {
        Ok(vec![self.measure(runner)?])
    }
}

/// Tables that end in rows of another kind of work.
pub(crate) struct Extended<W> {
    pub(crate) tables: Plan,
    /// The rows to add to the first table, to the second, and so on.
    pub(crate) rows: Vec<Vec<Row<W>>>,
}

impl<W: Work> Experiment for Extended<W> {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        let added = self.rows.iter().flatten().flat_map(|row| &row.ours);
        added.map(|work| work.estimate(runner)).chain([self.tables.estimate(runner)]).sum()
    }

    fn run(&self, runner: Runner) -> Result<Vec<Table>, Error> {
        let mut tables = self.tables.run(runner)?;
        for (table, rows) in tables.iter_mut().zip(&self.rows) {
            for row in rows {
                table.rows.push(row.measure(runner)?);
            }
        }
        Ok(tables)
    }
}

/// A checksum of the running program, so that no other code's results pass for its own.
static PROGRAM: LazyLock<String> = LazyLock::new(|| {
    let checksum = env::current_exe().ok().and_then(|program| file_sha256(&program).ok());
    // A program that cannot be read shares its results with no other run.
    checksum.unwrap_or_else(|| format!("{:?}", SystemTime::now()))
});

/// A step's folder within the results, named by a hash of the program, the settings and the inputs.
pub(crate) fn step_folder(key: Value) -> String {
    let key = json!([*PROGRAM, key]).to_string();
    format!("cache/{}", hex::encode(&Sha256::digest(key)[..8]))
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format_version: u32,
    result: T,
}

/// Runs steps, each in its own folder, and caches their results.
#[derive(Clone, Copy)]
pub(crate) struct Runner<'a> {
    /// The folder that the steps' folders are relative to.
    pub(crate) results: &'a Path,
    pub(crate) cancel: &'a CancelFlag,
    /// Called with the name of the step that is running.
    pub(crate) on_progress: &'a (dyn Fn(&str, Progress) + Sync),
}

impl Runner<'_> {
    /// The result of a finished step. One that cannot be read counts as unfinished.
    fn stored<T: DeserializeOwned>(self, folder: &str) -> Option<T> {
        let bytes = fs::read(self.results.join(folder).join("result.json")).ok()?;
        let stored: Stored<T> = serde_json::from_slice(&bytes).ok()?;
        (stored.format_version == FORMAT_VERSION).then_some(stored.result)
    }

    /// The step's stored result, or else that of `compute`, which is then stored.
    fn cached<T: Serialize + DeserializeOwned>(
        self,
        folder: &str,
        compute: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.cancel.check()?;
        if let Some(result) = self.stored(folder) {
            return Ok(result);
        }
        let path = self.results.join(folder);
        fs::create_dir_all(&path).map_err(FileError::io(&path))?;
        // Runs of other tables may share the folder, and one of them may be on this step.
        let _lock = Lock::wait(&path.join("step.lock"))?;
        if let Some(result) = self.stored(folder) {
            return Ok(result);
        }
        let stored = Stored { format_version: FORMAT_VERSION, result: compute()? };
        write_atomically(&path.join("result.json"), format!("{:#}\n", json!(stored)).as_bytes())?;
        Ok(stored.result)
    }

    /// Trains a sentence model in the step's `folder`.
    fn train(self, folder: &str, training: Training) -> Result<Outcome, Error> {
        let training = Training { cancel: self.cancel.clone(), ..training };
        let name = format!("{}, seed {}", training.model.encoder.name, training.schedule.seed);
        tracing::info!("training {name} in {folder}");
        let folder = self.results.join(folder);
        let on_progress = |progress| (self.on_progress)(&name, progress);
        match training.run(&folder, on_progress) {
            // Word vectors that were trained again differ from those under the checkpoint.
            Err(TrainingError::Occupied(_)) => {
                Ok(Training { overwrite: true, ..training }.run(&folder, on_progress)?)
            }
            outcome => Ok(outcome?),
        }
    }
}
