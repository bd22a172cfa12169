//! Dictionary definitions, each labelled with the word that it defines (§7.2.2).

use std::path::{Path, PathBuf};

use compsem_files::{Error, Lines, excerpt, uncompressed_name};

use super::{Labelled, Source};
use crate::{Sentence, Tokeniser, corpus_files};

pub(crate) const WORDNET_FILES: [&str; 4] = ["data.adj", "data.adv", "data.noun", "data.verb"];

fn definition(word: &str, text: &str, line: usize, tokeniser: Tokeniser) -> Labelled {
    Labelled::single(Sentence::cut(text, tokeniser), &word.to_lowercase(), line)
}

/// Hill et al.'s files: on each line a word, a space and its definition.
pub(super) struct Hill {
    pub(super) lines: Lines,
    pub(super) tokeniser: Tokeniser,
}

impl Source for Hill {
    fn read(&mut self) -> Result<Option<Labelled>, Error> {
        Ok(self.lines.advance()?.then(|| {
            let line = self.lines.text().trim();
            let (word, text) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            definition(word, text, self.lines.number(), self.tokeniser)
        }))
    }
}

/// Each word of a synset, with its gloss.
pub(super) struct WordNet {
    /// The files still to open, last first.
    files: Vec<PathBuf>,
    lines: Lines,
    pending: Vec<Labelled>,
    tokeniser: Tokeniser,
}

impl WordNet {
    pub(super) fn in_file(lines: Lines, tokeniser: Tokeniser) -> Self {
        Self { files: Vec::new(), lines, pending: Vec::new(), tokeniser }
    }

    pub(super) fn in_folder(folder: &Path, tokeniser: Tokeniser) -> Result<Self, Error> {
        let is_data = |file: &PathBuf| {
            WORDNET_FILES.iter().any(|name| uncompressed_name(file).ends_with(name))
        };
        let mut files: Vec<PathBuf> =
            corpus_files(folder)?.into_iter().filter(is_data).rev().collect();
        let problem = "this is a folder, and has none of WordNet's data files";
        let first = files.pop().ok_or_else(|| Error::file(folder, problem))?;
        Ok(Self { files, ..Self::in_file(Lines::open(&first)?, tokeniser) })
    }
}

/// A line is an offset, a file number, a part of speech, the number of words in hexadecimal, each
/// word with a sense number, and at last a bar and the gloss. Examples follow that in quotes.
fn synset(line: &str, number: usize, tokeniser: Tokeniser) -> Option<Vec<Labelled>> {
    let (fields, gloss) = line.split_once('|')?;
    let mut fields = fields.split_ascii_whitespace().skip(3);
    let count = usize::from_str_radix(fields.next()?, 16).ok()?;
    let end =
        ["; \"", ": \""].iter().filter_map(|mark| gloss.find(mark)).min().unwrap_or(gloss.len());
    // An adjective may carry its position, as in `galore(ip)`.
    let words = fields.step_by(2).take(count).filter_map(|word| word.split('(').next());
    let examples: Vec<_> =
        words.map(|word| definition(word, &gloss[..end], number, tokeniser)).collect();
    (examples.len() == count).then_some(examples)
}

impl Source for WordNet {
    fn read(&mut self) -> Result<Option<Labelled>, Error> {
        while self.pending.is_empty() {
            let lines = &mut self.lines;
            if !lines.advance()? {
                let Some(file) = self.files.pop() else { break };
                *lines = Lines::open(&file)?;
            } else if !lines.text().starts_with(' ') {
                // Only the licence at the top is indented.
                let refuse =
                    || lines.error(format!("expected a synset, not `{}`", excerpt(lines.text())));
                self.pending =
                    synset(lines.text(), lines.number(), self.tokeniser).ok_or_else(refuse)?;
            }
        }
        Ok(self.pending.pop())
    }
}
