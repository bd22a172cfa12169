//! A BERT's attention maps over some texts: their patterns, and how far fine-tuning moves them.

use std::ops::Range;
use std::rc::Rc;

use compsem_sentence_encoders::bert::{Bert, Checkpoint, Pattern, Pieces, Purpose};
use serde_json::json;

use super::FineTuning;
use crate::Error;
use crate::table::Measurement;
use crate::work::classifier::best_on_dev;
use crate::work::pretrained::Pretrained;
use crate::work::{Runner, Work, step_folder};

/// Examples as they were written: each one text or two.
pub(crate) type Texts = Rc<Vec<Vec<String>>>;

fn pieces(bert: &Bert, example: &[String]) -> Result<Pieces, Error> {
    Ok(bert.pieces(&example[0], example.get(1).map(String::as_str))?)
}

/// The share of a model's attention maps that have one of `patterns`.
pub(crate) struct PatternShare {
    pub(crate) model: Pretrained,
    pub(crate) texts: Texts,
    pub(crate) patterns: Vec<Pattern>,
}

impl Work for PatternShare {
    fn run(&self, runner: Runner) -> Result<Option<Measurement>, Error> {
        let folder = step_folder(json!(["patterns", self.model.key()?, *self.texts]));
        let counts: Vec<[usize; Pattern::ALL.len()]> = runner.cached(&folder, || {
            let bert = self.model.load()?;
            let count = |example: &Vec<String>| {
                let pieces = pieces(&bert, example)?;
                let found = bert.trace(&pieces)?.patterns(pieces.boundary());
                Ok(Pattern::ALL.map(|pattern| found.iter().filter(|&&own| own == pattern).count()))
            };
            self.texts.iter().map(count).collect()
        })?;
        let share = |counts: &[usize; 5]| {
            let own: usize = self.patterns.iter().map(|&pattern| counts[pattern as usize]).sum();
            own as f64 / counts.iter().sum::<usize>() as f64
        };
        Ok(Measurement::default().of_items(counts.iter().map(share).collect()))
    }
}

/// The mean cosine between the maps of some layers before fine-tuning and after it.
pub(crate) struct LayerChange {
    pub(crate) job: FineTuning,
    pub(crate) texts: Texts,
    pub(crate) layers: Range<usize>,
}

impl LayerChange {
    /// For each text, the mean cosine over each layer's heads.
    fn cosines(&self, run: &Measurement, runner: Runner) -> Result<Vec<Vec<f64>>, Error> {
        let folder = step_folder(json!(["layers", run.model, run.history.checks, *self.texts]));
        runner.cached(&folder, || {
            let before = self.job.model.load()?;
            let tuned = Checkpoint::open(&runner.results.join(&run.model), Purpose::Attention)?;
            let after = Bert::new(&tuned, self.job.model.runtime.device())?;
            let [_, heads] = before.shape();
            let mean = |cosines: &[f32]| f64::from(cosines.iter().sum::<f32>()) / heads as f64;
            let by_layer = |example: &Vec<String>| {
                let pieces = pieces(&before, example)?;
                let cosines = before.trace(&pieces)?.similarities(&after.trace(&pieces)?)?;
                Ok(cosines.chunks(heads).map(mean).collect())
            };
            self.texts.iter().map(by_layer).collect()
        })
    }
}

impl Work for LayerChange {
    fn run(&self, runner: Runner) -> Result<Option<Measurement>, Error> {
        let mut runs = Vec::new();
        for run in self.job.run_all(runner)? {
            let mean = |cosines: &Vec<f64>| {
                cosines[self.layers.clone()].iter().sum::<f64>() / self.layers.len() as f64
            };
            let items = self.cosines(&run, runner)?.iter().map(mean).collect();
            runs.extend(run.of_items(items).map(Measurement::seeded));
        }
        Ok(best_on_dev(&runs).map(Measurement::without_training))
    }
}
