//! Reading a vector by the words that lead its dimensions.

use compsem_tensor::kernels::{is_finite, mean};
use serde::Serialize;

use crate::error::Error;
use crate::model::{WordVectors, sentence_words};

/// One dimension of a word or a phrase.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Dimension {
    /// The dimension's place, from 0.
    pub index: usize,
    /// The word's or the phrase's value in this dimension.
    pub weight: f32,
    /// The words with the highest values in this dimension, highest first.
    pub words: Vec<String>,
}

impl WordVectors {
    /// The highest `dimensions` that are above zero in a word or a phrase, each with its top
    /// `words`. A phrase with no vector of its own is the mean of its words.
    pub fn explain(
        &self,
        text: &str,
        dimensions: usize,
        words: usize,
    ) -> Result<Vec<Dimension>, Error> {
        let parts = sentence_words(self, text);
        let unknown = |word: &str| Error::UnknownWord(word.to_owned());
        let own = [text, &parts.join(" ")].into_iter().find_map(|key| self.row_of(key));
        let vector = match own {
            Some(row) => self.row(&self.values, row).to_vec(),
            None if parts.is_empty() => return Err(unknown(text)),
            None => {
                let rows = parts.iter().map(|word| self.get(word).ok_or_else(|| unknown(word)));
                mean(rows.collect::<Result<Vec<_>, _>>()?.iter().map(|row| &**row), self.dimensions)
            }
        };
        if !is_finite(&vector) {
            return Err(Error::Overflow);
        }
        let describe = |(index, weight)| {
            let leaders =
                highest(self.values[index..].iter().step_by(self.dimensions).copied(), words);
            let words = leaders.map(|(row, _)| self.vocab.word_at(row).to_owned()).collect();
            Dimension { index, weight, words }
        };
        Ok(highest(vector.into_iter(), dimensions).map(describe).collect())
    }

    /// The share of all the vectors' numbers that are zero.
    pub fn sparsity(&self) -> f64 {
        self.values.iter().filter(|&&value| value == 0.0).count() as f64
            / self.values.len().max(1) as f64
    }
}

fn highest(values: impl Iterator<Item = f32>, count: usize) -> impl Iterator<Item = (usize, f32)> {
    let mut positive: Vec<_> = values.enumerate().filter(|&(_, value)| value > 0.0).collect();
    positive.sort_by(|a, b| b.1.total_cmp(&a.1));
    positive.into_iter().take(count)
}
