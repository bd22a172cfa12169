//! Learning word vectors from a corpus.

mod characters;
mod compositional;
mod config;
mod cooccurrence;
mod count;
mod further;
mod glove;
mod job;
mod matrices;
mod models;
mod paragraphs;
mod schedule;
mod sent2vec;
mod sparse_cbow;
mod words;

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use compsem_tensor::Progress;
use compsem_tensor::kernels::is_within;
pub use config::{TrainConfig, Weighting};
use job::Job;
pub use models::{MODELS, Model, ModelSpec};
use rayon::prelude::*;
use schedule::each_chunk;

use crate::dense::flat;
use crate::error::{Error, require};
use crate::id_corpus::IdCorpus;
use crate::model::WordVectors;

impl TrainConfig {
    /// Trains on rayon's threads. Calls `on_progress` now and then, counting tokens over all epochs.
    ///
    /// The threads update shared rows without locks, so their reads and writes race. With more than
    /// one thread a seed does not repeat a result, except for [`Model::Count`] and [`Model::Lsa`].
    pub fn train(
        &self,
        corpus: &IdCorpus,
        on_progress: impl FnMut(Progress) + Send,
    ) -> Result<WordVectors, Error> {
        self.train_from(None, corpus, on_progress)
    }

    /// Trains as [`train`](Self::train) does, but goes on from `start` if it is given, which must be
    /// skip-gram's or CBOW's. Its words learn however rare they are in the corpus, those that the
    /// corpus lacks stay as they are, and new words join them.
    pub fn train_from(
        &self,
        start: Option<&WordVectors>,
        corpus: &IdCorpus,
        on_progress: impl FnMut(Progress) + Send,
    ) -> Result<WordVectors, Error> {
        self.check()?;
        start.iter().try_for_each(|start| further::check(self, start, corpus))?;
        let total = (corpus.tokens() as usize).saturating_mul(self.epochs_for(corpus.tokens()));
        let on_progress = Mutex::new(on_progress);
        self.train_on(start, corpus, u64::MAX, &|share| {
            let mut on_progress = on_progress.lock().expect("the callback has not panicked");
            on_progress(Progress { done: (share * total as f64) as usize, total });
        })
    }

    /// About how long [`train`](Self::train) would take, judged from the start of the corpus.
    pub fn estimate(&self, corpus: &IdCorpus) -> Result<Duration, Error> {
        const TRIAL_TOKENS: u64 = 1_000_000;
        self.check()?;
        let trial = Self { epochs: Some(1), buckets: self.buckets.min(100_000), ..self.clone() };
        let started = Instant::now();
        trial.train_on(None, corpus, TRIAL_TOKENS, &|_| {})?;
        let trials_per_epoch = (corpus.tokens() as f64 / TRIAL_TOKENS as f64).max(1.0);
        Ok(started.elapsed().mul_f64(self.epochs_for(corpus.tokens()) as f64 * trials_per_epoch))
    }

    /// The numbers of words and of dimensions that [`train_from`](Self::train_from) would give. It
    /// reads the corpus to count the words.
    pub fn shape(
        &self,
        start: Option<&WordVectors>,
        corpus: &IdCorpus,
    ) -> Result<[usize; 2], Error> {
        let job = Job::new(self, start, corpus, u64::MAX, &|_| {})?;
        let old_words = start.iter().flat_map(|start| start.vocab.words());
        let words = job.vocab.len() + old_words.filter(|word| job.vocab.id(word).is_none()).count();
        Ok([words, if self.reduce { self.dimensions } else { self.contexts.min(words) }])
    }

    /// Trains on about the first `tokens` tokens of the corpus.
    fn train_on(
        &self,
        start: Option<&WordVectors>,
        corpus: &IdCorpus,
        tokens: u64,
        on_share: &(dyn Fn(f64) + Sync),
    ) -> Result<WordVectors, Error> {
        let spec = self.model.spec();
        let job = Job::new(self, start, corpus, tokens, on_share)?;
        let has_contexts = job.longest_sentence > 1 || spec.counts_documents;
        require(has_contexts, "no two words share a sentence: is there one word on each line?")?;
        let vectors = (spec.train)(&job)?;
        // A vector whose squared length overflows has no cosine.
        let paragraphs = vectors.paragraphs.as_ref().map(flat);
        if !vectors.stored_matrices().chain(paragraphs).all(|matrix| is_within(matrix, 1e15)) {
            return Err(Error::Diverged);
        }
        Ok(match start {
            Some(start) => further::merged(start, &vectors),
            None => vectors,
        })
    }
}

/// Runs tasks `0..count` on all threads, starting them in order, so that a schedule can follow it.
fn run_in_order(
    count: usize,
    task: impl Fn(usize) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let next = AtomicUsize::new(0);
    (0..rayon::current_num_threads()).into_par_iter().try_for_each(|_| {
        let mut mine = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&index| index < count);
        mine.try_for_each(&task).inspect_err(|_| next.store(count, Ordering::Relaxed))
    })
}
