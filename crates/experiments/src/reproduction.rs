//! Planning the tables, and then running them.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use compsem_datasets::Store;
use compsem_files::OutputGate;
use compsem_tensor::Progress;

use crate::finished::{TableFile, TableFolder};
use crate::origin::Origin;
use crate::work::{Plan, Runner};
use crate::{Error, Report, Settings, table_names, tables};

/// Tables whose data has been found and read, and whose models are yet to be trained.
pub struct Reproduction {
    settings: Settings,
    /// The tables to measure, each with its name in [`table_names`].
    plans: Vec<(&'static str, Plan)>,
    folder: PathBuf,
    files: TableFolder,
    started: Instant,
}

impl Reproduction {
    /// Finds the data, downloading what it must. Results will go in `folder`, which is made now.
    pub fn plan(settings: Settings, store: &Store, folder: &Path) -> Result<Self, Error> {
        let started = Instant::now();
        let chosen = tables::chosen(&settings)?;
        let mut gate = OutputGate::new(&settings.corpus);
        Report::admit(folder, &mut gate)?;
        let files = TableFolder::new(folder, &settings);
        let mut pending = Vec::new();
        for name in table_names() {
            let kept = if settings.resume { files.read(name)? } else { None };
            if chosen.contains(&name) && !kept.is_some_and(|file| file.has_results()) {
                files.admit(name, &mut gate)?;
                pending.push(name);
            }
        }
        let plans = tables::plan(&pending, &settings, store, folder)?;
        Ok(Self { settings, plans, folder: folder.to_owned(), files, started })
    }

    /// How long the steps that are not cached would take if none stopped early.
    pub fn estimate(&self) -> Result<Duration, Error> {
        let cancel = &self.settings.cancel;
        let runner = Runner { results: &self.folder, cancel, on_progress: &|_, _| {} };
        self.plans.iter().map(|(_, plan)| plan.estimate(runner)).sum()
    }

    /// Trains what is not cached, writes each table's file as it ends, and builds the report from
    /// the files. `report` is called with each step's name, how many of its items are done, and how
    /// many there are.
    pub fn run(self, report: impl FnMut(&str, usize, usize) + Send) -> Result<Report, Error> {
        let report = Mutex::new(report);
        let on_progress = &|step: &str, Progress { done, total }| {
            report.lock().expect("the callback has not panicked")(step, done, total);
        };
        let Self { settings, plans, folder, files, started } = self;
        let runner = Runner { results: &folder, cancel: &settings.cancel, on_progress };
        // The first table's time includes finding the data.
        let mut last_ended = started;
        for (name, plan) in plans {
            let measured = plan.run(runner);
            // Each trainer has its own error for a cancelled run, and the caller should see one.
            runner.cancel.check()?;
            let origin = Origin::here(&settings, last_ended.elapsed());
            files.write(name, &TableFile::new(origin, measured?))?;
            last_ended = Instant::now();
        }

        let mut finished = Vec::new();
        let mut unfinished = Vec::new();
        for name in if settings.resume { table_names() } else { tables::chosen(&settings)? } {
            match files.read(name)? {
                Some(file) => finished.push(file),
                None => unfinished.push(name),
            }
        }
        let run = Origin::here(&settings, started.elapsed());
        let report = Report::new(&folder, settings.profile, run, finished, unfinished);
        report.write()?;
        Ok(report)
    }
}

#[cfg(test)]
mod tests {
    use compsem_datasets::StoreOptions;
    use compsem_tensor::CancelFlag;

    use super::*;

    /// Plans `table` on a small corpus and a similarity set, with no other data.
    fn plan(root: &Path, table: &str, cancel: &CancelFlag) -> Reproduction {
        let corpus = root.join("corpus.txt");
        std::fs::write(&corpus, "the dog sees a cat in the park\n".repeat(500)).unwrap();
        std::fs::create_dir_all(root.join("mirror/men")).unwrap();
        std::fs::write(root.join("mirror/men/men.txt"), "dog cat 9\ndog park 1\n").unwrap();
        let options = StoreOptions {
            cache: Some(root.join("cache")),
            mirror: Some(root.join("mirror")),
            offline: true,
            ..StoreOptions::default()
        };
        let settings = Settings {
            only: vec![table.to_owned()],
            limit: Some(40),
            corpus: Some(corpus),
            cancel: cancel.clone(),
            ..Settings::default()
        };
        let store = Store::open(&options, root).unwrap();
        Reproduction::plan(settings, &store, &root.join("results")).unwrap()
    }

    fn finished_steps(root: &Path) -> usize {
        let steps = std::fs::read_dir(root.join("results/cache")).into_iter().flatten();
        steps.filter(|step| step.as_ref().unwrap().path().join("result.json").exists()).count()
    }

    #[test]
    fn cancelling_stops_a_sentence_model_or_word_vectors_during_training() {
        for table in ["synthetic", "word-similarity"] {
            let root = tempfile::tempdir().unwrap();
            let cancel = CancelFlag::default();
            let result = plan(root.path(), table, &cancel).run(|_, _, _| cancel.cancel());
            assert!(matches!(result, Err(Error::Cancelled(_))), "{table}: {result:?}");
            assert_eq!(finished_steps(root.path()), 0, "{table}");
            assert!(!root.path().join("results/report.json").exists());
        }
    }

    #[test]
    fn every_claim_names_rows_that_its_tables_have() {
        let root = tempfile::tempdir().unwrap();
        let options = StoreOptions { offline: true, ..StoreOptions::default() };
        let store = Store::open(&options, &root.path().join("checkout")).unwrap();
        let settings = Settings { limit: Some(1), ..Settings::default() };
        let cancel = CancelFlag::default();
        let runner = Runner { results: root.path(), cancel: &cancel, on_progress: &|_, _| {} };
        let plans = tables::plan(&table_names(), &settings, &store, root.path()).unwrap();
        let tables: Vec<_> = plans.iter().flat_map(|(_, plan)| plan.run(runner).unwrap()).collect();
        for claim in tables::claims() {
            let own = tables.iter().filter(|table| claim.tables.contains(&table.name));
            let rows: Vec<&str> =
                own.flat_map(|table| &table.rows).map(|row| &*row.system).collect();
            assert!(claim.rows().all(|row| rows.contains(&row)), "{}: {rows:?}", claim.id);
        }
    }

    #[test]
    fn no_step_starts_after_cancelling() {
        let root = tempfile::tempdir().unwrap();
        let cancel = CancelFlag::default();
        let reproduction = plan(root.path(), "synthetic", &cancel);
        cancel.cancel();
        let result = reproduction.run(|step, _, _| panic!("{step} started"));
        assert!(matches!(result, Err(Error::Cancelled(_))), "{result:?}");
        assert!(!root.path().join("results/cache").exists());
    }
}
