//! The results, in each format.

mod csv;
mod html;
mod markdown;
mod terminal;

use std::fs;
use std::path::Path;

use compsem_files::{Error as FileError, write_atomically};
use serde::Serialize;
use serde_json::json;

use crate::Profile;
use crate::table::Table;

const FORMAT_VERSION: u32 = 1;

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

    pub(crate) fn write(&self, folder: &Path) -> Result<(), FileError> {
        fs::create_dir_all(folder).map_err(FileError::io(folder))?;
        write_atomically(&folder.join("report.json"), format!("{:#}\n", json!(self)).as_bytes())?;
        write_atomically(&folder.join("report.csv"), &csv::render(self))?;
        write_atomically(&folder.join("report.md"), markdown::render(self).as_bytes())?;
        write_atomically(&folder.join("report.html"), html::render(self).as_bytes())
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
