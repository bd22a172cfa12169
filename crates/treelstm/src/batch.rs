//! The input of an encoder.

use compsem_tensor::{Kind, Tensor};

use crate::Error;

/// The word vectors of some sentences, end to end with no padding.
#[derive(Debug)]
pub struct Batch {
    inputs: Tensor,
    lengths: Vec<usize>,
}

impl Batch {
    /// Pairs `f32` `inputs` of shape `[tokens, input size]` with each sentence's number of tokens.
    pub fn new(inputs: Tensor, lengths: Vec<usize>) -> Result<Self, Error> {
        if lengths.is_empty() || lengths.contains(&0) {
            return Err(Error::Batch(
                "it needs at least one sentence, and each a token".to_owned(),
            ));
        }
        let tokens: usize = lengths.iter().sum();
        if inputs.kind() != Kind::Float
            || !inputs.size2().is_ok_and(|(rows, _)| rows as usize == tokens)
        {
            let (kind, shape) = (inputs.kind(), inputs.size());
            return Err(Error::Batch(format!(
                "{tokens} tokens need {tokens} rows of f32, not {shape:?} of {kind:?}"
            )));
        }
        Ok(Self { inputs, lengths })
    }

    /// The word vectors, `[tokens, input size]`.
    pub fn inputs(&self) -> &Tensor {
        &self.inputs
    }

    /// The number of tokens in each sentence.
    pub fn lengths(&self) -> &[usize] {
        &self.lengths
    }
}
