//! Negative sampling against context vectors that stay as they are (thesis §4.3 and §5.1.2).

use std::ops::RangeInclusive;

use compsem_tensor::kernels::{SharedRows, Simd};
use rand::RngExt;
use rand_distr::weighted::WeightedAliasIndex;

use super::{Core, Frozen, copied_rows, keep_probabilities, noise};
use crate::error::Error;
use crate::model::WordVectors;

/// A trained model's context matrix, noise distribution and subsampling. Words are its rows.
#[derive(Debug)]
pub struct FrozenContexts {
    context: SharedRows,
    noise: WeightedAliasIndex<f32>,
    pub(crate) keep: Vec<f32>,
    negatives: usize,
}

impl FrozenContexts {
    /// Copies the context vectors. `negatives` is the number of noise words for each true one, and
    /// `sample` is the threshold of subsampling.
    pub fn new(vectors: &WordVectors, negatives: usize, sample: f64) -> Result<Self, Error> {
        let counts = vectors.counts.as_ref().filter(|counts| counts.iter().any(|&count| count > 0));
        let (Some(values), Some(counts)) = (&vectors.context, counts) else {
            let problem =
                "these vectors lack context vectors or counts: train skip-gram to a .vectors file";
            return Err(Error::Setting(problem.to_owned()));
        };
        let context = copied_rows(values, vectors.dimensions)?;
        let keep = keep_probabilities(counts, sample);
        Ok(Self { context, noise: noise(counts), keep, negatives })
    }

    /// The padded length of the vectors that a [`Predictor`] takes.
    pub fn width(&self) -> usize {
        self.context.width()
    }

    /// The number of noise words that the context vectors were trained with.
    pub fn negatives(&self) -> usize {
        self.negatives
    }

    /// Makes a predictor, which holds one thread's scratch space and generator. It draws
    /// `negatives` noise words for each true one.
    pub fn predictor(&self, negatives: usize, seed: u64) -> Predictor<'_> {
        let core = Core::new(Frozen(&self.context), &self.noise, negatives, seed);
        Predictor { contexts: self, core, window: Vec::new() }
    }

    pub(crate) fn core(&self, seed: u64) -> Core<'_, Frozen<'_>> {
        Core::new(Frozen(&self.context), &self.noise, self.negatives, seed)
    }
}

/// Makes a vector predict the words around a place in a sentence.
pub struct Predictor<'a> {
    contexts: &'a FrozenContexts,
    core: Core<'a, Frozen<'a>>,
    window: Vec<usize>,
}

impl Predictor<'_> {
    /// Draws the words around `centre`, with common words subsampled and a window whose reach is
    /// drawn from `reaches`. An id with no row is skipped. Returns whether any word is left.
    #[inline(always)]
    pub fn look_around(
        &mut self,
        sentence: &[u32],
        centre: usize,
        reaches: RangeInclusive<u32>,
    ) -> bool {
        let Self { contexts, core, window } = self;
        let reach = core.random.random_range(reaches) as usize;
        let mut is_kept = |&word: &usize| {
            contexts.keep.get(word).is_some_and(|&keep| core.random.random::<f32>() < keep)
        };
        let row = |&word: &u32| word as usize;
        window.clear();
        window.extend(sentence[..centre].iter().rev().map(row).filter(&mut is_kept).take(reach));
        window.extend(sentence[centre + 1..].iter().map(row).filter(&mut is_kept).take(reach));
        window.iter().for_each(|&word| contexts.context.prefetch(word));
        !window.is_empty()
    }

    /// Adds to `change` the gradient at `vector`, times `rate`, of the drawn words' log-likelihood.
    #[inline(always)]
    pub fn pull<S: Simd>(&mut self, simd: S, vector: &[f32], rate: f32, change: &mut [f32]) {
        self.core.predict_all(simd, vector, &self.window, rate, change);
    }
}
