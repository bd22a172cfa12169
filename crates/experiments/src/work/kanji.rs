//! Japanese word vectors, all scored on the pairs that plain skip-gram has vectors for.

use std::rc::Rc;
use std::time::Duration;

use compsem_embeddings::{SimilaritySet, WordVectors};
use compsem_eval_metrics::Spearman;

use super::vectors::VectorJob;
use super::{Runner, Work};
use crate::Error;
use crate::table::{Measurement, grouped};

pub(crate) struct KanjiJob {
    pub(crate) vectors: Rc<VectorJob>,
    pub(crate) skip_gram: Rc<VectorJob>,
    pub(crate) sets: Rc<Vec<SimilaritySet>>,
}

impl Work for KanjiJob {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        self.vectors.estimate(runner)
    }

    fn run(&self, runner: Runner) -> Result<Option<Measurement>, Error> {
        let cosines = |job: &VectorJob| {
            let (file, seconds) = job.file(runner)?;
            let vectors = WordVectors::load(&file)?;
            Ok::<_, Error>((
                Vec::from_iter(self.sets.iter().flat_map(|set| set.cosines(&vectors))),
                seconds,
            ))
        };
        let (own, seconds) = cosines(&self.vectors)?;
        let shared =
            own.iter().zip(cosines(&self.skip_gram)?.0).filter_map(|(own, plain)| plain.and(*own));
        let shared = Vec::from_iter(shared);
        let covered = Vec::from_iter(own.into_iter().flatten());
        let over_all = Spearman::of(&covered).map(|rho| format!("{:.3}", rho.value()));
        let run = Measurement { seconds, ..Measurement::default() }
            .with("Pairs", grouped(shared.len()))
            .with("All its own pairs", over_all.unwrap_or_default())
            .with("Its own pairs", grouped(covered.len()));
        Ok(run.of_correlation(&shared))
    }
}
