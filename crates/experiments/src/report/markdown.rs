//! `report.md`.

use super::Report;
use crate::table::HEADINGS;

pub(super) fn render(report: &Report) -> String {
    let mut page = format!("# compsem results\n\nProfile: {:?}.\n", report.profile);
    for table in &report.tables {
        page += &format!("\n## {}\n\n{}\n\n", table.title, table.note);
        page += &line(&HEADINGS);
        page += &line(&HEADINGS.map(|_| "---"));
        page.extend(table.rows.iter().map(|row| line(&row.cells())));
    }
    page
}

fn line(cells: &[impl AsRef<str>]) -> String {
    let escape = |cell: &str| {
        let one_line = cell.replace(['\r', '\n'], " ");
        ["\\", "|", "<", "["]
            .iter()
            .fold(one_line, |text, mark| text.replace(mark, &format!("\\{mark}")))
    };
    format!(
        "| {} |\n",
        cells.iter().map(|cell| escape(cell.as_ref())).collect::<Vec<_>>().join(" | ")
    )
}
