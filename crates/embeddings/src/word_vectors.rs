//! A table of word vectors.

use compsem_corpora::Vocab;

/// One vector for each word of a vocabulary.
#[derive(Debug, Clone, PartialEq)]
pub struct WordVectors {
    pub(crate) vocab: Vocab,
    /// `[words, dimensions]`.
    pub(crate) values: Vec<f32>,
    pub(crate) dimensions: usize,
}

impl WordVectors {
    /// The words.
    pub fn vocab(&self) -> &Vocab {
        &self.vocab
    }

    /// The length of each vector.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The vector of `word`, if it has one.
    pub fn get(&self, word: &str) -> Option<&[f32]> {
        let start = self.vocab.id(word)?.index() * self.dimensions;
        Some(&self.values[start..start + self.dimensions])
    }
}
