//! The files that make a model.
//!
//! The header of the weights holds their own checksum, and one for each other file. The weights are
//! written last, so a folder that has them is whole.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use compsem_corpora::Vocab;
use compsem_files::{Error as FileError, OutputGate, write_atomically};
use compsem_sentence_encoders::bert::Architecture;
use compsem_tensor::{Device, Random, TensorFile, require_memory, to_vec};
use ndarray::ArrayView2;
use serde::Serialize;
use serde_json::{Value, json};

use super::ownership::{self, check_folder};
use super::replacement::{self, locate};
use super::{
    CALIBRATION_KEY, CHECKSUM_KEY, CONFIG, EPOCHS_KEY, PRETRAINED, TARGETS, VERSION_KEY, VOCAB,
    WEIGHTS_FILE, check_seal, dense_weights_of, fine_tuned, header_value, latest_checkpoint,
    read_json, read_rules, read_tensors, restore_dense_weights, seal, write_tensors,
};
use crate::config::{Rules, Runtime, Schedule};
use crate::data::{Pretrained, UNKNOWN, UntrainedWords};
use crate::encoders::{self, EncoderSpec};
use crate::error::Error;
use crate::model::{Blueprint, Leaves, SentenceModel, Task};

/// The fused back end packs the weights for its kernels, and holds this many copies to encode.
pub(crate) const FUSED_COPIES: usize = 3;
const TARGETS_KEY: &str = "targets";
const SCHEDULE_KEY: &str = "schedule";
const OTHER_FILES_KEY: &str = "crc32_of_files";
const SEALED_KEYS: [&str; 3] = [EPOCHS_KEY, OTHER_FILES_KEY, CALIBRATION_KEY];

/// The checksum of each file but the weights, by its name. Each is of the file's meaning and not
/// of its bytes, so an editor or Git may change the spaces and the line ends.
type Checksums = BTreeMap<String, u32>;

impl SentenceModel {
    /// Opens the model that training left in `folder`, on any back end and device.
    pub fn load(folder: &Path, runtime: Runtime) -> Result<Self, Error> {
        Self::load_with(folder, runtime, &[])
    }

