//! Sentence vectors that another program computed.

use std::path::Path;

use compsem_corpora::Vocab;
use compsem_files::Error as FileError;
use ndarray::{Array2, Axis};

use super::Harness;
use crate::error::{EncodeError, Error, require};
use crate::formats::read_matrix;
use crate::sentences::SentenceEncoder;

/// A matrix with a row for each of some sentences, such as [`Harness::sentences`].
#[derive(Debug)]
pub struct StoredVectors {
    sentences: Vocab,
    matrix: Array2<f32>,
}

impl StoredVectors {
    /// Gives each of `sentences` its row of `matrix`.
    pub fn new(sentences: Vocab, matrix: Array2<f32>) -> Result<Self, Error> {
        require(matrix.nrows() == sentences.len(), "the encoder must give each text one vector")?;
        Ok(Self { sentences, matrix })
    }

    /// Reads a `.npy` matrix of float16, float32 or float64.
    pub fn load(path: &Path, harness: &Harness) -> Result<Self, Error> {
        let matrix = read_matrix(path)?;
        let sentences = harness.sentences();
        if matrix.nrows() != sentences.len() {
            let (rows, wanted) = (matrix.nrows(), sentences.len());
            let problem = format!(
                "it has {rows} rows, and these tasks have {wanted} sentences: list them for the same tasks"
            );
            return Err(FileError::file(path, problem).into());
        }
        Ok(Self { sentences, matrix })
    }
}

impl SentenceEncoder for StoredVectors {
    fn encode(&self, sentences: &[&str]) -> Result<Array2<f32>, EncodeError> {
        let row = |text: &&str| match self.sentences.id(text) {
            Some(id) => Ok(id.index()),
            None => Err(format!("no vector is stored for `{text}`")),
        };
        let rows = sentences.iter().map(row).collect::<Result<Vec<_>, _>>()?;
        Ok(self.matrix.select(Axis(0), &rows))
    }
}
