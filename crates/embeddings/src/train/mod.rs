//! Learning word vectors from a corpus.

mod config;
mod cooccurrence;
mod count;
mod defaults;
mod glove;
mod negative;
mod text;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use compsem_tensor::Random;
use compsem_tensor::kernels::SharedRows;
pub use config::{Model, TrainConfig, Weighting};
pub(crate) use negative::paragraphs::{Inference, Inferrer};
pub use negative::{FrozenContexts, Predictor};
use rayon::prelude::*;
use text::Text;

use crate::dense::flat;
use crate::finite::is_within;
use crate::{Error, IdCorpus, WordVectors, require};

/// Hears what share of the work is done, from any thread.
type Report<'a> = &'a (dyn Fn(f64) + Sync);

impl TrainConfig {
    /// Trains on rayon's threads, and tells `report` now and then what share is done.
    pub fn train(
        &self,
        corpus: &IdCorpus,
        report: impl Fn(f64) + Sync,
    ) -> Result<WordVectors, Error> {
        self.train_on(corpus, u64::MAX, &report)
    }

    /// About how long [`train`](Self::train) would take, judged from the start of the corpus.
    pub fn estimate(&self, corpus: &IdCorpus) -> Result<Duration, Error> {
        const TRIAL_TOKENS: u64 = 1_000_000;
        let trial = Self { epochs: Some(1), buckets: self.buckets.min(100_000), ..self.clone() };
        let started = Instant::now();
        trial.train_on(corpus, TRIAL_TOKENS, &|_| {})?;
        let passes = if self.model.is_iterative() { self.epochs_for(corpus.tokens()) } else { 1 };
        Ok(started
            .elapsed()
            .mul_f64(passes as f64 * (corpus.tokens() as f64 / TRIAL_TOKENS as f64).max(1.0)))
    }

    /// The numbers of words and of dimensions that [`train`](Self::train) would give. It reads the
    /// corpus to count the words.
    pub fn shape(&self, corpus: &IdCorpus) -> Result<[usize; 2], Error> {
        let words = Text::new(corpus, u64::MAX, self.min_count)?.vocab.len();
        let is_unreduced = self.model == Model::Count && !self.reduce;
        Ok([words, if is_unreduced { self.contexts.min(words) } else { self.dimensions }])
    }

    fn train_on(
        &self,
        corpus: &IdCorpus,
        tokens: u64,
        report: Report,
    ) -> Result<WordVectors, Error> {
        self.check()?;
        let text = Text::new(corpus, tokens, self.min_count)?;
        let has_contexts = text.longest_sentence > 1 || self.model == Model::Lsa;
        require(has_contexts, "no two words share a sentence: is there one word on each line?")?;
        let vectors = match self.model {
            Model::SkipGram | Model::Cbow | Model::FastText | Model::Kanji => {
                negative::words::train(self, &text, report)
            }
            Model::DistributedMemory | Model::DistributedBag => {
                negative::paragraphs::train(self, &text, report)
            }
            Model::Sent2Vec => negative::sent2vec::train(self, &text, report),
            Model::Compositional => negative::compositional::train(self, &text, report),
            Model::MatrixSpace => negative::matrices::train(self, &text, report),
            Model::SparseCbow => negative::sparse_cbow::train(self, &text, report),
            Model::CharacterCnn | Model::CharacterRnn => {
                negative::characters::train(self, &text, report)
            }
            Model::Glove => glove::train(self, &text, report),
            Model::Count => count::word_by_word(self, &text, report),
            Model::Lsa => count::word_by_document(self, &text, report),
        }?;
        // A vector whose squared length overflows has no cosine.
        let paragraphs = vectors.paragraphs.as_ref().map(flat);
        if !vectors.stored_matrices().chain(paragraphs).all(|matrix| is_within(matrix, 1e15)) {
            return Err(Error::Diverged);
        }
        Ok(WordVectors { counts: Some(text.counts), tokeniser: corpus.tokeniser(), ..vectors })
    }
}

/// Rows that start uniformly in ±0.5/`dimensions`, followed by zeros up to `width`.
fn random_rows(
    rows: usize,
    dimensions: usize,
    width: usize,
    random: &mut Random,
) -> Result<SharedRows, Error> {
    rows_within(0.5 / dimensions as f32, rows, [dimensions, width], random)
}

/// The same, uniformly in ±`bound`.
fn rows_within(
    bound: f32,
    rows: usize,
    [dimensions, width]: [usize; 2],
    random: &mut Random,
) -> Result<SharedRows, Error> {
    let mut matrix = zero_rows(rows, width)?;
    for row in 0..rows {
        matrix.row_mut(row)[..dimensions].copy_from_slice(&random.uniform(dimensions, bound));
    }
    Ok(matrix)
}

fn copied_rows(values: &[f32], width: usize) -> Result<SharedRows, Error> {
    let mut matrix = zero_rows(values.len() / width, width)?;
    for (row, values) in values.chunks(width).enumerate() {
        matrix.row_mut(row)[..width].copy_from_slice(values);
    }
    Ok(matrix)
}

fn zero_rows(rows: usize, width: usize) -> Result<SharedRows, Error> {
    SharedRows::zeros(rows, width)
        .map_err(|error| Error::Setting(format!("cannot hold {rows} × {width} weights: {error}")))
}

fn unpadded(matrix: &mut SharedRows, rows: std::ops::Range<usize>, dimensions: usize) -> Vec<f32> {
    let mut values = Vec::with_capacity(rows.len() * dimensions);
    rows.for_each(|row| values.extend_from_slice(&matrix.row_mut(row)[..dimensions]));
    values
}

/// Runs tasks `0..count` on all threads, starting them in order, so that a schedule can follow it.
fn in_turn(count: usize, task: impl Fn(usize) -> Result<(), Error> + Sync) -> Result<(), Error> {
    let next = AtomicUsize::new(0);
    (0..rayon::current_num_threads()).into_par_iter().try_for_each(|_| {
        let mut mine = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&turn| turn < count);
        mine.try_for_each(&task).inspect_err(|_| next.store(count, Ordering::Relaxed))
    })
}
