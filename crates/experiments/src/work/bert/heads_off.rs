//! A fine-tuned BERT's accuracy when some of its heads attend evenly.

use compsem_sentence_encoders::bert::Head;
use compsem_training::SentenceModel;
use serde::Serialize;
use serde_json::json;

use super::FineTuning;
use crate::Error;
use crate::table::{Measurement, out_of_100};
use crate::work::classifier::{best_on_dev, with_test_score};
use crate::work::{Runner, Work, step_folder};

/// Which heads are switched off.
#[derive(Clone, Copy, Serialize)]
pub(crate) enum Off {
    None,
    /// All the heads of a layer, counted from 0.
    Layer(usize),
    /// The one head without which dev scores lowest.
    MostNeeded,
    /// The one head without which dev scores highest.
    LeastNeeded,
}

/// Scores the job's best model on test, with some heads off.
pub(crate) struct HeadsOff {
    pub(crate) job: FineTuning,
    pub(crate) off: Off,
}

impl HeadsOff {
    fn load(
        &self,
        run: &Measurement,
        off: &[Head],
        runner: Runner,
    ) -> Result<SentenceModel, Error> {
        let mut model =
            SentenceModel::load(&runner.results.join(&run.model), self.job.model.runtime)?;
        model.switch_off(&off.iter().copied().collect())?;
        Ok(model)
    }

    fn all_heads(&self) -> Vec<Head> {
        let [layers, heads] = self.job.model.checkpoint.shape();
        (0..layers).flat_map(|layer| (0..heads).map(move |head| Head { layer, head })).collect()
    }

    /// Each head with the score on dev without it, the lowest first.
    fn by_need(&self, run: &Measurement, runner: Runner) -> Result<Vec<(Head, f64)>, Error> {
        let folder = step_folder(json!(["each head", run.model, run.history.checks]));
        let scores: Vec<f64> = runner.cached(&folder, || {
            let score = |head| {
                runner.cancel.check()?;
                Ok(self.load(run, &[head], runner)?.evaluate(&self.job.inputs.dev)?.value())
            };
            self.all_heads().into_iter().map(score).collect()
        })?;
        let mut heads = Vec::from_iter(self.all_heads().into_iter().zip(scores));
        heads.sort_by(|first, second| first.1.total_cmp(&second.1));
        Ok(heads)
    }

    fn measure(&self, run: &Measurement, runner: Runner) -> Result<Measurement, Error> {
        let mut row = Measurement { model: run.model.clone(), ..Measurement::of_seed(run.seed) };
        let off = match self.off {
            Off::None => Vec::new(),
            Off::Layer(layer) => {
                self.all_heads().into_iter().filter(|head| head.layer == layer).collect()
            }
            Off::MostNeeded | Off::LeastNeeded => {
                let heads = self.by_need(run, runner)?;
                let (head, dev) =
                    heads[if matches!(self.off, Off::MostNeeded) { 0 } else { heads.len() - 1 }];
                row.add("Head", head.to_string());
                row.add("Dev", out_of_100(dev));
                vec![head]
            }
        };
        with_test_score(row, &self.load(run, &off, runner)?, &self.job.inputs.test)
    }
}

impl Work for HeadsOff {
    fn run(&self, runner: Runner) -> Result<Option<Measurement>, Error> {
        let Some(run) = best_on_dev(&self.job.run_all(runner)?) else { return Ok(None) };
        let folder = step_folder(json!(["heads off", run.model, run.history.checks, self.off]));
        runner.cached(&folder, || self.measure(&run, runner)).map(Some)
    }
}
