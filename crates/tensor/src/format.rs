//! Our own kinds of safetensors file, each with a version and a checksum in its metadata.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use compsem_files::{Error as FileError, check_version};

use crate::TensorFile;

const CHECKSUM_KEY: &str = "crc32";

/// A kind of safetensors file.
#[derive(Debug)]
pub struct TensorFormat {
    /// The kind's name in a message.
    pub description: &'static str,
    /// The metadata key that holds the version, and so marks a file as of this kind.
    pub version_key: &'static str,
    /// The version that is written, which is the latest that is read.
    pub version: u64,
    /// The metadata that the checksum covers, along with every tensor.
    pub text_keys: &'static [&'static str],
}

impl TensorFormat {
    /// Adds the version and the checksum, and replaces `path` atomically.
    pub fn save(&self, mut file: TensorFile, path: &Path) -> Result<(), FileError> {
        file.set_metadata(self.version_key, self.version.to_string());
        file.set_metadata(CHECKSUM_KEY, file.checksum(self.text_keys).to_string());
        file.save(path)
    }

    /// Whether `path` is a file of this kind, of any version.
    pub fn is_at(&self, path: &Path) -> bool {
        is_tensor_file(path)
            && TensorFile::open(path).is_ok_and(|file| file.metadata(self.version_key).is_some())
    }

    /// Refuses another kind of file, a later version and a wrong checksum. A file may have no
    /// checksum.
    pub fn check(&self, file: &TensorFile, path: &Path) -> Result<(), FileError> {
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

/// Whether `path` is a plain file that starts as our safetensors files do: with its header's length
/// in eight bytes, and then the metadata. A pipe is not read.
fn is_tensor_file(path: &Path) -> bool {
    const START: &[u8] = b"{\"__metadata__\"";
    let mut bytes = [0; size_of::<u64>() + START.len()];
    let is_read =
        path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut bytes)).is_ok();
    is_read && bytes.ends_with(START)
}