    /// Opens a model whose encoder is built in, or is one of your `own`.
    pub fn load_with(
        folder: &Path,
        runtime: Runtime,
        own: &[&'static EncoderSpec],
    ) -> Result<Self, Error> {
        let config_path = locate(folder, CONFIG);
        let config: Value = read_json(&config_path)?;
        let rules = read_rules(&config_path, config[VERSION_KEY].as_u64())?;

        let path = locate(folder, WEIGHTS_FILE);
        let (weights, _) = read_tensors(&path)?;
        let checksums = read_checksums(&path, &weights, rules)?;
        let verify = |name: &str, found: u32| match &checksums {
            Some(checksums) if checksums.get(name) != Some(&found) => {
                let problem = format!(
                    "it is damaged, or is from another model: its checksum is not the one in {WEIGHTS_FILE}"
                );
                Err(FileError::file(&locate(folder, name), problem))
            }
            _ => Ok(()),
        };
        verify(CONFIG, config_checksum(&config))?;
        let verify_json =
            |name: &str, contents: &Value| verify(name, json_checksum(contents.clone()));
        let bert = fine_tuned::is_described_by(&config)
            .then(|| fine_tuned::read_architecture(folder, &config, verify_json))
            .transpose()?;
        let blueprint = read_blueprint(&config_path, config, rules, bert, own)?;
        let mut vocab = Vocab::from_iter([UNKNOWN]);
        if blueprint.bert.is_none() {
            vocab = read_vocab(&locate(folder, VOCAB))?;
            verify(VOCAB, vocab_checksum(vocab.words()))?;
        }

        if checksums.is_none() {
            check_size(&path, &weights, blueprint.fewest_weights(vocab.len()))?;
        }
        check_memory(&blueprint, runtime, &weights)?;
        let shape = [blueprint.table_rows(vocab.len()), blueprint.model.row_size()];
        let words = weights.tensor(blueprint.table_name(), &shape, runtime.device);
        let words = words.map_err(|error| FileError::file(&path, error))?;
        let mut model = Self::new(blueprint, vocab, words, &mut Random::new(0), runtime)?;
        restore_dense_weights(&mut model, &path, &weights)?;

        if model.blueprint.bert.is_some() {
            fine_tuned::restore_classifier(&model);
        }
        if model.blueprint.has_pretrained {
            let path = locate(folder, PRETRAINED);
            verify(PRETRAINED, TensorFile::open(&path)?.checksum(&[]))?;
            model.leaves = Some(Leaves::new(Pretrained::load(&path, runtime.device)?.into()));
        }
        if let Task::Words { size } = model.task() {
            let path = locate(folder, TARGETS);
            let (file, _) = read_tensors(&path)?;
            verify(TARGETS, file.checksum(&[]))?;
            let targets = file.tensor(TARGETS_KEY, &[model.labels().len(), size], runtime.device);
            model.targets = Some(targets.map_err(|error| FileError::file(&path, error))?);
        }
        Ok(model)
    }

    /// Writes the model into `folder`. An earlier saved model there is replaced once this one is
    /// whole. A folder is refused if a run is training in it, or if it has a run's checkpoint or
    /// other people's files of these names.
    pub fn save(&self, folder: &Path) -> Result<(), Error> {
        check_folder(folder, &OutputGate::default())?;
        let _lock = ownership::lock(folder)?;
        let partial = replacement::partial(folder);
        if latest_checkpoint(folder).or_else(|| latest_checkpoint(&partial)).is_some() {
            return Err(Error::Occupied(folder.to_owned()));
        }
        replacement::remove(&partial)?;
        fs::create_dir_all(&partial).map_err(FileError::io(&partial))?;
        ModelWriter::new(self, UntrainedWords::default(), None).save(&partial, self)?;
        Ok(replacement::commit(folder)?)
    }
}

/// Refuses to load a model that cannot fit in memory.
fn check_memory(
    blueprint: &Blueprint,
    runtime: Runtime,
    weights: &TensorFile,
) -> Result<(), Error> {
    if runtime.device != Device::Cpu {
        return Ok(());
    }
    let words = weights.shape(blueprint.table_name()).map_or(0, |shape| shape.iter().product());
    // Each dense parameter has room for its gradient.
    let copies = 2 + if blueprint.model.packs_weights(runtime) { FUSED_COPIES } else { 0 };
    let values = (weights.values() - words) * copies + words;
    require_memory(values * size_of::<f32>(), "loading this model").map_err(Error::ModelTooLarge)
}

/// Verifies the weights, and returns what they say of the other files. The first release stored no
/// checksums.
fn read_checksums(
    path: &Path,
    weights: &TensorFile,
    rules: Rules,
) -> Result<Option<Checksums>, FileError> {
    if rules == Rules::FirstRelease && weights.metadata(CHECKSUM_KEY).is_none() {
        return Ok(None);
    }
    check_seal(path, weights, &SEALED_KEYS)?;
    header_value(path, weights, OTHER_FILES_KEY).map(Some)
}

fn read_blueprint(
    path: &Path,
    mut config: Value,
    rules: Rules,
    bert: Option<Architecture>,
    own: &[&'static EncoderSpec],
) -> Result<Blueprint, Error> {
    // Deserialising knows only the built-in encoders, so one of those stands in meanwhile.
    let stored_name = config.pointer_mut("/model/encoder");
    let name = stored_name.map(|name| std::mem::replace(name, json!(encoders::CKY)));
    let mut blueprint: Blueprint =
        serde_json::from_value(config).map_err(|error| FileError::file(path, error))?;
    blueprint.model.encoder =
        encoders::find(name.unwrap_or_default().as_str().unwrap_or_default(), own)?;
    blueprint.rules = rules;
    blueprint.bert = bert;
    blueprint.check().map_err(|error| FileError::file(path, error))?;
    Ok(blueprint)
}

fn read_vocab(path: &Path) -> Result<Vocab, FileError> {
    let vocab: Vocab = read_json::<Vec<String>>(path)?.into_iter().collect();
    if vocab.words().next() != Some(UNKNOWN) {
        return Err(FileError::file(path, format!("its first word should be {UNKNOWN}")));
    }
    Ok(vocab)
}

/// Leaves out where the run stops. That may be raised, and the model in the folder must still load
/// between the writing of the new configuration and of the new weights.
fn config_checksum(config: &Value) -> u32 {
    let mut config = config.clone();
    if let Some(schedule) = config.get_mut(SCHEDULE_KEY).and_then(Value::as_object_mut) {
        schedule.remove("epochs");
        schedule.remove("patience");
    }
    json_checksum(config)
}

fn json_checksum(mut json: Value) -> u32 {
    json.sort_all_objects();
    crc32fast::hash(json.to_string().as_bytes())
}

fn vocab_checksum<'a>(words: impl Iterator<Item = &'a str>) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    for word in words {
        sum.update(word.as_bytes());
        // This byte does not occur in UTF-8.
        sum.update(&[0xff]);
    }
    sum.finalize()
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

/// Saves one run's model as often as it improves, with the words that it does not train.
pub(crate) struct ModelWriter {
    /// How the model is being trained, for the record.
    schedule: Option<Schedule>,
    untrained_words: Vec<String>,
    /// The rows of the saved word table. Each save fills in the model's own, which come first.
    table: Vec<f32>,
    /// Set once the files that never change have been written.
    checksums: Option<Checksums>,
}

impl ModelWriter {
    pub(crate) fn new(
        model: &SentenceModel,
        untrained: UntrainedWords,
        schedule: Option<&Schedule>,
    ) -> Self {
        let UntrainedWords { words, mut rows } = untrained;
        rows.splice(..0, to_vec(&model.words));
        Self { schedule: schedule.cloned(), untrained_words: words, table: rows, checksums: None }
    }

