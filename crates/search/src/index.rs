//! Texts and their vectors in one file, which is mapped and scanned whole for each query.
//!
//! The file is a header, the vectors at length one as `f32`s, the end of each entry's text and note
//! as `u64`s, and those strings. The header is [`MAGIC`], the version, the length of a vector, the
//! number of entries, the strings' bytes, and the SHA-256 of what the index was made from.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use compsem_embeddings::SentenceEncoder;
use compsem_files::{Error as FileError, stream_with_header};
use compsem_tensor::kernels::{Mapped, dot_product, is_finite, normalised, vectorised};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::Error;

const MAGIC: &[u8; 8] = b"compsemX";
const FORMAT_VERSION: u64 = 1;
const NUMBER_BYTES: usize = size_of::<u64>();
const HEADER_BYTES: usize = MAGIC.len() + 4 * NUMBER_BYTES + 32;
/// The number of texts that are encoded at once, and of vectors that a thread scans at once.
const BLOCK: usize = 8192;

/// One item of an index.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// The text that is encoded.
    pub text: String,
    /// Anything that is to be kept with it, such as where it came from.
    pub note: String,
}

/// Texts with their vectors, ready to search.
#[derive(Debug)]
pub struct Index {
    bytes: Mapped,
    size: usize,
    rows: usize,
}

fn header([size, rows, string_bytes]: [usize; 3], source: &str) -> [u8; HEADER_BYTES] {
    let numbers = [FORMAT_VERSION, size as u64, rows as u64, string_bytes as u64];
    let bytes =
        [MAGIC, numbers.map(u64::to_le_bytes).as_flattened(), &Sha256::digest(source)[..]].concat();
    bytes.try_into().expect("the parts fill the header")
}

fn number_at(bytes: &[u8], start: usize) -> Option<usize> {
    Some(u64::from_le_bytes(*bytes.get(start..)?.first_chunk()?) as usize)
}

/// What is written after the vectors.
#[derive(Default)]
struct Strings {
    text: String,
    ends: Vec<u64>,
}

impl Index {
    /// The index at `path`, if there is one that is whole and was built from `source`. Any other kind
    /// of file is refused, so that building never replaces it.
    pub fn open(path: &Path, source: &str) -> Result<Option<Self>, Error> {
        if !path.exists() {
            return Ok(None);
        }
        let mapped = File::open(path).and_then(|file| Mapped::new(&file, None));
        let bytes = mapped.map_err(FileError::io(path))?;
        if !bytes.starts_with(MAGIC) {
            return Err(FileError::file(path, "this file is in the way: it is not an index").into());
        }
        let number = |place: usize| number_at(&bytes, MAGIC.len() + place * NUMBER_BYTES);
        let [Some(size @ 1..), Some(rows), Some(string_bytes)] = [1, 2, 3].map(number) else {
            return Ok(None);
        };
        let row_bytes = size.saturating_mul(size_of::<f32>()).saturating_add(2 * NUMBER_BYTES);
        let length = rows
            .saturating_mul(row_bytes)
            .saturating_add(string_bytes)
            .saturating_add(HEADER_BYTES);
        let is_current =
            bytes.len() == length && bytes.starts_with(&header([size, rows, string_bytes], source));
        Ok(is_current.then_some(Self { bytes, size, rows }))
    }

    /// Encodes the entries and replaces `path` atomically. `source` says what they and the encoder are,
    /// for [`open`](Self::open) to check. Only the entries' strings are held in memory.
    pub fn build(
        path: &Path,
        source: &str,
        encoder: &dyn SentenceEncoder,
        entries: impl IntoIterator<Item = Result<Entry, FileError>>,
    ) -> Result<Self, Error> {
        let mut failure = None;
        let written = stream_with_header(path, |file| {
            let counts = write_body(file, encoder, entries.into_iter())?.map_err(|error| {
                failure = Some(error);
                io::Error::from(io::ErrorKind::Other)
            })?;
            Ok(header(counts, source))
        });
        failure.map_or_else(|| Ok(written?), Err)?;
        let replaced = || FileError::file(path, "another program replaced the index").into();
        Self::open(path, source)?.ok_or_else(replaced)
    }

    /// The number of entries, which is never zero.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The text of the entry in `row`.
    pub fn text(&self, row: usize) -> &str {
        self.string(2 * row).unwrap_or_default()
    }

    /// The note of the entry in `row`.
    pub fn note(&self, row: usize) -> &str {
        self.string(2 * row + 1).unwrap_or_default()
    }

