//! Files mapped into memory.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::{Deref, Range};

use memmap2::{Mmap, MmapOptions};

/// Read-only bytes of a file. The workspace replaces files and never changes one in place, so a
/// mapping stays as it was; another program that rewrites the file under it would break that.
#[derive(Debug)]
pub struct Mapped(Mmap);

impl Mapped {
    /// Maps `bytes` of `file`, or all of it. A range past its end is an error.
    pub fn new(file: &File, bytes: Option<Range<u64>>) -> io::Result<Self> {
        let length = file.metadata()?.len();
        let Range { start, end } = bytes.unwrap_or(0..length);
        if start > end || end > length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        // SAFETY: the range is within the file, which is not changed while mapped: see above.
        unsafe { MmapOptions::new().offset(start).len((end - start) as usize).map(file).map(Self) }
    }
}

impl Deref for Mapped {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}
