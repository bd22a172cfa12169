//! Word similarity and analogy sets. Every score comes with its coverage.

mod analogy_files;
mod analogy_scores;
mod nonces;
mod rated_pairs;
mod similarity;

use std::path::Path;

pub use analogy_files::AnalogySet;
pub use analogy_scores::{AnalogyScore, Relation, Tally};
use compsem_files::Lines;
pub use nonces::{NonceScore, NonceSet};
pub use similarity::{SimilarityScore, SimilaritySet};

use crate::error::Error;

/// A set that scores word vectors, by similarity or by analogies.
#[derive(Debug)]
pub enum Benchmark {
    /// Pairs of words with a human rating.
    Similarity(SimilaritySet),
    /// Google's analogy questions, or BATS.
    Analogy(AnalogySet),
}

impl Benchmark {
    /// Reads a set of either kind. A folder, a file that opens with `: section`, and a file of two
    /// words on each line are analogy sets.
    pub fn read(path: &Path) -> Result<Self, Error> {
        if path.is_dir() {
            return Ok(Self::Analogy(AnalogySet::read(path)?));
        }
        let mut lines = Lines::open(path)?;
        Ok(if rated_pairs::are_next(&mut lines) {
            Self::Similarity(SimilaritySet::from_lines(lines)?)
        } else {
            Self::Analogy(AnalogySet::from_lines(lines)?)
        })
    }
}
