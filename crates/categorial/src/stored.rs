//! What the files of lexicons and SVO models share: a version, a checksum and JSON in the metadata.

use std::path::Path;

use compsem_files::{Error as FileError, check_version};
use compsem_tensor::TensorFile;
use serde::de::DeserializeOwned;

use crate::arrays::Matrix;

const CHECKSUM_KEY: &str = "crc32";

/// A kind of safetensors file that this crate writes.
pub(crate) struct Format {
    /// The kind's name in a message.
    pub(crate) description: &'static str,
    pub(crate) version_key: &'static str,
    pub(crate) version: u64,
    /// The metadata that the checksum covers, along with every tensor.
    pub(crate) text_keys: &'static [&'static str],
}

impl Format {
    pub(crate) fn save(&self, mut file: TensorFile, path: &Path) -> Result<(), FileError> {
        file.set_metadata(self.version_key, self.version.to_string());
        file.set_metadata(CHECKSUM_KEY, file.checksum(self.text_keys).to_string());
        file.save(path)
    }

    /// Refuses another kind of file, a later version and a wrong checksum. A file may have no
    /// checksum.
    pub(crate) fn check(&self, file: &TensorFile, path: &Path) -> Result<(), FileError> {
        let Some(version) = file.metadata(self.version_key) else {
            return Err(FileError::file(path, format!("this is not {}", self.description)));
        };
        check_version(path, version.parse().ok(), self.version)?;
        let is_wrong = |stored: &str| stored != file.checksum(self.text_keys).to_string();
        if file.metadata(CHECKSUM_KEY).is_some_and(is_wrong) {
            return Err(FileError::file(path, "it is damaged: its checksum is wrong"));
        }
        Ok(())
    }
}

pub(crate) fn json<T: DeserializeOwned>(file: &TensorFile, key: &str) -> Result<T, String> {
    serde_json::from_str(file.metadata(key).unwrap_or_default())
        .map_err(|error| format!("`{key}` in its header is missing or damaged: {error}"))
}

/// A tensor with two axes, neither of them empty.
pub(crate) fn matrix(file: &TensorFile, name: &str) -> Result<Matrix, String> {
    let array = file.array(name).map_err(|error| error.to_string())?;
    let matrix = array.into_dimensionality().ok().filter(|matrix: &Matrix| !matrix.is_empty());
    matrix.ok_or_else(|| format!("`{name}` is not a matrix, or it is empty"))
}
