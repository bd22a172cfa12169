//! Files of bracketed trees.

use compsem_files::{Error, Lines, MAX_LINE_BYTES, excerpt};

use super::brackets::{has_labels, steps};
use crate::{Sentence, TreeError};

/// Some files of the Penn Treebank open with a notice in a frame of `*x*x*x`.
fn is_banner(line: &str) -> bool {
    line.ends_with("*x*") && (line.starts_with("*x* ") || line.starts_with("*x*x*x*"))
}

/// Streams the trees of a file, each as a [`Sentence`] that has a tree.
///
/// A tree is `( ( a cat ) sleeps )`, or labelled as in the Penn Treebank. It ends where its brackets
/// balance, and labelled trees may share a line. Between trees, blank lines, lines that start with
/// `# ` and the Treebank's banners are passed over.
pub struct TreeReader {
    pub(crate) lines: Lines,
    line: usize,
    /// Where the next tree starts, if it shares the current line with the latest.
    next_in_line: Option<usize>,
}

impl TreeReader {
    /// Reads the trees that start at the next of `lines`.
    pub fn new(lines: Lines) -> Self {
        Self { lines, line: 0, next_in_line: None }
    }

    /// The line on which the latest tree began.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The next tree's text. A tree that is never closed takes the rest of the file.
    pub(crate) fn read_text(&mut self) -> Result<Option<String>, Error> {
        let Some(mut start) = self.find_tree()? else { return Ok(None) };
        self.line = self.lines.number();
        let mut text = String::new();
        let mut nesting = Nesting::default();
        loop {
            let line = &self.lines.text()[start..];
            if let Some(end) = nesting.end_in(line) {
                self.next_in_line = (end < line.len()).then_some(start + end);
                return Ok(Some(text + &line[..end]));
            }
            text += line;
            if (nesting.balances_without_escapes() && !self.next_line_goes_on())
                || !self.lines.advance()?
            {
                return Ok(Some(text));
            }
            if text.len() > MAX_LINE_BYTES {
                let problem = "this tree's brackets do not balance within the limit of 1 MiB";
                return Err(self.lines.error_at(self.line, problem));
            }
            text.push('\n');
            start = 0;
        }
    }

    /// Moves to the line on which the next tree starts, and says where in it.
    fn find_tree(&mut self) -> Result<Option<usize>, Error> {
        if let Some(start) = self.next_in_line.take() {
            return Ok(Some(start));
        }
        while self.lines.advance()? {
            let line = self.lines.text();
            if !line.starts_with("# ") && !is_banner(line.trim_ascii()) {
                return Ok(Some(0));
            }
        }
        Ok(None)
    }

    fn next_line_goes_on(&mut self) -> bool {
        let next = self.lines.peek(0).map_or("", |(_, text)| text);
        next.starts_with([' ', '\t', ')']) && !next.trim_ascii().is_empty()
    }

    pub(crate) fn refuse(&self, text: &str, error: TreeError) -> Error {
        let first_line = text.lines().next().unwrap_or_default().trim_ascii();
        self.lines.error_at(self.line, format!("`{}` is not a tree: {error}", excerpt(first_line)))
    }
}

/// Follows the brackets of one tree from line to line.
#[derive(Default)]
struct Nesting {
    has_labels: Option<bool>,
    depth: isize,
    /// What the brackets after a backslash would add to the depth, if they were not escaped.
    escaped_depth: isize,
}

impl Nesting {
    /// How much of `line` the tree takes, if it ends there. It takes all but another labelled tree,
    /// so that a stray word or bracket is refused with it.
    fn end_in(&mut self, line: &str) -> Option<usize> {
        self.has_labels = self.has_labels.or_else(|| has_labels(line));
        if self.has_labels != Some(true) {
            for piece in line.split_ascii_whitespace() {
                self.depth += isize::from(piece == "(") - isize::from(piece == ")");
            }
            return (self.depth <= 0).then_some(line.len());
        }
        for step in steps(line) {
            if step.is_escaped {
                self.escaped_depth += step.change;
                continue;
            }
            self.depth += step.change;
            if self.depth <= 0 {
                let has_another = line[step.end..].trim_ascii_start().starts_with('(');
                return Some(if has_another { step.end } else { line.len() });
            }
        }
        None
    }

    /// Whether the tree is whole if its backslashes escape nothing, as in `(NP (SYM \))`.
    fn balances_without_escapes(&self) -> bool {
        self.depth + self.escaped_depth == 0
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