    pub(crate) fn save(&mut self, folder: &Path, model: &SentenceModel) -> Result<(), Error> {
        if self.checksums.is_none() {
            self.checksums = Some(self.write_fixed_files(folder, model)?);
        }
        let trained = to_vec(&model.words);
        self.table[..trained.len()].copy_from_slice(&trained);
        let rows = model.blueprint.table_rows(model.vocab.len() + self.untrained_words.len());
        let shape = [rows, model.config().row_size()];
        let table = ArrayView2::from_shape(shape, &self.table).expect("each word has a row");

        let mut file = dense_weights_of(model);
        file.insert_array(model.words.name(), table);
        if model.blueprint.bert.is_some() {
            fine_tuned::add_classifier(&mut file, model);
        }
        file.set_metadata(OTHER_FILES_KEY, json!(self.checksums).to_string());
        seal(&mut file, &SEALED_KEYS);
        Ok(write_tensors(&folder.join(WEIGHTS_FILE), file, model.blueprint.rules)?)
    }

    fn write_fixed_files(&self, folder: &Path, model: &SentenceModel) -> Result<Checksums, Error> {
        let mut checksums = Checksums::new();
        let rules = model.blueprint.rules;
        let untrained_words = model.blueprint.untrained_words + self.untrained_words.len();
        let mut config = json!(Blueprint { untrained_words, ..model.blueprint.clone() });
        config[VERSION_KEY] = rules.version().into();
        config[SCHEDULE_KEY] = json!(self.schedule);
        if let Some(bert) = &model.blueprint.bert {
            fine_tuned::add_keys(&mut config, bert, &model.blueprint);
        }
        checksums.insert(CONFIG.to_owned(), config_checksum(&config));
        write_json(&folder.join(CONFIG), &config)?;

        if let Some(bert) = &model.blueprint.bert {
            for (name, contents) in
                Architecture::TOKENISER_FILES.into_iter().zip(bert.tokeniser_files())
            {
                write_json(&folder.join(name), &contents)?;
                checksums.insert(name.to_owned(), json_checksum(contents));
            }
            return Ok(checksums);
        }
        let untrained = self.untrained_words.iter().map(String::as_str);
        let words: Vec<&str> = model.vocab.words().chain(untrained).collect();
        checksums.insert(VOCAB.to_owned(), vocab_checksum(words.iter().copied()));
        write_json(&folder.join(VOCAB), &words)?;

        if let Some(pretrained) = model.pretrained() {
            let path = folder.join(PRETRAINED);
            pretrained.save(&path)?;
            checksums.insert(PRETRAINED.to_owned(), TensorFile::open(&path)?.checksum(&[]));
        }
        if let Some(targets) = &model.targets {
            let path = folder.join(TARGETS);
            // The last bits may differ between machines, and the stored weights vouch for the file
            // as it is. So a run that resumes keeps it.
            if !path.exists() {
                let mut file = TensorFile::default();
                file.insert(TARGETS_KEY, targets);
                seal(&mut file, &[]);
                write_tensors(&path, file, rules)?;
            }
            let (file, _) = read_tensors(&path)?;
            if file.metadata(CHECKSUM_KEY).is_some() {
                check_seal(&path, &file, &[])?;
            }
            checksums.insert(TARGETS.to_owned(), file.checksum(&[]));
        }
        Ok(checksums)
    }
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<(), FileError> {
    let text = serde_json::to_string_pretty(value).map_err(|error| FileError::file(path, error))?;
    write_atomically(path, (text + "\n").as_bytes())
}
