//! The results, in each format.

mod csv;
mod html;
mod markdown;
mod terminal;

use std::fs;
use std::path::Path;

use compsem_files::{Error as FileError, OutputGate, write_atomically};
use serde::Serialize;
use serde_json::json;

use crate::Profile;
use crate::table::Table;

const FORMAT_VERSION: u32 = 1;

type Render = fn(&Report) -> Vec<u8>;

const FILES: [(&str, Render); 4] = [
    ("report.json", |report| format!("{:#}\n", json!(report)).into()),
    ("report.csv", csv::render),
    ("report.md", |report| markdown::render(report).into()),
    ("report.html", |report| html::render(report).into()),
];

/// Finished tables. It displays as text for a terminal, and serialises as `report.json`.
#[derive(Debug, Serialize)]
pub struct Report {
    format_version: u32,
    profile: Profile,
    tables: Vec<Table>,
}

impl Report {
    pub(crate) fn new(profile: Profile, tables: Vec<Table>) -> Self {
        Self { format_version: FORMAT_VERSION, profile, tables }
    }

    /// Makes `folder`, and passes each of the report's files there through `gate`.
    pub(crate) fn admit(folder: &Path, gate: &mut OutputGate) -> Result<(), FileError> {
        fs::create_dir_all(folder).map_err(FileError::io(folder))?;
        FILES.iter().try_for_each(|(name, _)| gate.admit(&folder.join(name)))
    }

    pub(crate) fn write(&self, folder: &Path) -> Result<(), FileError> {
        FILES
            .iter()
            .try_for_each(|(name, render)| write_atomically(&folder.join(name), &render(self)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::{Metric, Row};

    #[test]
    fn text_stays_text_in_every_format() {
        let row = Row {
            system: "s".to_owned(),
            published: Some(0.5),
            data: "=1+1 | <script>\n\"x\"".to_owned(),
            ours: None,
        };
        let report = Report::new(
            Profile::Quick,
            vec![Table {
                name: "t",
                title: "T",
                metric: Metric::Accuracy,
                note: String::new(),
                rows: vec![row],
                figures: Vec::new(),
            }],
        );

        let page = html::render(&report);
        assert!(page.contains("&lt;script&gt;") && !page.contains("<script>"));
        assert!(markdown::render(&report).contains(r#"| 50.0% | =1+1 \| \<script> "x" |"#));
        assert!(
            String::from_utf8(csv::render(&report))
                .unwrap()
                .contains("\"'=1+1 | <script>\n\"\"x\"\"\"")
        );
    }
}
