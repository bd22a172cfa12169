//! The files that make a model.

use std::fs;
use std::path::Path;

use compsem_corpora::Vocab;
use compsem_files::{Error as FileError, write_atomically};
use compsem_tensor::{Kind, Random, Tensor, TensorFile};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    CONFIG, FORMAT_VERSION, TARGETS, VERSION_KEY, VOCAB, WEIGHTS, check_version, read_tensors,
    restore_weights, weights_of, write_tensors,
};
use crate::model::Blueprint;
use crate::word_table::UNKNOWN;
use crate::{Error, Runtime, Schedule, SentenceModel, Task};

const TARGETS_KEY: &str = "targets";

impl SentenceModel {
    /// Opens the model that training left in `folder`, on any back end and device.
    pub fn load(folder: &Path, runtime: Runtime) -> Result<Self, Error> {
        let path = folder.join(CONFIG);
        let config: Value = read_json(&path)?;
        check_version(&path, config[VERSION_KEY].as_u64())?;
        let blueprint: Blueprint =
            serde_json::from_value(config).map_err(|error| FileError::file(&path, error))?;
        blueprint.check().map_err(|error| FileError::file(&path, error))?;

        let path = folder.join(VOCAB);
        let vocab: Vocab = read_json::<Vec<String>>(&path)?.into_iter().collect();
        if vocab.words().next() != Some(UNKNOWN) {
            return Err(
                FileError::file(&path, format!("its first word should be {UNKNOWN}")).into()
            );
        }

        let path = folder.join(WEIGHTS);
        let weights = read_tensors(&path)?;
        check_size(&path, &weights, blueprint.fewest_weights(vocab.len()))?;
        let words = vec![0.0; vocab.len() * blueprint.model.row_size()];
        let mut model = Self::new(blueprint, vocab, &words, &mut Random::new(0), runtime)?;
        restore_weights(&mut model, &path, &weights)?;

        if let Task::Words { size } = model.task() {
            let (path, words) = (folder.join(TARGETS), model.labels().len());
            let file = read_tensors(&path)?;
            check_size(&path, &file, words.saturating_mul(size))?;
            let targets = Tensor::zeros([words as i64, size as i64], (Kind::Float, runtime.device));
            file.copy_into(TARGETS_KEY, &targets).map_err(|error| FileError::file(&path, error))?;
            model.targets = Some(targets);
        }
        Ok(model)
    }
}

/// Refuses a configuration that is far too large for its file, before any memory is taken for it.
/// A near miss goes on, to an error that names the tensor.
fn check_size(path: &Path, file: &TensorFile, needed: usize) -> Result<(), FileError> {
    let stored = file.values();
    if needed / 2 > stored {
        let problem =
            format!("it has {stored} weights, and the shapes in {CONFIG} need at least {needed}");
        return Err(FileError::file(path, problem));
    }
    Ok(())
}

/// The weights go last, so a folder that has them is whole.
pub(super) fn save(
    folder: &Path,
    model: &SentenceModel,
    schedule: &Schedule,
) -> Result<(), FileError> {
    let mut config = json!(model.blueprint);
    config[VERSION_KEY] = FORMAT_VERSION.into();
    config["schedule"] = json!(schedule);
    write_json(&folder.join(CONFIG), &config)?;
    write_json(&folder.join(VOCAB), &model.vocab.words().collect())?;
    if let Some(targets) = model.targets.as_ref().filter(|_| !folder.join(TARGETS).exists()) {
        let mut file = TensorFile::default();
        file.insert(TARGETS_KEY, targets);
        write_tensors(&folder.join(TARGETS), file)?;
    }
    write_tensors(&folder.join(WEIGHTS), weights_of(model))
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, FileError> {
    let text = fs::read_to_string(path).map_err(FileError::io(path))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| FileError::file(path, error))
}

fn write_json(path: &Path, value: &Value) -> Result<(), FileError> {
    write_atomically(path, format!("{value:#}\n").as_bytes())
}
