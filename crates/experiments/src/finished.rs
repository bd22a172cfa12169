//! Finished tables, and their files. A file has all that a report needs, and is small enough to commit.

use std::fs;
use std::path::{Path, PathBuf};

use compsem_files::{Error as FileError, OutputGate, check_version, read_text, write_atomically};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::claims::Evidence;
use crate::origin::Origin;
use crate::table::{Figure, Metric, Row, Table};
use crate::{Settings, tables};

const FORMAT_VERSION: u64 = 1;
/// A hundred times the size of the largest table.
const MOST_BYTES: usize = 64 << 20;

/// A table whose rows have been measured.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FinishedTable {
    pub(crate) name: String,
    pub(crate) title: String,
    pub(crate) metric: Metric,
    pub(crate) note: String,
    pub(crate) rows: Vec<Row>,
    /// Each row's method and data set, which are its line and its column on the page.
    pub(crate) places: Vec<[String; 2]>,
    pub(crate) figures: Vec<Figure>,
}

impl From<Table> for FinishedTable {
    fn from(table: Table) -> Self {
        let Table { name, title, metric, note, rows, figures, place } = table;
        let places = rows.iter().map(place).collect();
        Self { name: name.to_owned(), title: title.to_owned(), metric, note, rows, places, figures }
    }
}

/// The tables that one name of `--only` stands for, which were measured together.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct TableFile {
    format_version: u64,
    pub(crate) origin: Origin,
    pub(crate) tables: Vec<FinishedTable>,
}

impl TableFile {
    /// The scores of single items are most of a file, so only rows that a claim compares keep them.
    pub(crate) fn new(origin: Origin, tables: Vec<Table>) -> Self {
        let mut tables: Vec<FinishedTable> = tables.into_iter().map(Into::into).collect();
        for table in &mut tables {
            for row in &mut table.rows {
                if let Some(ours) = &mut row.ours
                    && !tables::is_compared(&table.name, &row.system)
                {
                    ours.evidence = Evidence::default();
                }
            }
        }
        Self { format_version: FORMAT_VERSION, origin, tables }
    }

    /// Whether any row was measured. A table whose data was missing has only advice.
    pub(crate) fn has_results(&self) -> bool {
        self.tables.iter().flat_map(|table| &table.rows).any(|row| row.ours.is_some())
    }
}

/// The folder of the table files that were made with the same settings.
pub(crate) struct TableFolder(PathBuf);

impl TableFolder {
    pub(crate) fn new(results: &Path, settings: &Settings) -> Self {
        Self(results.join("tables").join(settings.label()))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}.json"))
    }

    /// Makes the folder, and passes the file of the table `name` through `gate`.
    pub(crate) fn admit(&self, name: &str, gate: &mut OutputGate) -> Result<(), FileError> {
        fs::create_dir_all(&self.0).map_err(FileError::io(&self.0))?;
        gate.admit(&self.path(name))
    }

    pub(crate) fn write(&self, name: &str, file: &TableFile) -> Result<(), FileError> {
        write_atomically(&self.path(name), format!("{:#}\n", json!(file)).as_bytes())
    }

    /// Returns `None` if the table `name` has no file.
    pub(crate) fn read(&self, name: &str) -> Result<Option<TableFile>, FileError> {
        let path = self.path(name);
        if !path.exists() {
            return Ok(None);
        }
        let damaged = |problem: &dyn std::fmt::Display| {
            FileError::file(&path, format!("{problem}. Delete it to measure the table again"))
        };
        let text = read_text(&path, MOST_BYTES)?;
        let content: Value = serde_json::from_str(&text).map_err(|error| damaged(&error))?;
        check_version(&path, content["format_version"].as_u64(), FORMAT_VERSION)?;
        let file: TableFile = serde_json::from_str(&text).map_err(|error| damaged(&error))?;
        if file.tables.iter().any(|table| table.places.len() != table.rows.len()) {
            return Err(damaged(&"it does not have a place for each row"));
        }
        Ok(Some(file))
    }
}
