//! Running text as a stream of tokens, in memory that does not grow with the corpus.

mod collocations;
pub(crate) mod conll;
mod examples;
mod parsed;
mod phrases;
mod sentences;
mod terms;
mod text;

use std::path::{Path, PathBuf};

pub use collocations::Collocations;
use compsem_files::{Error, Lines};
pub use parsed::{ParsedReader, ParsedSentence, WordClass};
pub use phrases::{Phrase, PhraseKind};
pub use sentences::read_sentences;
use serde::Serialize;
pub use terms::{Link, Term};
use walkdir::WalkDir;

use crate::kind::FileKind;
use crate::{Columns, InputKind, LabelledOptions, Tokeniser};

/// Which form of a word becomes its token.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum TokenKind {
    /// The word as written.
    Form,
    /// The word's lemma. The corpus must be CoNLL.
    Lemma,
    /// The word's lemma and part of speech, as in `dog_NOUN`. The corpus must be CoNLL.
    LemmaPos,
}

/// How to turn a corpus into tokens.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct CorpusOptions {
    /// What the files hold. `None` tells that from each file's name and first lines.
    pub format: Option<InputKind>,
    /// The columns that hold the text, where a file is a table.
    #[serde(skip_serializing_if = "has_usual_columns", serialize_with = "serialize_columns")]
    pub columns: Columns,
    /// How raw text is cut into tokens. With [`Tokeniser::Spaces`], each line is one sentence.
    pub tokeniser: Tokeniser,
    /// Which form of a word becomes its token.
    pub tokens: TokenKind,
    /// Whether to put tokens in lower case.
    pub lowercase: bool,
    /// Whether to keep tokens that have no letter or digit.
    pub punctuation: bool,
    /// Whether to skip and count malformed CoNLL sentences, instead of stopping at the first.
    pub skip_bad: bool,
}

fn has_usual_columns(columns: &Columns) -> bool {
    *columns == Columns::default()
}

/// The options describe a corpus to a cache, which must also know whether a table had a header.
fn serialize_columns<S: serde::Serializer>(
    columns: &Columns,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    (columns, columns.no_header).serialize(serializer)
}

impl Default for CorpusOptions {
    fn default() -> Self {
        Self {
            format: None,
            columns: Columns::default(),
            tokeniser: Tokeniser::Current,
            tokens: TokenKind::Form,
            lowercase: true,
            punctuation: true,
            skip_bad: false,
        }
    }
}

impl CorpusOptions {
    /// The options that read a file of examples as bare text.
    fn for_examples(&self) -> LabelledOptions {
        LabelledOptions {
            input: self.format,
            columns: self.columns.clone(),
            text_only: true,
            keeps_unlabelled: true,
            ignores_parses: true,
            // The corpus reader tokenises the raw text itself, since it also finds sentence ends.
            tokeniser: Tokeniser::Spaces,
            ..LabelledOptions::default()
        }
    }
}

/// One step through a corpus.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
    if path == "-" {
        return Ok(vec![path.to_owned()]);
    }
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Vec::new();
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(is_visible) {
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
        let mut lines = Lines::open(&file)?;
        match FileKind::of(&mut lines, &options.for_examples(), false)? {
            FileKind::Conll => skipped += conll::read(lines, &mut sink)?,
            _ if options.tokens != TokenKind::Form => {
                return Err(Error::file(&file, "this is not CoNLL, and lemmas need a CoNLL file"));
            }
            FileKind::Text => text::read_lines(lines.in_pieces(), &mut sink)?,
            FileKind::Json => examples::read_json(lines, &mut sink)?,
            kind => examples::read(lines, kind, &mut sink)?,
        }
        sink.end_document()?;
    }
    if skipped > 0 {
        tracing::warn!("{}: skipped {skipped} bad sentences", path.display());
    }
    Ok(skipped)
}

/// Whether a token has no letter or digit, or stands for a bracket.
pub fn is_punctuation(word: &str) -> bool {
    !word.contains(char::is_alphanumeric)
        || matches!(word, "-LRB-" | "-RRB-" | "-LSB-" | "-RSB-" | "-LCB-" | "-RCB-")
}

/// Replaces `spelling` with the token that stands for `word`.
fn spell(
    word: &str,
    tag: Option<&str>,
    tokeniser: Tokeniser,
    lowercase: bool,
    spelling: &mut String,
) {
    spelling.clear();
    if lowercase && !word.is_ascii() {
        *spelling += &tokeniser.lowercase(word);
    } else {
        *spelling += &tokeniser.normalise(word);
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
        spell(word, tag, self.options.tokeniser, self.options.lowercase, &mut self.spelling);
        self.in_sentence = true;
        self.in_document = true;
        (self.visit)(CorpusEvent::Token(&self.spelling))
    }

    fn end_sentence(&mut self) -> Result<(), Error> {
        if std::mem::take(&mut self.in_sentence) {
            (self.visit)(CorpusEvent::SentenceEnd)?;
        }
        Ok(())
    }

    fn end_document(&mut self) -> Result<(), Error> {
        self.end_sentence()?;
        if std::mem::take(&mut self.in_document) {
            (self.visit)(CorpusEvent::DocumentEnd)?;
        }
        Ok(())
    }
}
