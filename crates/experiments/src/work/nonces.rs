//! Ranking a word's true vector by a guess at it from one definition.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use compsem_datasets::file_sha256;
use compsem_embeddings::{ALaCarte, InductionConfig, NonceSet, WordVectors};
use compsem_eval_metrics::Ranks;
use serde_json::json;

use super::vectors::VectorJob;
use super::{Runner, Work, step_folder};
use crate::Error;
use crate::claims::Evidence;
use crate::table::Measurement;

pub(crate) struct NonceJob {
    pub(crate) vectors: Rc<VectorJob>,
    pub(crate) set: PathBuf,
    /// Whether the guess is à la carte's, and not the mean of the definition's words.
    pub(crate) is_mapped: bool,
}

impl Work for NonceJob {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        self.vectors.estimate(runner)
    }

    fn run(&self, runner: Runner) -> Result<Option<Measurement>, Error> {
        let (file, seconds) = self.vectors.file(runner)?;
        // The time distinguishes vectors that were trained again in the same folder.
        let key = json!(["nonces", self.vectors.folder, seconds, file_sha256(&self.set)?]);
        let both: Vec<[usize; 2]> = runner.cached(&step_folder(key), || {
            let nonces = NonceSet::read(&self.set)?;
            let vectors = WordVectors::load(&file)?;
            let config = InductionConfig::default();
            Ok(nonces.ranks(&ALaCarte::fit(
                &vectors,
                &self.vectors.corpus,
                config,
                &nonces.words(),
            )?))
        })?;
        let each = Vec::from_iter(both.iter().map(|ranks| ranks[usize::from(self.is_mapped)]));
        let reciprocals: f64 = each.iter().map(|&rank| (rank as f64).recip()).sum();
        let run = Measurement {
            evidence: Evidence::of_items(each.iter().map(|&rank| -(rank as f64).ln())),
            ..Measurement::default()
        };
        let run = run
            .with("Mean reciprocal rank", format!("{:.3}", reciprocals / each.len() as f64))
            .with("Words with a vector", each.len().to_string());
        Ok(Ranks::new(each).map(|ranks| run.scored(ranks.median(), ranks.median_interval())))
    }
}
