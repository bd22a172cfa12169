//! Planning the tables, and then running them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use compsem_datasets::Store;

use crate::table::{Row, Table};
use crate::tables::Plan;
use crate::{Error, Report, Settings, tables};

/// Tables whose data has been found and read, and whose models are yet to be trained.
pub struct Reproduction {
    settings: Settings,
    tables: Vec<Plan>,
    folder: PathBuf,
}

impl Reproduction {
    /// Finds the data, downloading what it must. Results will go in `folder`.
    pub fn plan(settings: Settings, store: &Store, folder: &Path) -> Result<Self, Error> {
        Ok(Self {
            tables: tables::plan(&settings, store, folder)?,
            settings,
            folder: folder.to_owned(),
        })
    }

    /// How long the steps that are not cached would take if none stopped early.
    pub fn estimate(&self) -> Result<Duration, Error> {
        let jobs =
            self.tables.iter().flat_map(|table| &table.rows).filter_map(|row| row.ours.as_ref());
        jobs.map(|job| job.estimate(&self.folder)).sum()
    }

    /// Trains what is not cached and writes the report. `report` hears each step's name, how
    /// many of its items are done, and how many there are.
    pub fn run(self, mut report: impl FnMut(&str, usize, usize) + Send) -> Result<Report, Error> {
        let mut tables = Vec::new();
        for Table { name, title, metric, note, rows: planned } in self.tables {
            let mut rows = Vec::new();
            for Row { system, published, data, ours } in planned {
                let result = ours.map(|work| work.run(&self.folder, &mut report)).transpose()?;
                let data = if matches!(result, Some(None)) {
                    format!("{data}; too few of the set's words have vectors")
                } else {
                    data
                };
                rows.push(Row { system, published, data, ours: result.flatten() });
            }
            tables.push(Table { name, title, metric, note, rows });
        }
        let report = Report::new(self.settings.profile, tables);
        report.write(&self.folder)?;
        Ok(report)
    }
}
