//! The composition that a model was trained for.

use compsem_tensor::kernels::{add_scaled, mean, normalised};
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::{ComposedWords, Composition};
use crate::error::Error;
use crate::model::{Extension, Floats, WordVectors, bigram_bucket, hash};

impl ComposedWords {
    /// What the model stores beside its word vectors, if its own composition was asked for.
    pub(super) fn own_extension(&self) -> Option<&(Extension, Floats)> {
        self.vectors.extension.as_ref().filter(|_| self.config.method == Composition::Own)
    }

    /// `None` if another method was asked for, or the model was trained for no composition.
    pub(super) fn compose_own(
        &self,
        sentences: &[Vec<String>],
    ) -> Result<Option<Vec<Vec<f32>>>, Error> {
        let Self { vectors, config, inferrer, .. } = self;
        let Some((extension, weights)) = self.own_extension() else { return Ok(None) };
        let rows = |words: &Vec<String>| -> Vec<u32> {
            words.iter().filter_map(|word| Some(vectors.vocab.id(word)?.index() as u32)).collect()
        };
        let each = sentences.par_iter();
        Ok(Some(match *extension {
            Extension::Paragraphs(_) => {
                let inferrer = inferrer.as_ref().expect("`new` made it");
                inferrer.infer(&each.map(rows).collect::<Vec<_>>(), config.passes, config.seed)?
            }
            Extension::Bigrams { buckets } => {
                each.map(|words| with_bigrams(vectors, buckets, weights, &rows(words))).collect()
            }
            Extension::Matrices => each.map(|words| product(vectors, &rows(words))).collect(),
            Extension::Ngrams { longest } => {
                each.map(|words| ngram_sums(vectors, longest, words)).collect()
            }
            Extension::Characters(_) | Extension::Kanji(_) => return Ok(None),
        }))
    }
}

/// Sent2Vec's sentence vector: the mean of the words' vectors and of their bigrams' `weights`.
fn with_bigrams(vectors: &WordVectors, buckets: usize, weights: &[f32], rows: &[u32]) -> Vec<f32> {
    let hashes = Vec::from_iter(rows.iter().map(|&row| hash(vectors.vocab.word_at(row as usize))));
    let bigrams =
        hashes.array_windows().map(|&pair| vectors.row(weights, bigram_bucket(pair, buckets)));
    let words = rows.iter().map(|&row| vectors.row(&vectors.values, row as usize));
    mean(words.chain(bigrams), vectors.dimensions)
}

/// The product of the words' matrices, kept at unit length since a long product could overflow.
fn product(vectors: &WordVectors, rows: &[u32]) -> Vec<f32> {
    let side = vectors.dimensions.isqrt();
    let square = |values| ArrayView2::from_shape((side, side), values).expect("checked on loading");
    let mut product = Array2::eye(side) * f32::from(!rows.is_empty());
    for &row in rows {
        let longer = product.dot(&square(vectors.row(&vectors.values, row as usize)));
        let scaled = normalised(&Vec::from_iter(longer));
        product = Array2::from_shape_vec((side, side), scaled).expect("it is as large");
    }
    product.into_iter().collect()
}

/// For each n side by side, the sum of the n-grams' vectors over n (Khodak et al. 2018).
fn ngram_sums(vectors: &WordVectors, longest: usize, words: &[String]) -> Vec<f32> {
    let mut sums = vec![0.0; longest * vectors.dimensions];
    for (length, sum) in (1..).zip(sums.chunks_mut(vectors.dimensions)) {
        for vector in words.windows(length).filter_map(|ngram| vectors.get(&ngram.join(" "))) {
            add_scaled(sum, (length as f32).recip(), &vector);
        }
    }
    sums
}
