//! Files mapped into memory.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::{Deref, Range};

use memmap2::{Mmap, MmapOptions};

/// Read-only bytes of a file, which must not be changed in place while this value lives.
///
/// Replacing the file by a rename, as `mv` and every writer in this workspace do, is harmless.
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
        // SAFETY: the range is within the file. That the file stays as it is cannot be enforced. If
        // another program writes to it in place, as `cp` does, the bytes change under a shared
        // reference, which is undefined behaviour. If it shortens the file, reading past the new
        // end kills this process with SIGBUS.
        unsafe { MmapOptions::new().offset(start).len((end - start) as usize).map(file).map(Self) }
    }

    /// Gives back the memory that reading `bytes` took. They are read from the file again if needed.
    pub fn release(&self, bytes: Range<usize>) {
        assert!(bytes.start <= bytes.end && bytes.end <= self.len());
        // SAFETY: the range is within the mapping, which is shared and read-only. So no page of it
        // holds anything but the file's own bytes. A refusal only leaves the memory in use.
        #[cfg(unix)]
        let _ = unsafe {
            self.0.unchecked_advise_range(
                memmap2::UncheckedAdvice::DontNeed,
                bytes.start,
                bytes.len(),
            )
        };
    }
}

impl Deref for Mapped {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}
