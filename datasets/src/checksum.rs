//! SHA-256 in hexadecimal.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::Error;

/// The SHA-256 of a file's bytes.
pub fn file_sha256(path: &Path) -> Result<String, Error> {
    File::open(path).and_then(sha256).map_err(Error::io(path))
}

pub(crate) fn sha256(reader: impl Read) -> io::Result<String> {
    let (mut reader, mut hash) = (BufReader::with_capacity(1 << 16, reader), Sha256::new());
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hash.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hex::encode(hash.finalize()))
}
