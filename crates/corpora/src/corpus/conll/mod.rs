//! CoNLL-U, CoNLL-U Plus and CoNLL-X: a word on each line, in columns between tabs.

mod layout;
mod words;

use compsem_files::{Error, Lines};
pub(crate) use layout::Column;
use layout::Layout;
pub(crate) use words::Words;

use super::{Sink, TokenKind};

/// CoNLL-X files often leave out their last two columns.
pub(crate) const MIN_COLUMNS: usize = 8;

/// The value of a comment such as `label = positive`, given without its `#`, if it has this key.
pub(crate) fn comment_value<'a>(comment: &'a str, key: &str) -> Option<&'a str> {
    let (found, value) = comment.split_once('=')?;
    found.trim().eq_ignore_ascii_case(key).then(|| value.trim())
}

/// One file's sentences in turn.
pub(crate) struct Sentences {
    pub(crate) lines: Lines,
    skip_bad: bool,
    needed: &'static [Column],
    layout: Layout,
    pub(crate) words: Words,
    /// The line of the current sentence's first comment or word.
    pub(crate) first_line: usize,
    pub(super) skipped: usize,
}

impl Sentences {
    /// The file must have the `needed` columns, beside the forms. If the heads are among them, a
    /// sentence is only valid if its heads are.
    pub(crate) fn new(lines: Lines, skip_bad: bool, needed: &'static [Column]) -> Self {
        Self {
            lines,
            skip_bad,
            needed,
            layout: Layout::usual(needed),
            words: Words::default(),
            first_line: 0,
            skipped: 0,
        }
    }

    /// Moves to the next valid sentence. Returns `false` at the end of the file.
    pub(crate) fn advance(&mut self) -> Result<bool, Error> {
        self.advance_with_comments(|_| Ok(()))
    }

    /// Advances, and calls `visit` with each comment on the way, without its `#`.
    pub(crate) fn advance_with_comments(
        &mut self,
        mut visit: impl FnMut(&str) -> Result<(), &'static str>,
    ) -> Result<bool, Error> {
        while !self.read_sentence(&mut visit)? {
            self.skipped += 1;
        }
        Ok(self.words.len() > 0)
    }

    /// The current sentence's heads, for a reader that did not ask for them at the start.
    pub(crate) fn read_heads(&mut self) -> Result<&[Option<usize>], Error> {
        self.words.read_heads(&self.lines)?;
        Ok(self.words.heads())
    }

    /// Reads one sentence. Returns `false` for a bad sentence that is to be skipped.
    fn read_sentence(
        &mut self,
        visit: &mut impl FnMut(&str) -> Result<(), &'static str>,
    ) -> Result<bool, Error> {
        self.words.clear();
        self.first_line = 0;
        let mut is_bad = false;
        while self.lines.advance_any()? {
            let has_begun = is_bad || self.words.len() > 0;
            if self.lines.is_blank() {
                // A file may be double-spaced, so there the next number decides. A stream cannot wait for it.
                if is_bad || (has_begun && (self.lines.is_stream() || !self.layout.has_ids())) {
                    break;
                }
                continue;
            }
            let line = self.lines.text();
            let comment = self.layout.comment(line);
            if has_begun && (comment.is_some() || self.layout.starts_sentence(line)) {
                self.lines.hold();
                break;
            }
            if self.first_line == 0 {
                self.first_line = self.lines.number();
            }
            if let Some(comment) = comment {
                visit(comment).map_err(|problem| self.lines.error(problem))?;
                if let Some(names) = comment_value(comment, "global.columns") {
                    self.layout = Layout::named(names, self.needed)
                        .map_err(|problem| self.lines.error(problem))?;
                }
            } else if !is_bad && let Err(problem) = self.words.push(&self.lines, &self.layout) {
                if !self.skip_bad {
                    return Err(self.lines.error(problem));
                }
                is_bad = true;
            }
        }
        if is_bad || !self.needed.contains(&Column::Head) {
            return Ok(!is_bad);
        }
        let outcome = self.words.read_heads(&self.lines);
        match outcome.and_then(|()| self.words.check_heads(&self.lines)) {
            Err(_) if self.skip_bad => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }
}

/// Passes a file's tokens to `sink`. Returns how many sentences were skipped.
pub(super) fn read(lines: Lines, sink: &mut Sink) -> Result<usize, Error> {
    let kind = sink.options.tokens;
    let needed: &[Column] = match kind {
        TokenKind::Form => &[],
        TokenKind::Lemma => &[Column::Lemma],
        TokenKind::LemmaPos => &[Column::Lemma, Column::Tag],
    };
    let mut sentences = Sentences::new(lines, sink.options.skip_bad, needed);
    let mut has_documents = false;
    loop {
        let mut starts_document = false;
        let has_more = sentences.advance_with_comments(|comment| {
            starts_document |= comment.trim_start().starts_with("newdoc");
            Ok(())
        })?;
        if !has_more {
            return Ok(sentences.skipped);
        }
        has_documents |= starts_document;
        if starts_document || !has_documents {
            sink.end_document()?;
        }
        let words = &sentences.words;
        for word in 0..words.len() {
            let spelling = match kind {
                TokenKind::Form => words.cell(word, Column::Form),
                _ => words.lemma(word),
            };
            let tag = (kind == TokenKind::LemmaPos).then(|| words.cell(word, Column::Tag));
            sink.token(spelling, tag)?;
        }
        sink.end_sentence()?;
    }
}
