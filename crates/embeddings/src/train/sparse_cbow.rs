//! Sparse CBOW (Sun, Guo, Lan, Xu and Cheng 2016): an L1 penalty on the predicted words' vectors,
//! by regularised dual averaging.
//!
//! A row holds the sum of its word's gradients, and the vector is that sum less a threshold,
//! or zero where the sum is below it. Plain SGD would leave small weights, never exact zeros.

use compsem_tensor::Random;
use compsem_tensor::kernels::{SharedRows, Simd, is_finite};

use super::{Job, each_chunk};
use crate::error::Error;
use crate::model::WordVectors;
use crate::sampling::{Objective, Outputs, Windows, own_rows, rows_within, subsample, zero_rows};

/// The bound on the first input weights. With tiny ones, the sums would grow more slowly than the
/// threshold, and every vector would stay zero.
const FIRST_WEIGHTS: f32 = 0.3;

pub(super) fn train(job: &Job) -> Result<WordVectors, Error> {
    let config = job.config;
    let (words, dimensions) = job.shape();
    let mut random = Random::new(config.seed);
    // Most scores must be negative. Without one more dimension as a bias, free of the penalty and
    // left out of the result, every word would spend a dimension of its own on that.
    let mut inputs = rows_within(FIRST_WEIGHTS, words, [dimensions, dimensions + 1], &mut random)?;
    let mut sums = zero_rows(words, dimensions + 1)?;
    let parts = own_rows(words);
    for word in 0..words {
        inputs.row_mut(word)[dimensions] = 1.0;
        sums.row_mut(word)[dimensions] = -(config.negatives as f32).ln();
    }

    each_chunk(job, &mut random, |chunk| {
        let core = chunk.core(Truncated { sums: &sums, dimensions, threshold: 0.0 });
        let mut windows = Windows::new(Objective::Cbow, config.window, core, &inputs, &parts);
        chunk.read(|words, place| {
            // The penalty adds up as the gradients do, each step weighted by the falling rate.
            windows.core.context.threshold =
                (config.penalty * (1.0 - (1.0 - place.share).powi(2))) as f32;
            subsample(words, chunk.keep, &mut windows.core.random);
            windows.learn(words, place.rate);
        })
    })?;

    let mut values = job.word_rows(&mut sums);
    if !is_finite(&values) {
        return Err(Error::Diverged);
    }
    truncate(&mut values, config.penalty as f32);
    Ok(job.vectors(values, Some(job.word_rows(&mut inputs))))
}

struct Truncated<'a> {
    sums: &'a SharedRows,
    dimensions: usize,
    threshold: f32,
}

impl Outputs for Truncated<'_> {
    #[inline(always)]
    fn rows(&self) -> &SharedRows {
        self.sums
    }

    #[inline(always)]
    fn read<S: Simd>(&mut self, word: usize, vector: &mut [f32]) {
        self.sums.read::<S>(word, vector);
        truncate(&mut vector[..self.dimensions], self.threshold);
    }
}

#[inline(always)]
fn truncate(sums: &mut [f32], threshold: f32) {
    for sum in sums {
        *sum = (*sum - threshold).max(0.0);
    }
}
