//! The encoder under the multi-hop network: one BiLSTM for questions and paragraphs alike.

use compsem_tensor::{Device, Parameter, Random, Tensor};
use compsem_treelstm::{Batch, Encoder, Encoding, Error, Pass, Sizes};

use super::layers::{BiLstm, Maker, Shape};
use crate::layers::Pooling;
use crate::training_bytes;

/// The size of each value of a signature, which is about that of the LSTM's largest outputs.
const SIGNATURE_SIZE: f32 = 0.7;
/// The vectors that the whole network keeps for each token, in units of the hidden size.
const STATES_PER_TOKEN: usize = 60;

/// Gives each token a state. Its input is the word's vector and then its [signature](Self::signature).
#[derive(Debug)]
pub struct Reader {
    lstm: BiLstm,
    parameters: Vec<Parameter>,
    sizes: Sizes,
}

impl Reader {
    /// Draws the weights from `random`. The hidden size must be even.
    pub fn new(sizes: Sizes, random: &mut Random, device: Device) -> Result<Self, Error> {
        let size = sizes.hidden();
        if !size.is_multiple_of(2) {
            let problem =
                format!("this encoder reads in two directions, so its size cannot be {size}");
            return Err(Error::Setting(problem));
        }
        let mut maker = Maker { random, device, parameters: Vec::new() };
        let lstm = BiLstm::new("reader", sizes.input() + size, size, &mut maker);
        Ok(Self { lstm, parameters: maker.parameters, sizes })
    }

    /// A fixed vector of random signs for each spelling, by which two mentions of a name match even
    /// if no training text had it (after Dhingra et al. 2017). Stored models depend on these values.
    pub fn signature(word: &str, size: usize) -> impl Iterator<Item = f32> + use<> {
        // FNV-1a seeds SplitMix64.
        let add = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let seed = word.bytes().fold(0xcbf2_9ce4_8422_2325, add);
        (1..=size as u64).map(move |unit| {
            let mut bits = seed.wrapping_add(unit.wrapping_mul(0x9e37_79b9_7f4a_7c15));
            bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            if bits >> 63 == 0 { SIGNATURE_SIZE } else { -SIGNATURE_SIZE }
        })
    }
}

impl Encoder for Reader {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        let size = self.sizes.hidden();
        batch.require_input_size(self.sizes.input() + size)?;
        let inputs = batch.inputs();
        let shape = Shape::new(batch.lengths(), inputs.device());
        let signatures = inputs.narrow(1, self.sizes.input() as i64, size as i64);
        // Through the LSTM alone, a name would not come out recognisable.
        let states: Tensor =
            shape.unpad(&self.lstm.forward(&shape.pad(inputs), &shape)) + signatures;
        let mut encoding = Encoding::new(Pooling::Mean.forward(&states, batch.lengths()), None);
        let lengths = Vec::from_iter(batch.lengths().iter().map(|&length| length as i64));
        encoding.nodes = pass.nodes.then(|| states.split_with_sizes(&lengths, 0));
        Ok(encoding)
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.parameters.clone()
    }

    fn output_size(&self) -> usize {
        self.sizes.hidden()
    }

    fn memory(&self, length: usize) -> usize {
        // The answer's self-attention has a score for every two tokens.
        training_bytes(length.saturating_mul(STATES_PER_TOKEN * self.sizes.hidden() + 2 * length))
    }
}
