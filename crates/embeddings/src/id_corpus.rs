//! A corpus parsed once into a compact file of ids.
//!
//! The file is a run of chunks, a JSON index, the index's length in 8 bytes, and [`MAGIC`]. A chunk
//! is LEB128 numbers: 0 ends a sentence, 1 ends a document, and 2 + n is the n-th word to appear.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use compsem_corpora::{CorpusEvent, CorpusOptions, Tokeniser, Vocab, corpus_files, read_corpus};
use compsem_files::{
    Error as FileError, OutputGate, is_stream, stream_atomically, uncompressed_name,
};
use compsem_tensor::kernels::Mapped;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::error::Error;

const MAGIC: &[u8; 8] = b"compsemI";
const FORMAT_VERSION: u32 = 1;
/// The size of the unit that a thread takes and maps. It is small, so that a small corpus still
/// spreads over threads.
const CHUNK_TOKENS: u64 = 50_000;
/// A longer sentence is cut, as word2vec cuts it.
const MAX_SENTENCE: usize = 10_000;
const SENTENCE_END: u32 = 0;
const DOCUMENT_END: u32 = 1;
const FIRST_WORD: u32 = 2;
const DAMAGED: &str = "the cache is damaged: delete it";

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Chunk {
    start: u64,
    end: u64,
    pub(crate) tokens: u64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Index {
    format_version: u32,
    /// The options, and each file's name, size and time, to tell whether the cache is current.
    source: Value,
    sha256: String,
    words: Vec<String>,
    chunks: Vec<Chunk>,
}

/// A tokenised corpus on disk. Only the chunks being read are mapped, so memory goes with the
/// number of distinct words and not with the number of tokens.
#[derive(Debug)]
pub struct IdCorpus {
    file: File,
    path: PathBuf,
    index: Index,
    tokeniser: Tokeniser,
}

impl IdCorpus {
    /// Parses a file or a folder into a temporary file or, given `cache`, into that one. A cache
    /// made from the same files with the same options is used, once its checksum is verified.
    pub fn prepare(
        source: &Path,
        options: &CorpusOptions,
        cache: Option<&Path>,
    ) -> Result<Self, Error> {
        let description = describe(source, options)?;
        let tokeniser = options.tokeniser;
        if let Some(path) = cache {
            if let Some((file, index)) = open_cache(path, description.as_ref())? {
                let corpus = Self { file, path: path.to_owned(), index, tokeniser };
                corpus.verify()?;
                return Ok(corpus);
            }
            OutputGate::new([source]).admit(path)?;
        }

        tracing::info!("parsing {}", source.display());
        let path = cache.map_or_else(std::env::temp_dir, Path::to_owned);
        let file = match cache.and_then(Path::parent) {
            Some(folder) => tempfile::tempfile_in(Path::new(".").join(folder)),
            None => tempfile::tempfile(),
        };
        let mut file = file.map_err(FileError::io(&path))?;
        let index = Index {
            format_version: FORMAT_VERSION,
            source: description.unwrap_or_default(),
            ..encode(&file, &path, |visit| read_corpus(source, options, visit).map(drop))?
        };
        let footer = json!(index).to_string();
        let footer = [footer.as_bytes(), &(footer.len() as u64).to_le_bytes(), MAGIC].concat();
        file.write_all(&footer).map_err(FileError::io(&path))?;
        if cache.is_some() {
            stream_atomically(&path, |copy| {
                file.rewind()?;
                io::copy(&mut file, copy).map(drop)
            })?;
        }
        Ok(Self { file, path, index, tokeniser })
    }

    /// Refuses a cache whose ids, words or counts of tokens are not those that were written.
    fn verify(&self) -> Result<(), Error> {
        let damaged = || FileError::file(&self.path, DAMAGED).into();
        let mut hash = Sha256::new();
        let mut end = 0;
        for &chunk in &self.index.chunks {
            let mut tokens = 0;
            self.read(chunk, |sentence, _| tokens += sentence.len() as u64)?;
            if chunk.start != end || chunk.tokens != tokens {
                return Err(damaged());
            }
            hash.update(&*self.bytes(chunk)?);
            end = chunk.end;
        }
        let is_whole = checksum(hash, &self.index.words) == self.index.sha256;
        if is_whole { Ok(()) } else { Err(damaged()) }
    }

    /// Writes sentences that are already in memory to a temporary file. Each is a document.
    pub fn from_sentences(
        sentences: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
    ) -> Result<Self, Error> {
        let path = std::env::temp_dir();
        let file = tempfile::tempfile().map_err(FileError::io(&path))?;
        let index = encode(&file, &path, |visit| {
            sentences.into_iter().try_for_each(|sentence| {
                for token in sentence {
                    visit(CorpusEvent::Token(token.as_ref()))?;
                }
                visit(CorpusEvent::SentenceEnd)?;
                visit(CorpusEvent::DocumentEnd)
            })
        })?;
        Ok(Self { file, path, index, tokeniser: Tokeniser::Current })
    }

    /// Keeps only the first `tokens` tokens, rounded up to a whole chunk of about 50,000.
    pub fn truncate(&mut self, tokens: u64) {
        self.index.chunks.truncate(self.chunks_holding(tokens).len());
    }

    /// The number of tokens.
    pub fn tokens(&self) -> u64 {
        self.index.chunks.iter().map(|chunk| chunk.tokens).sum()
    }

    /// A digest that is equal for corpora with equal tokens, whatever files they came from.
    pub fn fingerprint(&self) -> String {
        format!("{}-{}", self.index.sha256, self.tokens())
    }

    pub(crate) fn tokeniser(&self) -> Tokeniser {
        self.tokeniser
    }

    /// The distinct words, in the order of their first appearance.
    pub fn words(&self) -> &[String] {
        &self.index.words
    }

    /// The first chunks that hold `tokens` tokens between them, or all.
    pub(crate) fn chunks_holding(&self, tokens: u64) -> &[Chunk] {
        let mut before = 0;
        let is_needed = |chunk: &&Chunk| {
            before += chunk.tokens;
            before - chunk.tokens < tokens
        };
        &self.index.chunks[..self.index.chunks.iter().take_while(is_needed).count()]
    }

    /// Calls `visit` with each sentence, as positions in [`words`](Self::words), and whether it
    /// ends a document.
    pub(crate) fn read(
        &self,
        chunk: Chunk,
        mut visit: impl FnMut(&[u32], bool),
    ) -> Result<(), Error> {
        let bytes = self.bytes(chunk)?;
        let mut sentence = Vec::new();
        let mut code = 0_u32;
        let mut shift = 0_u32;
        for &byte in bytes.iter() {
            code |= u32::from(byte & 0x7f).wrapping_shl(shift);
            shift = shift.saturating_add(7);
            if byte >= 0x80 {
                continue;
            }
            if code < FIRST_WORD {
                visit(&sentence, code == DOCUMENT_END);
                sentence.clear();
            } else if ((code - FIRST_WORD) as usize) < self.index.words.len() {
                sentence.push(code - FIRST_WORD);
            } else {
                return Err(FileError::file(&self.path, DAMAGED).into());
            }
            code = 0;
            shift = 0;
        }
        Ok(())
    }

    fn bytes(&self, chunk: Chunk) -> Result<Mapped, FileError> {
        Mapped::new(&self.file, Some(chunk.start..chunk.end)).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => FileError::file(&self.path, DAMAGED),
            _ => FileError::io(&self.path)(error),
        })
    }
}

