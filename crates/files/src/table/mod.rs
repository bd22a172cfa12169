//! Tables: rows of cells between tabs, commas, semicolons, bars or spaces.

mod dialect;
mod header;

use std::collections::VecDeque;

pub use dialect::Separators;
use dialect::{Dialect, Quoting, cells_of, closing_quote, quoting, unquote};
pub use header::{Header, MAX_TITLE_LINES, find_in_first_lines, same_name};

use crate::{Error, Lines, MAX_LINE_BYTES, excerpt};

/// Files that spreadsheets saved and `cat` joined have this mark before each repeated header.
const BYTE_ORDER_MARK: char = '\u{feff}';
/// How many line breaks a quoted cell between tabs may hold.
const MAX_LINES_IN_CELL: usize = 1000;

/// One row of a table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    /// The line on which the row began.
    pub line: usize,
    /// The trimmed cells. An empty row has none.
    pub cells: Vec<String>,
}

/// The rows of a table, one at a time.
pub struct Table {
    lines: Lines,
    /// The parser gets one whole row at a time, so that it never waits for a stream's next row.
    parser: csv::Reader<VecDeque<u8>>,
    dialect: Dialect,
    /// The header's names, or the columns' numbers from 1.
    names: Vec<String>,
    has_header: bool,
}

impl Table {
    /// Moves past the title, if there is one, and the header that was [found](Header::find) in `lines`.
    pub fn new(mut lines: Lines, header: Header) -> Result<Self, Error> {
        while lines.advance()? && lines.number() < header.line {
            // A title fills fewer cells than its header. Anything else may be a row, and is not dropped.
            let cells = header.dialect.split(lines.text()).unwrap_or_default();
            let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
            let is_comment = lines.text().starts_with("# ");
            if filled >= header.names.len() && !is_comment && header.dialect != Dialect::Spaces {
                let problem = format!(
                    "there is no header here: line {} could be one, but this line is too wide to be its title",
                    header.line
                );
                return Err(Error::columns(lines.path(), lines.number(), problem));
            }
        }
        Ok(Self::reading(lines, header.dialect, header.names, true))
    }

    /// Reads every line as a row, cut as [`first_row`](Header::first_row) was. The columns are
    /// named by their numbers, from 1.
    pub fn without_header(lines: Lines, first_row: &Header) -> Self {
        let numbers = (1..=first_row.names.len()).map(|number| number.to_string()).collect();
        Self::reading(lines, first_row.dialect, numbers, false)
    }

    fn reading(lines: Lines, dialect: Dialect, names: Vec<String>, has_header: bool) -> Self {
        Self { lines, parser: dialect.csv_reader(VecDeque::new()), dialect, names, has_header }
    }

    /// The header's names, or the columns' numbers.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The lines being read, for error messages.
    pub fn lines(&self) -> &Lines {
        &self.lines
    }

