//! Our own format: [`MAGIC`], the version and the header's length in 8 bytes each, a JSON header
//! padded with spaces, and then raw floats: the vectors, the context vectors, the n-gram buckets,
//! an extension's weights.
//!
//! Version 2 adds the extension. Version 3 adds the tokeniser, and opens the header with a checksum
//! of every byte that follows it.

use std::path::Path;
use std::sync::Arc;

use compsem_corpora::{Tokeniser, Vocab};
use compsem_files::{Error, Input, check_version, stream_atomically};
use compsem_tensor::kernels::Mapped;
use serde::{Deserialize, Serialize};

use super::{LoadOptions, map};
use crate::model::{Extension, Floats, MAX_DIMENSIONS, Ngrams, WordVectors};

pub(super) const MAGIC: &[u8; 8] = b"compsemV";
const FORMAT_VERSION: u64 = 3;
const FIRST_VERSION_WITH_CHECKSUM: u64 = 3;
const PREAMBLE: usize = 24;
/// The length of [`checksum_member`].
const CHECKSUM_BYTES: usize = r#"{"crc32":"01234567","#.len();
const ALIGNMENT: usize = 64;
const DAMAGED: &str = "the file is cut short or damaged";

#[derive(Serialize, Deserialize)]
struct Header {
    dimensions: usize,
    has_context: bool,
    ngrams: Option<Ngrams>,
    /// Absent before version 3.
    tokeniser: Option<Tokeniser>,
    words: Vec<String>,
    counts: Option<Vec<u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extension: Option<Extension>,
}

/// The header's opening brace and first member, given all the bytes after them.
fn checksum_member<'a>(rest: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = crc32fast::Hasher::new();
    rest.into_iter().for_each(|bytes| hasher.update(bytes));
    format!(r#"{{"crc32":"{:08x}","#, hasher.finalize())
}

pub(super) fn read(input: Input, options: &LoadOptions) -> Result<WordVectors, Error> {
    let path = input.path().to_owned();
    let refusal = |problem: &str| Error::file(&path, problem);
    let bytes = Arc::new(map(input)?);
    let &[magic, version, length, ..] = bytes.as_chunks::<8>().0 else {
        return Err(refusal(DAMAGED));
    };
    if magic != *MAGIC {
        return Err(refusal("this is not a .vectors file"));
    }
    let version = check_version(&path, Some(u64::from_le_bytes(version)), FORMAT_VERSION)?;
    let vectors =
        parse(&bytes, u64::from_le_bytes(length) as usize).ok_or_else(|| refusal(DAMAGED))?;
    // This comes before the checksum because it can name the word.
    vectors.check_finite().map_err(|problem| refusal(&problem))?;
    if version >= FIRST_VERSION_WITH_CHECKSUM {
        let (stored, rest) = bytes[PREAMBLE..].split_at(CHECKSUM_BYTES);
        if stored != checksum_member([rest]).as_bytes() {
            return Err(refusal("the file is damaged: its checksum is wrong"));
        }
    }
    Ok(match options.only {
        Some(wanted) => vectors.restricted_to(wanted),
        None => vectors,
    })
}

/// `None` if the header makes no sense, or does not fit the file's size.
fn parse(bytes: &Arc<Mapped>, header_length: usize) -> Option<WordVectors> {
    let Header { dimensions, has_context, ngrams, tokeniser, words, counts, extension } =
        serde_json::from_slice(bytes[PREAMBLE..].get(..header_length)?).ok()?;
    let vocab: Vocab = words.iter().collect();
    let mut offset = PREAMBLE + header_length;
    let is_sound = (1..=MAX_DIMENSIONS).contains(&dimensions)
        && offset.is_multiple_of(ALIGNMENT)
        && vocab.len() == words.len()
        && counts.as_ref().is_none_or(|counts| counts.len() == words.len());
    if !is_sound {
        return None;
    }

    let mut take = |rows: usize, width: usize| {
        let start = offset;
        offset = rows.saturating_mul(width * size_of::<f32>()).saturating_add(start);
        Floats::Mapped(bytes.clone(), start..offset)
    };
    let values = take(words.len(), dimensions);
    let context = has_context.then(|| take(words.len(), dimensions));
    let subwords = ngrams.map(|ngrams| (ngrams, take(ngrams.buckets, dimensions)));
    let extension = match extension {
        Some(extension) => {
            let weights = take(extension.weights(dimensions)?, 1);
            Some((extension, weights))
        }
        None => None,
    };
    (offset == bytes.len()).then(|| WordVectors {
        context,
        counts,
        subwords,
        extension,
        tokeniser: tokeniser.unwrap_or(Tokeniser::FirstRelease),
        ..WordVectors::new(vocab, dimensions, values)
    })
}

pub(super) fn write(vectors: &WordVectors, path: &Path) -> Result<(), Error> {
    let header = Header {
        dimensions: vectors.dimensions,
        has_context: vectors.context.is_some(),
        ngrams: vectors.subwords.as_ref().map(|(ngrams, _)| *ngrams),
        tokeniser: Some(vectors.tokeniser),
        words: vectors.vocab.words().map(str::to_owned).collect(),
        counts: vectors.counts.clone(),
        extension: vectors.extension.as_ref().map(|(extension, _)| extension.clone()),
    };
    stream_atomically(path, |file| {
        // The checksum's member brings the opening brace.
        let mut members = serde_json::to_vec(&header)?.split_off(1);
        let before = PREAMBLE + CHECKSUM_BYTES;
        members.resize((before + members.len()).next_multiple_of(ALIGNMENT) - before, b' ');
        let mut rest = vec![&members[..]];
        rest.extend(vectors.stored_matrices().map(bytemuck::cast_slice::<f32, u8>));

        file.write_all(MAGIC)?;
        file.write_all(&FORMAT_VERSION.to_le_bytes())?;
        file.write_all(&((CHECKSUM_BYTES + members.len()) as u64).to_le_bytes())?;
        file.write_all(checksum_member(rest.iter().copied()).as_bytes())?;
        rest.iter().try_for_each(|bytes| file.write_all(bytes))
    })
}
