//! Sentence vectors from a file of word vectors.

mod directions;
mod gem;
mod own;
mod pooling;

use compsem_tensor::kernels::is_finite;
use compsem_tensor::{POSITIVE, check_range};
use ndarray::Array2;
use pooling::{Pooling, Statistics};
use rayon::prelude::*;
use serde::Serialize;

use crate::error::{EncodeError, Error, refuse_unused};
use crate::model::{Extension, WordVectors, sentence_words};
use crate::sampling::Inferrer;
use crate::setting::Setting;

/// Anything that turns sentences into vectors. A closure with the signature of `encode` is one.
pub trait SentenceEncoder {
    /// Returns `[sentences, dimensions]`, given text that is yet to be tokenised. The
    /// [`Harness`](crate::Harness) makes one call for each data set, with all of its sentences.
    fn encode(&self, sentences: &[&str]) -> Result<Array2<f32>, EncodeError>;
}

impl<F: Fn(&[&str]) -> Result<Array2<f32>, EncodeError>> SentenceEncoder for F {
    fn encode(&self, sentences: &[&str]) -> Result<Array2<f32>, EncodeError> {
        self(sentences)
    }
}

/// How word vectors make a sentence's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Composition {
    /// What the model was trained for: inference for paragraph vectors, Sent2Vec's mean with
    /// bigrams, the product of matrices, or à la carte's sums of n-grams. Otherwise the mean.
    Own,
    /// The mean of the words' vectors.
    Mean,
    /// The mean, weighted by inverse document frequency. Each sentence is a document.
    TfIdf,
    /// Smooth inverse frequency: the mean with common words weighted down, less the direction that
    /// all sentences share (Arora et al. 2017).
    Sif,
    /// The sum, weighted by what each word adds to the span of its neighbours (Yang et al. 2019).
    Gem,
}

impl Composition {
    /// Whether the method uses `setting`. Only [paragraph vectors](WordVectors::infers_paragraphs)
    /// use the passes.
    pub fn takes(self, setting: Setting) -> bool {
        let settings: &[Setting] = match self {
            Self::Own => &[Setting::Passes],
            Self::Mean => &[],
            Self::TfIdf => &[Setting::Statistics],
            Self::Sif => &[Setting::Statistics, Setting::Removed, Setting::Smoothing],
            Self::Gem => &[Setting::Statistics, Setting::Removed],
        };
        settings.contains(&setting)
    }

    /// How many common directions the method removes by default from vectors of this length.
    pub fn removed_for(self, dimensions: usize) -> usize {
        match self {
            Self::Sif => 1,
            Self::Gem => (dimensions / 5).clamp(1, 17),
            Self::Own | Self::Mean | Self::TfIdf => 0,
        }
    }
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
    /// Set if the vectors are paragraph vectors, and their own composition was asked for.
    inferrer: Option<Inferrer>,
    /// `None` while the statistics are to come from the sentences that are encoded.
    statistics: Option<Statistics>,
}

impl ComposedWords {
    /// Pairs word vectors with a method.
    ///
    /// TF-IDF, SIF and GEM will take their statistics from each set of sentences that they encode.
    /// A changed setting that the method does not use is refused.
    pub fn new(vectors: WordVectors, config: CompositionConfig) -> Result<Self, Error> {
        check_range("the smoothing", config.smoothing, POSITIVE)?;
        check_range("the passes", config.passes, 1..=100_000)?;
        let method = config.method;
        let usual = CompositionConfig::new(method);
        let changes = [
            (Setting::Smoothing, config.smoothing != usual.smoothing),
            (Setting::Removed, config.removed != usual.removed),
            (Setting::Passes, config.passes != usual.passes),
        ];
        refuse_unused(&format!("{method:?}"), &changes, |setting| {
            method.takes(setting) && (setting != Setting::Passes || vectors.infers_paragraphs())
        })?;
        let inferrer = match vectors.extension {
            Some((Extension::Paragraphs(settings), _)) if method == Composition::Own => {
                Some(Inferrer::new(settings, &vectors)?)
            }
            _ => None,
        };
        let statistics = (!method.takes(Setting::Statistics)).then(Statistics::default);
        Ok(Self { vectors, config, inferrer, statistics })
    }

    /// Takes the statistics of TF-IDF, SIF or GEM from these sentences, so that a sentence's vector
    /// does not depend on those that are encoded with it. The other methods are refused.
    pub fn fitted_to(self, sentences: &[&str]) -> Result<Self, Error> {
        let method = self.config.method;
        refuse_unused(&format!("{method:?}"), &[(Setting::Statistics, true)], |setting| {
            method.takes(setting)
        })?;
        let statistics = self.fit(sentences, &self.words_of(sentences))?;
        Ok(Self { statistics: Some(statistics), ..self })
    }

    /// Whether a sentence's vector is the same whichever sentences are encoded with it.
    pub fn is_streamable(&self) -> bool {
        self.statistics.is_some()
    }

    /// The length of a sentence's vector.
    pub fn size(&self) -> usize {
        match self.own_extension() {
            Some((Extension::Ngrams { longest }, _)) => longest * self.vectors.dimensions,
            _ => self.vectors.dimensions,
        }
    }

    /// Encodes sentences as [`SentenceEncoder::encode`] does, with this crate's error.
    pub fn compose(&self, sentences: &[&str]) -> Result<Array2<f32>, Error> {
        let words = self.words_of(sentences);
        let pool = |statistics: &Statistics| {
            let pooling = Pooling { vectors: &self.vectors, config: &self.config, statistics };
            words.par_iter().map(|words| pooling.compose(words)).collect()
        };
        let rows: Vec<Vec<f32>> = match (self.compose_own(&words)?, &self.statistics) {
            (Some(rows), _) => rows,
            (None, Some(statistics)) => pool(statistics),
            (None, None) => pool(&self.fit(sentences, &words)?),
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
        sentences.par_iter().map(|text| sentence_words(&self.vectors, text)).collect()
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
