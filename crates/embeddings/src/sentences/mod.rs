//! Sentence vectors from a file of word vectors.

mod directions;
mod gem;
mod own;
mod pooling;
mod words;

use ndarray::Array2;
use own::Own;
use pooling::{Pooling, Statistics};
use rayon::prelude::*;
use serde::Serialize;
pub(crate) use words::words;

use crate::finite::is_finite;
use crate::{EncodeError, Error, SentenceEncoder, WordVectors, require};

/// How word vectors make a sentence's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Composition {
    /// What the model was trained for: inference for paragraph vectors, Sent2Vec's mean with
    /// bigrams, the product of matrices, or à la carte's sums of n-grams. Otherwise the mean.
    Own,
    /// Their mean.
    Mean,
    /// Their mean, weighted by inverse document frequency. Each sentence is a document.
    TfIdf,
    /// Smooth inverse frequency, less the common direction (Arora et al. 2017).
    Sif,
    /// Weights from the geometry of each word's window (Yang et al. 2019).
    Gem,
}

/// A method and its settings.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CompositionConfig {
    /// The method.
    pub method: Composition,
    /// SIF: a word of this probability weighs a half.
    pub smoothing: f64,
    /// SIF and GEM: how many common directions to remove. `None` takes the method's own number.
    pub removed: Option<usize>,
    /// Paragraph vectors: the passes of inference over a sentence.
    pub passes: usize,
    /// Paragraph vectors: the seed of inference.
    pub seed: u64,
}

impl CompositionConfig {
    /// The defaults of `method`.
    pub fn new(method: Composition) -> Self {
        Self { method, smoothing: 1e-3, removed: None, passes: 50, seed: 1 }
    }
}

/// Word vectors with a way to compose them. A sentence with no known word gets zeros.
#[derive(Debug)]
pub struct ComposedWords {
    vectors: WordVectors,
    config: CompositionConfig,
    /// The model's own composition, if it has one and that was asked for.
    own: Option<Own>,
    /// `None` while the statistics are to come from the sentences that are encoded.
    statistics: Option<Statistics>,
}

impl ComposedWords {
    /// TF-IDF, SIF and GEM will take their statistics from each set of sentences that they encode.
    pub fn new(vectors: WordVectors, config: CompositionConfig) -> Result<Self, Error> {
        let is_positive = config.smoothing > 0.0 && config.smoothing.is_finite();
        require(is_positive, "the smoothing must be above 0")?;
        require((1..=100_000).contains(&config.passes), "the passes must be from 1 to 100,000")?;
        let own = if config.method == Composition::Own { Own::of(&vectors)? } else { None };
        let needs_none = matches!(config.method, Composition::Own | Composition::Mean);
        Ok(Self { vectors, config, own, statistics: needs_none.then(Statistics::default) })
    }

    /// Takes the statistics from these sentences instead, so that a sentence's vector does not
    /// depend on those that are encoded with it.
    pub fn fitted_to(self, sentences: &[&str]) -> Result<Self, Error> {
        let statistics = self.fit(sentences, &self.words_of(sentences))?;
        Ok(Self { statistics: Some(statistics), ..self })
    }

    /// Whether a sentence's vector is the same whichever sentences are encoded with it.
    pub fn is_streamable(&self) -> bool {
        self.statistics.is_some()
    }

    /// The length of a sentence's vector.
    pub fn size(&self) -> usize {
        self.vectors.dimensions * self.own.as_ref().map_or(1, Own::parts)
    }

    /// As [`SentenceEncoder::encode`], with this crate's error.
    pub fn compose(&self, sentences: &[&str]) -> Result<Array2<f32>, Error> {
        let words = self.words_of(sentences);
        let pool = |statistics| {
            let pooling = Pooling { vectors: &self.vectors, config: &self.config, statistics };
            words.par_iter().map(|words| pooling.compose(words)).collect()
        };
        let fitted;
        let rows: Vec<Vec<f32>> = match (&self.own, &self.statistics) {
            (Some(own), _) => own.compose(&self.vectors, &self.config, &words)?,
            (None, Some(statistics)) => pool(statistics),
            (None, None) => {
                fitted = self.fit(sentences, &words)?;
                pool(&fitted)
            }
        };
        if let Some(index) = rows.iter().position(|row| !is_finite(row)) {
            return Err(overflow(sentences, index));
        }
        let matrix = Array2::from_shape_vec((rows.len(), self.size()), rows.concat());
        Ok(matrix.expect("the rows are of one length"))
    }

    fn fit(&self, sentences: &[&str], words: &[Vec<String>]) -> Result<Statistics, Error> {
        Statistics::fit(&self.vectors, &self.config, words, |index| overflow(sentences, index))
    }

    fn words_of(&self, sentences: &[&str]) -> Vec<Vec<String>> {
        sentences.par_iter().map(|text| words(&self.vectors, text)).collect()
    }
}

fn overflow(sentences: &[&str], index: usize) -> Error {
    Error::SentenceOverflow { index, sentence: sentences[index].to_owned() }
}

impl SentenceEncoder for ComposedWords {
    fn encode(&self, sentences: &[&str]) -> Result<Array2<f32>, EncodeError> {
        Ok(self.compose(sentences)?)
    }
}
