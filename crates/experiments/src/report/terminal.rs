//! Tables that fit the terminal.

use std::fmt;

use comfy_table::{ContentArrangement, Table as Grid, presets};

use super::Report;

/// For output that is not a terminal.
const DEFAULT_WIDTH: u16 = 150;

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for table in &self.tables {
            let mut grid = Grid::new();
            grid.load_style(presets::UTF8_FULL_CONDENSED)
                .set_content_arrangement(ContentArrangement::Dynamic);
            let width = grid.width().unwrap_or(DEFAULT_WIDTH);
            grid.set_width(width);
            let (headings, rows) = table.grid();
            grid.set_header(headings).add_rows(rows);
            writeln!(formatter, "\n{}\n{grid}\n{}", table.title, table.note)?;
        }
        Ok(())
    }
}
