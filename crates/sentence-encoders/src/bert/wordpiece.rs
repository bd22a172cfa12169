//! BERT's tokeniser: words and punctuation, each then cut into the longest pieces that it knows.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use compsem_files::Error;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::checkpoint::read_json;

pub(super) const VOCAB: &str = "vocab.txt";
pub(super) const SETTINGS: &str = "tokenizer_config.json";
/// What recent releases of `transformers` save in place of the plain list.
const FULL_DESCRIPTION: &str = "tokenizer.json";
/// A longer word is unknown.
const MAX_LETTERS: usize = 100;
/// The blocks of ideographs, each of which is a word.
const IDEOGRAPHS: &str = r"\x{4e00}-\x{9fff}\x{3400}-\x{4dbf}\x{20000}-\x{2a6df}\x{2a700}-\x{2b81f}\x{2b820}-\x{2ceaf}\x{f900}-\x{faff}\x{2f800}-\x{2fa1f}";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static MARKERS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[(?:CLS|SEP|MASK|UNK|PAD)\]"));
static CONTROLS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[\p{Cc}\p{Cf}\p{Co}\x{fffd}--\t\n\r]"));
static ACCENTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\p{Mn}"));
static WORDS: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"[^\s\p{{P}}[:punct:]{IDEOGRAPHS}]+|\S")));

/// A text or a pair as BERT reads it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pieces {
    pub(super) ids: Vec<usize>,
    names: Vec<String>,
    /// How many belong to the first text, with its `[CLS]` and `[SEP]`.
    first: usize,
}

impl Pieces {
    /// The pieces. One that continues a word starts with `##`.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Where the second text of a pair starts.
    pub fn boundary(&self) -> Option<usize> {
        (self.first < self.ids.len()).then_some(self.first)
    }

    pub(super) fn segments(&self) -> impl Iterator<Item = usize> {
        (0..self.ids.len()).map(|at| usize::from(at >= self.first))
    }

    /// Keeps the last `[SEP]`.
    pub(super) fn truncated(mut self, limit: usize) -> Self {
        let excess = self.ids.len().min(limit) - 1..self.ids.len() - 1;
        self.ids.drain(excess.clone());
        self.names.drain(excess);
        Self { first: self.first.min(limit), ..self }
    }
}

#[derive(Debug)]
pub(super) struct WordPiece {
    ids: HashMap<String, usize>,
    lowercase: bool,
    strip_accents: bool,
}

impl WordPiece {
    /// `rows` is how many pieces the model has vectors for.
    pub(super) fn read(folder: &Path, rows: usize) -> Result<Self, Error> {
        let (mut path, full) = (folder.join(VOCAB), folder.join(FULL_DESCRIPTION));
        let ids: HashMap<String, usize> = if !path.exists() && full.exists() {
            path = full;
            let vocab = read_json(&path)?.pointer("/model/vocab").cloned().unwrap_or_default();
            serde_json::from_value(vocab).map_err(|error| Error::file(&path, error))?
        } else {
            // A line's number is its piece's, so even a blank one counts.
            let text = fs::read_to_string(&path).map_err(Error::io(&path))?;
            text.trim_start_matches('\u{feff}')
                .trim_end()
                .lines()
                .map(|line| line.trim_ascii_end().to_owned())
                .zip(0..)
                .collect()
        };
        if let Some(marker) =
            ["[CLS]", "[SEP]", "[UNK]"].iter().find(|&&marker| !ids.contains_key(marker))
        {
            return Err(Error::file(&path, format!("it has no {marker}")));
        }
        if ids.values().any(|&id| id >= rows) {
            return Err(Error::file(&path, format!("it has more pieces than the model's {rows}")));
        }
        let settings = folder.join(SETTINGS);
        let settings =
            settings.exists().then(|| read_json(&settings)).transpose()?.unwrap_or_default();
        let is_cased = || ids.contains_key("The");
        let lowercase = settings["do_lower_case"].as_bool().unwrap_or_else(|| !is_cased());
        Ok(Self {
            ids,
            lowercase,
            strip_accents: settings["strip_accents"].as_bool().unwrap_or(lowercase),
        })
    }

    pub(super) fn split(&self, text: &str, second: Option<&str>) -> Pieces {
        let mut names = vec!["[CLS]".to_owned()];
        self.add_text(text, &mut names);
        let first = names.len();
        second.inspect(|second| self.add_text(second, &mut names));
        Pieces { ids: names.iter().map(|name| self.ids[name]).collect(), names, first }
    }

    /// A marker such as `[MASK]` in the text stays whole.
    fn add_text(&self, text: &str, names: &mut Vec<String>) {
        let mut start = 0;
        for marker in
            MARKERS.find_iter(text).filter(|marker| self.ids.contains_key(marker.as_str()))
        {
            self.add_words(&text[start..marker.start()], names);
            names.push(marker.as_str().to_owned());
            start = marker.end();
        }
        self.add_words(&text[start..], names);
        names.push("[SEP]".to_owned());
    }

    fn add_words(&self, text: &str, names: &mut Vec<String>) {
        let mut text = CONTROLS.replace_all(text, "").into_owned();
        if self.strip_accents {
            text = ACCENTS.replace_all(&text.nfd().collect::<String>(), "").into_owned();
        }
        if self.lowercase {
            // Letter by letter, so that a final sigma is like any other.
            text = text.chars().flat_map(char::to_lowercase).collect();
        }
        for word in WORDS.find_iter(&text) {
            names.extend(self.cut(word.as_str()).unwrap_or_else(|| vec!["[UNK]".to_owned()]));
        }
    }

    fn cut(&self, mut word: &str) -> Option<Vec<String>> {
        if word.chars().count() > MAX_LETTERS {
            return None;
        }
        let mut pieces = Vec::new();
        while !word.is_empty() {
            let prefix = if pieces.is_empty() { "" } else { "##" };
            let ends = (1..=word.len()).rev().filter(|&end| word.is_char_boundary(end));
            let mut candidates = ends.map(|end| (format!("{prefix}{}", &word[..end]), end));
            let (piece, end) = candidates.find(|(piece, _)| self.ids.contains_key(piece))?;
            pieces.push(piece);
            word = &word[end..];
        }
        Some(pieces)
    }
}
