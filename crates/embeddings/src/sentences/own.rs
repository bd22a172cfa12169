//! The composition that a model was trained for.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::CompositionConfig;
use crate::dense::add_scaled;
use crate::extension::Extension;
use crate::query::normalised;
use crate::subwords::{bigram_bucket, hash};
use crate::train::Inferrer;
use crate::word_vectors::mean;
use crate::{Error, WordVectors};

#[derive(Debug)]
pub(super) enum Own {
    Paragraphs(Box<Inferrer>),
    Bigrams { buckets: usize },
    Matrices,
    Ngrams { longest: usize },
}

impl Own {
    /// `None` if the model was trained for no composition.
    pub(super) fn of(vectors: &WordVectors) -> Result<Option<Self>, Error> {
        let Some((extension, _)) = &vectors.extension else { return Ok(None) };
        Ok(match *extension {
            Extension::Paragraphs(ref inference) => {
                Some(Self::Paragraphs(Box::new(Inferrer::new(inference, vectors)?)))
            }
            Extension::Bigrams { buckets } => Some(Self::Bigrams { buckets }),
            Extension::Matrices => Some(Self::Matrices),
            Extension::Ngrams { longest } => Some(Self::Ngrams { longest }),
            Extension::Characters(_) | Extension::Kanji(_) => None,
        })
    }

    /// How many word vectors long a sentence's vector is.
    pub(super) fn parts(&self) -> usize {
        if let Self::Ngrams { longest } = *self { longest } else { 1 }
    }

    pub(super) fn compose(
        &self,
        vectors: &WordVectors,
        config: &CompositionConfig,
        sentences: &[Vec<String>],
    ) -> Result<Vec<Vec<f32>>, Error> {
        let rows = |words: &Vec<String>| -> Vec<u32> {
            words.iter().filter_map(|word| Some(vectors.vocab.id(word)?.index() as u32)).collect()
        };
        let each = sentences.par_iter();
        Ok(match *self {
            Self::Paragraphs(ref inferrer) => {
                inferrer.infer(&each.map(rows).collect::<Vec<_>>(), config.passes, config.seed)?
            }
            Self::Bigrams { buckets } => {
                each.map(|words| with_bigrams(vectors, buckets, &rows(words))).collect()
            }
            Self::Matrices => each.map(|words| product(vectors, &rows(words))).collect(),
            Self::Ngrams { longest } => {
                each.map(|words| ngram_sums(vectors, longest, words)).collect()
            }
        })
    }
}

fn with_bigrams(vectors: &WordVectors, buckets: usize, rows: &[u32]) -> Vec<f32> {
    let (_, weights) = vectors.extension.as_ref().expect("the bigrams are an extension");
    let hashes = Vec::from_iter(rows.iter().map(|&row| hash(vectors.vocab.word_at(row as usize))));
    let bigrams =
        hashes.array_windows().map(|&pair| vectors.row(weights, bigram_bucket(pair, buckets)));
    let words = rows.iter().map(|&row| vectors.row(&vectors.values, row as usize));
    mean(words.chain(bigrams), vectors.dimensions)
}

/// At unit length, since a long product could overflow.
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
