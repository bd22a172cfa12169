//! Finding a table's header and separator among its first lines, without moving past them.

use super::dialect::{Dialect, Separators};
use crate::Lines;

/// How many lines of title may stand above a header.
pub const MAX_TITLE_LINES: usize = 20;
/// A longer line is running text, and no header.
const MAX_HEADER_BYTES: usize = 1 << 18;
/// How many blank lines may stand among the first ones.
const MAX_BLANK_LINES: usize = 1000;

/// A line, cut into the names of columns.
#[derive(Debug, Clone)]
pub struct Header {
    /// The line's number.
    pub line: usize,
    /// The trimmed names.
    pub names: Vec<String>,
    pub(super) dialect: Dialect,
}

impl Header {
    /// The first way of cutting one of the first lines that `is_header` accepts.
    pub fn find(
        lines: &mut Lines,
        separators: Separators,
        mut is_header: impl FnMut(&Self) -> bool,
    ) -> Option<Self> {
        let separators = separators.in_order(lines);
        find_in_first_lines(lines, |line, text| {
            separators
                .iter()
                .filter_map(|&separator| Self::cut(line, text, separator))
                .find(&mut is_header)
        })
    }

    /// The ways of cutting one line into names, at a tab, a comma, a semicolon or a bar.
    pub fn cuts(text: &str) -> impl Iterator<Item = Vec<String>> {
        let separators = b"\t,;|".iter().filter(|separator| text.as_bytes().contains(separator));
        separators.filter_map(|&separator| Some(Self::cut(0, text, separator)?.names))
    }

    /// The first row of a table that has no header, or none that is known. Its separator is the one
    /// that cuts most of the first lines into equally many cells, and then into the most.
    pub fn first_row(lines: &mut Lines, separators: Separators, sample: usize) -> Option<Self> {
        let mut first_lines = Vec::new();
        find_in_first_lines(lines, |line, text| {
            if !text.starts_with("# ") {
                first_lines.push((line, text.to_owned()));
            }
            (first_lines.len() == sample).then_some(())
        });
        let cut_all = |&separator: &u8| {
            let cut = |(line, text): &(usize, String)| {
                // Only a header's quotes show that a table of tabs quotes its cells.
                let dialect = Dialect::new(separator, "");
                Some(Self { line: *line, names: dialect.split(text)?, dialect })
            };
            let rows: Vec<Self> = first_lines.iter().filter_map(cut).collect();
            let first = rows.iter().find(|row| row.names.len() > 1).or(rows.first())?.clone();
            let width = first.names.len();
            let alike = rows.iter().filter(|row| row.names.len() == width).count();
            // Sentences are full of commas and spaces, but only tables have tabs.
            let is_tabbed = separator == b'\t' && rows.iter().all(|row| row.names.len() > 1);
            let is_regular = width > 1 && 2 * alike > first_lines.len();
            if width > 1 && !is_tabbed && !is_regular && first_lines.len() > 2 {
                return None;
            }
            // The fit is compared from left to right. A comma loses ties, as in `good;2,5`.
            let is_punctuation = separator != b' ';
            let fit =
                (is_tabbed, is_regular, width > 1, is_punctuation, alike, width, separator != b',');
            Some((fit, first))
        };
        // Among equals `max_by_key` takes the last, so the likeliest separator goes there.
        let candidates = separators.in_order(lines).iter().rev().filter_map(cut_all);
        candidates.max_by_key(|(fit, _)| *fit).map(|(_, first)| first)
    }

    /// Whether the cells are separated by white space of any kind.
    pub fn is_cut_at_spaces(&self) -> bool {
        self.dialect == Dialect::Spaces
    }

    fn cut(line: usize, text: &str, separator: u8) -> Option<Self> {
        let dialect = Dialect::new(separator, text);
        let names = (text.len() <= MAX_HEADER_BYTES).then(|| dialect.split(text))??;
        Some(Self { line, names, dialect })
    }
}

/// Calls `visit` with the number and text of each line that could be a title or a header, until
/// it returns a value. The lines stay unread.
pub fn find_in_first_lines<T>(
    lines: &mut Lines,
    mut visit: impl FnMut(usize, &str) -> Option<T>,
) -> Option<T> {
    let mut filled = 0;
    for distance in 0..MAX_BLANK_LINES {
        let (line, text) = lines.peek(distance)?;
        if text.trim_ascii().is_empty() {
            continue;
        }
        let answer = visit(line, text);
        filled += 1;
        if answer.is_some() || filled > MAX_TITLE_LINES {
            return answer;
        }
    }
    None
}

/// Whether two columns have one name. Letter case, spaces, hyphens and underscores do not matter.
pub fn same_name(first: &str, second: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        let is_spacing = |letter: &char| letter.is_whitespace() || matches!(letter, '_' | '-');
        name.chars().filter(move |letter| !is_spacing(letter)).flat_map(char::to_lowercase)
    }
    letters(first).eq(letters(second))
}
