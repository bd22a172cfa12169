//! Planning the tables, and then running them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use compsem_datasets::Store;
use compsem_files::OutputGate;

use crate::tables::Plan;
use crate::{Error, Report, Settings, tables};

/// Tables whose data has been found and read, and whose models are yet to be trained.
pub struct Reproduction {
    settings: Settings,
    tables: Vec<Plan>,
    folder: PathBuf,
}

impl Reproduction {
    /// Finds the data, downloading what it must. Results will go in `folder`, which is made now.
    pub fn plan(settings: Settings, store: &Store, folder: &Path) -> Result<Self, Error> {
        Report::admit(folder, &mut OutputGate::new(&settings.corpus))?;
        Ok(Self {
            tables: tables::plan(&settings, store, folder)?,
            settings,
            folder: folder.to_owned(),
        })
    }

    /// How long the steps that are not cached would take if none stopped early.
    pub fn estimate(&self) -> Result<Duration, Error> {
        self.tables.iter().map(|table| table.estimate(&self.folder)).sum()
    }

    /// Trains what is not cached and writes the report. `report` hears each step's name, how
    /// many of its items are done, and how many there are.
    pub fn run(self, mut report: impl FnMut(&str, usize, usize) + Send) -> Result<Report, Error> {
        let mut tables = Vec::new();
        for experiment in self.tables {
            tables.extend(experiment.run(&self.folder, &mut report)?);
        }
        let report = Report::new(self.settings.profile, tables);
        report.write(&self.folder)?;
        Ok(report)
    }
}
