//! The claims, to fit the terminal, and where the rest is.

use std::fmt;

use comfy_table::{ContentArrangement, Table as Grid, presets};

use super::Report;
use super::summary::{HEADINGS, Line, tally};

/// For output that is not a terminal.
const DEFAULT_WIDTH: u16 = 170;

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.claims.is_empty() {
            let mut grid = Grid::new();
            grid.load_style(presets::UTF8_FULL_CONDENSED)
                .set_content_arrangement(ContentArrangement::Dynamic);
            let width = grid.width().unwrap_or(DEFAULT_WIDTH);
            grid.set_width(width);
            grid.set_header(HEADINGS)
                .add_rows(self.claims.iter().map(|claim| Line::of(claim).cells));
            writeln!(formatter, "{grid}")?;
        }
        writeln!(formatter, "{}", tally(&self.claims))?;
        let page = self.folder.join("report.html");
        write!(
            formatter,
            "The tables are in {}, and in .md, .csv and .json beside it.",
            page.display()
        )
    }
}