    fn string(&self, number: usize) -> Option<&str> {
        let rest = &self.bytes[HEADER_BYTES + self.rows * self.size * size_of::<f32>()..];
        let (ends, strings) = rest.split_at(2 * self.rows * NUMBER_BYTES);
        let end = |number: usize| number_at(ends, number * NUMBER_BYTES);
        let start = number.checked_sub(1).map_or(Some(0), end)?;
        str::from_utf8(strings.get(start..end(number)?)?).ok()
    }

    /// The cosine of `query` with every entry, on rayon's threads.
    pub fn cosines(&self, query: &[f32]) -> Result<Vec<f32>, Error> {
        if query.len() != self.size || !is_finite(query) {
            return Err(Error::WrongQuery(self.size));
        }
        if query.iter().all(|&value| value == 0.0) {
            return Err(Error::ZeroQuery);
        }
        let query = normalised(query);
        let row_bytes = self.size * size_of::<f32>();
        let mut cosines = vec![0.0; self.rows];
        cosines.par_chunks_mut(BLOCK).enumerate().for_each(|(block, cosines)| {
            let start = HEADER_BYTES + block * BLOCK * row_bytes;
            let bytes = start..start + cosines.len() * row_bytes;
            let vectors: &[f32] = bytemuck::cast_slice(&self.bytes[bytes]);
            vectorised(
                #[inline(always)]
                || {
                    for (cosine, vector) in cosines.iter_mut().zip(vectors.chunks(self.size)) {
                        *cosine = dot_product(vector, &query);
                    }
                },
            );
        });
        Ok(cosines)
    }

    /// The rows of the `count` entries nearest to `query`, with their cosines, best first.
    pub fn nearest(&self, query: &[f32], count: usize) -> Result<Vec<(usize, f32)>, Error> {
        Ok(best(self.cosines(query)?.into_iter().enumerate().collect(), count))
    }
}

/// The `count` rows of highest score, best first. Ties go to the earlier row.
pub(crate) fn best(mut scores: Vec<(usize, f32)>, count: usize) -> Vec<(usize, f32)> {
    let best_first = |first: &(usize, f32), second: &(usize, f32)| {
        second.1.total_cmp(&first.1).then(first.0.cmp(&second.0))
    };
    if count < scores.len() {
        scores.select_nth_unstable_by(count, best_first);
        scores.truncate(count);
    }
    scores.sort_unstable_by(best_first);
    scores
}

/// Returns the header's numbers. The outer error is the file's, and the inner one any other.
fn write_body(
    file: &mut dyn Write,
    encoder: &dyn SentenceEncoder,
    mut entries: impl Iterator<Item = Result<Entry, FileError>>,
) -> io::Result<Result<[usize; 3], Error>> {
    let mut strings = Strings::default();
    let mut size = None;
    loop {
        match encode_block(encoder, &mut entries, &mut strings, &mut size) {
            Ok(vectors) if vectors.is_empty() => break,
            Ok(vectors) => {
                vectors.iter().try_for_each(|row| file.write_all(bytemuck::cast_slice(row)))?
            }
            Err(error) => return Ok(Err(error)),
        }
    }
    file.write_all(bytemuck::cast_slice(&strings.ends))?;
    file.write_all(strings.text.as_bytes())?;
    Ok(size.map(|size| [size, strings.ends.len() / 2, strings.text.len()]).ok_or(Error::Empty))
}

/// The vectors of the next entries, at length one. The first block sets `size`.
fn encode_block(
    encoder: &dyn SentenceEncoder,
    entries: &mut impl Iterator<Item = Result<Entry, FileError>>,
    strings: &mut Strings,
    size: &mut Option<usize>,
) -> Result<Vec<Vec<f32>>, Error> {
    let block = entries.take(BLOCK).collect::<Result<Vec<_>, _>>()?;
    if block.is_empty() {
        return Ok(Vec::new());
    }
    let texts = Vec::from_iter(block.iter().map(|entry| entry.text.as_str()));
    let matrix = encoder.encode(&texts).map_err(Error::Encoder)?;
    let matrix = matrix.as_standard_layout();
    let values = matrix.as_slice().expect("the layout is standard");
    let size = *size.get_or_insert(matrix.ncols());
    if size == 0 || matrix.dim() != (texts.len(), size) || !is_finite(values) {
        return Err(Error::Encoder(
            "the encoder must give each text a finite vector, all of one length".into(),
        ));
    }
    for string in block.iter().flat_map(|entry| [&entry.text, &entry.note]) {
        strings.text.push_str(string);
        strings.ends.push(strings.text.len() as u64);
    }
    Ok(values.par_chunks(size).map(normalised).collect())
}
