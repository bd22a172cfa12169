//! SHA-256 in hexadecimal.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use compsem_files::Error as FileError;
use digest_io::IoWrapper;
use sha2::{Digest, Sha256};

use crate::Error;

/// The SHA-256 of a file's bytes or, for a folder, of a line `checksum name` for each entry in order.
pub fn file_sha256(path: &Path) -> Result<String, Error> {
    if !path.is_dir() {
        return Ok(File::open(path).and_then(sha256).map_err(FileError::io(path))?);
    }
    let names =
        path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: Vec<_> = names.map_err(FileError::io(path))?;
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.sort();
    let lines = names
        .iter()
        .map(|name| Ok(format!("{} {}\n", file_sha256(&path.join(name))?, name.display())));
    Ok(hex::encode(Sha256::digest(lines.collect::<Result<String, Error>>()?)))
}

pub(crate) fn sha256(reader: impl Read) -> io::Result<String> {
    let mut hash = IoWrapper(Sha256::new());
    io::copy(&mut BufReader::with_capacity(1 << 16, reader), &mut hash)?;
    Ok(hex::encode(hash.0.finalize()))
}
