//! Writing files so that a kill loses nothing.

use std::io::Write;
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::Error;

/// Replaces `path` with `contents`. A reader sees the whole old file or the whole new one.
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<(), Error> {
    let mut file = AtomicWriteFile::open(path).map_err(Error::io(path))?;
    file.write_all(contents).and_then(|()| file.commit()).map_err(Error::io(path))
}
