//! What makes the folder of a fine-tuned BERT a checkpoint that `transformers` opens too.
//!
//! Its keys join ours in `config.json`, and the tokeniser takes the place of `vocab.json`. The saved
//! classifier includes the calibration, or the scores' scale, so that both programs give one answer.

use std::path::Path;

use compsem_files::Error as FileError;
use compsem_sentence_encoders::bert::Architecture;
use compsem_tensor::{Parameter, Tensor, TensorFile};
use serde_json::{Map, Value, json};

use super::replacement::locate;
use super::{CONFIG, read_json};
use crate::error::Error;
use crate::model::{Blueprint, SentenceModel, Task};

/// Whether `config` is that of a model whose folder has the tokeniser's files.
pub(super) fn is_described_by(config: &Value) -> bool {
    config["model_type"] == "bert"
}

/// Adds the keys that `transformers` reads to our own `config`.
pub(super) fn add_keys(config: &mut Value, bert: &Architecture, blueprint: &Blueprint) {
    let keys = bert.config(blueprint.model.options.dropout);
    for (key, value) in keys.as_object().into_iter().flatten() {
        config[key] = value.clone();
    }
    let (problem, labels) = match blueprint.task {
        Task::Labels => ("single_label_classification", blueprint.labels.clone()),
        _ => ("regression", vec!["score".to_owned()]),
    };
    let numbered = || labels.iter().enumerate();
    config["problem_type"] = problem.into();
    config["id2label"] =
        Map::from_iter(numbered().map(|(number, name)| (number.to_string(), json!(name)))).into();
    config["label2id"] =
        Map::from_iter(numbered().map(|(number, name)| (name.clone(), json!(number)))).into();
}

/// Reads the BERT's shape and its tokeniser. `verify` is given each of the tokeniser's files.
pub(super) fn read_architecture(
    folder: &Path,
    config: &Value,
    verify: impl Fn(&str, &Value) -> Result<(), FileError>,
) -> Result<Architecture, Error> {
    let [description, settings] = Architecture::TOKENISER_FILES.map(|name| {
        let contents = read_json(&locate(folder, name))?;
        verify(name, &contents).map(|()| contents)
    });
    let architecture = Architecture::from_json(config, &[description?, settings?]);
    Ok(architecture.map_err(|error| FileError::file(&locate(folder, CONFIG), error))?)
}

/// Stores the classifier so that it gives the model's answers by itself.
pub(super) fn add_classifier(file: &mut TensorFile, model: &SentenceModel) {
    let ([weight, bias], gain, shift) = classifier_of(model);
    file.insert(weight.name(), &(weight.detach() * gain));
    file.insert(bias.name(), &(bias.detach() * gain + shift));
    // Releases of `transformers` before the fifth refuse a file that does not say so.
    file.set_metadata("format", "pt".to_owned());
}

/// Undoes [`add_classifier`] in a model that has been given the stored weights.
pub(super) fn restore_classifier(model: &SentenceModel) {
    let ([weight, bias], gain, shift) = classifier_of(model);
    weight.detach().copy_(&(weight.detach() / gain));
    bias.detach().copy_(&((bias.detach() - shift) / gain));
}

/// The classifier's weight and bias, and the gain and the shift that the model gives its outputs.
fn classifier_of(model: &SentenceModel) -> ([Parameter; 2], f64, Tensor) {
    let (gain, shift) = match (&model.calibration, model.task()) {
        (Some(calibration), _) => {
            let gain = calibration.temperature.recip();
            (gain, Tensor::from_slice(&calibration.offsets) * gain)
        }
        (None, Task::Scores { offset, scale }) => (scale.into(), Tensor::from_slice(&[offset])),
        (None, _) => (1.0, Tensor::from_slice(&[0_f32])),
    };
    let layer = model.head.parameters().try_into().expect("a BERT's head is one layer");
    (layer, gain, shift.to_device(model.words.device()))
}
