//! Dictionary definitions, each labelled with the word that it defines (§7.2.2).

use std::path::{Path, PathBuf};

use compsem_files::{Error, Lines, excerpt, uncompressed_name};
use serde::Deserialize;

use super::{Labelled, Source};
use crate::{Sentence, corpus_files};

const WORDNET_FILES: [&str; 4] = ["data.adj", "data.adv", "data.noun", "data.verb"];
/// An array is read whole.
const MAX_JSON_BYTES: usize = 512 << 20;

/// `None` if the name is not that of a file of definitions.
pub(super) fn open(path: &Path) -> Result<Option<Box<dyn Source>>, Error> {
    let is_wordnet =
        |path: &Path| WORDNET_FILES.iter().any(|name| uncompressed_name(path).ends_with(name));
    if path.is_dir() || is_wordnet(path) {
        let files: Vec<PathBuf> =
            corpus_files(path)?.into_iter().filter(|file| is_wordnet(file)).rev().collect();
        if files.is_empty() {
            return Err(Error::file(
                path,
                "this is a folder, and has none of WordNet's data files",
            ));
        }
        return Ok(Some(Box::new(WordNet { files, lines: None, pending: Vec::new() })));
    }
    let extension = uncompressed_name(path).extension().unwrap_or_default();
    if extension.eq_ignore_ascii_case("tok") {
        return Ok(Some(Box::new(Hill(Lines::open(path)?))));
    }
    // JSON Lines are often called `.json` too.
    if extension.eq_ignore_ascii_case("json") {
        let mut lines = Lines::open(path)?.in_pieces();
        if lines.advance()? && lines.text().trim_start().starts_with('[') {
            return Ok(Some(Box::new(read_array(lines)?)));
        }
    }
    Ok(None)
}

fn definition(word: &str, text: &str, line: usize) -> Labelled {
    Labelled { sentences: vec![Sentence::from_text(text)], label: word.to_lowercase(), line }
}

/// Hill et al.'s files: on each line a word, a space and its definition.
struct Hill(Lines);

impl Source for Hill {
    fn read(&mut self) -> Result<Option<Labelled>, Error> {
        Ok(self.0.advance()?.then(|| {
            let line = self.0.text().trim();
            let (word, text) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            definition(word, text, self.0.number())
        }))
    }
}

/// An item of MultiRD's files (Zhang et al. 2020).
#[derive(Deserialize)]
struct Entry {
    word: String,
    definitions: String,
}

/// An entry's place in the array stands in for its line.
fn read_array(mut lines: Lines) -> Result<std::vec::IntoIter<Labelled>, Error> {
    let mut text = lines.text().to_owned();
    while let (separator, true) = (if lines.continues() { " " } else { "\n" }, lines.advance()?) {
        text.extend([separator, lines.text()]);
        if text.len() > MAX_JSON_BYTES {
            return Err(lines.error("a JSON array may hold 512 MiB"));
        }
    }
    let entries: Vec<Entry> = serde_json::from_str(&text).map_err(|error| {
        Error::file(
            lines.path(),
            format!("expected one JSON object on each line, or an array of definitions: {error}"),
        )
    })?;
    let examples = entries
        .iter()
        .zip(1..)
        .map(|(entry, place)| definition(&entry.word, &entry.definitions, place));
    Ok(examples.collect::<Vec<_>>().into_iter())
}

impl Source for std::vec::IntoIter<Labelled> {
    fn read(&mut self) -> Result<Option<Labelled>, Error> {
        Ok(self.next())
    }
}

/// Each word of a synset, with its gloss.
struct WordNet {
    /// Those still to open, last first.
    files: Vec<PathBuf>,
    lines: Option<Lines>,
    pending: Vec<Labelled>,
}

/// A line is an offset, a file number, a part of speech, the number of words in hexadecimal, each
/// word with a sense number, and at last a bar and the gloss. Examples follow that in quotes.
fn synset(line: &str, number: usize) -> Option<Vec<Labelled>> {
    let (fields, gloss) = line.split_once('|')?;
    let mut fields = fields.split_ascii_whitespace().skip(3);
    let count = usize::from_str_radix(fields.next()?, 16).ok()?;
    let end =
        ["; \"", ": \""].iter().filter_map(|mark| gloss.find(mark)).min().unwrap_or(gloss.len());
    // An adjective may carry its position, as in `galore(ip)`.
    let words = fields.step_by(2).take(count).filter_map(|word| word.split('(').next());
    let examples: Vec<_> = words.map(|word| definition(word, &gloss[..end], number)).collect();
    (examples.len() == count).then_some(examples)
}

impl Source for WordNet {
    fn read(&mut self) -> Result<Option<Labelled>, Error> {
        while self.pending.is_empty() {
            let Some(lines) = &mut self.lines else {
                let Some(file) = self.files.pop() else { break };
                self.lines = Some(Lines::open(&file)?);
                continue;
            };
            if !lines.advance()? {
                self.lines = None;
            // The licence at the top is indented.
            } else if !lines.text().starts_with(' ') {
                let refuse =
                    || lines.error(format!("expected a synset, not `{}`", excerpt(lines.text())));
                self.pending = synset(lines.text(), lines.number()).ok_or_else(refuse)?;
            }
        }
        Ok(self.pending.pop())
    }
}
