//! Our own format: [`MAGIC`], the version and the header's length in 8 bytes each, a JSON header
//! padded with spaces, and then raw floats: the vectors, the context vectors, the n-gram buckets,
//! an extension's weights.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use compsem_corpora::Vocab;
use compsem_files::{Error, stream_atomically};
use compsem_tensor::kernels::Mapped;
use serde::{Deserialize, Serialize};

use super::MAX_DIMENSIONS;
use crate::WordVectors;
use crate::extension::Extension;
use crate::subwords::Ngrams;
use crate::word_vectors::Floats;

pub(super) const MAGIC: &[u8; 8] = b"compsemV";
/// Version 2 adds the extension. A file without one is still written as version 1.
const FORMAT_VERSION: u64 = 2;
const PREAMBLE: usize = 24;
const ALIGNMENT: usize = 64;

#[derive(Serialize, Deserialize)]
struct Header {
    dimensions: usize,
    has_context: bool,
    ngrams: Option<Ngrams>,
    words: Vec<String>,
    counts: Option<Vec<u64>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    extension: Option<Extension>,
}

pub(super) fn read(path: &Path) -> Result<WordVectors, Error> {
    let bytes =
        File::open(path).and_then(|file| Mapped::new(&file, None)).map_err(Error::io(path))?;
    parse(Arc::new(bytes)).map_err(|problem| Error::file(path, problem))
}

fn parse(bytes: Arc<Mapped>) -> Result<WordVectors, String> {
    let damaged = || "the file is cut short or damaged".to_owned();
    let [magic, version, length, ..] = bytes.as_chunks::<8>().0 else { return Err(damaged()) };
    let (version, length) = (u64::from_le_bytes(*version), u64::from_le_bytes(*length) as usize);
    if magic != MAGIC {
        return Err("this is not a .vectors file".to_owned());
    }
    if !(1..=FORMAT_VERSION).contains(&version) {
        return Err(format!(
            "it has format version {version}, and this release reads up to {FORMAT_VERSION}"
        ));
    }
    let header =
        bytes[PREAMBLE..].get(..length).and_then(|header| serde_json::from_slice(header).ok());
    let Header { dimensions, has_context, ngrams, words, counts, extension } =
        header.ok_or_else(damaged)?;
    let vocab: Vocab = words.iter().collect();
    let mut offset = PREAMBLE + length;
    let is_sound = (1..=MAX_DIMENSIONS).contains(&dimensions)
        && offset.is_multiple_of(ALIGNMENT)
        && vocab.len() == words.len();
    if !is_sound || counts.as_ref().is_some_and(|counts| counts.len() != words.len()) {
        return Err(damaged());
    }

    let mut take = |rows: usize, width: usize| {
        let start = offset;
        offset = rows.saturating_mul(width * size_of::<f32>()).saturating_add(start);
        Floats::Mapped(bytes.clone(), start..offset)
    };
    let (values, context) =
        (take(words.len(), dimensions), has_context.then(|| take(words.len(), dimensions)));
    let subwords = ngrams.map(|ngrams| (ngrams, take(ngrams.buckets, dimensions)));
    let weights =
        extension.as_ref().map(|extension| extension.weights(dimensions).ok_or_else(damaged));
    let extension = extension.zip(weights.transpose()?.map(|count| take(count, 1)));
    if offset != bytes.len() {
        return Err(damaged());
    }
    Ok(WordVectors {
        context,
        counts,
        subwords,
        extension,
        ..WordVectors::new(vocab, dimensions, values)
    })
}

pub(super) fn write(vectors: &WordVectors, path: &Path) -> Result<(), Error> {
    let header = Header {
        dimensions: vectors.dimensions,
        has_context: vectors.context.is_some(),
        ngrams: vectors.subwords.as_ref().map(|(ngrams, _)| *ngrams),
        words: vectors.vocab.words().map(str::to_owned).collect(),
        counts: vectors.counts.clone(),
        extension: vectors.extension.as_ref().map(|(extension, _)| extension.clone()),
    };
    let version = if vectors.is_extended() { FORMAT_VERSION } else { 1 };
    stream_atomically(path, |file| {
        let mut header = serde_json::to_vec(&header)?;
        header.resize((PREAMBLE + header.len()).next_multiple_of(ALIGNMENT) - PREAMBLE, b' ');
        file.write_all(
            &[&MAGIC[..], &version.to_le_bytes(), &(header.len() as u64).to_le_bytes(), &header]
                .concat(),
        )?;
        let matrices = [
            Some(&vectors.values),
            vectors.context.as_ref(),
            vectors.subwords.as_ref().map(|(_, buckets)| buckets),
            vectors.extension.as_ref().map(|(_, weights)| weights),
        ];
        matrices
            .into_iter()
            .flatten()
            .try_for_each(|matrix| file.write_all(bytemuck::cast_slice(matrix)))
    })
}
