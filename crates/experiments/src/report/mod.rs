//! The results, in each format.

mod csv;
mod dots;
mod html;
mod json;
mod markdown;
mod section;
mod summary;
mod terminal;

use std::fs;
use std::path::{Path, PathBuf};

use compsem_files::{Error as FileError, OutputGate, write_atomically};
use serde_json::json;

use crate::claims::{Evidence, Judgement};
use crate::finished::{FinishedTable, TableFile};
use crate::origin::{Origin, duration};
use crate::{Profile, tables};

const FORMAT_VERSION: u32 = 1;

type Render = fn(&Report) -> Vec<u8>;

const FILES: [(&str, Render); 4] = [
    ("report.json", |report| format!("{:#}\n", json!(report)).into()),
    ("report.csv", csv::render),
    ("report.md", |report| markdown::render(report).into()),
    ("report.html", |report| html::render(report).into()),
];

/// The papers' claims with their verdicts, and the finished tables. It displays as a summary for a
/// terminal, and serialises as `report.json`.
#[derive(Debug)]
pub struct Report {
    profile: Profile,
    /// The run that wrote the report, which may have measured only some of its tables.
    run: Origin,
    claims: Vec<Judgement>,
    files: Vec<TableFile>,
    /// The tables that a resumed run has yet to measure.
    unfinished: Vec<&'static str>,
    folder: PathBuf,
}

impl Report {
    pub(crate) fn new(
        folder: &Path,
        profile: Profile,
        run: Origin,
        mut files: Vec<TableFile>,
        unfinished: Vec<&'static str>,
    ) -> Self {
        let finished: Vec<_> = files.iter().flat_map(|file| &file.tables).collect();
        let claims = tables::claims().iter().filter_map(|claim| claim.judge(&finished)).collect();
        let rows = files.iter_mut().flat_map(|file| &mut file.tables).flat_map(|own| &mut own.rows);
        rows.flat_map(|row| &mut row.ours).for_each(|ours| ours.evidence = Evidence::default());
        Self { profile, run, claims, files, unfinished, folder: folder.to_owned() }
    }

    /// Each table, with the code and the machine that made it.
    fn tables(&self) -> impl Iterator<Item = (&FinishedTable, &Origin)> {
        self.files.iter().flat_map(|file| file.tables.iter().map(|table| (table, &file.origin)))
    }

    /// The profile, the time that the tables took, and those that are still to come.
    fn conditions(&self) -> String {
        let origins = self.files.iter().map(|file| &file.origin);
        let time = duration(origins.map(|origin| origin.seconds * origin.threads as f64).sum());
        let mut text = format!(
            "Profile: {:?}; seed {}. The tables took {time} of a core, not counting steps that were cached.",
            self.profile, self.run.seed
        );
        if !self.unfinished.is_empty() {
            let names = self.unfinished.join(", ");
            text += &format!(" Not run yet, and left out with any claims on them: {names}.");
        }
        text
    }

    /// Makes `folder`, and passes each of the report's files there through `gate`.
    pub(crate) fn admit(folder: &Path, gate: &mut OutputGate) -> Result<(), FileError> {
        fs::create_dir_all(folder).map_err(FileError::io(folder))?;
        FILES.iter().try_for_each(|(name, _)| gate.admit(&folder.join(name)))
    }

    pub(crate) fn write(&self) -> Result<(), FileError> {
        FILES
            .iter()
            .try_for_each(|(name, render)| write_atomically(&self.folder.join(name), &render(self)))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::Settings;
    use crate::table::{Measurement, Metric, Row, SET_FIRST, Table};

    fn report(table: Table) -> Report {
        let run = Origin::here(&Settings::default(), Duration::ZERO);
        let files = vec![TableFile::new(run.clone(), vec![table])];
        Report::new("results".as_ref(), Profile::Quick, run, files, Vec::new())
    }

    fn row(system: &str, value: Option<f64>, data: &str) -> Row {
        let ours = value.map(|value| Measurement::default().scored(value, None));
        Row { system: system.to_owned(), published: Some(0.5), data: data.to_owned(), ours }
    }

    #[test]
    fn text_stays_text_in_every_format() {
        for value in [None, Some(0.25)] {
            let rows = vec![row("s", value, "=1+1 | <script>\n\"x\"")];
            let report = report(Table::new("t", "T", Metric::Accuracy, "", rows));
            let page = html::render(&report);
            assert!(page.contains("&lt;script&gt;") && !page.contains("<script>"));
            assert!(markdown::render(&report).contains(r#" =1+1 \| \<script> "x""#));
            let csv = String::from_utf8(csv::render(&report)).unwrap();
            assert!(csv.contains("\"'=1+1 | <script>\n\"\"x\"\"\""));
        }
    }

    #[test]
    fn methods_are_lines_and_sets_are_columns_and_the_data_stands_once() {
        let rows = vec![
            row("MEN: sum", Some(0.1), "ten words"),
            row("MEN: product", Some(0.2), "ten words"),
            row("SimLex: sum", Some(0.3), "ten words"),
            row("SimLex: product", None, "No time."),
        ];
        let table = Table { place: SET_FIRST, ..Table::new("t", "T", Metric::Accuracy, "", rows) };
        let page = markdown::render(&report(table));
        for line in [
            "| Accuracy (%) | MEN | Published | SimLex | Published |",
            "| sum | 10.0 | 50.0 | 30.0 | 50.0 |",
            "| product | 20.0 | 50.0 |  |  |",
            "Not run: SimLex: product. No time.",
        ] {
            assert!(page.lines().any(|own| own == line), "{line} in {page}");
        }
        assert_eq!(page.matches("ten words").count(), 1);
    }
}
