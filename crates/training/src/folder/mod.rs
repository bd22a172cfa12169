//! The folder that holds a model and, while it trains, its checkpoint.
//!
//! Each file is replaced atomically, and only the weights and the checkpoints change during a run.

mod model;
mod run;

use std::path::{Path, PathBuf};

use compsem_files::Error as FileError;
use compsem_tensor::TensorFile;
pub(crate) use run::RunFolder;
use serde::de::DeserializeOwned;

use crate::SentenceModel;

/// Of every file in the folder. Raise it when one changes, and keep reading the old ones.
const FORMAT_VERSION: u64 = 1;
const VERSION_KEY: &str = "format_version";
const EPOCHS_KEY: &str = "epochs_done";

const CONFIG: &str = "config.json";
const VOCAB: &str = "vocab.json";
const WEIGHTS: &str = "model.safetensors";
const TARGETS: &str = "targets.safetensors";
const CHECKPOINT: &str = "checkpoint.safetensors";
const PREVIOUS_CHECKPOINT: &str = "checkpoint.previous.safetensors";

/// Every file that a model's folder may hold, for a command that must not write over any of them.
pub fn model_files(folder: &Path) -> Vec<PathBuf> {
    let model = [CONFIG, VOCAB, WEIGHTS, TARGETS];
    let run = [CHECKPOINT, PREVIOUS_CHECKPOINT, "settings.toml", "result.json"];
    model.into_iter().chain(run).map(|name| folder.join(name)).collect()
}

fn check_version(path: &Path, version: Option<u64>) -> Result<(), FileError> {
    match version {
        Some(FORMAT_VERSION) => Ok(()),
        Some(other) => Err(FileError::file(
            path,
            format!("it has format version {other}, and this release reads {FORMAT_VERSION}"),
        )),
        None => Err(FileError::file(
            path,
            format!("compsem did not write it: it has no `{VERSION_KEY}`"),
        )),
    }
}

fn read_tensors(path: &Path) -> Result<TensorFile<'static>, FileError> {
    let file = TensorFile::open(path)?;
    check_version(path, header_value(path, &file, VERSION_KEY).ok())?;
    Ok(file)
}

fn write_tensors(path: &Path, mut file: TensorFile) -> Result<(), FileError> {
    file.set_metadata(VERSION_KEY, FORMAT_VERSION.to_string());
    file.save(path)
}

/// Header entries are JSON.
fn header_value<T: DeserializeOwned>(
    path: &Path,
    file: &TensorFile,
    key: &str,
) -> Result<T, FileError> {
    serde_json::from_str(file.metadata(key).unwrap_or_default()).map_err(|error| {
        FileError::file(path, format!("`{key}` in its header is missing or damaged: {error}"))
    })
}

fn weights_of(model: &SentenceModel) -> TensorFile<'static> {
    let mut file = TensorFile::default();
    for parameter in model.dense_parameters().iter().chain([&model.words]) {
        file.insert(parameter.name(), parameter);
    }
    file.set_metadata(EPOCHS_KEY, model.epochs_done.to_string());
    file
}

fn restore_weights(
    model: &mut SentenceModel,
    path: &Path,
    file: &TensorFile,
) -> Result<(), FileError> {
    for parameter in model.dense_parameters().iter().chain([&model.words]) {
        file.copy_into(parameter.name(), parameter)
            .map_err(|error| FileError::file(path, error))?;
    }
    model.epochs_done = header_value(path, file, EPOCHS_KEY)?;
    Ok(())
}
