//! WordNet's data files (Miller 1995).

use std::path::{Path, PathBuf};

use compsem_files::{Error, Lines, excerpt, uncompressed_name};

use crate::corpus_files;

pub(crate) const WORDNET_FILES: [&str; 4] = ["data.adj", "data.adv", "data.noun", "data.verb"];

/// Words that share a meaning.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Synset {
    /// The number by which links name the synset, which is unique within its file.
    pub offset: String,
    /// `noun`, `verb`, `adjective` or `adverb`.
    pub part_of_speech: &'static str,
    /// The words, with `_` for a space.
    pub words: Vec<String>,
    /// The gloss, without its examples.
    pub definition: String,
    pub(crate) links: Vec<Link>,
}

/// A relation from a synset, or one of its words, to another.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Link {
    /// WordNet's mark for the relation, such as `!` for an antonym.
    pub(crate) symbol: String,
    pub(crate) target: String,
    /// The places of the two words in their synsets, from 1. Zero stands for a whole synset.
    pub(crate) words: [usize; 2],
}

impl Synset {
    /// A line is an offset, a file number, a part of speech, the number of words in hexadecimal,
    /// each word with a sense number, the number of links, four fields for each link, and at last a
    /// bar and the gloss. Examples follow that in quotes.
    fn parse(line: &str) -> Option<Self> {
        let (fields, gloss) = line.split_once('|')?;
        let fields: Vec<&str> = fields.split_ascii_whitespace().collect();
        let (&[offset, _, kind, count], rest) = fields.split_first_chunk()?;
        let count = usize::from_str_radix(count, 16).ok()?;
        let (words, rest) = rest.split_at_checked(count.checked_mul(2)?)?;
        // An adjective may carry its position, as in `galore(ip)`.
        let words = words.iter().step_by(2).filter_map(|word| word.split('(').next());
        let link_count = rest.first().and_then(|count| count.parse().ok()).unwrap_or(0);
        let links = rest.get(1..).unwrap_or_default().as_chunks().0.iter().take(link_count);
        let link = |&[symbol, target, _, places]: &[&str; 4]| {
            let words = u16::from_str_radix(places, 16).ok()?.to_be_bytes().map(usize::from);
            Some(Link { symbol: symbol.to_owned(), target: target.to_owned(), words })
        };
        let examples = ["; \"", ": \""].iter().filter_map(|mark| gloss.find(mark)).min();
        Some(Self {
            offset: offset.to_owned(),
            part_of_speech: match kind {
                "n" => "noun",
                "v" => "verb",
                "a" | "s" => "adjective",
                "r" => "adverb",
                _ => return None,
            },
            words: words.map(str::to_owned).collect(),
            definition: gloss[..examples.unwrap_or(gloss.len())].trim().to_owned(),
            links: links.map(link).collect::<Option<_>>()?,
        })
    }
}

/// Streams the synsets of one data file, or of a folder of them.
pub struct SynsetReader {
    /// The files still to open, last first.
    files: Vec<PathBuf>,
    lines: Lines,
}

impl SynsetReader {
    /// Opens a data file, or a folder that has some.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if !path.is_dir() {
            return Ok(Self::new(Lines::open(path)?));
        }
        let mut files: Vec<PathBuf> =
            corpus_files(path)?.into_iter().filter(|file| Self::is_data(file)).rev().collect();
        let problem = "this is a folder, and has none of WordNet's data files";
        let first = files.pop().ok_or_else(|| Error::file(path, problem))?;
        Ok(Self { files, lines: Lines::open(&first)? })
    }

    /// Whether `file` has the name of one of WordNet's data files.
    pub fn is_data(file: &Path) -> bool {
        WORDNET_FILES.iter().any(|name| uncompressed_name(file).ends_with(name))
    }

    pub(crate) fn new(lines: Lines) -> Self {
        Self { files: Vec::new(), lines }
    }

    /// The line of the latest synset.
    pub(crate) fn line(&self) -> usize {
        self.lines.number()
    }

    fn read(&mut self) -> Result<Option<Synset>, Error> {
        loop {
            let lines = &mut self.lines;
            if !lines.advance()? {
                let Some(file) = self.files.pop() else { return Ok(None) };
                *lines = Lines::open(&file)?;
            } else if !lines.text().starts_with(' ') {
                // Only the licence at the top is indented.
                let refuse =
                    || lines.error(format!("expected a synset, not `{}`", excerpt(lines.text())));
                return Synset::parse(lines.text()).ok_or_else(refuse).map(Some);
            }
        }
    }
}

impl Iterator for SynsetReader {
    type Item = Result<Synset, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

#[cfg(test)]
impl Synset {
    pub(crate) fn of_lines(text: &str) -> Vec<Self> {
        text.lines().map(|line| Self::parse(line.trim()).unwrap()).collect()
    }
}
