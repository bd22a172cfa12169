//! Keeping two processes out of one folder.

use std::fs::{File, TryLockError};
use std::path::Path;

use crate::Error;

/// An exclusive lock on a file, held until it is dropped.
///
/// Some cluster file systems have no locks. That is no reason to stop, so there the lock is always
/// granted, and excludes nobody.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Creates the file `path`, and waits until no other process has it locked.
    pub fn wait(path: &Path) -> Result<Self, Error> {
        let file = open(path)?;
        if is_taken(file.try_lock()) {
            file.lock().map_err(Error::io(path))?;
        }
        Ok(Self { _file: file })
    }

    /// Creates and locks the file `path`. Returns `None` at once if another process has the lock.
    pub fn take(path: &Path) -> Result<Option<Self>, Error> {
        let file = open(path)?;
        Ok((!is_taken(file.try_lock())).then_some(Self { _file: file }))
    }
}

/// Leaves the contents alone, in case the file is another program's.
fn open(path: &Path) -> Result<File, Error> {
    File::options().create(true).append(true).open(path).map_err(Error::io(path))
}

fn is_taken(attempt: Result<(), TryLockError>) -> bool {
    matches!(attempt, Err(TryLockError::WouldBlock))
}

#[cfg(test)]
mod tests {
    use std::io::ErrorKind;

    use super::*;

    #[test]
    fn only_another_holder_keeps_a_lock_from_being_taken() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock");
        let held = Lock::wait(&path).unwrap();
        assert!(Lock::take(&path).unwrap().is_none());
        drop(held);
        assert!(Lock::take(&path).unwrap().is_some());
        assert!(!is_taken(Err(TryLockError::Error(ErrorKind::Unsupported.into()))));
    }
}
