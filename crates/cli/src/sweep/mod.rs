//! `compsem sweep`.

mod grid;
mod inputs;
mod merge;
mod process;
mod slurm;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Mutex;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use clap::Args;
use compsem_files::{OutputGate, write_atomically};
use grid::{Grid, Job};
use inputs::Checksums;
pub(crate) use process::enter_job;
use serde_json::json;

use crate::options::Common;
use crate::train::settings::with_version;

/// The settings and the log, in each job's folder.
const JOB_FILE: &str = "job.toml";
const LOG: &str = "train.log";
/// The Slurm script, in the sweep's folder.
const SCRIPT: &str = "jobs.sh";

#[derive(Args)]
pub(crate) struct Sweep {
    /// A TOML file with `[settings]` for every job, and under `[grid]` the values to combine
    grid: PathBuf,
    /// Run only this job, counted from 1, or a range such as 5-8; may be repeated [default: all
    /// that have not finished]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = job_numbers)]
    job: Vec<RangeInclusive<usize>>,
    /// How many jobs to run at once [default: 1, or under Slurm as many as it allows]
    #[arg(long, value_name = "N")]
    parallel: Option<NonZeroUsize>,
    /// Run nothing: write a Slurm job array, and print its path
    #[arg(long)]
    slurm: bool,
    /// Run nothing: only merge the finished runs
    #[arg(long, conflicts_with_all = ["slurm", "job"])]
    merge: bool,
}

fn job_numbers(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.parse(), last.parse()) {
        (Ok(first), Ok(last)) if (1..=last).contains(&first) => Ok(first..=last),
        _ => Err("expected a number from 1, or a range such as 5-8"),
    }
}

impl Sweep {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let grid = Grid::read(&self.grid, common.settings())?;
        let pending = self.pending(&grid)?;
        let array = slurm::Array {
            grid: &grid,
            pending: &pending,
            parallel: self.parallel,
            threads: common.typed_threads(),
        };
        let script = self.slurm.then(|| array.script(&env::current_exe()?)).transpose()?;
        self.admit_outputs(&grid, &pending)?;
        check_data(&grid)?;
        for Job { folder, settings, .. } in pending.iter().map(|&job| &grid.jobs[job]) {
            write_atomically(&folder.join(JOB_FILE), with_version(settings).as_bytes())?;
        }
        if let Some(script) = script {
            let path = grid.folder.join(SCRIPT);
            write_atomically(&path, script.as_bytes())?;
            let path = path.display().to_string();
            let object = json!({ "script": path, "jobs": pending.len() });
            let text = if common.json { object.to_string() } else { path };
            return Ok(writeln!(io::stdout(), "{text}")?);
        }
        if !pending.is_empty() {
            self.run_here(&grid, &pending, common);
            check_data(&grid)?;
        }
        merge::merge(&grid)?.print(common.json)?;
        let failed = pending.iter().filter(|&&job| !grid.jobs[job].is_finished()).count();
        let jobs = pending.len();
        ensure!(
            failed == 0,
            "{failed} of {jobs} jobs failed; the same command runs just those again"
        );
        Ok(())
    }

    /// The places of the jobs that are to run.
    fn pending(&self, grid: &Grid) -> Result<Vec<usize>> {
        let count = grid.jobs.len();
        ensure!(self.job.iter().all(|jobs| *jobs.end() <= count), "the grid has {count} jobs");
        let is_chosen = |job: usize| {
            self.job.is_empty() || self.job.iter().any(|numbers| numbers.contains(&(job + 1)))
        };
        let is_pending =
            |&job: &usize| !self.merge && is_chosen(job) && !grid.jobs[job].is_finished();
        Ok((0..count).filter(is_pending).collect())
    }

    /// Makes the folders, and passes every file that the sweep itself writes through the gate.
    fn admit_outputs(&self, grid: &Grid, pending: &[usize]) -> Result<()> {
        let inputs: BTreeSet<&PathBuf> = grid.jobs.iter().flat_map(|job| &job.inputs).collect();
        for input in &inputs {
            ensure!(
                input.is_file() || input.is_dir() || !input.exists(),
                "{} is a pipe or a device, and every job must read its data afresh: save it as a file",
                input.display()
            );
        }
        let gate = OutputGate::new(inputs.into_iter().chain([&self.grid]));
        let admit = |folder: &PathBuf, names: &[&str]| -> Result<()> {
            fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
            let mut gate = gate.clone();
            Ok(names.iter().try_for_each(|name| gate.admit(&folder.join(name)))?)
        };
        admit(&grid.folder, &[if self.slurm { SCRIPT } else { merge::TABLE }])?;
        let mut folders = pending.iter().map(|&job| &grid.jobs[job].folder);
        folders.try_for_each(|folder| admit(folder, &[JOB_FILE, LOG, inputs::RECORD]))
    }

    /// Each job is a process, so that one's failure spares the others.
    fn run_here(&self, grid: &Grid, pending: &[usize], common: &Common) {
        let parallel = self.parallel.map_or(1, NonZeroUsize::get);
        let cores = common.threads().or_else(|| thread::available_parallelism().ok());
        let share = (cores.map_or(1, NonZeroUsize::get) / parallel).max(1);
        let threads = common.typed_threads().map_or(share, NonZeroUsize::get);
        let queue = Mutex::new(pending.iter().copied());
        let next = || queue.lock().expect("taking a job does not panic").next();
        let work = || {
            while let Some((number, job)) = next().map(|job| (job + 1, &grid.jobs[job])) {
                tracing::info!("job {number} of {}: {}", grid.jobs.len(), job.folder.display());
                if let Err(error) = process::run(job, threads) {
                    tracing::error!("job {number}: {error:#}");
                }
            }
        };
        thread::scope(|scope| (0..parallel.min(pending.len())).for_each(|_| _ = scope.spawn(work)));
    }
}

/// Refuses a grid in which any run was trained on data that has changed since.
fn check_data(grid: &Grid) -> Result<()> {
    let mut checksums = Checksums::default();
    let mut trained = grid.jobs.iter().filter(|job| inputs::has_trained(&job.folder));
    trained.try_for_each(|job| checksums.check_and_record(&job.folder, &job.inputs))
}
