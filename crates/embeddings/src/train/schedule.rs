//! The epochs of negative sampling: the corpus's chunks in a new order each time, and a learning
//! rate that falls.

use compsem_tensor::Random;
use rand_distr::weighted::WeightedAliasIndex;

use super::{Job, run_in_order};
use crate::error::Error;
use crate::sampling::{Core, Outputs, keep_probabilities, noise};

/// The rate falls linearly to this share of its first value.
const LAST_RATE: f64 = 1e-4;

/// One thread's visit to one chunk.
pub(super) struct ChunkVisit<'a> {
    job: &'a Job<'a>,
    noise: &'a WeightedAliasIndex<f32>,
    /// Each word's probability of surviving subsampling.
    pub(super) keep: &'a [f32],
    /// The chunk's place in the corpus.
    pub(super) index: usize,
    pub(super) seed: u64,
    epoch: usize,
    epochs: usize,
    /// The number of tokens in this epoch before the chunk.
    start: u64,
    /// The number of tokens in an epoch.
    tokens: f64,
}

/// Where a sentence stands in training.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The share of all the epochs' work that is done.
    pub(super) share: f64,
    pub(super) rate: f32,
    pub(super) ends_document: bool,
}

/// Calls `work` for each chunk in each epoch, on all threads.
pub(super) fn each_chunk(
    job: &Job,
    random: &mut Random,
    work: impl Fn(&ChunkVisit) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let noise = &noise(&job.counts);
    let keep = &keep_probabilities(&job.counts, job.config.sample);
    let tokens = job.tokens() as f64;
    let epochs = job.config.epochs_for(job.tokens());
    for epoch in 0..epochs {
        let mut order = Vec::from_iter(0..job.chunks.len());
        random.shuffle(&mut order);
        let mut visits = Vec::new();
        let mut start = 0;
        for index in order {
            let seed = random.below(u32::MAX as usize) as u64;
            visits.push(ChunkVisit { job, noise, keep, index, seed, epoch, epochs, start, tokens });
            start += job.chunks[index].tokens;
        }
        run_in_order(visits.len(), |at| {
            job.report(visits[at].share(visits[at].start))?;
            work(&visits[at])
        })?;
    }
    Ok(())
}

impl<'a> ChunkVisit<'a> {
    fn share(&self, done: u64) -> f64 {
        (self.epoch as f64 + done as f64 / self.tokens) / self.epochs as f64
    }

    pub(super) fn core<O: Outputs>(&self, outputs: O) -> Core<'a, O> {
        Core::new(outputs, self.noise, self.job.config.negatives, self.seed)
    }

    pub(super) fn read(&self, mut visit: impl FnMut(&mut Vec<u32>, Place)) -> Result<(), Error> {
        let mut done = self.start;
        self.job.read(self.job.chunks[self.index], |words, ends_document| {
            let share = self.share(done);
            let rate = (self.job.config.learning_rate * (1.0 - share).max(LAST_RATE)) as f32;
            done += words.len() as u64;
            visit(words, Place { share, rate, ends_document });
        })
    }
}
