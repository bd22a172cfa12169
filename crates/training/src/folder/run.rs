//! A folder while a run owns it.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use compsem_corpora::Error as FileError;
use compsem_tensor::Adam;
use serde_json::json;

use super::{
    CHECKPOINT, CONFIG, VOCAB, WEIGHTS, header_value, model, read_tensors, restore_weights,
    weights_of, write_tensors,
};
use crate::trainer::Position;
use crate::{Classifier, Error, Schedule};

const RUN_KEY: &str = "run";
const POSITION_KEY: &str = "position";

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
        let can_resume = path.join(CHECKPOINT).exists();
        for file in [WEIGHTS, CONFIG, VOCAB, CHECKPOINT]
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
        model: &mut Classifier,
        adam: &mut Adam,
    ) -> Result<Option<Position>, Error> {
        let path = self.path.join(CHECKPOINT);
        if !path.exists() {
            return Ok(None);
        }
        let file = read_tensors(&path)?;
        if header_value::<String>(&path, &file, RUN_KEY)? != self.fingerprint {
            return Err(Error::Occupied(self.path.to_owned()));
        }
        restore_weights(model, &path, &file)?;
        adam.restore(&file).map_err(|error| FileError::file(&path, error))?;
        Ok(Some(header_value(&path, &file, POSITION_KEY)?))
    }

    pub(crate) fn save_checkpoint(
        &self,
        model: &Classifier,
        adam: &Adam,
        position: &Position,
    ) -> Result<(), Error> {
        let mut file = weights_of(model);
        adam.save(&mut file);
        file.set_metadata(RUN_KEY, json!(self.fingerprint).to_string());
        file.set_metadata(POSITION_KEY, json!(position).to_string());
        Ok(write_tensors(&self.path.join(CHECKPOINT), file)?)
    }

    pub(crate) fn save_model(&self, classifier: &Classifier) -> Result<(), Error> {
        Ok(model::save(self.path, classifier, self.schedule)?)
    }
}
