//! Tables of words with a rating, in one of the published sets' layouts.

use compsem_files::{Error, Header, Lines, Separators, Table, parse_number, same_name};

/// The names of the columns of words, and last the rating's.
pub(super) type Layout = &'static [&'static str];

/// A header that names all the columns of a layout.
pub(super) struct RatingsHeader {
    header: Header,
    /// The place of the header's layout among those that were looked for.
    pub(super) layout: usize,
    columns: Vec<usize>,
}

impl RatingsHeader {
    /// Looks for such a header among the first lines, and leaves them unread.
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

    /// Each row under the header: what `parse` makes of its words, which are in the layout's
    /// order, and its rating.
    pub(super) fn read<T>(
        self,
        lines: Lines,
        parse: impl Fn(&[&str]) -> Result<T, &'static str>,
    ) -> Result<Vec<(T, f64)>, Error> {
        let mut table = Table::new(lines, self.header)?;
        let mut rows = Vec::new();
        while let Some(row) = table.read()? {
            table.check_width(&row, self.columns.iter().copied())?;
            let refuse = |problem: String| table.lines().error_at(row.line, problem);
            let cells: Vec<&str> = self.columns.iter().map(|&at| row.cells[at].as_str()).collect();
            if let Some(empty) = cells.iter().position(|cell| cell.is_empty()) {
                let name = &table.names()[self.columns[empty]];
                return Err(refuse(format!("this row's `{name}` is empty")));
            }
            let (rating, words) = cells.split_last().expect("a layout has columns");
            let rating = parse_number(rating, "rating").map_err(refuse)?;
            rows.push((parse(words).map_err(|problem| refuse(problem.to_owned()))?, rating));
        }
        Ok(rows)
    }
}
