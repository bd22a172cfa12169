//! How a table separates and quotes its cells.

use crate::{Lines, extension};

/// What may stand between the cells of a table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Separators {
    /// A tab, a comma, a semicolon or a bar.
    Punctuation,
    /// A tab, a comma, a semicolon, a bar or, in a table of single words, any white space.
    PunctuationOrSpaces,
}

impl Separators {
    /// The separators to try. A lone column fits any, so the one that the name suggests is first.
    pub(super) fn in_order(self, lines: &Lines) -> &'static [u8] {
        let all: &[u8] = if extension(lines.path()) == "csv" { b",\t;| " } else { b"\t,;| " };
        match self {
            Self::Punctuation => &all[..all.len() - 1],
            Self::PunctuationOrSpaces => all,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// RFC 4180, with this separator.
    Csv(u8),
    /// Tabs, where a quote is ordinary text unless it [encloses a whole cell](unquote). SNLI's
    /// sentences may open with a quote and never close it.
    Tabs,
    Spaces,
}

impl Dialect {
    /// The dialect of a table with this separator and header.
    pub(super) fn new(separator: u8, header: &str) -> Self {
        match separator {
            b' ' => Self::Spaces,
            b'\t' if !header.contains('"') => Self::Tabs,
            _ => Self::Csv(separator),
        }
    }

    pub(super) fn csv_reader<R: std::io::Read>(self, text: R) -> csv::Reader<R> {
        let separator = if let Self::Csv(separator) = self { separator } else { b'\t' };
        csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text)
    }

    /// The cells of a row that takes one line. `None` if its quotes are wrong.
    pub(super) fn split(self, line: &str) -> Option<Vec<String>> {
        match self {
            Self::Spaces => Some(line.split_ascii_whitespace().map(unquote).collect()),
            Self::Tabs => Some(line.split('\t').map(unquote).collect()),
            Self::Csv(separator) => {
                if quoting(line, separator) != Quoting::Closed {
                    return None;
                }
                let record = self.csv_reader(line.as_bytes()).into_records().next()?.ok()?;
                Some(cells_of(&record))
            }
        }
    }
}

/// Trimmed cells, in which a line break is a space.
pub(super) fn cells_of(record: &csv::StringRecord) -> Vec<String> {
    record.iter().map(|cell| cell.trim().replace('\n', " ")).collect()
}

/// Where a quoted cell ends, given the text after its opening quote: at a quote that is not doubled.
pub(super) fn closing_quote(text: &str) -> Option<usize> {
    let mut start = 0;
    loop {
        let quote = start + text[start..].find('"')?;
        if !text[quote + 1..].starts_with('"') {
            return Some(quote);
        }
        start = quote + 2;
    }
}

/// The text of a cell. It is quoted if it opens and closes with a quote, with only doubled ones between.
pub(super) fn unquote(cell: &str) -> String {
    let cell = cell.trim();
    match cell.strip_prefix('"') {
        Some(inner) if closing_quote(inner).is_some_and(|end| end + 1 == inner.len()) => {
            inner[..inner.len() - 1].trim().replace("\"\"", "\"")
        }
        _ => cell.to_owned(),
    }
}

/// The state of a row's quotes at the end of a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    Closed,
    Open,
    TextAfterQuote,
}

/// Checks the quotes of a row. The `csv` crate forgives wrong quotes, and so would let two stray
/// ones swallow the rows between them.
pub(super) fn quoting(mut row: &str, separator: u8) -> Quoting {
    let separator = char::from(separator);
    loop {
        if let Some(inner) = row.strip_prefix('"') {
            let Some(end) = closing_quote(inner) else { return Quoting::Open };
            row = &inner[end + 1..];
            if !row.split(separator).next().unwrap_or_default().trim().is_empty() {
                return Quoting::TextAfterQuote;
            }
        }
        let Some((_, rest)) = row.split_once(separator) else { return Quoting::Closed };
        row = rest;
    }
}
