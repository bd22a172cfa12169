//! Nearest neighbours and analogies, by cosine.

mod analogy;
mod explain;
mod linear;
mod search;

pub use analogy::Method;
pub(crate) use analogy::UnitPair;
use compsem_tensor::kernels::{
    Packed, Rows, add_scaled, dot_product, is_finite, normalised, padded,
};
pub use explain::Dimension;
use rayon::prelude::*;
pub(crate) use search::{Question, Rule, Search};

use crate::error::{Error, require};
use crate::model::{Extension, WordVectors};

/// The number of words in a block, which stays in the cache while all questions are scored on it.
const BLOCK: usize = 512;

/// One answer to a query.
#[derive(Debug, Clone, PartialEq)]
pub struct Neighbour {
    /// A word of the vocabulary.
    pub word: String,
    /// The cosine, or the analogy method's score.
    pub score: f32,
}

/// Word vectors scaled to unit length and laid out for searching.
///
/// A query word that is not in the vocabulary is tried under its other
/// [spellings](WordVectors::spelling), and then through its n-grams if the model has them.
#[derive(Debug)]
pub struct Space<'a> {
    pub(crate) vectors: &'a WordVectors,
    /// How many words, from the first, may be answers.
    answers: usize,
    /// Each block is `[dimensions, words]`.
    blocks: Vec<Packed>,
}

/// A query word, with its vector at unit length.
#[derive(Debug, Clone)]
pub(crate) struct Unit {
    /// The word's row, if it is in the vocabulary.
    pub(crate) row: Option<usize>,
    pub(crate) vector: Vec<f32>,
}

impl Unit {
    pub(crate) fn of(vectors: &WordVectors, word: &str) -> Option<Self> {
        let row = vectors.row_of(word);
        let vector = match (row, &vectors.extension) {
            (Some(row), _) => vectors.row(&vectors.values, row).into(),
            // A network that has never seen a capital cannot read one.
            (None, Some((Extension::Characters(_), _))) => {
                vectors.get(&vectors.tokeniser.lowercase(&vectors.as_trained(word)))?
            }
            (None, _) => vectors.get(&vectors.as_trained(word))?,
        };
        Some(Self { row, vector: normalised(&vector) })
    }
}

impl<'a> Space<'a> {
    /// Makes a copy of the vectors at unit length.
    pub fn new(vectors: &'a WordVectors) -> Self {
        Self::of_first(vectors, usize::MAX)
    }

    /// A space in which only the first `words` may be answers, though a query may name any. Trainers
    /// put the commonest words first.
    pub fn of_first(vectors: &'a WordVectors, words: usize) -> Self {
        let dimensions = vectors.dimensions;
        let answers = words.min(vectors.vocab.len());
        let pack = |values: &[f32]| {
            let mut columns = Rows::default();
            let mut packed = Packed::default();
            columns.zero(dimensions, padded(values.len() / dimensions));
            for (column, vector) in values.chunks(dimensions).enumerate() {
                for (row, value) in normalised(vector).into_iter().enumerate() {
                    columns.row_mut(row)[column] = value;
                }
            }
            packed.pack(&columns);
            packed
        };
        let blocks = vectors.values[..answers * dimensions].par_chunks(BLOCK * dimensions);
        Self { vectors, answers, blocks: blocks.map(pack).collect() }
    }

    /// The cosine between two words.
    pub fn similarity(&self, first: &str, second: &str) -> Result<f32, Error> {
        Ok(dot_product(&self.unit(first)?.vector, &self.unit(second)?.vector))
    }

    /// The `count` words nearest to the sum of the `positive` words less the `negative` ones, each at
    /// unit length. None of those words is an answer.
    pub fn most_similar(
        &self,
        positive: &[impl AsRef<str>],
        negative: &[impl AsRef<str>],
        count: usize,
    ) -> Result<Vec<Neighbour>, Error> {
        let positive = positive.iter().map(|word| (word.as_ref(), 1.0));
        let negative = negative.iter().map(|word| (word.as_ref(), -1.0));
        let mut sum = vec![0.0; self.vectors.dimensions];
        let mut given = Vec::new();
        for (word, sign) in positive.chain(negative) {
            let unit = self.unit(word)?;
            add_scaled(&mut sum, sign, &unit.vector);
            given.extend(unit.row.map(|row| self.word(row)));
        }
        require(sum.iter().any(|&value| value != 0.0), "these words add up to nothing")?;
        let mut nearest = self.nearest(&sum, count.saturating_add(given.len()))?;
        nearest.retain(|neighbour| !given.contains(&neighbour.word.as_str()));
        nearest.truncate(count);
        Ok(nearest)
    }

    /// Whether `word` has a vector, so that a query may name it.
    pub fn knows(&self, word: &str) -> bool {
        Unit::of(self.vectors, word).is_some()
    }

    /// For each word, the `count` others nearest to it, best first.
    pub fn neighbours(
        &self,
        words: &[impl AsRef<str>],
        count: usize,
    ) -> Result<Vec<Vec<Neighbour>>, Error> {
        let units =
            words.iter().map(|word| self.unit(word.as_ref())).collect::<Result<Vec<_>, _>>()?;
        let batches = units.par_chunks(96).flat_map_iter(|units| {
            let mut search = Search::default();
            for unit in units {
                let rule = Rule::Cosine(search.probe(&unit.vector));
                search.questions.push(Question { rule, excluded: [unit.row, None, None] });
            }
            search.run(self, count)
        });
        Ok(batches.map(|answers| self.named(answers)).collect())
    }

    /// The `count` words nearest to a vector, best first.
    pub fn nearest(&self, vector: &[f32], count: usize) -> Result<Vec<Neighbour>, Error> {
        require(
            vector.len() == self.vectors.dimensions,
            "the vector is not as long as the words'",
        )?;
        if !is_finite(vector) {
            return Err(Error::Overflow);
        }
        let mut search = Search::default();
        let rule = Rule::Cosine(search.probe(&normalised(vector)));
        search.questions.push(Question { rule, excluded: [None; 3] });
        Ok(self.named(search.run(self, count).remove(0)))
    }

    fn unit(&self, word: &str) -> Result<Unit, Error> {
        let unit =
            Unit::of(self.vectors, word).ok_or_else(|| Error::UnknownWord(word.to_owned()))?;
        if is_finite(&unit.vector) { Ok(unit) } else { Err(Error::Overflow) }
    }

    fn named(&self, answers: Vec<(usize, f32)>) -> Vec<Neighbour> {
        let name = |(row, score)| Neighbour { word: self.word(row).to_owned(), score };
        answers.into_iter().map(name).collect()
    }

    pub(crate) fn word(&self, row: usize) -> &'a str {
        self.vectors.vocab.word_at(row)
    }
}
