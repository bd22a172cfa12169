//! What the two binary formats are made of.

use std::io::{self, BufRead, Read};

use compsem_files::Input;

use super::lossy_advice;

const MAX_WORD_BYTES: u64 = 1 << 16;

const _: () = assert!(cfg!(target_endian = "little"), "vector files are little-endian");

/// A reader of bytes, words and vectors. Its errors are plain text, to which the caller adds the file and the entry.
pub(super) struct BinaryInput(pub(super) Input);

fn describe(error: io::Error) -> String {
    if error.kind() == io::ErrorKind::UnexpectedEof {
        "the file ends too soon".to_owned()
    } else {
        error.to_string()
    }
}

impl BinaryInput {
    pub(super) fn bytes<const COUNT: usize>(&mut self) -> Result<[u8; COUNT], String> {
        let mut bytes = [0; COUNT];
        self.0.read_exact(&mut bytes).map(|()| bytes).map_err(describe)
    }

    /// The text before the next `end`, which is consumed too.
    pub(super) fn word(&mut self, end: u8, lossy: bool) -> Result<String, String> {
        let mut bytes = Vec::new();
        self.0.by_ref().take(MAX_WORD_BYTES).read_until(end, &mut bytes).map_err(describe)?;
        if bytes.pop() != Some(end) {
            return Err("the file ends too soon, or a word does not end".to_owned());
        }
        String::from_utf8(bytes).or_else(|error| {
            let word = String::from_utf8_lossy(error.as_bytes());
            if lossy {
                return Ok(word.into_owned());
            }
            let word = compsem_files::excerpt(word.trim_start());
            Err(format!("the word \"{word}\" is not UTF-8; {}", lossy_advice(&self.0)))
        })
    }

    pub(super) fn vector(&mut self, vector: &mut [f32]) -> Result<(), String> {
        self.0.read_exact(bytemuck::cast_slice_mut(vector)).map_err(describe)
    }

    /// Whether only white space is left.
    pub(super) fn is_finished(&mut self) -> Result<bool, String> {
        let mut rest = Vec::new();
        self.0.by_ref().take(MAX_WORD_BYTES).read_to_end(&mut rest).map_err(describe)?;
        Ok(rest.trim_ascii().is_empty())
    }
}
