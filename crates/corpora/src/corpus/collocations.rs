//! Finding pairs of words that behave as one, such as *new york* (Mikolov et al. 2013).

use std::path::Path;

use compsem_files::Error;
use foldhash::{HashMap, HashSet};

use super::{CorpusEvent, CorpusOptions, is_punctuation, read_corpus};
use crate::{Vocab, WordId};

/// The pairs of neighbouring words that are to be joined.
#[derive(Debug)]
pub struct Collocations {
    words: Vocab,
    pairs: HashSet<[WordId; 2]>,
}

impl Collocations {
    /// Finds the pairs that occur at least `min_count` times, and whose normalised pointwise mutual
    /// information (Bouma 2009) is at least `threshold`. That is ln(p(ab) / p(a)p(b)) / −ln p(ab):
    /// zero for words that meet by chance, and one for words that occur only together.
    pub fn find(
        path: &Path,
        options: &CorpusOptions,
        min_count: u64,
        threshold: f64,
    ) -> Result<Self, Error> {
        let mut words = Vocab::default();
        let mut counts: Vec<u64> = Vec::new();
        let mut pair_counts: HashMap<[WordId; 2], u64> = HashMap::default();
        let mut previous = None;
        read_corpus(path, options, |event| {
            let current = match event {
                CorpusEvent::Token(token) if !is_punctuation(token) => Some(words.add(token)),
                _ => None,
            };
            counts.resize(words.len(), 0);
            current.iter().for_each(|word| counts[word.index()] += 1);
            if let Some(pair) = std::mem::replace(&mut previous, current).zip(current) {
                *pair_counts.entry(pair.into()).or_default() += 1;
            }
            Ok(())
        })?;
        let total = counts.iter().sum::<u64>() as f64;
        let log_probability = |count: u64| (count as f64 / total).ln();
        pair_counts.retain(|pair, &mut count| {
            let apart: f64 = pair.iter().map(|word| log_probability(counts[word.index()])).sum();
            count >= min_count && apart / log_probability(count) - 1.0 >= threshold
        });
        Ok(Self { words, pairs: pair_counts.into_keys().collect() })
    }

    /// The number of pairs.
    pub fn count(&self) -> usize {
        self.pairs.len()
    }

    /// Whether two neighbouring words are to be joined.
    pub fn joins(&self, first: &str, second: &str) -> bool {
        let pair = self.words.id(first).zip(self.words.id(second));
        pair.is_some_and(|pair| self.pairs.contains(&<[WordId; 2]>::from(pair)))
    }
}
