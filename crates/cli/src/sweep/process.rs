//! A job's own process: how the sweep starts it, and what it does before it trains.

use std::fs::File;
use std::path::PathBuf;
use std::process::{self, Command, Stdio};
use std::{env, io, thread};

use anyhow::{Context, Result, ensure};
use clap::ArgMatches;

use super::grid::Job;
use super::inputs::{self, Checksums};
use super::{JOB_FILE, LOG};

/// Tells `compsem train` that it is a job, and what started it. A flag would become a setting.
pub(super) const STARTER_VARIABLE: &str = "COMPSEM_JOB_OF";
pub(super) const SLURM: &str = "slurm";
const SWEEP: &str = "sweep";

/// Runs a job to its end. `threads` applies unless the grid sets its own.
pub(super) fn run(job: &Job, threads: usize) -> Result<()> {
    let log = job.folder.join(LOG);
    let output = File::options().create(true).append(true).open(&log);
    let output = output.with_context(|| log.display().to_string())?;
    let mut command = Command::new(env::current_exe()?);
    command.args(["train", "--config"]).arg(job.folder.join(JOB_FILE));
    command.args(job.threads_flag(threads));
    command.env(STARTER_VARIABLE, SWEEP);
    command.stdin(Stdio::piped()).stderr(output.try_clone()?).stdout(output);
    let mut child = command.spawn()?;
    // The system closes this pipe when the sweep ends, even by SIGKILL. `wait` would close it now.
    let _pipe = child.stdin.take();
    let status = child.wait()?;
    ensure!(status.success(), "it ended with {status}: see {}", log.display());
    Ok(())
}

/// If this `compsem train` is a sweep's job, records its data and ties its life to the sweep's.
pub(crate) fn enter_job(matches: &ArgMatches) -> Result<()> {
    let Some((starter, train)) =
        env::var_os(STARTER_VARIABLE).zip(matches.subcommand_matches("train"))
    else {
        return Ok(());
    };
    if starter == SWEEP {
        thread::spawn(|| {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            tracing::error!("the sweep has ended, so this job stops");
            process::exit(1);
        });
    }
    let folder = train.get_one::<PathBuf>("out").context("a job needs `out`")?;
    Checksums::default().check_and_record(folder, &inputs::named_in(train))
}
