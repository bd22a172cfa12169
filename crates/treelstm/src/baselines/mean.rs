//! The mean of the word vectors.

use compsem_tensor::{Parameter, Ragged, indices};

use super::by_sentence;
use crate::{Batch, Encoder, Encoding, Error, Pass, Sizes};

/// The mean of a sentence's word vectors, which are also its nodes. It has no weights.
#[derive(Debug)]
pub struct MeanOfWords {
    size: usize,
}

impl MeanOfWords {
    /// Only the input size matters.
    pub fn new(sizes: Sizes) -> Self {
        Self { size: sizes.input() }
    }
}

impl Encoder for MeanOfWords {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        batch.require_input_size(self.size)?;
        let words = batch.inputs();
        let sums = Ragged::new(batch.lengths(), words.device()).sum(words);
        let lengths = indices(batch.lengths().iter().copied(), words.device());
        let mut encoding = Encoding::new(sums / lengths.unsqueeze(1), None);
        encoding.nodes = pass.nodes.then(|| by_sentence(words, batch));
        Ok(encoding)
    }

    fn parameters(&self) -> Vec<Parameter> {
        Vec::new()
    }

    fn output_size(&self) -> usize {
        self.size
    }

    fn memory(&self, length: usize) -> usize {
        length * 2 * self.size * size_of::<f32>()
    }
}
