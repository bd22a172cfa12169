//! The words of one CoNLL sentence.

use compsem_files::{Error, Lines, excerpt};

use super::layout::{Cells, Column, Layout};

const MAX_WORDS: usize = 100_000;

/// One sentence's words, counted from 0, in memory that the next sentence uses again.
#[derive(Debug, Default)]
pub(crate) struct Words {
    text: String,
    /// Where each word's cells lie in `text`.
    cells: Vec<Cells>,
    /// Each word's line in the file.
    lines: Vec<usize>,
    heads: Vec<Option<usize>>,
}

impl Words {
    pub(crate) fn len(&self) -> usize {
        self.cells.len()
    }

    /// A cell's text, which is empty if the file lacks that column.
    pub(crate) fn cell(&self, word: usize, column: Column) -> &str {
        &self.text[self.cells[word][column as usize].clone()]
    }

    /// Whether a cell holds a value, and not the `_` that stands for none.
    pub(crate) fn is_given(&self, word: usize, column: Column) -> bool {
        !matches!(self.cell(word, column), "_" | "")
    }

    /// The form stands in for a lemma that was not given.
    pub(crate) fn lemma(&self, word: usize) -> &str {
        let column = if self.is_given(word, Column::Lemma) { Column::Lemma } else { Column::Form };
        self.cell(word, column)
    }

    /// Each word's head, once [`read_heads`](Self::read_heads) has read them. The root has none.
    pub(crate) fn heads(&self) -> &[Option<usize>] {
        &self.heads
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
        self.lines.clear();
        self.heads.clear();
    }

    /// Adds the word on the current line.
    pub(super) fn push(&mut self, lines: &Lines, layout: &Layout) -> Result<(), String> {
        let line = lines.text();
        let cells = layout.cells(line)?;
        let id = &line[cells[Column::Id as usize].clone()];
        let expected = self.len() + 1;
        if id.parse() != Ok(expected) && layout.has_ids() {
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
        let offset = self.text.len();
        self.text += line;
        self.cells.push(cells.map(|cell| offset + cell.start..offset + cell.end));
        self.lines.push(lines.number());
        Ok(())
    }

    /// Reads each word's head as a number. `file` is for the error.
    pub(super) fn read_heads(&mut self, file: &Lines) -> Result<(), Error> {
        for word in 0..self.len() {
            let head = self.cell(word, Column::Head);
            let number: usize = head.trim_ascii().parse().map_err(|_| {
                let problem = format!(
                    "expected the number of this word's head, not `{}`: the corpus must be parsed",
                    excerpt(head)
                );
                file.error_at(self.lines[word], problem)
            })?;
            self.heads.push(number.checked_sub(1));
        }
        Ok(())
    }

    /// Refuses a head that is not another word of the sentence.
    pub(super) fn check_heads(&self, file: &Lines) -> Result<(), Error> {
        for (word, head) in self.heads.iter().enumerate() {
            if let Some(head) = head.filter(|&head| head >= self.len() || head == word) {
                let number = head + 1;
                let words = self.len();
                let problem =
                    format!("the head {number} is not another of the sentence's {words} words");
                return Err(file.error_at(self.lines[word], problem));
            }
        }
        Ok(())
    }
}
