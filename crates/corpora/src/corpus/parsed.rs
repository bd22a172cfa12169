//! A dependency-parsed corpus, a sentence at a time.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use compsem_files::{Error, Input, Lines};
use serde::{Deserialize, Serialize};

use super::conll::{Column, Sentences, Words};
use super::{CorpusOptions, corpus_files, is_punctuation, spell};
use crate::Tokeniser;
use crate::kind::FileKind;

const PARSE_COLUMNS: &[Column] = &[Column::Head, Column::Relation];
const RELATIVE_PRONOUNS: [&str; 4] = ["that", "which", "who", "whom"];

/// Reads CoNLL-U or CoNLL-X with heads and relations, from a file or a folder.
pub struct ParsedReader {
    files: std::vec::IntoIter<PathBuf>,
    current: Option<Sentences>,
    skip_bad: bool,
    skipped_before: usize,
}

impl ParsedReader {
    /// Opens a file or a folder. With `skip_bad`, a malformed sentence is skipped and counted.
    pub fn open(path: &Path, skip_bad: bool) -> Result<Self, Error> {
        let files = corpus_files(path)?;
        let options = CorpusOptions::default().for_examples();
        for file in files.iter().filter(|file| file.is_file()) {
            if FileKind::of(&mut Lines::open(file)?, &options, false)? != FileKind::Conll {
                let problem =
                    "this is not CoNLL-U or CoNLL-X: parse the text first, or leave this file out";
                return Err(Error::file(file, problem));
            }
        }
        Ok(Self { files: files.into_iter(), current: None, skip_bad, skipped_before: 0 })
    }

    /// Reads CoNLL that is in memory. Errors call it `name`.
    pub fn from_text(name: &Path, text: String) -> Self {
        let lines = Lines::new(Input::from_reader(name, Cursor::new(text)));
        let current = Some(Sentences::new(lines, false, PARSE_COLUMNS));
        Self { files: Vec::new().into_iter(), current, skip_bad: false, skipped_before: 0 }
    }

    /// The next sentence, or `None` after the last.
    pub fn read(&mut self) -> Result<Option<ParsedSentence<'_>>, Error> {
        while !self.current.as_mut().map_or(Ok(false), Sentences::advance)? {
            self.skipped_before += self.current.take().map_or(0, |file| file.skipped);
            let Some(file) = self.files.next() else { return Ok(None) };
            self.current = Some(Sentences::new(Lines::open(&file)?, self.skip_bad, PARSE_COLUMNS));
        }
        Ok(self.current.as_ref().map(|file| ParsedSentence(&file.words)))
    }

    /// An error at the first line of the latest sentence.
    ///
    /// # Panics
    /// If [`read`](Self::read) has not just given a sentence.
    pub fn error(&self, problem: impl ToString) -> Error {
        let file = self.current.as_ref().expect("a sentence has been read");
        file.lines.error_at(file.first_line, problem)
    }

    /// How many sentences have been skipped so far.
    pub fn skipped(&self) -> usize {
        self.skipped_before + self.current.as_ref().map_or(0, |file| file.skipped)
    }
}

/// The parts of speech that phrases are made of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WordClass {
    /// A common noun.
    Noun,
    /// A proper noun.
    Name,
    /// A verb that is not an auxiliary.
    Verb,
    /// An adjective.
    Adjective,
}

impl WordClass {
    /// The class of a Universal, Penn Treebank or TreeTagger tag.
    fn of(tag: &str) -> Option<Self> {
        Some(match tag {
            "NOUN" | "NN" | "NNS" => Self::Noun,
            "PROPN" | "NNP" | "NNPS" | "NP" | "NPS" => Self::Name,
            "ADJ" | "JJ" | "JJR" | "JJS" => Self::Adjective,
            _ if ["VERB", "VB", "VV", "VH"].iter().any(|verb| tag.starts_with(verb)) => Self::Verb,
            _ => return None,
        })
    }
}

/// One sentence's words and their dependencies. Words are counted from 0.
#[derive(Debug, Clone, Copy)]
pub struct ParsedSentence<'a>(&'a Words);

impl<'a> ParsedSentence<'a> {
    /// The positions of the sentence's words.
    pub fn words(self) -> std::ops::Range<usize> {
        0..self.0.len()
    }

    /// A word's lemma in lower case, written into `spelling`. `None` for punctuation.
    pub fn lemma(self, word: usize, spelling: &mut String) -> Option<&str> {
        let lemma = self.0.lemma(word);
        (!is_punctuation(lemma)).then(|| {
            spell(lemma, None, Tokeniser::Current, true, spelling);
            spelling.as_str()
        })
    }

    /// A word as it was written, in lower case, written into `spelling`.
    pub fn form(self, word: usize, spelling: &mut String) -> &str {
        spell(self.0.cell(word, Column::Form), None, Tokeniser::Current, true, spelling);
        spelling
    }

    /// A word's part of speech, if phrases are made of it.
    pub fn class(self, word: usize) -> Option<WordClass> {
        match self.0.cell(word, Column::Tag) {
            // Their finer tags would make them verbs, nouns or adjectives.
            "AUX" | "PRON" | "DET" | "NUM" | "SYM" => None,
            tag => WordClass::of(tag).or_else(|| WordClass::of(self.0.cell(word, Column::FineTag))),
        }
    }

    pub(super) fn head(self, word: usize) -> Option<usize> {
        self.0.heads()[word]
    }

    pub(super) fn relation(self, word: usize) -> &'a str {
        self.0.cell(word, Column::Relation).trim_ascii()
    }

    /// Whether a word's features, or its lemma in English, mark it as a relative pronoun.
    pub(super) fn is_relative_pronoun(self, word: usize) -> bool {
        let is_relative = |feature: &str| {
            feature.strip_prefix("PronType=").is_some_and(|types| types.contains("Rel"))
        };
        RELATIVE_PRONOUNS.iter().any(|pronoun| pronoun.eq_ignore_ascii_case(self.0.lemma(word)))
            || self.0.cell(word, Column::Features).split('|').any(is_relative)
    }
}
