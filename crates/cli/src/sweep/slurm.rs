//! A job array for Slurm.

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Result, ensure};
use toml::Table;

use super::grid::Grid;
use super::process::{SLURM, STARTER_VARIABLE};
use super::{JOB_FILE, LOG};
use crate::train::settings::as_text;

/// An index must be below `MaxArraySize`, which is 1,001 by default.
const MAX_INDEX: usize = 1000;

/// The jobs of a grid that one call of `sbatch` submits.
pub(super) struct Array<'a> {
    pub(super) grid: &'a Grid,
    /// The indices of the grid's jobs that are to run, in order.
    pub(super) pending: &'a [usize],
    /// The most tasks that may run at once.
    pub(super) parallel: Option<NonZeroUsize>,
    /// The threads of each task.
    pub(super) threads: Option<NonZeroUsize>,
}

impl Array<'_> {
    /// A script for `sbatch`, in which the binary `compsem` runs a job in each task.
    pub(super) fn script(&self, compsem: &Path) -> Result<String> {
        let indices = self.indices()?;
        let list = Vec::from_iter(indices.iter().map(usize::to_string)).join(",");
        let limit = self.parallel.map(|most| format!("%{most}")).unwrap_or_default();
        let mut script = "#!/bin/bash\n#SBATCH --job-name=compsem\n".to_owned();
        script += &format!("#SBATCH --array={list}{limit}\n");
        script += &directives(&self.grid.slurm)?;
        let has_cpus = self.grid.slurm.keys().any(|key| option(key).starts_with("cpus-per-"));
        if let Some(threads) = self.threads.filter(|_| !has_cpus) {
            script += &format!("#SBATCH --cpus-per-task={threads}\n");
        }

        script += "set -eu\ncase \"$SLURM_ARRAY_TASK_ID\" in\n";
        for (&place, index) in self.pending.iter().zip(indices) {
            let job = &self.grid.jobs[place];
            let folder = quoted(&job.folder)?;
            let flag = self.threads.and_then(|threads| job.threads_flag(threads.get()));
            let flag = flag.unwrap_or_default();
            script += &format!("  {index}) cd {folder}; flag={flag} ;; # job {}\n", place + 1);
        }
        script += "  *) echo \"there is no job $SLURM_ARRAY_TASK_ID\" >&2; exit 1 ;;\nesac\n";
        script += &format!("export {STARTER_VARIABLE}={SLURM}\n");
        script +=
            &format!("exec {} train --config {JOB_FILE} $flag >>{LOG} 2>&1\n", quoted(compsem)?);
        Ok(script)
    }

    /// Each task has its job's number, unless one of those is too high: then they count from 1.
    fn indices(&self) -> Result<Vec<usize>> {
        let numbers: Vec<usize> = self.pending.iter().map(|place| place + 1).collect();
        let count = numbers.len();
        ensure!(count > 0, "no job is left to run: see --merge");
        ensure!(
            count <= MAX_INDEX,
            "{count} jobs are left to run, and a job array holds {MAX_INDEX} by Slurm's default. \
             Submit them in parts: first with --job {}-{}, then with --job {}-{}, and so on",
            numbers[0],
            numbers[MAX_INDEX - 1],
            numbers[MAX_INDEX],
            numbers[count.min(2 * MAX_INDEX) - 1]
        );
        Ok(if numbers[count - 1] <= MAX_INDEX { numbers } else { (1..=count).collect() })
    }
}

fn option(key: &str) -> String {
    key.replace('_', "-")
}

/// A line for each option under `[slurm]`.
fn directives(options: &Table) -> Result<String> {
    let mut lines = String::new();
    for (key, value) in options {
        let option = option(key);
        let text = as_text(value);
        ensure!(
            option != "array",
            "`array` cannot be set under [slurm]: choose jobs with --job, and limit how many run \
             at once with --parallel"
        );
        // To the shell a directive is a comment, as long as it stays on its line.
        let is_plain = option.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-')
            && !text.contains(|letter: char| letter.is_control() || matches!(letter, '"' | '\\'));
        ensure!(is_plain, "`{key}` under [slurm] must be an option on one line and without quotes");
        match value.as_bool() {
            Some(true) => lines += &format!("#SBATCH --{option}\n"),
            Some(false) => {}
            None => lines += &format!("#SBATCH --{option}=\"{text}\"\n"),
        }
    }
    Ok(lines)
}

fn quoted(path: &Path) -> Result<String> {
    Ok(shlex::try_quote(&path.to_string_lossy())?.into_owned())
}
