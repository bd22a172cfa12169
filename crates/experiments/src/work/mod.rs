//! The work behind a row, and the cache of finished steps.

pub(crate) mod ablation;
pub(crate) mod categorial;
pub(crate) mod classifier;
pub(crate) mod dictionary;
pub(crate) mod leaderboard;
pub(crate) mod neural;
pub(crate) mod parsed_dev;
pub(crate) mod pretrained;
pub(crate) mod sentence_models;
pub(crate) mod vectors;

use std::fs;
use std::path::Path;
use std::time::Duration;

use compsem_files::{Error as FileError, write_atomically};
use compsem_training::{Error as TrainingError, Outcome, Training};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::Error;
use crate::table::{Measurement, Row, Table};

const FORMAT_VERSION: u32 = 1;

/// Hears a step's name, how many of its items are done, and how many there are.
pub(crate) type Report<'a> = &'a mut (dyn FnMut(&str, usize, usize) + Send);

pub(crate) trait Work {
    /// The most time that it can take. Work that rows share is counted by the first to be asked.
    fn estimate(&self, results: &Path) -> Result<Duration, Error>;

    /// `None` if nothing could be measured.
    fn run(&self, results: &Path, report: Report) -> Result<Option<Measurement>, Error>;
}

/// The work behind a whole table, or several that share it.
pub(crate) trait Experiment {
    /// The most time that it can take.
    fn estimate(&self, results: &Path) -> Result<Duration, Error>;

    fn run(self: Box<Self>, results: &Path, report: Report) -> Result<Vec<Table>, Error>;
}

/// A table whose rows are independent.
impl Experiment for Table<Box<dyn Work>> {
    fn estimate(&self, results: &Path) -> Result<Duration, Error> {
        self.rows.iter().flat_map(|row| &row.ours).map(|work| work.estimate(results)).sum()
    }

    fn run(self: Box<Self>, results: &Path, report: Report) -> Result<Vec<Table>, Error> {
        let Table { name, title, metric, note, rows: planned, figures } = *self;
        let mut rows = Vec::new();
        for Row { system, published, data, ours } in planned {
            let result = ours.map(|work| work.run(results, report)).transpose()?;
            let data = if matches!(result, Some(None)) {
                format!("{data}; too few of the set's words have vectors")
            } else {
                data
            };
            rows.push(Row { system, published, data, ours: result.flatten() });
        }
        Ok(vec![Table { name, title, metric, note, rows, figures }])
    }
}

/// Runs `training` in the step's `folder`.
fn train_in(
    results: &Path,
    folder: &str,
    mut training: Training,
    report: Report,
) -> Result<Outcome, Error> {
    let name = format!("{}, seed {}", training.model.encoder.name, training.schedule.seed);
    tracing::info!("training {name} in {folder}");
    let mut train = |training: &Training| {
        training.run(&results.join(folder), |progress| report(&name, progress.done, progress.total))
    };
    Ok(match train(&training) {
        // Word vectors that were trained again differ from those under the checkpoint.
        Err(TrainingError::Occupied(_)) => {
            training.overwrite = true;
            train(&training)
        }
        outcome => outcome,
    }?)
}

/// A step's folder within the results, named by a hash of its settings and inputs.
fn step_folder(key: Value) -> String {
    let key = json!([env!("CARGO_PKG_VERSION"), key]).to_string();
    format!("cache/{}", hex::encode(&Sha256::digest(key)[..8]))
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format_version: u32,
    result: T,
}

/// A result that cannot be read is computed again.
fn stored<T: DeserializeOwned>(folder: &Path) -> Option<T> {
    let stored: Stored<T> =
        serde_json::from_slice(&fs::read(folder.join("result.json")).ok()?).ok()?;
    (stored.format_version == FORMAT_VERSION).then_some(stored.result)
}

fn cached<T: Serialize + DeserializeOwned>(
    folder: &Path,
    compute: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    if let Some(result) = stored(folder) {
        return Ok(result);
    }
    fs::create_dir_all(folder).map_err(FileError::io(folder))?;
    let stored = Stored { format_version: FORMAT_VERSION, result: compute()? };
    write_atomically(&folder.join("result.json"), format!("{:#}\n", json!(stored)).as_bytes())?;
    Ok(stored.result)
}
