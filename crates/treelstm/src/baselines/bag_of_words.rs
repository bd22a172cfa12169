//! The bag of words.

use compsem_tensor::{Device, Linear, Parameter, Ragged, Random};

use super::by_sentence;
use crate::{Batch, Encoder, Encoding, Error, Pass, Sizes};

/// Σ tanh(W w + b) over a sentence's words (§7.1.1). Its nodes are the terms of that sum.
#[derive(Debug)]
pub struct BagOfWords {
    projection: Linear,
    sizes: Sizes,
}

impl BagOfWords {
    /// Draws the weights from `random`.
    pub fn new(sizes: Sizes, random: &mut Random, device: Device) -> Self {
        let projection = Linear::new("bag", sizes.input(), sizes.hidden(), random, device);
        Self { projection, sizes }
    }
}

impl Encoder for BagOfWords {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        batch.require_input_size(self.sizes.input())?;
        let terms = self.projection.forward(batch.inputs()).tanh();
        let mut encoding =
            Encoding::new(Ragged::new(batch.lengths(), terms.device()).sum(&terms), None);
        encoding.nodes = pass.nodes.then(|| by_sentence(&terms, batch));
        Ok(encoding)
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.projection.parameters()
    }

    fn output_size(&self) -> usize {
        self.sizes.hidden()
    }

    fn memory(&self, length: usize) -> usize {
        length * 4 * self.sizes.hidden() * size_of::<f32>()
    }
}
