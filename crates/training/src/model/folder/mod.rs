//! The folder that holds a model and, while it trains, its checkpoint.
//!
//! Each file is replaced atomically, and only the weights and the checkpoints change during a run.

mod files;
mod fine_tuned;
pub(crate) mod ownership;
pub(crate) mod replacement;

use std::path::{Path, PathBuf};

use compsem_files::{Error as FileError, check_version, read_text};
use compsem_sentence_encoders::bert::Architecture;
use compsem_tensor::TensorFile;
pub(crate) use files::{FUSED_COPIES, ModelWriter};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{Calibration, SentenceModel};
use crate::config::Rules;

const VERSION_KEY: &str = "format_version";
pub(crate) const EPOCHS_KEY: &str = "epochs_done";
pub(crate) const CALIBRATION_KEY: &str = "calibration";
const CHECKSUM_KEY: &str = "crc32";

const CONFIG: &str = "config.json";
const VOCAB: &str = "vocab.json";
/// The file of a model's folder that holds its weights.
pub const WEIGHTS_FILE: &str = "model.safetensors";
const TARGETS: &str = "targets.safetensors";
const PRETRAINED: &str = "pretrained.safetensors";
const TOKENISER: &str = Architecture::TOKENISER_FILES[0];
const TOKENISER_SETTINGS: &str = Architecture::TOKENISER_FILES[1];
pub(crate) const CHECKPOINT: &str = "checkpoint.safetensors";
pub(crate) const PREVIOUS_CHECKPOINT: &str = "checkpoint.previous.safetensors";
/// The file of a model's folder that holds [`Training::settings`](crate::Training::settings).
pub const SETTINGS_FILE: &str = "settings.toml";
/// The file of a model's folder in which the caller sums up a run that has ended. Training deletes
/// it before it takes a step.
pub const RESULT_FILE: &str = "result.json";

/// The files that hold what a run has learned.
pub(crate) const TRAINED_FILES: [&str; 9] = [
    CONFIG,
    VOCAB,
    TOKENISER,
    TOKENISER_SETTINGS,
    TARGETS,
    PRETRAINED,
    WEIGHTS_FILE,
    PREVIOUS_CHECKPOINT,
    CHECKPOINT,
];
/// Room for a vocabulary of many millions of words.
const MAX_JSON_BYTES: usize = 1 << 30;

/// The name of every file that a run writes. The configuration comes first.
pub(crate) fn file_names() -> impl Iterator<Item = &'static str> {
    TRAINED_FILES.into_iter().chain([SETTINGS_FILE, RESULT_FILE])
}

/// Whether `folder` holds a model of this crate's, or the start of one, and not another program's.
pub fn is_model(folder: &Path) -> bool {
    let config = read_json(&replacement::locate(folder, CONFIG));
    let has = |name| folder.join(name).exists();
    // Other libraries' `vocab.json` comes with `merges.txt`.
    has(CHECKPOINT)
        || (has(VOCAB) && !has("merges.txt"))
        || config.is_ok_and(|json| ownership::is_our_config(&json))
}

/// Whether the model in `folder` is a reverse dictionary.
pub fn is_dictionary(folder: &Path) -> bool {
    folder.join(TARGETS).exists()
}

/// Every file that a model's folder may hold, for a command that must not write over any of them.
pub fn model_files(folder: &Path) -> Vec<PathBuf> {
    let places = [folder.to_owned(), replacement::partial(folder), replacement::whole(folder)];
    places.iter().flat_map(|place| file_names().map(|name| place.join(name))).collect()
}

/// Deletes the checkpoints of a run that has ended. Its model stays, but cannot be trained further
/// from where it stopped.
pub fn remove_checkpoints(folder: &Path) -> Result<(), FileError> {
    let paths = [PREVIOUS_CHECKPOINT, CHECKPOINT].map(|name| folder.join(name));
    let mut present = paths.iter().filter(|path| path.exists());
    present.try_for_each(|path| std::fs::remove_file(path).map_err(FileError::io(path)))
}

