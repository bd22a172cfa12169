//! Tables whose cells are separated by tabs, commas, semicolons or bars.

use compsem_files::{Error, Lines, MAX_LINE_BYTES, uncompressed_name};
use csv_core::{ReadFieldResult, ReaderBuilder};

use super::{Field, Record};

const SEPARATORS: [u8; 4] = *b"\t,;|";
/// How many lines of title may stand above the header.
const MAX_TITLE_LINES: usize = 20;

pub(super) struct Delimited {
    dialect: Dialect,
    pub(super) header: Vec<String>,
    /// The column of each wanted field.
    columns: Vec<Option<usize>>,
}

impl Delimited {
    /// Starts at the current line and stops on the first that names every required field.
    pub(super) fn from_header(lines: &mut Lines, fields: &[Field]) -> Result<Self, Error> {
        // The likeliest header so far: how many fields it names and cells it has, and what is wrong.
        let mut nearest: Option<([usize; 2], Error)> = None;
        // A lone column fits any separator, and only the name says whether its quotes are text.
        let extension = uncompressed_name(lines.path()).extension().unwrap_or_default();
        let first = extension.eq_ignore_ascii_case("csv").then_some(b',');
        for _ in 0..=MAX_TITLE_LINES {
            for separator in first.into_iter().chain(SEPARATORS) {
                let mut dialect = Dialect::new(separator, lines.text());
                let header = dialect.split(lines.text()).unwrap_or_default();
                let columns: Vec<_> = fields.iter().map(|field| field.position(&header)).collect();
                let named = columns.iter().filter(|column| matches!(column, Ok(Some(_)))).count();
                let named = [named, header.len()];
                match columns.into_iter().collect() {
                    Ok(columns) => return Ok(Self { dialect, header, columns }),
                    Err(problem) if nearest.as_ref().is_none_or(|(most, _)| named > *most) => {
                        let problem =
                            format!("expected a JSON object or a header row, but {problem}");
                        nearest = Some((named, lines.error(problem)));
                    }
                    Err(_) => {}
                }
            }
            if !lines.advance()? {
                break;
            }
        }
        Err(nearest.expect("a line was tried").1)
    }

    pub(super) fn read(&mut self, lines: &mut Lines) -> Result<Option<Record>, Error> {
        while lines.advance()? {
            let line = lines.number();
            let cells = self.read_row(lines)?;
            // Spreadsheets save empty rows as bare separators; joined files repeat the header.
            let is_blank = cells.iter().all(String::is_empty) && lines.text().trim() != "\"\"";
            if is_blank || cells == self.header {
                continue;
            }
            let is_short = self.columns.iter().flatten().any(|&column| column >= cells.len());
            let is_long = cells.iter().skip(self.header.len()).any(|cell| !cell.is_empty());
            if is_short || is_long {
                let problem = format!(
                    "this row has {} cells, but the header has {}",
                    cells.len(),
                    self.header.len()
                );
                return Err(lines.error_at(line, problem));
            }
            let values = self
                .columns
                .iter()
                .map(|column| column.map(|at| cells[at].clone()).unwrap_or_default());
            return Ok(Some(Record { line, values: values.collect() }));
        }
        Ok(None)
    }

    /// Reads on past the current line while a quoted cell is open.
    fn read_row(&mut self, lines: &mut Lines) -> Result<Vec<String>, Error> {
        if let Some(cells) = self.dialect.split(lines.text()) {
            return Ok(cells);
        }
        let (line, mut row) = (lines.number(), lines.text().to_owned());
        while row.len() < MAX_LINE_BYTES && lines.advance()? {
            row.extend([" ", lines.text()]);
            if lines.text().contains('"')
                && let Some(cells) = self.dialect.split(&row)
            {
                // With an odd number of quotes, a stray one has swallowed whole rows.
                if row.matches('"').count().is_multiple_of(2) {
                    return Ok(cells);
                }
                break;
            }
        }
        let within = if row.len() < MAX_LINE_BYTES { "" } else { " within the limit of 1 MiB" };
        Err(lines.error_at(line, format!("a quoted cell starts here and is not closed{within}")))
    }
}

/// The trimmed cells of one row of a table, or `None` if it ends inside quotes.
#[doc(hidden)]
pub fn split_cells(row: &str, separator: u8) -> Option<Vec<String>> {
    Dialect::new(separator, row).split(row)
}

enum Dialect {
    /// SNLI's and MultiNLI's own: a quote is ordinary text, even at the start of a cell.
    BareTabs,
    Quoted(Box<csv_core::Reader>),
}

impl Dialect {
    fn new(separator: u8, header: &str) -> Self {
        if separator == b'\t' && !header.contains('"') {
            return Self::BareTabs;
        }
        Self::Quoted(Box::new(ReaderBuilder::new().delimiter(separator).build()))
    }

    /// The trimmed cells of a row, or `None` if it ends inside quotes.
    fn split(&mut self, row: &str) -> Option<Vec<String>> {
        let Self::Quoted(reader) = self else {
            return Some(
                row.split('\t').map(|cell| undo_spreadsheet_quotes(cell.trim())).collect(),
            );
        };
        reader.reset();
        let row = format!("{row}\n");
        let (mut rest, mut cell, mut cells) = (row.as_bytes(), vec![0; row.len()], Vec::new());
        loop {
            let (ReadFieldResult::Field { record_end }, read, written) =
                reader.read_field(rest, &mut cell)
            else {
                return None;
            };
            cells.push(String::from_utf8_lossy(&cell[..written]).trim().to_owned());
            rest = &rest[read..];
            if record_end {
                return Some(cells);
            }
        }
    }
}

/// A spreadsheet saves `say "hi"` as `"say ""hi"""`, which no one writes as text.
fn undo_spreadsheet_quotes(cell: &str) -> String {
    match cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')) {
        Some(inner) if inner.contains("\"\"") && !inner.replace("\"\"", "").contains('"') => {
            inner.replace("\"\"", "\"")
        }
        _ => cell.to_owned(),
    }
}
