//! Tables in which each row is compared with the first.

use std::time::Duration;

use compsem_eval_metrics::{Accuracy, paired_permutation};

use super::classifier::ClassifierJob;
use super::{Experiment, Runner};
use crate::Error;
use crate::table::{Table, p_value};

pub(crate) struct Ablation {
    /// The jobs are tuning, so they give dev scores.
    pub(crate) table: Table<ClassifierJob>,
    /// Whether to score on test instead, with the significance of each difference.
    pub(crate) is_final: bool,
}

impl Experiment for Ablation {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        self.table.estimate(runner)
    }

    fn run(&self, runner: Runner) -> Result<Vec<Table>, Error> {
        let mut table = self.table.measure(runner)?;
        let runs = table.rows.iter_mut().flat_map(|row| &mut row.ours);
        let mut first: Option<(f64, Vec<bool>)> = None;
        for (job, run) in self.table.filled().zip(runs) {
            let mut hits = Vec::new();
            if self.is_final {
                hits = job.load(run, runner)?.hits(&job.inputs.test)?;
            }
            if let Some(accuracy) = Accuracy::of(hits.iter().map(|&hit| (hit, true))) {
                run.value = accuracy.value();
                run.interval = Some(accuracy.interval());
            }
            let Some((first_value, first_hits)) = &first else {
                first = Some((run.value, hits));
                continue;
            };
            let gain = format!("{:+.1}", 100.0 * (run.value - first_value));
            run.add("Against the first row", gain.replace("-0.0", "+0.0"));
            if self.is_final {
                let pairs = hits.iter().zip(first_hits).map(|(&a, &b)| (a.into(), b.into()));
                run.add("p", p_value(paired_permutation(pairs, run.seed)));
            }
        }
        Ok(vec![table])
    }
}
