//! The checksums of the files that a job was trained on, so that no mean mixes old and new data.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ArgMatches;
use compsem_datasets::file_sha256;
use compsem_files::{check_version, read_text, write_atomically};
use serde::{Deserialize, Serialize};

/// The file in each job's folder that holds the checksums.
pub(super) const RECORD: &str = "inputs.json";
const FORMAT_VERSION: u64 = 1;
const MAX_RECORD_BYTES: usize = 1 << 24;
/// The flags of `compsem train` whose paths are not data.
const NOT_DATA: [&str; 5] = ["out", "config", "cache", "mirror", "catalogue"];

#[derive(Default, Serialize, Deserialize)]
struct Record {
    format_version: Option<u64>,
    #[serde(default)]
    sha256: BTreeMap<PathBuf, String>,
}

/// The files and folders that `compsem train` reads, given its flags.
pub(super) fn named_in(train: &ArgMatches) -> Vec<PathBuf> {
    let flags = train.ids().map(|id| id.as_str()).filter(|id| !NOT_DATA.contains(id));
    let paths = flags.filter_map(|id| train.try_get_many::<PathBuf>(id).ok().flatten());
    paths.flatten().cloned().collect()
}

/// Whether a job's folder holds a model or a checkpoint, which came from the data of that time.
pub(super) fn has_trained(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    super::grid::is_finished(folder)
        || entries.any(|entry| entry.path().extension() == Some("safetensors".as_ref()))
}

/// The inputs' checksums. Each is computed once, however many jobs read that input.
#[derive(Default)]
pub(super) struct Checksums(BTreeMap<PathBuf, String>);

impl Checksums {
    /// Refuses an input that has changed since the job in `folder` trained on it, and records the
    /// others. An input that is gone has not changed, and neither has one with no record, as in the
    /// folders of the first release.
    pub(super) fn check_and_record(&mut self, folder: &Path, inputs: &[PathBuf]) -> Result<()> {
        let path = folder.join(RECORD);
        let is_binding = has_trained(folder) && path.exists();
        let mut record = if is_binding { read_record(&path)? } else { Record::default() };
        let known = record.sha256.len();
        for input in inputs.iter().filter(|input| input.exists()) {
            let current = self.of(input)?;
            let recorded = record.sha256.entry(input.clone()).or_insert_with(|| current.to_owned());
            ensure!(
                recorded == current,
                "{} has changed since the run in {} was trained on it. Restore it, or start \
                 afresh: set another `out` at the top of the grid, or delete the runs that read it",
                input.display(),
                folder.display()
            );
        }
        if !is_binding || record.sha256.len() > known {
            record.format_version = Some(FORMAT_VERSION);
            write_atomically(&path, (serde_json::to_string_pretty(&record)? + "\n").as_bytes())?;
        }
        Ok(())
    }

    fn of(&mut self, input: &Path) -> Result<&str> {
        if !self.0.contains_key(input) {
            self.0.insert(input.to_owned(), file_sha256(input)?);
        }
        Ok(&self.0[input])
    }
}

fn read_record(path: &Path) -> Result<Record> {
    let record: Record = serde_json::from_str(&read_text(path, MAX_RECORD_BYTES)?)
        .with_context(|| path.display().to_string())?;
    check_version(path, record.format_version, FORMAT_VERSION)?;
    Ok(record)
}
