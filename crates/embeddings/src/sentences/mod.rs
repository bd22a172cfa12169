//! Sentence vectors from a file of word vectors.

mod directions;
mod gem;
mod own;
mod pooling;

use compsem_corpora::tokenise;
use ndarray::Array2;
use pooling::Pooling;
use rayon::prelude::*;
use serde::Serialize;

use crate::{EncodeError, Error, SentenceEncoder, WordVectors, require};

/// How word vectors make a sentence's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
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
#[non_exhaustive]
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
    reference: Option<Vec<Vec<String>>>,
}

impl ComposedWords {
    /// TF-IDF, SIF and GEM will take their statistics from each set of sentences that they encode.
    pub fn new(vectors: WordVectors, config: CompositionConfig) -> Result<Self, Error> {
        let is_positive = config.smoothing > 0.0 && config.smoothing.is_finite();
        require(is_positive, "the smoothing must be above 0")?;
        require((1..=100_000).contains(&config.passes), "the passes must be from 1 to 100,000")?;
        Ok(Self { vectors, config, reference: None })
    }

    /// Takes the statistics from these sentences instead, so that a sentence's vector does not
    /// depend on those that are encoded with it.
    pub fn fitted_to(self, sentences: &[&str]) -> Self {
        Self { reference: Some(self.words_of(sentences)), ..self }
    }

    /// Whether a sentence's vector is the same whichever sentences are encoded with it.
    pub fn is_streamable(&self) -> bool {
        self.reference.is_some()
            || matches!(self.config.method, Composition::Own | Composition::Mean)
    }

    /// The length of a sentence's vector.
    pub fn size(&self) -> usize {
        self.vectors.dimensions
    }

    /// As [`SentenceEncoder::encode`], with this crate's error.
    pub fn compose(&self, sentences: &[&str]) -> Result<Array2<f32>, Error> {
        let words = self.words_of(sentences);
        let own = (self.config.method == Composition::Own)
            .then(|| own::compose(&self.vectors, &self.config, &words));
        let rows = match own.transpose()?.flatten() {
            Some(rows) => rows,
            None => {
                let reference = self.reference.as_ref().unwrap_or(&words);
                let pooling = Pooling::fit(&self.vectors, &self.config, reference)?;
                words.par_iter().map(|words| pooling.compose(words)).collect()
            }
        };
        let shape = (rows.len(), rows.first().map_or(self.vectors.dimensions, Vec::len));
        Ok(Array2::from_shape_vec(shape, rows.concat()).expect("the rows are of one length"))
    }

    fn words_of(&self, sentences: &[&str]) -> Vec<Vec<String>> {
        sentences.par_iter().map(|text| words(&self.vectors, text)).collect()
    }
}

impl SentenceEncoder for ComposedWords {
    fn encode(&self, sentences: &[&str]) -> Result<Array2<f32>, EncodeError> {
        Ok(self.compose(sentences)?)
    }
}

/// The tokens that are not punctuation, spelt as the vocabulary has them: as written, or else in
/// lower case, or else cut at hyphens.
pub(crate) fn words(vectors: &WordVectors, text: &str) -> Vec<String> {
    let is_known = |word: &str| vectors.vocab.id(word).is_some();
    let mut words = Vec::new();
    for token in tokenise(text).into_iter().filter(|token| !compsem_corpora::is_punctuation(token))
    {
        let word = if is_known(&token) { token } else { token.to_lowercase() };
        if is_known(&word) {
            words.push(word);
        } else {
            words.extend(word.split('-').filter(|part| !part.is_empty()).map(str::to_owned));
        }
    }
    words
}
