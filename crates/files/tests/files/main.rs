//! Reading and writing files as users have them.

mod lines;
mod outputs;
mod properties;
mod tables;

use std::io::Cursor;

use compsem_files::{Input, Lines};

/// The lines of a file with this name and these bytes.
fn lines_of(name: &str, bytes: impl AsRef<[u8]>) -> Lines {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    Lines::open(&path).unwrap()
}

/// The lines of a pipe with these bytes.
fn piped(bytes: impl Into<Vec<u8>>) -> Lines {
    Lines::new(Input::from_reader("pipe".as_ref(), Cursor::new(bytes.into())))
}
