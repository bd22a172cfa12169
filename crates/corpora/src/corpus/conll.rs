//! CoNLL-U and CoNLL-X: a word on each line, in columns between tabs.

use std::mem;
use std::ops::Range;

use compsem_files::{Error, Lines, excerpt};

use super::{Sink, TokenKind};

/// CoNLL-X files often leave out their last two columns.
pub(super) const MIN_COLUMNS: usize = 8;
const MAX_WORDS: usize = 100_000;

#[derive(Debug, Clone, Copy)]
pub(super) enum Column {
    Form = 1,
    Lemma,
    Tag,
    FineTag,
    Features,
    Head,
    Relation,
}

/// A sentence that has proved sound.
#[derive(Debug, Default)]
pub(super) struct Words {
    text: String,
    /// Where each word's cells lie in `text`.
    cells: Vec<[Range<usize>; MIN_COLUMNS]>,
    /// Each word's line, and its head from 1 or 0 for the root. Only read for a parse.
    heads: Vec<(usize, usize)>,
}

impl Words {
    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    pub(super) fn cell(&self, word: usize, column: Column) -> &str {
        &self.text[self.cells[word][column as usize].clone()]
    }

    /// The form stands in for a lemma that was not given.
    pub(super) fn lemma(&self, word: usize) -> &str {
        match self.cell(word, Column::Lemma) {
            "_" | "" => self.cell(word, Column::Form),
            lemma => lemma,
        }
    }

    pub(super) fn head(&self, word: usize) -> Option<usize> {
        self.heads[word].1.checked_sub(1)
    }

    fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
        self.heads.clear();
    }

    fn push(&mut self, lines: &Lines, is_parse: bool) -> Result<(), String> {
        let (line, offset) = (lines.text(), self.text.len());
        let tabs = line.bytes().enumerate().filter(|&(_, byte)| byte == b'\t').map(|(at, _)| at);
        let (mut ends, mut start) = (tabs.chain([line.len()]), 0);
        let cells = [(); MIN_COLUMNS].map(|()| {
            let end = ends.next()?;
            Some(mem::replace(&mut start, end + 1)..end)
        });
        let is_whole = cells[MIN_COLUMNS - 1].is_some();
        let cells = cells.map(Option::unwrap_or_default);
        if !is_whole || cells[Column::Form as usize].is_empty() {
            return Err(format!(
                "expected a word in at least {MIN_COLUMNS} columns between tabs, not `{}`",
                excerpt(line)
            ));
        }
        let (id, expected) = (&line[cells[0].clone()], self.len() + 1);
        if id.parse() != Ok(expected) {
            // A multiword range repeats the words that follow it, and an empty node was never written.
            let is_number = |text: &str| text.parse::<usize>().is_ok();
            return match id.split_once(['-', '.']) {
                Some((first, second)) if is_number(first) && is_number(second) => Ok(()),
                _ => Err(format!("expected word number {expected}, not `{}`", excerpt(id))),
            };
        }
        if expected > MAX_WORDS {
            return Err(format!("this sentence has more than {MAX_WORDS} words"));
        }
        if is_parse {
            let head = &line[cells[Column::Head as usize].clone()];
            let number = head.trim_ascii().parse().map_err(|_| {
                format!(
                    "expected the number of this word's head in column 7, not `{}`: the corpus must be parsed",
                    excerpt(head)
                )
            })?;
            self.heads.push((lines.number(), number));
        }
        self.text += line;
        self.cells.push(cells.map(|cell| offset + cell.start..offset + cell.end));
        Ok(())
    }

    /// The first line whose head is not another word of the sentence, and what to say of it.
    fn stray_head(&self) -> Option<(usize, String)> {
        let (_, &(line, head)) =
            (1..).zip(&self.heads).find(|&(word, &(_, head))| head > self.len() || head == word)?;
        Some((
            line,
            format!("the head {head} is not another of the sentence's {} words", self.len()),
        ))
    }
}

/// One file's sentences in turn.
pub(super) struct Sentences {
    lines: Lines,
    skip_bad: bool,
    is_parse: bool,
    /// Whether the current line ended the last sentence, and is yet to be read.
    is_held: bool,
    previous_line: usize,
    pub(super) words: Words,
    starts_document: bool,
    pub(super) skipped: usize,
}

impl Sentences {
    /// With `is_parse`, a sentence is only sound if its heads are.
    pub(super) fn new(lines: Lines, skip_bad: bool, is_parse: bool) -> Self {
        Self {
            lines,
            skip_bad,
            is_parse,
            is_held: false,
            previous_line: 0,
            words: Words::default(),
            starts_document: false,
            skipped: 0,
        }
    }

    /// Moves to the next sound sentence. Returns `false` at the end of the file.
    pub(super) fn advance(&mut self) -> Result<bool, Error> {
        self.words.clear();
        self.starts_document = false;
        let mut is_bad = false;
        loop {
            let more = mem::take(&mut self.is_held) || self.lines.advance()?;
            let (line, number) = (self.lines.text(), self.lines.number());
            let after_blank = number > mem::replace(&mut self.previous_line, number) + 1;
            let restarts = line.starts_with("1\t") || (after_blank && is_bad);
            if (!more || restarts || line.starts_with('#')) && (is_bad || self.words.len() > 0) {
                match self.words.stray_head() {
                    None if !is_bad => {
                        self.is_held = more;
                        return Ok(true);
                    }
                    Some((line, problem)) if !self.skip_bad => {
                        return Err(self.lines.error_at(line, problem));
                    }
                    _ => (self.skipped, is_bad) = (self.skipped + 1, false),
                }
                self.words.clear();
            }
            if !more {
                return Ok(false);
            }
            if let Some(comment) = line.strip_prefix('#') {
                self.starts_document |= comment.trim_start().starts_with("newdoc");
            } else if !is_bad && let Err(problem) = self.words.push(&self.lines, self.is_parse) {
                if !self.skip_bad {
                    return Err(self.lines.error(problem));
                }
                is_bad = true;
            }
        }
    }
}

/// Returns how many sentences were skipped.
pub(super) fn read(lines: Lines, sink: &mut Sink) -> Result<usize, Error> {
    let (mut sentences, kind) =
        (Sentences::new(lines, sink.options.skip_bad, false), sink.options.tokens);
    let mut has_documents = false;
    while sentences.advance()? {
        has_documents |= sentences.starts_document;
        if sentences.starts_document || !has_documents {
            sink.end_document()?;
        }
        let words = &sentences.words;
        for word in 0..words.len() {
            let spelling = match kind {
                TokenKind::Form => words.cell(word, Column::Form),
                _ => words.lemma(word),
            };
            sink.token(
                spelling,
                (kind == TokenKind::LemmaPos).then(|| words.cell(word, Column::Tag)),
            )?;
        }
        sink.end_sentence()?;
    }
    Ok(sentences.skipped)
}
