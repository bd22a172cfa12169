//! Running text as a stream of tokens, in memory that does not grow with the corpus.

mod conll;
mod parsed;
mod phrases;
mod sentences;
mod text;

use std::path::{Path, PathBuf};

use compsem_files::{Error, Lines, uncompressed_name};
pub use parsed::{ParsedReader, ParsedSentence, WordClass};
pub use phrases::{Phrase, PhraseKind};
pub use sentences::read_sentences;
use serde::Serialize;
use walkdir::WalkDir;

use crate::Tokeniser;

/// How a corpus file is laid out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum CorpusFormat {
    /// Plain text, or WikiExtractor's output with `<doc>` tags or as JSON.
    Text,
    /// CoNLL-U or CoNLL-X.
    Conll,
}

/// What stands for a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum TokenKind {
    /// The word as written.
    Form,
    /// Its lemma. Needs CoNLL.
    Lemma,
    /// Its lemma and the part of speech of column four, as in `dog_NOUN`. Needs CoNLL.
    LemmaPos,
}

/// How to turn a corpus into tokens.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CorpusOptions {
    /// `None` takes each file's format from its name or its first lines.
    pub format: Option<CorpusFormat>,
    /// How raw text is cut into tokens. With [`Tokeniser::Spaces`], each line is one sentence.
    pub tokeniser: Tokeniser,
    /// What stands for a word.
    pub tokens: TokenKind,
    /// Whether to lower-case.
    pub lowercase: bool,
    /// Whether to keep tokens that have no letter or digit.
    pub punctuation: bool,
    /// Whether to skip and count malformed CoNLL sentences, instead of stopping at the first.
    pub skip_bad: bool,
}

impl Default for CorpusOptions {
    fn default() -> Self {
        Self {
            format: None,
            tokeniser: Tokeniser::Current,
            tokens: TokenKind::Form,
            lowercase: true,
            punctuation: true,
            skip_bad: false,
        }
    }
}

/// One step through a corpus.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CorpusEvent<'a> {
    /// A token. It holds no ASCII white space.
    Token(&'a str),
    /// The end of a sentence that had tokens.
    SentenceEnd,
    /// The end of a document that had tokens, after its last sentence's end. Where a file marks no
    /// documents, each line of text or each CoNLL sentence is one.
    DocumentEnd,
}

/// The file itself, or a folder's files at any depth in order of name, without hidden ones.
pub fn corpus_files(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_visible)
    {
        let entry = entry.map_err(|error| Error::io(path)(error.into()))?;
        if !entry.file_type().is_dir() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// Reads a file or a folder, plain or compressed, and passes each event to `visit`.
/// Returns how many bad sentences were skipped.
pub fn read_corpus(
    path: &Path,
    options: &CorpusOptions,
    mut visit: impl FnMut(CorpusEvent) -> Result<(), Error>,
) -> Result<usize, Error> {
    let mut sink = Sink {
        options,
        visit: &mut visit,
        spelling: String::new(),
        in_sentence: false,
        in_document: false,
    };
    let mut skipped = 0;
    for file in corpus_files(path)? {
        match options.format.map_or_else(|| format_of(&file), Ok)? {
            CorpusFormat::Conll => skipped += conll::read(Lines::open(&file)?, &mut sink)?,
            CorpusFormat::Text if options.tokens == TokenKind::Form => {
                text::read(Lines::open(&file)?.in_pieces(), &mut sink)?
            }
            CorpusFormat::Text => {
                return Err(Error::file(&file, "this is plain text, and lemmas need a CoNLL file"));
            }
        }
        sink.end_document()?;
    }
    if skipped > 0 {
        tracing::warn!("{}: skipped {skipped} bad sentences", path.display());
    }
    Ok(skipped)
}

fn format_of(path: &Path) -> Result<CorpusFormat, Error> {
    let extension = uncompressed_name(path).extension().unwrap_or_default().to_ascii_lowercase();
    if extension.as_encoded_bytes().starts_with(b"conll") {
        return Ok(CorpusFormat::Conll);
    }
    if !path.is_file() {
        return Err(Error::file(path, "a pipe cannot be read twice, so its format must be given"));
    }
    let mut lines = Lines::open(path)?.in_pieces();
    while lines.advance()? && lines.text().starts_with('#') {}
    let is_conll = lines.text().starts_with(['0', '1'])
        && lines.text().split('\t').count() >= conll::MIN_COLUMNS;
    Ok(if is_conll { CorpusFormat::Conll } else { CorpusFormat::Text })
}

/// Whether a token has no letter or digit, or stands for a bracket.
pub fn is_punctuation(word: &str) -> bool {
    !word.contains(char::is_alphanumeric)
        || matches!(word, "-LRB-" | "-RRB-" | "-LSB-" | "-RSB-" | "-LCB-" | "-RCB-")
}

/// Replaces `spelling` with the token that stands for `word`.
fn spell(word: &str, tag: Option<&str>, lowercase: bool, spelling: &mut String) {
    spelling.clear();
    if lowercase && !word.is_ascii() {
        *spelling += &word.to_lowercase();
    } else {
        *spelling += word;
        if lowercase {
            spelling.make_ascii_lowercase();
        }
    }
    spelling.extend(tag.into_iter().flat_map(|tag| ["_", tag]));
    // CoNLL-U allows `New York` as one word; most vector formats do not.
    if spelling.bytes().any(|byte| byte.is_ascii_whitespace()) {
        *spelling = spelling.replace(|letter: char| letter.is_ascii_whitespace(), "_");
    }
}

/// Applies the options to tokens, and leaves out empty sentences and documents.
struct Sink<'a> {
    options: &'a CorpusOptions,
    visit: &'a mut dyn FnMut(CorpusEvent) -> Result<(), Error>,
    spelling: String,
    in_sentence: bool,
    in_document: bool,
}

impl Sink<'_> {
    fn token(&mut self, word: &str, tag: Option<&str>) -> Result<(), Error> {
        if !self.options.punctuation && is_punctuation(word) {
            return Ok(());
        }
        spell(word, tag, self.options.lowercase, &mut self.spelling);
        (self.in_sentence, self.in_document) = (true, true);
        (self.visit)(CorpusEvent::Token(&self.spelling))
    }

    fn end_sentence(&mut self) -> Result<(), Error> {
        if std::mem::take(&mut self.in_sentence) {
            (self.visit)(CorpusEvent::SentenceEnd)
        } else {
            Ok(())
        }
    }

    fn end_document(&mut self) -> Result<(), Error> {
        self.end_sentence()?;
        if std::mem::take(&mut self.in_document) {
            (self.visit)(CorpusEvent::DocumentEnd)
        } else {
            Ok(())
        }
    }
}
