//! A folder while a run owns it.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use compsem_files::Error as FileError;
use compsem_tensor::TensorFile;
use serde_json::json;

use super::{
    CHECKPOINT, CONFIG, EPOCHS_KEY, PREVIOUS_CHECKPOINT, TARGETS, VOCAB, WEIGHTS, header_value,
    model, read_tensors, restore_weights, weights_of, write_tensors,
};
use crate::optimiser::Updater;
use crate::trainer::Position;
use crate::{Error, Schedule, SentenceModel};

const RUN_KEY: &str = "run";
const POSITION_KEY: &str = "position";
const CHECKSUM_KEY: &str = "crc32";

fn checksum(file: &TensorFile) -> String {
    file.checksum(&[RUN_KEY, POSITION_KEY, EPOCHS_KEY]).to_string()
}

/// A save that failed or was killed leaves only the one before it.
fn latest_checkpoint(folder: &Path) -> Option<PathBuf> {
    [CHECKPOINT, PREVIOUS_CHECKPOINT]
        .map(|name| folder.join(name))
        .into_iter()
        .find(|path| path.exists())
}

fn read_checkpoint(path: &Path) -> Result<TensorFile<'static>, FileError> {
    let file = read_tensors(path)?;
    if file.metadata(CHECKSUM_KEY).is_some_and(|stored| stored != checksum(&file)) {
        return Err(FileError::file(path, "it is damaged: its checksum is wrong"));
    }
    Ok(file)
}

pub(crate) struct RunFolder<'a> {
    path: &'a Path,
    /// Tells this run's checkpoint from any other's.
    fingerprint: String,
    schedule: &'a Schedule,
    /// The system releases it when the process ends, however that happens.
    _lock: File,
}

impl<'a> RunFolder<'a> {
    pub(crate) fn claim(
        path: &'a Path,
        fingerprint: String,
        schedule: &'a Schedule,
        overwrite: bool,
    ) -> Result<Self, Error> {
        fs::create_dir_all(path).map_err(FileError::io(path))?;
        let lock = File::create(path.join(".lock")).map_err(FileError::io(path))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Err(Error::Busy(path.to_owned())),
            // Some cluster file systems have no locks, which is no reason not to train.
            Err(TryLockError::Error(error)) => {
                tracing::warn!("cannot lock {}: {error}", path.display())
            }
            Ok(()) => {}
        }
        let can_resume = latest_checkpoint(path).is_some();
        for file in [WEIGHTS, TARGETS, CONFIG, VOCAB, PREVIOUS_CHECKPOINT, CHECKPOINT]
            .map(|name| path.join(name))
            .iter()
            .filter(|file| file.exists())
        {
            if overwrite {
                fs::remove_file(file).map_err(FileError::io(file))?;
            } else if !can_resume {
                // A run writes its checkpoint first, so these files are not from an interrupted one.
                return Err(Error::Occupied(path.to_owned()));
            }
        }
        Ok(Self { path, fingerprint, schedule, _lock: lock })
    }

    /// Loads the checkpoint, if there is one.
    pub(crate) fn restore(
        &self,
        model: &mut SentenceModel,
        updater: &mut Updater,
    ) -> Result<Option<Position>, Error> {
        let Some(path) = latest_checkpoint(self.path) else { return Ok(None) };
        let file = read_checkpoint(&path).map_err(|cause| {
            let has_earlier =
                path.ends_with(CHECKPOINT) && self.path.join(PREVIOUS_CHECKPOINT).exists();
            if has_earlier { Error::DamagedCheckpoint(cause) } else { cause.into() }
        })?;
        if header_value::<String>(&path, &file, RUN_KEY)? != self.fingerprint {
            return Err(Error::Occupied(self.path.to_owned()));
        }
        restore_weights(model, &path, &file)?;
        updater.restore(&file).map_err(|error| FileError::file(&path, error))?;
        Ok(Some(header_value(&path, &file, POSITION_KEY)?))
    }

    pub(crate) fn save_checkpoint(
        &self,
        model: &SentenceModel,
        updater: &Updater,
        position: &Position,
    ) -> Result<(), Error> {
        let mut file = weights_of(model);
        updater.save(&mut file);
        file.set_metadata(RUN_KEY, json!(self.fingerprint).to_string());
        file.set_metadata(POSITION_KEY, json!(position).to_string());
        file.set_metadata(CHECKSUM_KEY, checksum(&file));
        let path = self.path.join(CHECKPOINT);
        if path.exists() {
            fs::rename(&path, self.path.join(PREVIOUS_CHECKPOINT)).map_err(FileError::io(&path))?;
        }
        Ok(write_tensors(&path, file)?)
    }

    pub(crate) fn save_model(&self, classifier: &SentenceModel) -> Result<(), Error> {
        Ok(model::save(self.path, classifier, self.schedule)?)
    }
}
