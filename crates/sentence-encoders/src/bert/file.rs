//! A BERT as one safetensors file, for a model that carries its own copy. The tensors have their
//! names in `transformers`, and the metadata holds the shape and the tokeniser.

use std::path::Path;

use compsem_files::Error as FileError;
use compsem_tensor::{Device, TensorFile, TensorFormat};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{Bert, Config, Error};

const CONFIG_KEY: &str = "config";
const TOKENISER_KEY: &str = "tokeniser";
const FORMAT: TensorFormat = TensorFormat {
    description: "a model's copy of a BERT",
    version_key: "compsem_bert_version",
    version: 1,
    text_keys: &[CONFIG_KEY, TOKENISER_KEY],
};

fn from_header<T: DeserializeOwned>(file: &TensorFile, key: &str) -> Result<T, String> {
    serde_json::from_str(file.metadata(key).unwrap_or_default())
        .map_err(|error| format!("its `{key}` is wrong: {error}"))
}

impl Bert {
    /// Whether `path` is a file that [`save`](Self::save) wrote.
    pub fn is_at(path: &Path) -> bool {
        FORMAT.is_at(path)
    }

    /// Writes the transformer and its tokeniser atomically, without the checkpoint's pooling.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        Ok(FORMAT.save(self.contents(), path)?)
    }

    /// A checksum of the tensors that [`save`](Self::save) writes, and of their description.
    pub fn checksum(&self) -> u32 {
        self.contents().checksum(FORMAT.text_keys)
    }

    fn contents(&self) -> TensorFile<'static> {
        let mut file = TensorFile::default();
        self.weights.iter().for_each(|(name, tensor)| file.insert(name, tensor));
        file.set_metadata(CONFIG_KEY, json!(self.config).to_string());
        file.set_metadata(TOKENISER_KEY, json!(self.tokeniser).to_string());
        file
    }

    /// Opens a file that [`save`](Self::save) wrote.
    pub fn load(path: &Path, device: Device) -> Result<Self, Error> {
        let blame = |problem: String| FileError::file(path, problem);
        let file = TensorFile::open(path)?;
        FORMAT.check(&file, path)?;
        let config: Config = from_header(&file, CONFIG_KEY).map_err(blame)?;
        config.check().map_err(|problem| blame(problem.to_owned()))?;
        let tokeniser = from_header(&file, TOKENISER_KEY).map_err(blame)?;
        let mut source = |name: &str, shape: &[usize]| {
            Ok(file.tensor(name, shape, device).map_err(|error| blame(error.to_string()))?)
        };
        Self::assemble(config, tokeniser, &mut source, device)
    }
}
