//! Planning the tables, and then running them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use compsem_datasets::Store;
use compsem_training::Progress;

use crate::job::Job;
use crate::table::{Row, Table};
use crate::{Error, Report, Settings, tables};

/// Tables whose data has been found and read, and whose models are yet to be trained.
pub struct Reproduction {
    settings: Settings,
    tables: Vec<Table<Job>>,
    folder: PathBuf,
}

impl Reproduction {
    /// Finds the data, downloading what it must. Results will go in `folder`.
    pub fn plan(settings: Settings, store: &Store, folder: &Path) -> Result<Self, Error> {
        Ok(Self { tables: tables::plan(&settings, store)?, settings, folder: folder.to_owned() })
    }

    /// How long the steps that are not cached would take if none stopped early.
    pub fn estimate(&self) -> Result<Duration, Error> {
        let jobs =
            self.tables.iter().flat_map(|table| &table.rows).filter_map(|row| row.ours.as_ref());
        jobs.map(|job| job.estimate(&self.folder)).sum()
    }

    /// Trains what is not cached and writes the report. `report` hears of each step by name.
    pub fn run(self, mut report: impl FnMut(&str, Progress)) -> Result<Report, Error> {
        let mut tables = Vec::new();
        for Table { name, title, note, rows: planned } in self.tables {
            let mut rows = Vec::new();
            for Row { system, published, data, ours } in planned {
                let ours = ours.map(|job| {
                    tracing::info!("{name}: {system}");
                    job.run(&self.folder, |seed, progress| {
                        report(&format!("{name}, seed {seed}"), progress)
                    })
                });
                rows.push(Row { system, published, data, ours: ours.transpose()? });
            }
            tables.push(Table { name, title, note, rows });
        }
        let report = Report::new(self.settings.profile, tables);
        report.write(&self.folder)?;
        Ok(report)
    }
}
