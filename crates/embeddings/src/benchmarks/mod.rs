//! Word similarity and analogy sets. Every score comes with its coverage.

mod analogy_files;
mod analogy_scores;
mod nonces;
mod similarity;

use std::path::Path;

pub use analogy_files::AnalogySet;
pub use analogy_scores::{AnalogyScore, Relation, Tally};
use compsem_files::Lines;
pub use nonces::{NonceScore, NonceSet};
pub use similarity::{SimilarityScore, SimilaritySet};

use crate::Error;

/// A set of either kind.
#[derive(Debug)]
#[non_exhaustive]
pub enum Benchmark {
    /// Pairs of words with a human rating.
    Similarity(SimilaritySet),
    /// Google's analogy questions, or BATS.
    Analogy(AnalogySet),
}

impl Benchmark {
    /// A folder, a file that opens with `: section`, or one of two words a line is an analogy set.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut is_analogy = true;
        if !path.is_dir() {
            let mut lines = Lines::open(path)?;
            while is_analogy && lines.advance()? && !lines.text().trim_start().starts_with(':') {
                is_analogy = similarity::rated_pair(lines.text()).is_none();
            }
        }
        Ok(if is_analogy {
            Self::Analogy(AnalogySet::read(path)?)
        } else {
            Self::Similarity(SimilaritySet::read(path)?)
        })
    }
}
