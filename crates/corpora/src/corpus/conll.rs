//! CoNLL-U and CoNLL-X: a word on each line, with its number, form, lemma and part of speech first.

use std::ops::Range;

use super::{Sink, TokenKind};
use crate::error::excerpt;
use crate::{Error, Lines};

/// CoNLL-X files often leave out their last two columns.
pub(super) const MIN_COLUMNS: usize = 8;
const MAX_WORDS: usize = 100_000;

/// A sentence is held back until it has proved sound.
#[derive(Default)]
struct Pending {
    text: String,
    /// Where each word and its tag lie in `text`.
    words: Vec<[Range<usize>; 2]>,
    is_bad: bool,
}

/// Returns how many sentences were skipped.
pub(super) fn read(mut lines: Lines, sink: &mut Sink) -> Result<usize, Error> {
    let (mut pending, mut skipped, mut has_documents, mut previous_line) =
        (Pending::default(), 0, false, 0);
    loop {
        let more = lines.advance()?;
        let line = lines.text();
        let after_blank =
            lines.number() > std::mem::replace(&mut previous_line, lines.number()) + 1;
        let restarts = line.starts_with("1\t") || (after_blank && pending.is_bad);
        if !more || restarts || line.starts_with('#') {
            skipped += usize::from(pending.is_bad);
            pending.flush(sink)?;
            if has_documents { sink.end_sentence() } else { sink.end_document() }?;
        }
        if !more {
            return Ok(skipped);
        }
        if let Some(comment) = line.strip_prefix('#') {
            if comment.trim_start().starts_with("newdoc") {
                has_documents = true;
                sink.end_document()?;
            }
        } else if !pending.is_bad
            && let Err(problem) = pending.push(line, sink.options.tokens)
        {
            if !sink.options.skip_bad {
                return Err(lines.error(problem));
            }
            pending.is_bad = true;
        }
    }
}

impl Pending {
    fn push(&mut self, line: &str, kind: TokenKind) -> Result<(), String> {
        let mut columns = line.split('\t');
        let [id, form, lemma, tag] = [(); 4].map(|()| columns.next().unwrap_or_default());
        if columns.nth(MIN_COLUMNS - 5).is_none() || form.is_empty() {
            return Err(format!(
                "expected a word in at least {MIN_COLUMNS} columns between tabs, not `{}`",
                excerpt(line)
            ));
        }
        // A multiword range repeats the words that follow it, and an empty node was never written.
        let is_number = |text: &str| text.parse::<usize>().is_ok();
        if id
            .split_once(['-', '.'])
            .is_some_and(|(first, second)| is_number(first) && is_number(second))
        {
            return Ok(());
        }
        let expected = self.words.len() + 1;
        if id.parse() != Ok(expected) {
            return Err(format!("expected word number {expected}, not `{}`", excerpt(id)));
        }
        if expected > MAX_WORDS {
            return Err(format!("this sentence has more than {MAX_WORDS} words"));
        }
        // `_` marks a lemma that was not given.
        let word = if kind == TokenKind::Form || matches!(lemma, "_" | "") { form } else { lemma };
        let spans = [word, tag].map(|piece| {
            self.text += piece;
            self.text.len() - piece.len()..self.text.len()
        });
        self.words.push(spans);
        Ok(())
    }

    fn flush(&mut self, sink: &mut Sink) -> Result<(), Error> {
        let is_bad = std::mem::take(&mut self.is_bad);
        for [word, tag] in self.words.drain(..).filter(|_| !is_bad) {
            sink.token(
                &self.text[word],
                (sink.options.tokens == TokenKind::LemmaPos).then(|| &self.text[tag]),
            )?;
        }
        self.text.clear();
        Ok(())
    }
}
