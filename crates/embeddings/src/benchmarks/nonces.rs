//! Definitional nonces (Herbelot and Baroni 2017): a known word's vector from one sentence.

use std::path::Path;

use compsem_corpora::Vocab;
use compsem_files::{Error as FileError, Lines};
use compsem_tensor::kernels::{dot_product, normalised};
use rayon::prelude::*;
use serde::Serialize;

use crate::derived::ALaCarte;
use crate::error::Error;

/// Words, each with a sentence that defines it.
#[derive(Debug, Clone, PartialEq)]
pub struct NonceSet {
    definitions: Vec<(String, String)>,
}

/// Where each word's true vector ranks among the neighbours of the one that was made for it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct NonceScore {
    /// The mean of 1 / rank.
    pub mean_reciprocal_rank: f64,
    /// The median rank, where the best is 1.
    pub median_rank: f64,
    /// The words that have a true vector and a known word in their sentence.
    pub covered: usize,
    /// The number of words in the set.
    pub total: usize,
}

impl NonceSet {
    /// Reads lines of a word, a tab and a sentence in which `___` stands for the word.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut lines = Lines::open(path)?;
        let mut definitions = Vec::new();
        while lines.advance()? {
            if lines.text().starts_with('#') || lines.text().trim().is_empty() {
                continue;
            }
            let cells =
                lines.text().trim().split_once('\t').filter(|cells| cells.1.contains("___"));
            let expected = || lines.error("expected a word, a tab, and a sentence with ___ in it");
            let (word, sentence) = cells.ok_or_else(expected)?;
            let word = word.trim().trim_matches('"');
            definitions.push((word.to_owned(), sentence.replace("___", " ")));
        }
        if definitions.is_empty() {
            return Err(FileError::file(path, "it has no definitions").into());
        }
        Ok(Self { definitions })
    }

    /// The words, which the map should be learned without.
    pub fn words(&self) -> Vocab {
        self.definitions.iter().flat_map(|(word, _)| [word.clone(), word.to_lowercase()]).collect()
    }

    /// For each word that is covered, the ranks that two guesses give it: its sentence's mean
    /// vector, and à la carte's vector.
    pub fn ranks(&self, model: &ALaCarte) -> Vec<[usize; 2]> {
        let vectors = model.vectors;
        let units: Vec<_> = vectors.values.chunks(vectors.dimensions).map(normalised).collect();
        let ranks = |(word, sentence): &(String, String)| {
            let row = vectors.row_of(word)?;
            Some([model.mean_context(&[sentence])?, model.induce(&[sentence])?].map(|guess| {
                let own = dot_product(&guess, &units[row]);
                units.iter().filter(|other| dot_product(&guess, other) >= own).count().max(1)
            }))
        };
        self.definitions.par_iter().filter_map(ranks).collect()
    }

    /// The scores of those two guesses. `None` if no word is covered.
    pub fn score(&self, model: &ALaCarte) -> Option<[NonceScore; 2]> {
        let ranks = self.ranks(model);
        let total = self.definitions.len();
        let score = |method: usize| {
            let ranks = Vec::from_iter(ranks.iter().map(|both| both[method]));
            let reciprocals = ranks.iter().map(|&rank| (rank as f64).recip()).sum::<f64>();
            let covered = ranks.len();
            let median_rank = compsem_eval_metrics::Ranks::new(ranks)?.median();
            Some(NonceScore {
                mean_reciprocal_rank: reciprocals / covered as f64,
                median_rank,
                covered,
                total,
            })
        };
        Some([score(0)?, score(1)?])
    }
}
