//! Tables of words with a rating, in one of the published sets' layouts.

use compsem_files::{Error, Header, Lines, Separators, Table, parse_number, same_name};

/// The names of the columns of words, and last the rating's.
pub(super) type Layout = &'static [&'static str];

/// A header that names all the columns of a layout.
pub(super) struct RatingsHeader {
    header: Header,
    /// Which of the layouts it has.
    pub(super) layout: usize,
    columns: Vec<usize>,
}

/// A row's words in its layout's order, and its rating.
pub(super) struct Rated {
    pub(super) line: usize,
    pub(super) words: Vec<String>,
    pub(super) rating: f64,
}

impl RatingsHeader {
    /// Looks among the first lines, and leaves them unread.
    pub(super) fn find(lines: &mut Lines, layouts: &[Layout]) -> Option<Self> {
        let fit = |header: &Header| {
            let column = |name: &&str| header.names.iter().position(|cell| same_name(cell, name));
            let columns = |layout: &Layout| layout.iter().map(column).collect::<Option<Vec<_>>>();
            layouts.iter().enumerate().find_map(|(at, layout)| Some((at, columns(layout)?)))
        };
        let header =
            Header::find(lines, Separators::PunctuationOrSpaces, |header| fit(header).is_some())?;
        let (layout, columns) = fit(&header)?;
        Some(Self { header, layout, columns })
    }

    /// The rows under the header.
    pub(super) fn read(self, lines: Lines) -> Result<Vec<Rated>, Error> {
        let mut table = Table::new(lines, self.header)?;
        let mut rows = Vec::new();
        while let Some(row) = table.read()? {
            table.check_width(&row, self.columns.iter().copied())?;
            let refuse = |problem: String| table.lines().error_at(row.line, problem);
            if let Some(&empty) = self.columns.iter().find(|&&column| row.cells[column].is_empty())
            {
                return Err(refuse(format!("this row's `{}` is empty", table.names()[empty])));
            }
            let mut words: Vec<String> =
                self.columns.iter().map(|&column| row.cells[column].clone()).collect();
            let rating = words.pop().expect("a layout has columns");
            let rating = parse_number(&rating, "rating").map_err(refuse)?;
            rows.push(Rated { line: row.line, words, rating });
        }
        Ok(rows)
    }
}
