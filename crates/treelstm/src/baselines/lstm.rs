//! The LSTM (eq. 6.1).

use compsem_tensor::{Device, Parameter, Random, Tensor, indices, rows_of};

use super::{Packing, by_sentence, gate_parameters, lstm_weights};
use crate::{Backend, Batch, Encoder, Encoding, Error, Pass, Sizes};

/// An LSTM whose last output is the sentence vector, and whose nodes are the outputs of all steps.
#[derive(Debug)]
pub struct Lstm {
    parameters: [Parameter; 3],
    sizes: Sizes,
}

impl Lstm {
    /// Draws the weights from `random`. The forget gate's bias starts at one (§7.1.1).
    pub fn new(sizes: Sizes, random: &mut Random, device: Device) -> Self {
        Self { parameters: gate_parameters("lstm", sizes, random, device), sizes }
    }
}

impl Encoder for Lstm {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        batch.require_input_size(self.sizes.input())?;
        let Packing { steps, tokens, row_of_token } = Packing::of(batch);
        let inputs = batch.inputs();
        let shape = [1, steps[0] as i64, self.sizes.hidden() as i64];
        let start = Tensor::zeros(shape, (inputs.kind(), inputs.device()));
        let (outputs, ..) = Tensor::lstm_data(
            &rows_of(inputs, tokens),
            &indices(steps, Device::Cpu),
            &[&start, &start],
            &lstm_weights(&self.parameters).iter().collect::<Vec<_>>(),
            true,
            1,
            0.0,
            // With no dropout this only tells cuDNN to keep what a backward pass needs.
            true,
            false,
        );
        let roots = rows_of(&outputs, batch.sentences().map(|tokens| row_of_token[tokens.end - 1]));
        let mut encoding = Encoding::new(roots, None);
        encoding.nodes = pass.nodes.then(|| by_sentence(&rows_of(&outputs, row_of_token), batch));
        Ok(encoding)
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.parameters.to_vec()
    }

    fn output_size(&self) -> usize {
        self.sizes.hidden()
    }

    fn memory(&self, length: usize) -> usize {
        Backend::Libtorch.node_memory(length, self.sizes.hidden())
    }
}
