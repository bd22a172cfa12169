//! `compsem sweep`.

mod grid;
mod merge;
mod slurm;

use std::fs::{self, File};
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use clap::Args;
use compsem_files::write_atomically;
use grid::{Grid, Job};
use serde_json::json;

use crate::options::Common;
use crate::train::settings::with_version;

/// In each job's folder.
const JOB_FILE: &str = "job.toml";
const LOG: &str = "train.log";
const SCRIPT: &str = "jobs.sh";

#[derive(Args)]
pub(crate) struct Sweep {
    /// A TOML file with [settings] for every job, and under [grid] the values to combine
    grid: PathBuf,
    /// Run only this job, counted from 1; may be repeated [default: all that have not finished]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    job: Vec<NonZeroUsize>,
    /// How many jobs to run at once
    #[arg(long, value_name = "N", default_value = "1")]
    parallel: NonZeroUsize,
    /// Run nothing: write a Slurm job array, and print its path
    #[arg(long)]
    slurm: bool,
    /// Run nothing: only merge the finished runs
    #[arg(long, conflicts_with_all = ["slurm", "job"])]
    merge: bool,
}

impl Sweep {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let grid = Grid::read(&self.grid, common.settings())?;
        let count = grid.jobs.len();
        ensure!(self.job.iter().all(|job| job.get() <= count), "the grid has {count} jobs");
        let is_chosen = |job: usize| {
            !self.merge
                && (self.job.is_empty() || self.job.iter().any(|number| number.get() == job + 1))
        };
        let pending: Vec<usize> =
            (0..count).filter(|&job| is_chosen(job) && !grid.jobs[job].is_finished()).collect();
        let script =
            self.slurm.then(|| slurm::script(&grid, &pending, &env::current_exe()?)).transpose()?;

        fs::create_dir_all(&grid.folder).with_context(|| grid.folder.display().to_string())?;
        for Job { folder, settings, .. } in pending.iter().map(|&job| &grid.jobs[job]) {
            fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
            write_atomically(&folder.join(JOB_FILE), with_version(settings).as_bytes())?;
        }
        if let Some(script) = script {
            ensure!(!pending.is_empty(), "no job is left to run: see --merge");
            let path = grid.folder.join(SCRIPT);
            write_atomically(&path, script.as_bytes())?;
            let path = path.display().to_string();
            let text = if common.json {
                json!({ "script": path, "jobs": pending.len() }).to_string()
            } else {
                path
            };
            return Ok(writeln!(io::stdout(), "{text}")?);
        }
        self.run_here(&grid, &pending, common.threads());
        merge::merge(&grid)?.print(common.json)?;
        let failed = pending.iter().filter(|&&job| !grid.jobs[job].is_finished()).count();
        ensure!(
            failed == 0,
            "{failed} of {} jobs failed; the same command runs just those again",
            pending.len()
        );
        Ok(())
    }

    /// Each job is a process, so that one's failure spares the others.
    fn run_here(&self, grid: &Grid, pending: &[usize], threads: Option<NonZeroUsize>) {
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let threads = threads.map_or((cores / self.parallel).max(1), NonZeroUsize::get);
        let queue = Mutex::new(pending.iter().copied());
        let next = || queue.lock().expect("taking a job does not panic").next();
        let work = || {
            while let Some((number, job)) = next().map(|job| (job + 1, &grid.jobs[job])) {
                tracing::info!("job {number} of {}: {}", grid.jobs.len(), job.folder.display());
                if let Err(error) = train(job, threads) {
                    tracing::error!("job {number}: {error:#}");
                }
            }
        };
        thread::scope(|scope| {
            (0..self.parallel.get().min(pending.len())).for_each(|_| _ = scope.spawn(work))
        });
    }
}

/// `threads` applies unless the grid sets its own.
fn train(job: &Job, threads: usize) -> Result<()> {
    let (log, mut command) = (job.folder.join(LOG), Command::new(env::current_exe()?));
    command.args(["train", "--config"]).arg(job.folder.join(JOB_FILE));
    command.args((!job.settings.contains_key("threads")).then(|| format!("--threads={threads}")));
    let output = File::options().create(true).append(true).open(&log)?;
    let status =
        command.stdin(Stdio::null()).stderr(output.try_clone()?).stdout(output).status()?;
    ensure!(status.success(), "it ended with {status}: see {}", log.display());
    Ok(())
}
