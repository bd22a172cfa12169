//! Files of bracketed trees.

use std::path::Path;

use compsem_files::{Error, Lines, MAX_LINE_BYTES, excerpt};

use crate::{Sentence, TreeError};

/// Streams the trees of a file, each as a [`Sentence`] that has a tree.
///
/// A tree is `( ( a cat ) sleeps )`, or labelled as in the Penn Treebank. It takes one line, or
/// goes on over indented lines. Lines that start with `# ` are comments.
pub struct TreeReader {
    pub(crate) lines: Lines,
    line: usize,
}

impl TreeReader {
    /// Opens `path`, which may be compressed: see [`Lines`].
    pub fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self::new(Lines::open(path)?))
    }

    /// Reads from the next of `lines`.
    pub fn new(lines: Lines) -> Self {
        Self { lines, line: 0 }
    }

    /// The line on which the latest tree began.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The next tree's text.
    pub(crate) fn read_text(&mut self) -> Result<Option<String>, Error> {
        let (mut text, mut depth) = (String::new(), 0);
        while (text.is_empty() || depth > 0) && self.lines.advance()? {
            let line = self.lines.text();
            if text.is_empty() {
                if line.starts_with("# ") {
                    continue;
                }
                self.line = self.lines.number();
            } else if !line.starts_with([' ', '\t']) {
                self.lines.hold();
                break;
            } else if text.len() > MAX_LINE_BYTES {
                return Err(self.lines.error_at(self.line, "this tree is over the limit of 1 MiB"));
            }
            depth += line.matches('(').count() as isize - line.matches(')').count() as isize;
            text += line;
        }
        Ok((!text.is_empty()).then_some(text))
    }

    pub(crate) fn refuse(&self, text: &str, error: TreeError) -> Error {
        let problem = format!("`{}` is not a tree: {error}", excerpt(text.trim_ascii()));
        self.lines.error_at(self.line, problem)
    }
}

impl Iterator for TreeReader {
    type Item = Result<Sentence, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let text = self.read_text().transpose()?;
        Some(text.and_then(|text| {
            Sentence::from_any_brackets(&text).map_err(|error| self.refuse(&text, error))
        }))
    }
}
