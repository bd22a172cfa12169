//! Scoring a job's models on one of several test sets.

use std::rc::Rc;
use std::time::Duration;

use compsem_training::Dataset;
use serde_json::json;

use super::classifier::{ClassifierJob, with_each_seed, with_test_score};
use super::{Runner, Work, step_folder};
use crate::Error;
use crate::table::{Measurement, Metric};

pub(crate) struct OtherTest {
    pub(crate) job: ClassifierJob,
    pub(crate) test: Rc<Dataset>,
    /// Whether this is the first of the rows that share the job.
    pub(crate) is_first: bool,
}

impl Work for OtherTest {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        if self.is_first { self.job.estimate(runner) } else { Ok(Duration::ZERO) }
    }

    fn run(&self, runner: Runner) -> Result<Option<Measurement>, Error> {
        let score = |run: Measurement| {
            let key = json!(["test", run.model, run.history.checks, self.test.fingerprint()]);
            runner.cached(&step_folder(key), || {
                let model = self.job.load(&run, runner)?;
                with_test_score(run, &model, &self.test)
            })
        };
        let runs = self.job.run_all(runner)?.into_iter().map(score);
        let runs = runs.collect::<Result<Vec<_>, _>>()?;
        Ok(with_each_seed(&runs, Metric::Accuracy))
    }
}
