//! The state from which a run goes on.

use std::fs;
use std::path::{Path, PathBuf};

use compsem_corpora::Tokeniser;
use compsem_files::Error as FileError;
use compsem_tensor::TensorFile;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::trainer::Trainer;
use crate::config::Rules;
use crate::error::Error;
use crate::model::folder::{
    CALIBRATION_KEY, CHECKPOINT, EPOCHS_KEY, PREVIOUS_CHECKPOINT, check_seal, dense_weights_of,
    header_value, latest_checkpoint, read_tensors, replacement, restore_dense_weights, seal,
    write_tensors,
};
use crate::objectives::State;

const RUN_KEY: &str = "run";
const POSITION_KEY: &str = "position";
const SEALED_KEYS: [&str; 4] = [RUN_KEY, POSITION_KEY, EPOCHS_KEY, CALIBRATION_KEY];

/// The rules of the latest run in `folder`, which that run keeps to its end.
pub(crate) fn rules_to_resume(folder: &Path) -> Rules {
    let latest_first = [CHECKPOINT, PREVIOUS_CHECKPOINT];
    let replacing = latest_first.map(|name| replacement::partial(folder).join(name));
    let in_place = latest_first.map(|name| replacement::locate(folder, name));
    // Resuming reports a checkpoint that cannot be read.
    let readable = replacing.iter().chain(&in_place).find_map(|path| read_tensors(path).ok());
    readable.map_or(Rules::Current, |(_, rules)| rules)
}

/// The tokeniser that must read the data for the run in `folder` to go on, if that run is from a
/// release that had another than today's.
pub fn tokeniser_to_resume(folder: &Path) -> Option<Tokeniser> {
    (rules_to_resume(folder) == Rules::FirstRelease).then_some(Tokeniser::FirstRelease)
}

/// The loop's position and the objective's state, which are stored as one JSON object.
#[derive(Serialize, Deserialize)]
struct StoredPosition<P> {
    #[serde(flatten)]
    position: P,
    #[serde(flatten)]
    objective: State,
}

/// A checkpoint that has passed its checksum.
pub(super) struct Checkpoint {
    path: PathBuf,
    file: TensorFile<'static>,
    pub(super) rules: Rules,
    /// Tells this run's checkpoint from any other's.
    pub(super) fingerprint: String,
}

impl Checkpoint {
    /// Opens the latest checkpoint in `folder`, if there is one.
    pub(super) fn open(folder: &Path) -> Result<Option<Self>, Error> {
        let Some(path) = latest_checkpoint(folder) else { return Ok(None) };
        let has_earlier = path.ends_with(CHECKPOINT) && folder.join(PREVIOUS_CHECKPOINT).exists();
        match Self::read(path) {
            Ok(checkpoint) => Ok(Some(checkpoint)),
            Err(cause) if has_earlier => Err(Error::DamagedCheckpoint(cause)),
            Err(cause) => Err(cause.into()),
        }
    }

    fn read(path: PathBuf) -> Result<Self, FileError> {
        let (file, rules) = read_tensors(&path)?;
        check_seal(&path, &file, &SEALED_KEYS)?;
        let fingerprint = header_value(&path, &file, RUN_KEY)?;
        Ok(Self { path, file, rules, fingerprint })
    }

    pub(super) fn restore(&self, trainer: &mut Trainer) -> Result<(), FileError> {
        let Self { path, file, .. } = self;
        let blame = |error| FileError::file(path, error);
        restore_dense_weights(&mut trainer.model, path, file)?;
        file.copy_into(trainer.model.words.name(), &trainer.model.words).map_err(blame)?;
        trainer.updater.restore(file).map_err(blame)?;
        let StoredPosition { position, objective } = header_value(path, file, POSITION_KEY)?;
        trainer.position = position;
        trainer.objective.restore(objective).map_err(|error| FileError::file(path, error))
    }
}

/// Writes a checkpoint into `folder`, and keeps the one before it.
pub(super) fn save(folder: &Path, fingerprint: &str, trainer: &Trainer) -> Result<(), FileError> {
    let Trainer { model, updater, .. } = trainer;
    let position =
        StoredPosition { position: &trainer.position, objective: trainer.objective.state() };
    let mut file = dense_weights_of(model);
    file.insert(model.words.name(), &model.words);
    updater.save(&mut file);
    file.set_metadata(RUN_KEY, json!(fingerprint).to_string());
    file.set_metadata(POSITION_KEY, json!(position).to_string());
    seal(&mut file, &SEALED_KEYS);
    let path = folder.join(CHECKPOINT);
    if path.exists() {
        fs::rename(&path, folder.join(PREVIOUS_CHECKPOINT)).map_err(FileError::io(&path))?;
    }
    write_tensors(&path, file, model.blueprint.rules)
}
