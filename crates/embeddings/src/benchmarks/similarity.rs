//! MEN, SimLex-999, WordSim-353, Rare Words, and any other list of rated pairs.

use std::path::Path;

use compsem_eval_metrics::Spearman;
use compsem_files::Lines;
use compsem_tensor::kernels::dot_product;

use super::rated_pairs;
use crate::error::Error;
use crate::model::WordVectors;
use crate::query::Unit;

/// The suffixes of MEN's lemma form, and the tags that they stand for.
const MEN_TAGS: [(&str, &str); 3] = [("-n", "NOUN"), ("-v", "VERB"), ("-j", "ADJ")];

/// Pairs of words with a rating of how similar or related they are.
#[derive(Debug, Clone, PartialEq)]
pub struct SimilaritySet {
    pairs: Vec<([String; 2], f64)>,
}

/// How well cosines agree with the ratings.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SimilarityScore {
    /// Spearman's correlation over the covered pairs, if there are enough of them.
    pub correlation: Option<Spearman>,
    /// The pairs whose two words both have a vector.
    pub covered: usize,
    /// The number of pairs in the set.
    pub total: usize,
}

impl SimilaritySet {
    /// Reads rows of two words and a rating. A header may name their columns, in any order, and a
    /// title may stand above it.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::from_lines(Lines::open(path)?)
    }

    /// Reads a file that is already open, as [`read`](Self::read) does.
    pub fn from_lines(lines: Lines) -> Result<Self, Error> {
        Ok(Self { pairs: rated_pairs::read(lines)? })
    }

    /// The pairs as they were written, with their ratings.
    pub fn pairs(&self) -> &[([String; 2], f64)] {
        &self.pairs
    }

    /// Spearman's correlation of cosines with ratings, over the pairs that the vectors cover.
    pub fn score(&self, vectors: &WordVectors) -> SimilarityScore {
        let covered = Vec::from_iter(self.cosines(vectors).into_iter().flatten());
        SimilarityScore {
            correlation: Spearman::of(&covered),
            covered: covered.len(),
            total: self.pairs.len(),
        }
    }

    /// Each pair's cosine and its rating, or `None` if a word has no vector.
    pub fn cosines(&self, vectors: &WordVectors) -> Vec<Option<(f64, f64)>> {
        let untag = |word: &'_ str| {
            MEN_TAGS
                .iter()
                .find_map(|(suffix, tag)| Some((word.strip_suffix(suffix)?.to_owned(), *tag)))
        };
        let is_tagged =
            self.pairs.iter().flat_map(|(words, _)| words).all(|word| untag(word).is_some());
        let unit = |word: &str| match untag(word).filter(|_| is_tagged) {
            Some((lemma, tag)) if vectors.vocab.id(&format!("{lemma}_{tag}")).is_some() => {
                Unit::of(vectors, &format!("{lemma}_{tag}"))
            }
            Some((lemma, _)) => Unit::of(vectors, &lemma),
            None => Unit::of(vectors, word),
        };
        let cosine = |([first, second], rating): &([String; 2], f64)| {
            Some((dot_product(&unit(first)?.vector, &unit(second)?.vector).into(), *rating))
        };
        self.pairs.iter().map(cosine).collect()
    }
}
