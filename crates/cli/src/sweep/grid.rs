//! A grid file, and the jobs that it stands for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, Path, PathBuf};
use std::{fs, mem};

use anyhow::{Context, Result, ensure};
use compsem_training::RESULT_FILE;
use serde::Deserialize;
use toml::{Table, Value};

use super::{JOB_FILE, inputs};
use crate::train::settings::{as_text, normalise, parse_with, read_toml, unused_in};

const MAX_JOBS: usize = 10_000;
/// How much of a job's choices goes into its folder's name.
const NAME_LENGTH: usize = 60;
pub(super) const SEED: &str = "seed";
/// The settings that say where a job is computed, and not what it computes.
const HARDWARE: [&str; 2] = ["device", "backend"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GridFile {
    out: Option<PathBuf>,
    #[serde(default)]
    settings: Table,
    /// Named groups of settings that go together, such as a data set's files.
    #[serde(default)]
    cases: Table,
    #[serde(default)]
    grid: Table,
    #[serde(default)]
    slurm: Table,
}

pub(super) struct Grid {
    pub(super) folder: PathBuf,
    pub(super) jobs: Vec<Job>,
    pub(super) slurm: Table,
}

#[derive(Clone, Default)]
pub(super) struct Job {
    /// What tells this job from the others: each case or setting, and its value.
    pub(super) choices: Vec<(String, String)>,
    pub(super) settings: Table,
    pub(super) folder: PathBuf,
    /// The files and folders that the job reads.
    pub(super) inputs: Vec<PathBuf>,
    /// The settings that the job's model does not use, each with the reason.
    unused: BTreeMap<String, String>,
}

pub(super) fn is_finished(folder: &Path) -> bool {
    folder.join(RESULT_FILE).exists()
}

impl Job {
    pub(super) fn is_finished(&self) -> bool {
        is_finished(&self.folder)
    }

    /// The flag that gives the job `threads`, unless the grid sets its own.
    pub(super) fn threads_flag(&self, threads: usize) -> Option<String> {
        (!self.settings.contains_key("threads")).then(|| format!("--threads={threads}"))
    }

    /// Whether a run whose `job.toml` holds `settings` has done this job's work.
    fn is_done_by(&self, settings: &Table) -> bool {
        let is_open = |key: &str| HARDWARE.contains(&key) && !self.settings.contains_key(key);
        let keys = settings.keys().chain(self.settings.keys()).map(String::as_str);
        keys.filter(|key| !["out", "format_version"].contains(key) && !is_open(key))
            .all(|key| settings.get(key) == self.settings.get(key))
    }

    fn with(&self, name: &str, choice: &str, settings: &Table) -> Self {
        let mut job = self.clone();
        job.choices.push((name.to_owned(), choice.to_owned()));
        job.settings.extend(settings.clone());
        job
    }

    /// The name has a hash of the settings, so editing the grid keeps just the runs that still apply.
    fn place_in(&mut self, folder: &Path) -> Result<()> {
        ensure!(
            !self.settings.contains_key("out"),
            "each job has its own folder: set `out` at the top of the file"
        );
        let choices: Vec<&str> = self.choices.iter().map(|(_, choice)| choice.as_str()).collect();
        let plain = |letter: char| {
            if letter.is_ascii_alphanumeric() || letter == '-' { letter } else { '_' }
        };
        let name: String = choices.join("_").chars().map(plain).take(NAME_LENGTH).collect();
        let hash = crc32fast::hash(self.settings.to_string().as_bytes());
        self.folder = folder.join(format!("run_{name}_{hash:08x}"));
        self.settings.insert("out".to_owned(), self.folder.display().to_string().into());
        let matches = parse_with(["compsem", "train"], &self.settings)?;
        self.inputs = inputs::named_in(matches.subcommand_matches("train").expect("it was given"));
        self.unused = unused_in(&matches)?.into_iter().collect();
        Ok(())
    }
}

impl Grid {
    /// `typed` are flags from the command line, which win over `[settings]`.
    pub(super) fn read(path: &Path, typed: Table) -> Result<Self> {
        let mut file: GridFile = read_toml(path)?;
        file.settings.extend(typed);
        let mut grid = Self::expand(file, path).with_context(|| path.display().to_string())?;
        grid.find_runs_on_other_hardware();
        Ok(grid)
    }

    fn expand(file: GridFile, path: &Path) -> Result<Self> {
        // Each axis is a name and its choices, each with the settings that it makes.
        let mut axes: Vec<(String, Vec<(String, Table)>)> = Vec::new();
        if !file.cases.is_empty() {
            let case = |(name, settings): (String, Value)| {
                Ok((name, normalise(settings.try_into()?, path)?))
            };
            let cases = file.cases.into_iter().map(case).collect::<Result<_>>()?;
            axes.push(("case".to_owned(), cases));
        }
        for (key, values) in file.grid {
            let values = values.as_array().filter(|values| !values.is_empty());
            let values =
                values.with_context(|| format!("`{key}` under [grid] must be a list of values"))?;
            let choice = |value: &Value| {
                let setting = Table::from_iter([(key.clone(), value.clone())]);
                Ok((as_text(value), normalise(setting, path)?))
            };
            axes.push((key.to_lowercase(), values.iter().map(choice).collect::<Result<_>>()?));
        }
        axes.sort_by_key(|(name, _)| name == SEED);

        let mut jobs = vec![Job { settings: normalise(file.settings, path)?, ..Job::default() }];
        for (name, choices) in &axes {
            ensure!(jobs.len() * choices.len() <= MAX_JOBS, "a grid may have {MAX_JOBS} jobs");
            let distinct: BTreeSet<&String> = choices.iter().map(|(choice, _)| choice).collect();
            ensure!(distinct.len() == choices.len(), "`{name}` lists a value twice");
            for job in mem::take(&mut jobs) {
                jobs.extend(
                    choices.iter().map(|(choice, settings)| job.with(name, choice, settings)),
                );
            }
        }
        let path = path::absolute(path)?;
        let named = file.out.map(|out| path.with_file_name("").join(out));
        let folder = named.unwrap_or_else(|| path.with_extension("runs"));
        jobs.iter_mut().try_for_each(|job| job.place_in(&folder))?;
        let unused: BTreeMap<_, _> = jobs.iter().flat_map(|job| &job.unused).collect();
        for (setting, reason) in unused {
            let uses =
                |job: &Job| job.settings.contains_key(setting) && !job.unused.contains_key(setting);
            ensure!(jobs.iter().any(uses), "`{setting}` would have no effect on any job: {reason}");
        }
        Ok(Self { folder, jobs, slurm: file.slurm })
    }

    /// Points each unfinished job at a finished run that differs from it only in [`HARDWARE`] that
    /// the job leaves open. A `--device` that was typed once is in the hash in that run's name.
    fn find_runs_on_other_hardware(&mut self) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut folders: BTreeSet<PathBuf> = entries.map(|entry| entry.path()).collect();
        for job in &self.jobs {
            folders.remove(&job.folder);
        }
        let mut runs = BTreeMap::<String, Vec<(Table, PathBuf)>>::new();
        for folder in folders.into_iter().filter(|folder| is_finished(folder)) {
            if let Ok(settings) = read_toml(&folder.join(JOB_FILE)) {
                runs.entry(name_without_hash(&folder)).or_default().push((settings, folder));
            }
        }
        for job in self.jobs.iter_mut().filter(|job| !job.is_finished()) {
            let Some(runs) = runs.get_mut(&name_without_hash(&job.folder)) else { continue };
            if let Some(at) = runs.iter().position(|(settings, _)| job.is_done_by(settings)) {
                job.folder = runs.remove(at).1;
            }
        }
    }
}

fn name_without_hash(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name.rsplit_once('_').map_or(&*name, |(start, _)| start).to_owned()
}
