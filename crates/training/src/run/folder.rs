//! A folder while a run owns it.

use std::fs;
use std::path::{Path, PathBuf};

use compsem_files::{Error as FileError, Lock, OutputGate, write_atomically};

use super::checkpoint::{self, Checkpoint};
use super::trainer::Trainer;
use crate::config::Rules;
use crate::error::Error;
use crate::model::folder::{
    ModelWriter, RESULT_FILE, SETTINGS_FILE, TRAINED_FILES, WEIGHTS_FILE, file_names,
    latest_checkpoint, ownership, replacement,
};

pub(crate) struct RunFolder<'a> {
    folder: &'a Path,
    /// Where the run writes: the folder or, while it replaces another run, a subfolder.
    place: PathBuf,
    /// The hash that tells this run's checkpoint from any other's.
    fingerprint: String,
    checkpoint: Option<Checkpoint>,
    writer: ModelWriter,
    /// The system releases the lock when the process ends, however that happens.
    _lock: Lock,
}

impl<'a> RunFolder<'a> {
    /// Locks a folder that has passed [`check_folder`](crate::check_folder), and finds the run's
    /// checkpoint in it.
    pub(crate) fn claim(
        folder: &'a Path,
        fingerprint: String,
        overwrite: bool,
        writer: ModelWriter,
    ) -> Result<Self, Error> {
        let lock = ownership::lock(folder)?;
        ownership::remove_temporary_files(folder)?;
        let partial = replacement::partial(folder);
        if overwrite || latest_checkpoint(&partial).is_none() {
            replacement::remove(&partial)?;
        }
        let (place, checkpoint) = find_place(folder, &fingerprint, overwrite)?;
        fs::create_dir_all(&place).map_err(FileError::io(&place))?;
        Ok(Self { folder, place, fingerprint, checkpoint, writer, _lock: lock })
    }

    /// Refuses a disk on which the run's files cannot take `bytes` in all.
    pub(crate) fn check_room(&self, bytes: usize) -> Result<(), FileError> {
        let size = |name| fs::metadata(self.place.join(name)).map_or(0, |file| file.len());
        let written: u64 = file_names().map(size).sum();
        let needed = (bytes as u64).saturating_sub(written);
        OutputGate::default().admit_sized(&self.place.join(WEIGHTS_FILE), needed)
    }

    /// Brings `trainer` to the folder's checkpoint, if there is one, and stores the `settings` if the
    /// run has steps left to take.
    pub(crate) fn resume(
        &mut self,
        trainer: &mut Trainer,
        settings: Option<&str>,
    ) -> Result<(), Error> {
        if let Some(checkpoint) = self.checkpoint.take() {
            checkpoint.restore(trainer)?;
            let verb = if trainer.is_finished() { "already finished" } else { "resuming" };
            tracing::info!("{verb} at epoch {:.2}", trainer.model.epochs_done);
            // A kill may have come between a checkpoint and the model that follows it.
            self.save_model_if_best(trainer)?;
        }
        if trainer.is_finished() {
            return Ok(());
        }
        let result = self.place.join(RESULT_FILE);
        if result.exists() {
            fs::remove_file(&result).map_err(FileError::io(&result))?;
        }
        if let Some(settings) = settings {
            write_atomically(&self.place.join(SETTINGS_FILE), settings.as_bytes())?;
        }
        Ok(())
    }

    /// Writes a checkpoint, and the model too if it is the best so far.
    pub(crate) fn save(&mut self, trainer: &Trainer) -> Result<(), Error> {
        checkpoint::save(&self.place, &self.fingerprint, trainer)?;
        self.save_model_if_best(trainer)
    }

    fn save_model_if_best(&mut self, trainer: &Trainer) -> Result<(), Error> {
        if trainer.is_best() {
            self.writer.save(&self.place, &trainer.model)?;
        }
        Ok(())
    }

    /// Puts a run that has ended in the place of the one that it replaces, if there is one.
    pub(crate) fn finish(self) -> Result<(), Error> {
        if self.is_replacing() {
            replacement::commit(self.folder)?;
        }
        Ok(())
    }

    fn is_replacing(&self) -> bool {
        self.place != self.folder
    }
}

impl Drop for RunFolder<'_> {
    /// A replacement that failed before its first checkpoint leaves nothing to go on from.
    fn drop(&mut self) {
        if self.is_replacing() && latest_checkpoint(&self.place).is_none() {
            let _ = replacement::remove(&self.place);
        }
    }
}

/// Where the run is to write, and the checkpoint that it has there.
fn find_place(
    folder: &Path,
    fingerprint: &str,
    overwrite: bool,
) -> Result<(PathBuf, Option<Checkpoint>), Error> {
    let partial = replacement::partial(folder);
    let is_own = |checkpoint: &Checkpoint| checkpoint.fingerprint == fingerprint;
    if let Some(checkpoint) = Checkpoint::open(&partial)?.filter(is_own) {
        return Ok((partial, Some(checkpoint)));
    }
    let is_occupied = TRAINED_FILES.iter().any(|name| folder.join(name).exists());
    if !is_occupied && (overwrite || !partial.exists()) {
        return Ok((folder.to_owned(), None));
    }
    if overwrite {
        return Ok((partial, None));
    }
    match Checkpoint::open(folder)? {
        Some(checkpoint) if is_own(&checkpoint) => Ok((folder.to_owned(), Some(checkpoint))),
        // This run was set up by the replacement's rules, so its fingerprint proves nothing.
        Some(checkpoint) if checkpoint.rules == Rules::FirstRelease && partial.exists() => {
            let problem = "it holds another run, which was to replace the model: resume that run, \
                           or delete this subfolder to go on with the model's own";
            Err(FileError::file(&partial, problem).into())
        }
        // A run writes its checkpoint first, so a model without one is not from an interrupted run.
        _ => Err(Error::Occupied(folder.to_owned())),
    }
}