/// What a cache must match to be current. The options name the tokeniser, so ids that another one
/// cut never match. `None` for a pipe, whose name and time say nothing of what will come from it.
fn describe(source: &Path, options: &CorpusOptions) -> Result<Option<Value>, FileError> {
    let describe_file = |path: &PathBuf| {
        let facts = fs::metadata(path).ok().filter(|facts| facts.is_file() && path != "-")?;
        Some(json!([path.to_string_lossy(), facts.len(), format!("{:?}", facts.modified().ok())]))
    };
    let files: Option<Vec<Value>> = corpus_files(source)?.iter().map(describe_file).collect();
    Ok(files.map(|files| json!([options, files])))
}

/// The cache at `path`, if there is one and it was made from `source`.
fn open_cache(path: &Path, source: Option<&Value>) -> Result<Option<(File, Index)>, FileError> {
    let is_compressed = path.file_name().is_some_and(|name| name != uncompressed_name(path));
    if is_compressed || is_stream(path) {
        let problem =
            "a corpus cache is mapped into memory, so it must be a plain, uncompressed file";
        return Err(FileError::file(path, problem));
    }
    if !path.is_file() {
        return Ok(None);
    }
    let file = File::open(path).map_err(FileError::io(path))?;
    let is_current =
        |index: &Index| index.format_version == FORMAT_VERSION && Some(&index.source) == source;
    Ok(read_index(&file, path)?.filter(is_current).map(|index| (file, index)))
}

/// Finishes the hash of the chunks with the words.
fn checksum(mut hash: Sha256, words: &[String]) -> String {
    words.iter().for_each(|word| hash.update([word.as_bytes(), b"\n"].concat()));
    hex::encode(hash.finalize())
}

/// A cache that cannot be read is made again, but some other file is never overwritten.
fn read_index(file: &File, path: &Path) -> Result<Option<Index>, FileError> {
    let bytes = Mapped::new(file, None).map_err(FileError::io(path))?;
    let rest = bytes.strip_suffix(MAGIC).ok_or_else(|| {
        FileError::file(path, "this file is in the way: it is not a corpus cache")
    })?;
    let index = rest.split_last_chunk().and_then(|(rest, length)| {
        rest.get(rest.len().checked_sub(u64::from_le_bytes(*length) as usize)?..)
    });
    Ok(index.and_then(|index| serde_json::from_slice(index).ok()))
}

struct Encoder<'a> {
    output: BufWriter<&'a File>,
    hash: Sha256,
    chunks: Vec<Chunk>,
    bytes: Vec<u8>,
    tokens: u64,
    sentence_length: usize,
}

