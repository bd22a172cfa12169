//! Tables whose cells are separated by spaces, as the published sets' are, or as a spreadsheet
//! saves them.

use std::path::Path;

use compsem_corpora::split_cells;
use compsem_files::{Error, Lines};

const MAX_TITLE_LINES: usize = 20;
const SEPARATORS: [u8; 5] = *b"\t,;| ";

fn cells(line: &str, separator: u8) -> Vec<String> {
    let mut cells = match separator {
        b' ' => line.split_whitespace().map(|cell| cell.trim_matches('"').to_owned()).collect(),
        _ => split_cells(line, separator).unwrap_or_else(|| vec![line.to_owned()]),
    };
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

/// Letter case, spaces and underscores do not matter in a column's name.
fn letters(name: &str) -> String {
    name.to_lowercase().replace([' ', '_', '-'], "")
}

/// A file whose header has been found.
pub(super) struct Table {
    pub(super) lines: Lines,
    separator: u8,
    header: Vec<String>,
    /// Which of the layouts it has, and where that one's columns are.
    pub(super) layout: usize,
    columns: Vec<usize>,
}

impl Table {
    /// `None` if none of the first lines names all the columns of one of `layouts`.
    pub(super) fn open(path: &Path, layouts: &[&[&str]]) -> Result<Option<Self>, Error> {
        let mut lines = Lines::open(path)?;
        for _ in 0..=MAX_TITLE_LINES {
            if !lines.advance()? {
                break;
            }
            for separator in SEPARATORS {
                let header = cells(lines.text(), separator);
                let find =
                    |name: &&str| header.iter().position(|cell| letters(cell) == letters(name));
                let found = layouts.iter().enumerate().find_map(|(layout, names)| {
                    Some((layout, names.iter().map(find).collect::<Option<Vec<_>>>()?))
                });
                if let Some((layout, columns)) = found {
                    return Ok(Some(Self { lines, separator, header, layout, columns }));
                }
            }
        }
        Ok(None)
    }

    /// The next row's words in the layout's order, and the number in its last column.
    pub(super) fn read(&mut self) -> Result<Option<(Vec<String>, f64)>, Error> {
        while self.lines.advance()? {
            let row = cells(self.lines.text(), self.separator);
            if row.is_empty() || row == self.header {
                continue;
            }
            let filled = |&column: &usize| row.get(column).filter(|cell| !cell.is_empty()).cloned();
            let words: Option<Vec<String>> = self.columns.iter().map(filled).collect();
            // Between spaces, a missing cell shifts all that follow it.
            let is_whole = row.len() == self.header.len()
                || self.separator != b' ' && row.len() < self.header.len();
            let Some(mut words) = words.filter(|_| is_whole) else {
                let filled = row.iter().filter(|cell| !cell.is_empty()).count();
                let problem = format!(
                    "this row has {filled} cells, but the header has {}",
                    self.header.len()
                );
                return Err(self.lines.error(problem));
            };
            let last = words.pop().expect("a layout has columns");
            // A comma that did not end the cell is a decimal comma.
            let rating =
                last.replace(',', ".").parse().ok().filter(|rating: &f64| rating.is_finite());
            let rating = rating
                .ok_or_else(|| self.lines.error(format!("expected a rating, not `{last}`")))?;
            return Ok(Some((words, rating)));
        }
        Ok(None)
    }
}