    /// The next row that is not empty.
    pub fn read(&mut self) -> Result<Option<Row>, Error> {
        while let Some(row) = self.read_any()? {
            if !row.cells.is_empty() {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    /// The next row, which may be empty. Spreadsheets save an empty row as bare separators, so a
    /// blank line is a row only in a table of one column.
    pub fn read_any(&mut self) -> Result<Option<Row>, Error> {
        let is_one_column = self.names.len() == 1;
        while self.lines.advance_any()? {
            let line = self.lines.number();
            let text = self.lines.text().trim_start_matches(BYTE_ORDER_MARK).to_owned();
            if text.trim_ascii().is_empty() {
                if is_one_column || text.contains('\t') {
                    return Ok(Some(Row { line, cells: Vec::new() }));
                }
                continue;
            }
            let is_empty_string = text.trim() == "\"\"";
            let mut cells = match self.dialect {
                Dialect::Csv(separator) => self.read_csv_row(text, separator)?,
                Dialect::Tabs => read_tab_row(text, &mut self.lines, self.names.len())?,
                Dialect::Spaces => Dialect::Spaces.split(&text).unwrap_or_default(),
            };
            if !is_empty_string && cells.iter().all(String::is_empty) {
                cells.clear();
            }
            // Joined files repeat their header. In one column, that is as likely to be a row.
            if !(self.has_header && !is_one_column && cells == self.names) {
                return Ok(Some(Row { line, cells }));
            }
        }
        Ok(None)
    }

    /// Refuses a row that has more cells than there are columns, or lacks one of the `needed` ones.
    pub fn check_width(
        &self,
        row: &Row,
        needed: impl IntoIterator<Item = usize>,
    ) -> Result<(), Error> {
        let found = row.cells.len();
        let width = self.names.len();
        // Between spaces, a missing cell shifts all that follow it.
        let is_short = needed.into_iter().any(|column| column >= found)
            || (self.dialect == Dialect::Spaces && found < width);
        let is_long = row.cells.iter().skip(width).any(|cell| !cell.is_empty());
        if is_short || is_long {
            let first = if self.has_header { "header" } else { "first row" };
            let problem = format!("this row has {found} cells, but the {first} has {width}");
            return Err(self.lines.error_at(row.line, problem));
        }
        Ok(())
    }

    /// Reads the row whose first line is `row`. A quoted cell may take more lines.
    fn read_csv_row(&mut self, mut row: String, separator: u8) -> Result<Vec<String>, Error> {
        let line = self.lines.number();
        let mut state = quoting(&row, separator);
        while state == Quoting::Open && row.len() <= MAX_LINE_BYTES && self.lines.advance_any()? {
            // The new line starts inside a quoted cell, as it would after an opening quote.
            state = quoting(&format!("\"{}", self.lines.text()), separator);
            row.extend(["\n", self.lines.text()]);
        }
        let refuse = |problem: &str| self.lines.error_at(line, problem);
        match state {
            Quoting::Closed => {
                self.parser.get_mut().extend(row.bytes().chain([b'\n']));
                let mut record = csv::StringRecord::new();
                self.parser.read_record(&mut record).map_err(|error| refuse(&error.to_string()))?;
                Ok(cells_of(&record))
            }
            Quoting::Open if row.len() > MAX_LINE_BYTES => {
                Err(refuse("a quoted cell starts here and is not closed within the limit of 1 MiB"))
            }
            Quoting::Open => Err(refuse("a quoted cell starts here and is not closed")),
            Quoting::TextAfterQuote => Err(refuse(
                "a quoted cell starts here, and text follows its closing quote: \
                 put the whole cell in quotes, and double each quote within it",
            )),
        }
    }
}

/// Reads the row whose first line is `row`, in a tab-separated table of `width` columns.
fn read_tab_row(mut row: String, lines: &mut Lines, width: usize) -> Result<Vec<String>, Error> {
    while let Some(count) = lines_to_close_cell(&row, lines, width) {
        for _ in 0..count {
            lines.advance_any()?;
            row.extend([" ", lines.text()]);
        }
    }
    Ok(row.split('\t').map(unquote).collect())
}

/// How many more lines the last cell of `row` takes, if it is a quoted cell with line breaks. Such
/// a cell holds no tab, so it cannot swallow a row of two columns or more.
fn lines_to_close_cell(row: &str, lines: &mut Lines, width: usize) -> Option<usize> {
    let opened = row.rsplit('\t').next()?.strip_prefix('"')?;
    if closing_quote(opened).is_some() {
        return None;
    }
    let mut length = row.len();
    for distance in 0..MAX_LINES_IN_CELL {
        let (_, text) = lines.peek(distance)?;
        let (cell, _) = text.split_once('\t').unwrap_or((text, ""));
        if let Some(end) = closing_quote(cell) {
            let cells = row.split('\t').count() + text.matches('\t').count();
            return (cell[end + 1..].trim().is_empty() && cells <= width).then_some(distance + 1);
        }
        length += text.len();
        if text.contains('\t') || length > MAX_LINE_BYTES {
            return None;
        }
    }
    None
}

/// A finite number with a decimal point or a decimal comma. The error says what is wrong with the
/// cell, which it calls a `noun`.
pub fn parse_number(cell: &str, noun: &str) -> Result<f64, String> {
    let number = cell.replace(',', ".").replace('−', "-").parse().ok();
    let number = number.filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("the {noun} `{}` is not a number", excerpt(cell)))
}