impl Encoder<'_> {
    fn word(&mut self, index: usize) -> io::Result<()> {
        if self.sentence_length == MAX_SENTENCE {
            self.end(SENTENCE_END)?;
        }
        let mut code = index + FIRST_WORD as usize;
        while code >= 0x80 {
            self.bytes.push(code as u8 | 0x80);
            code >>= 7;
        }
        self.bytes.push(code as u8);
        self.tokens += 1;
        self.sentence_length += 1;
        Ok(())
    }

    fn end(&mut self, code: u32) -> io::Result<()> {
        self.bytes.push(code as u8);
        self.sentence_length = 0;
        if self.tokens >= CHUNK_TOKENS { self.end_chunk() } else { Ok(()) }
    }

    fn end_chunk(&mut self) -> io::Result<()> {
        let start = self.chunks.last().map_or(0, |chunk| chunk.end);
        let end = start + self.bytes.len() as u64;
        self.chunks.push(Chunk { start, end, tokens: std::mem::take(&mut self.tokens) });
        self.hash.update(&self.bytes);
        self.output.write_all(&std::mem::take(&mut self.bytes))
    }
}

type Visitor<'a> = &'a mut dyn FnMut(CorpusEvent) -> Result<(), FileError>;

fn encode(
    file: &File,
    path: &Path,
    read: impl FnOnce(Visitor) -> Result<(), FileError>,
) -> Result<Index, FileError> {
    let mut vocab = Vocab::default();
    let mut encoder = Encoder {
        output: BufWriter::new(file),
        hash: Sha256::new(),
        chunks: Vec::new(),
        bytes: Vec::new(),
        tokens: 0,
        sentence_length: 0,
    };
    read(&mut |event| {
        let written = match event {
            CorpusEvent::Token(word) => encoder.word(vocab.add(word).index()),
            CorpusEvent::DocumentEnd => encoder.end(DOCUMENT_END),
            _ => encoder.end(SENTENCE_END),
        };
        written.map_err(FileError::io(path))
    })?;
    encoder.end_chunk().and_then(|()| encoder.output.flush()).map_err(FileError::io(path))?;
    let words: Vec<String> = vocab.words().map(str::to_owned).collect();
    Ok(Index {
        sha256: checksum(encoder.hash, &words),
        words,
        chunks: encoder.chunks,
        ..Index::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_token_comes_back_and_the_cache_follows_its_source() {
        let folder = tempfile::tempdir().unwrap();
        let (source, cache) = (folder.path().join("text"), folder.path().join("ids"));
        let words: Vec<String> = (0..120_000).map(|at| format!("w{}", at % 20_011)).collect();
        fs::write(&source, words.join(" ")).unwrap();
        let options = CorpusOptions { tokeniser: Tokeniser::Spaces, ..CorpusOptions::default() };
        let prepare = |cache| IdCorpus::prepare(&source, &options, Some(cache));

        let first = prepare(&cache).unwrap().fingerprint();
        let written = fs::metadata(&cache).unwrap().modified().unwrap();
        let mut corpus = prepare(&cache).unwrap();
        let mut found = Vec::new();
        assert_eq!(fs::metadata(&cache).unwrap().modified().unwrap(), written);
        for &chunk in corpus.chunks_holding(u64::MAX) {
            corpus
                .read(chunk, |sentence, _| {
                    found.extend(sentence.iter().map(|&id| corpus.words()[id as usize].clone()))
                })
                .unwrap();
        }
        assert_eq!(found, words);
        corpus.truncate(50_001);
        assert_eq!(corpus.tokens(), 100_000);

        fs::write(&source, "other").unwrap();
        assert_ne!(prepare(&cache).unwrap().fingerprint(), first);
        assert!(prepare(&source).unwrap_err().to_string().contains("not a corpus cache"));
    }

    #[test]
    fn a_changed_cache_is_refused_and_another_tokenisers_is_not_used() {
        let folder = tempfile::tempdir().unwrap();
        let source = folder.path().join("text");
        let cache = folder.path().join("ids");
        fs::write(&source, "one two, one").unwrap();
        let prepare = |tokeniser, cache: &Path| {
            let options = CorpusOptions { tokeniser, ..CorpusOptions::default() };
            IdCorpus::prepare(&source, &options, Some(cache))
        };
        assert_eq!(prepare(Tokeniser::Spaces, &cache).unwrap().tokens(), 3);
        assert_eq!(prepare(Tokeniser::Current, &cache).unwrap().tokens(), 4);

        let whole = fs::read(&cache).unwrap();
        let find =
            |text: &[u8]| whole.windows(text.len()).rposition(|bytes| bytes == text).unwrap();
        // An id, a letter of a word, and the count of tokens.
        for at in [0, find(b"\"two\"") + 1, find(b"\"tokens\":4") + 9] {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            fs::write(&cache, changed).unwrap();
            let error = prepare(Tokeniser::Current, &cache).unwrap_err().to_string();
            assert!(error.ends_with("ids: the cache is damaged: delete it"), "{error}");
        }
        let error = prepare(Tokeniser::Current, &folder.path().join("absent/ids")).unwrap_err();
        assert!(error.to_string().contains("cannot be written"), "{error}");
    }
}
