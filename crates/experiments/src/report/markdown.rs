//! `report.md`.

use super::Report;

pub(super) fn render(report: &Report) -> String {
    let mut page = format!("# compsem results\n\nProfile: {:?}.\n", report.profile);
    for table in &report.tables {
        page += &format!("\n## {}\n\n{}\n\n", table.title, table.note);
        let (headings, rows) = table.grid();
        page += &line(&headings);
        page += &line(&vec!["---"; headings.len()]);
        page.extend(rows.iter().map(|row| line(row)));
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
    let cells: Vec<String> = cells.iter().map(|cell| escape(cell.as_ref())).collect();
    format!("| {} |\n", cells.join(" | "))
}
