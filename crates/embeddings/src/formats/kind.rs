//! Telling a vector file's format from its first bytes. Its name plays no part.

use compsem_files::{Error, Input};

use super::{Format, fasttext, native, npy, sizes, text};
use crate::model::MAX_DIMENSIONS;

const SIGNATURES: [(&[u8], Format); 3] = [
    (native::MAGIC, Format::Native),
    (&fasttext::MAGIC, Format::FastText),
    (npy::MAGIC, Format::Npy),
];
const UTF16_MARKS: [&[u8]; 2] = [b"\xff\xfe", b"\xfe\xff"];

/// Room for a signature, or for word2vec's line of sizes.
const HEADER_BYTES: usize = 64;
/// Room for the first word, and for each of its numbers as text.
const WORD_BYTES: usize = 1 << 16;
const NUMBER_BYTES: usize = 64;

const NO_FORMAT: &str = "this is not text, nor word2vec's binary format, nor fastText's of version 11 or 12. If it \
                         is in fastText's oldest format, which has no version, use the .vec file that came with it";

pub(super) fn of(input: &mut Input) -> Result<Format, Error> {
    let start = input.start(HEADER_BYTES)?;
    if let Some(&(_, format)) = SIGNATURES.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Ok(format);
    }
    let header = first_line(start);
    let header_length = header.len();
    let Some([_, dimensions]) = str::from_utf8(header).ok().and_then(sizes) else {
        let is_utf16 = UTF16_MARKS.iter().any(|mark| start.starts_with(mark));
        // fastText's oldest format opens with its dimensions, as a small 32-bit number.
        let is_binary = start.get(2..4) == Some(&[0, 0]) && !is_utf16;
        return if is_binary {
            Err(Error::file(input.path(), NO_FORMAT))
        } else {
            Ok(Format::Glove)
        };
    };
    let row_bytes = WORD_BYTES + NUMBER_BYTES * dimensions.min(MAX_DIMENSIONS);
    let body = input.start(header_length + row_bytes)?[header_length..].trim_ascii_start();
    Ok(if is_text(body, dimensions) { Format::Word2VecText } else { Format::Word2VecBinary })
}

fn first_line(bytes: &[u8]) -> &[u8] {
    bytes.split(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default()
}

/// Whether the bytes after word2vec's header are rows of text.
fn is_text(body: &[u8], dimensions: usize) -> bool {
    let row = String::from_utf8_lossy(first_line(body));
    let numbers = text::count_numbers(&row);
    if numbers >= dimensions {
        return true;
    }
    // A faulty row of text must get the text reader's error, and never be read as floats. The
    // last character of `body` may be cut.
    let is_utf8 = str::from_utf8(body).err().is_none_or(|error| error.error_len().is_none());
    let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    let ends_in_a_digit = row.trim_end().ends_with(|last: char| last.is_ascii_digit());
    is_utf8 && !body.iter().any(is_control) && ends_in_a_digit
}
