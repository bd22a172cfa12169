//! Telling the files of a run from other people's files of the same names.

use std::fs;
use std::path::{self, Path};

use compsem_files::{Error as FileError, Lock, OutputGate, read_text};
use compsem_tensor::TensorFile;
use serde_json::Value;

use super::{
    CONFIG, MAX_JSON_BYTES, PRETRAINED, RESULT_FILE, SETTINGS_FILE, TOKENISER, TOKENISER_SETTINGS,
    VERSION_KEY, VOCAB, file_names, fine_tuned, read_json, replacement,
};
use crate::data::Pretrained;
use crate::error::Error;

/// Every settings file that a run stores has these keys, and few that people write have them all.
const STORED_SETTINGS: [&str; 4] = [VERSION_KEY, "holdout", "check-every", "too-long"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Author {
    Compsem,
    Other,
    /// The file is damaged, or too plain to tell. It counts as a run's only beside one that is.
    Unclear,
}

/// Refuses a folder in which training could not write, or would replace a file that is an input
/// of `gate` or that compsem did not write. The folder need not exist.
pub fn check_folder(folder: &Path, gate: &OutputGate) -> Result<(), Error> {
    let mut gate = gate.clone();
    if !folder.exists() {
        let folder = path::absolute(folder).map_err(FileError::io(folder))?;
        let first_to_make = folder.ancestors().take_while(|path| !path.exists()).last();
        // Where a file can be made, so can a folder. The components leave out a final slash.
        let as_file: path::PathBuf = first_to_make.unwrap_or(&folder).components().collect();
        return Ok(gate.admit(&as_file)?);
    }
    if !folder.is_dir() {
        return Err(FileError::file(folder, "a model needs a folder, and this is a file").into());
    }
    check_authors(folder)?;
    for name in file_names() {
        gate.admit(&folder.join(name))?;
    }
    Ok(())
}

/// Makes the folder if need be, locks it, and finishes any replacement that a kill interrupted.
pub(crate) fn lock(folder: &Path) -> Result<Lock, Error> {
    fs::create_dir_all(folder).map_err(FileError::io(folder))?;
    let lock = Lock::take(&folder.join(".lock"))?.ok_or_else(|| Error::Busy(folder.to_owned()))?;
    replacement::move_into_place(folder)?;
    Ok(lock)
}

fn check_authors(folder: &Path) -> Result<(), Error> {
    let files: Vec<_> = file_names()
        .map(|name| (name, replacement::locate(folder, name)))
        .filter(|(_, path)| path.exists())
        .map(|(name, path)| (author(name, &path, folder), path))
        .collect();
    let is_run = files.iter().any(|(author, _)| *author == Author::Compsem);
    let foreign = files.into_iter().find(|(author, _)| *author == Author::Other || !is_run);
    foreign.map_or(Ok(()), |(_, path)| Err(Error::Foreign(path)))
}

fn author(name: &str, path: &Path, folder: &Path) -> Author {
    if !path.is_file() {
        return Author::Other;
    }
    let author = match name {
        CONFIG | VOCAB | RESULT_FILE => read_json(path).map(|json| author_of_json(name, &json)),
        SETTINGS_FILE => read_text(path, MAX_JSON_BYTES).map(|text| author_of_settings(&text)),
        // Nothing in these files names us, so they are ours only beside a model that has such files.
        TOKENISER | TOKENISER_SETTINGS => {
            let config = read_json(&replacement::locate(folder, CONFIG));
            let is_ours = config.is_ok_and(|config| fine_tuned::is_described_by(&config));
            Ok(if is_ours { Author::Unclear } else { Author::Other })
        }
        PRETRAINED if Pretrained::is_at(path) => Ok(Author::Unclear),
        _ => TensorFile::open(path).map(|file| author_of_tensors(&file)),
    };
    author.unwrap_or(Author::Unclear)
}

pub(super) fn is_our_config(json: &Value) -> bool {
    [VERSION_KEY, "sentences_per_example"].iter().all(|key| json.get(key).is_some())
}

fn author_of_json(name: &str, json: &Value) -> Author {
    let has = |key| json.get(key).is_some();
    match name {
        CONFIG if is_our_config(json) => Author::Compsem,
        VOCAB if json.is_array() => Author::Unclear,
        RESULT_FILE if has(VERSION_KEY) => Author::Unclear,
        _ => Author::Other,
    }
}

fn author_of_settings(text: &str) -> Author {
    let keys: Vec<&str> =
        text.lines().filter_map(|line| Some(line.split_once('=')?.0.trim())).collect();
    if STORED_SETTINGS.iter().all(|key| keys.contains(key)) {
        Author::Compsem
    } else if keys.contains(&VERSION_KEY) {
        Author::Unclear
    } else {
        Author::Other
    }
}

fn author_of_tensors(file: &TensorFile) -> Author {
    if file.metadata(VERSION_KEY).is_some() { Author::Compsem } else { Author::Other }
}

/// Deletes the temporary files that the first release left when it was killed during a write. Their
/// names end in six random letters and digits. [`OutputGate`] deletes those of later releases.
pub(crate) fn remove_temporary_files(folder: &Path) -> Result<(), FileError> {
    let is_temporary = |found: &str| {
        let Some((name, suffix)) = found.strip_prefix('.').and_then(|rest| rest.rsplit_once('.'))
        else {
            return false;
        };
        let is_word = suffix.bytes().all(|byte| byte.is_ascii_lowercase());
        let is_random =
            suffix.len() == 6 && suffix.bytes().all(|byte| byte.is_ascii_alphanumeric());
        is_random && !is_word && file_names().any(|ours| ours == name)
    };
    for entry in fs::read_dir(folder).map_err(FileError::io(folder))?.flatten() {
        if entry.file_name().to_str().is_some_and(is_temporary) {
            fs::remove_file(entry.path()).map_err(FileError::io(&entry.path()))?;
        }
    }
    Ok(())
}