/// Whether the run in `folder` has stopped before its end, or is still going: it has stored its
/// settings and a checkpoint, and has no result.
pub fn is_unfinished(folder: &Path) -> bool {
    let has = |name| replacement::locate(folder, name).exists();
    has(SETTINGS_FILE) && (has(CHECKPOINT) || has(PREVIOUS_CHECKPOINT)) && !has(RESULT_FILE)
}

/// The latest checkpoint in `folder`. A save that failed or was killed leaves only the one before.
pub(crate) fn latest_checkpoint(folder: &Path) -> Option<PathBuf> {
    let paths = [CHECKPOINT, PREVIOUS_CHECKPOINT].map(|name| folder.join(name));
    paths.into_iter().find(|path| path.exists())
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, FileError> {
    serde_json::from_str(&read_text(path, MAX_JSON_BYTES)?)
        .map_err(|error| FileError::file(path, error))
}

fn read_rules(path: &Path, version: Option<u64>) -> Result<Rules, FileError> {
    check_version(path, version, Rules::Current.version()).map(Rules::of_version)
}

/// Opens a file of tensors, and tells by its version which rules it was made by.
pub(crate) fn read_tensors(path: &Path) -> Result<(TensorFile<'static>, Rules), FileError> {
    let file = TensorFile::open(path)?;
    let rules = read_rules(path, header_value(path, &file, VERSION_KEY).ok())?;
    Ok((file, rules))
}

pub(crate) fn write_tensors(
    path: &Path,
    mut file: TensorFile,
    rules: Rules,
) -> Result<(), FileError> {
    file.set_metadata(VERSION_KEY, rules.version().to_string());
    file.save(path)
}

/// Reads an entry of the header, which holds JSON.
pub(crate) fn header_value<T: DeserializeOwned>(
    path: &Path,
    file: &TensorFile,
    key: &str,
) -> Result<T, FileError> {
    serde_json::from_str(file.metadata(key).unwrap_or_default()).map_err(|error| {
        FileError::file(path, format!("`{key}` in its header is missing or damaged: {error}"))
    })
}

/// Stores in the header a checksum of the tensors and of the header's entries under `keys`.
pub(crate) fn seal(file: &mut TensorFile, keys: &[&str]) {
    file.set_metadata(CHECKSUM_KEY, file.checksum(keys).to_string());
}

/// Refuses a file that has changed since it was [sealed](seal).
pub(crate) fn check_seal(path: &Path, file: &TensorFile, keys: &[&str]) -> Result<(), FileError> {
    if header_value::<u32>(path, file, CHECKSUM_KEY)? != file.checksum(keys) {
        return Err(FileError::file(path, "it is damaged: its checksum is wrong"));
    }
    Ok(())
}

/// All the weights but the word vectors.
pub(crate) fn dense_weights_of<'a>(model: &SentenceModel) -> TensorFile<'a> {
    let mut file = TensorFile::default();
    for parameter in model.dense_parameters() {
        file.insert(parameter.name(), &parameter);
    }
    file.set_metadata(EPOCHS_KEY, model.epochs_done.to_string());
    if let Some(calibration) = &model.calibration {
        file.set_metadata(CALIBRATION_KEY, json!(calibration).to_string());
    }
    file
}

pub(crate) fn restore_dense_weights(
    model: &mut SentenceModel,
    path: &Path,
    file: &TensorFile,
) -> Result<(), FileError> {
    for parameter in model.dense_parameters() {
        file.copy_into(parameter.name(), &parameter)
            .map_err(|error| FileError::file(path, error))?;
    }
    model.epochs_done = header_value(path, file, EPOCHS_KEY)?;
    if file.metadata(CALIBRATION_KEY).is_some() {
        let calibration: Calibration = header_value(path, file, CALIBRATION_KEY)?;
        if calibration.offsets.len() != model.labels().len() {
            return Err(FileError::file(path, "its calibration is for other labels"));
        }
        model.calibration = Some(calibration);
    }
    Ok(())
}
