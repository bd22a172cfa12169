//! Replacing the run in a folder, so that a kill at any moment leaves one whole model.
//!
//! The new run trains in a subfolder. When it ends, one rename of that subfolder makes its model
//! the folder's. Its files are then moved up one by one. Until all have moved, a reader
//! [finds](locate) them where they are, and the next run moves the rest.

use std::fs;
use std::path::{Path, PathBuf};

use compsem_files::Error as FileError;

use super::{CONFIG, file_names};

/// Where the new run trains.
pub(crate) fn partial(folder: &Path) -> PathBuf {
    folder.join("replacement.partial")
}

/// Where the files of a new run that has ended wait to be moved.
pub(crate) fn whole(folder: &Path) -> PathBuf {
    folder.join("replacement.whole")
}

/// The path of the file `name` of the folder's model.
pub(crate) fn locate(folder: &Path, name: &str) -> PathBuf {
    let waiting = whole(folder).join(name);
    if waiting.exists() || is_all_waiting(folder) { waiting } else { folder.join(name) }
}

/// The configuration is moved first, so while it waits every file in the folder is the old run's.
fn is_all_waiting(folder: &Path) -> bool {
    whole(folder).join(CONFIG).exists()
}

/// Makes the new run the folder's.
pub(crate) fn commit(folder: &Path) -> Result<(), FileError> {
    fs::rename(partial(folder), whole(folder)).map_err(FileError::io(folder))?;
    move_into_place(folder)
}

/// Moves up any files that are waiting. After a kill it goes on where it stopped.
pub(crate) fn move_into_place(folder: &Path) -> Result<(), FileError> {
    let whole = whole(folder);
    if is_all_waiting(folder) {
        for old in file_names().map(|name| folder.join(name)).filter(|old| old.exists()) {
            fs::remove_file(&old).map_err(FileError::io(&old))?;
        }
    }
    for name in file_names().filter(|name| whole.join(name).exists()) {
        let place = folder.join(name);
        fs::rename(whole.join(name), &place).map_err(FileError::io(&place))?;
    }
    remove(&whole)
}

/// Deletes one of the two subfolders, if it is there.
pub(crate) fn remove(subfolder: &Path) -> Result<(), FileError> {
    if subfolder.exists() {
        fs::remove_dir_all(subfolder).map_err(FileError::io(subfolder))?;
    }
    Ok(())
}
