//! The three files that make a model.

use std::fs;
use std::path::Path;

use compsem_corpora::{Error as FileError, Vocab, write_atomically};
use compsem_tensor::Random;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    CONFIG, FORMAT_VERSION, VERSION_KEY, VOCAB, WEIGHTS, check_version, read_tensors,
    restore_weights, weights_of, write_tensors,
};
use crate::classifier::Blueprint;
use crate::word_table::UNKNOWN;
use crate::{Classifier, Error, Runtime, Schedule};

impl Classifier {
    /// Opens the model that training left in `folder`, on any back end and device.
    pub fn load(folder: &Path, runtime: Runtime) -> Result<Self, Error> {
        let path = folder.join(CONFIG);
        let config: Value = read_json(&path)?;
        check_version(&path, config[VERSION_KEY].as_u64())?;
        let blueprint: Blueprint =
            serde_json::from_value(config).map_err(|error| FileError::file(&path, error))?;
        blueprint.model.check().map_err(|error| FileError::file(&path, error))?;

        let path = folder.join(VOCAB);
        let vocab: Vocab = read_json::<Vec<String>>(&path)?.into_iter().collect();
        if vocab.words().next() != Some(UNKNOWN) {
            return Err(
                FileError::file(&path, format!("its first word should be {UNKNOWN}")).into()
            );
        }

        let words = vec![0.0; vocab.len() * blueprint.model.word_size];
        let mut model = Self::new(blueprint, vocab, &words, &mut Random::new(0), runtime)?;
        let path = folder.join(WEIGHTS);
        restore_weights(&mut model, &path, &read_tensors(&path)?)?;
        Ok(model)
    }
}

/// The weights go last, so a folder that has them is whole.
pub(super) fn save(
    folder: &Path,
    model: &Classifier,
    schedule: &Schedule,
) -> Result<(), FileError> {
    let mut config = json!(model.blueprint);
    config[VERSION_KEY] = FORMAT_VERSION.into();
    config["schedule"] = json!(schedule);
    write_json(&folder.join(CONFIG), &config)?;
    write_json(&folder.join(VOCAB), &model.vocab.words().collect())?;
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
