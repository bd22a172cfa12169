//! Weighted sums of word vectors: the mean, TF-IDF, SIF and GEM.

use compsem_tensor::kernels::{add_scaled, is_within};
use foldhash::HashMap;
use rayon::prelude::*;

use super::directions::{Direction, LARGEST_VALUE, common, remove};
use super::{Composition, CompositionConfig, gem};
use crate::error::{Error, require};
use crate::model::WordVectors;

/// With fewer sentences, the common directions would be the sentences themselves.
const MIN_SENTENCES: usize = 20;

/// What a method has learned from some sentences. The mean needs none.
#[derive(Debug, Default)]
pub(super) struct Statistics {
    /// For TF-IDF the sentences that hold each word, and for SIF its occurrences.
    counts: HashMap<String, u64>,
    total: u64,
    common: Vec<Direction>,
}

impl Statistics {
    /// `overflow` makes the error for the sentence at an index.
    pub(super) fn fit(
        vectors: &WordVectors,
        config: &CompositionConfig,
        sentences: &[Vec<String>],
        overflow: impl Fn(usize) -> Error,
    ) -> Result<Self, Error> {
        let mut statistics = Self::default();
        if sentences.len() < MIN_SENTENCES {
            return Err(Error::TooFewSentences(MIN_SENTENCES));
        }
        match &vectors.counts {
            Some(counts) if config.method == Composition::Sif => {
                let words = vectors.vocab.words().map(str::to_owned);
                statistics.counts = words.zip(counts.iter().copied()).collect();
                // An n-gram's words have been counted already.
                let words = statistics.counts.iter().filter(|(word, _)| !word.contains(' '));
                statistics.total = words.fold(0, |total, (_, &count)| count.saturating_add(total));
            }
            _ => sentences.iter().for_each(|words| statistics.count(config.method, words)),
        }

        let pooling = Pooling { vectors, config, statistics: &statistics };
        let dimensions = vectors.dimensions;
        let removed = pooling.removed();
        require(
            removed < dimensions,
            "fewer directions must be removed than there are dimensions",
        )?;
        let each = sentences.par_iter();
        let (summaries, directions): (Vec<Vec<f32>>, _) = match config.method {
            Composition::Sif => (each.map(|words| pooling.compose(words)).collect(), removed),
            Composition::Gem => {
                let sketches = each.map(|words| gem::sketch(&pooling.rows(words), dimensions));
                // The paper chooses 17 of 45.
                (sketches.collect(), (removed * 45).div_ceil(17).min(dimensions))
            }
            _ => return Ok(statistics),
        };
        if let Some(index) = summaries.iter().position(|row| !is_within(row, LARGEST_VALUE)) {
            return Err(overflow(index));
        }
        statistics.common = common(summaries, dimensions, directions);
        Ok(statistics)
    }

    fn count(&mut self, method: Composition, words: &[String]) {
        let mut words = words.to_vec();
        if method == Composition::TfIdf {
            words.sort_unstable();
            words.dedup();
            self.total += 1;
        } else {
            self.total += words.len() as u64;
        }
        words.into_iter().for_each(|word| *self.counts.entry(word).or_default() += 1);
    }
}

/// A method, with its statistics.
pub(super) struct Pooling<'a> {
    pub(super) vectors: &'a WordVectors,
    pub(super) config: &'a CompositionConfig,
    pub(super) statistics: &'a Statistics,
}

impl Pooling<'_> {
    fn removed(&self) -> usize {
        self.config.removed.unwrap_or(self.config.method.removed_for(self.vectors.dimensions))
    }

    fn rows(&self, words: &[String]) -> Vec<Vec<f32>> {
        words.iter().filter_map(|word| Some(self.vectors.get(word)?.into_owned())).collect()
    }

    fn weight(&self, word: &str) -> f32 {
        let count = self.statistics.counts.get(word).copied().unwrap_or(0) as f64;
        let total = self.statistics.total as f64;
        let smoothing = self.config.smoothing;
        match self.config.method {
            Composition::TfIdf => (((1.0 + total) / (1.0 + count)).ln() + 1.0) as f32,
            // a / (a + p(w)), from Arora, Liang and Ma (2017).
            Composition::Sif => (smoothing / (smoothing + count / total.max(1.0))) as f32,
            _ => 1.0,
        }
    }

    pub(super) fn compose(&self, words: &[String]) -> Vec<f32> {
        let mut sum = vec![0.0; self.vectors.dimensions];
        if self.config.method == Composition::Gem {
            gem::compose(&self.rows(words), &self.statistics.common, self.removed(), &mut sum);
            return sum;
        }
        let known: Vec<_> =
            words.iter().filter_map(|word| Some((word, self.vectors.get(word)?))).collect();
        for (word, vector) in &known {
            add_scaled(&mut sum, self.weight(word) / known.len() as f32, vector);
        }
        self.statistics.common.iter().for_each(|direction| remove(&mut sum, &direction.axis));
        sum
    }
}
