//! The recurrent encoders: InferSent's, Skip-Thought's, Quick Thoughts' and ADNet's.

use compsem_tensor::{Device, Linear, Parameter, Random, Tensor};
use compsem_treelstm::{Batch, Encoder, Encoding, Error, Pass, Sizes};

use crate::layers::{Direction, Gates, Pooling, Rnn};
use crate::{check_batch, training_bytes};

/// How a [`Recurrent`] encoder reads a sentence. Each but `Gru` gives a vector of two halves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// A GRU's last state (Kiros et al. 2015).
    Gru,
    /// Each unit's maximum over the steps of a forward and a backward LSTM (Conneau et al. 2017).
    BiLstmMax,
    /// The last states of two GRUs, f and g of Logeswaran and Lee (2018).
    TwinGru,
    /// A GRU's last state through two tanh layers, for meaning and for form (Romanov et al. 2019).
    MeaningAndForm,
}

/// An encoder that reads a sentence a word at a time.
#[derive(Debug)]
pub struct Recurrent {
    reading: Reading,
    networks: Vec<Rnn>,
    split: Option<Linear>,
    sizes: Sizes,
}

impl Recurrent {
    /// Draws the weights from `random`. The hidden size is the length of the whole sentence vector,
    /// and must be even if the vector has two halves.
    pub fn new(
        reading: Reading,
        sizes: Sizes,
        random: &mut Random,
        device: Device,
    ) -> Result<Self, Error> {
        let size = sizes.hidden();
        if reading != Reading::Gru && !size.is_multiple_of(2) {
            let problem =
                format!("this encoder's vector has two halves, so its size cannot be {size}");
            return Err(Error::Setting(problem));
        }
        let (gates, names): (_, &[&str]) = match reading {
            Reading::Gru | Reading::MeaningAndForm => (Gates::Gru, &["gru"]),
            Reading::BiLstmMax => (Gates::Lstm, &["forwards", "backwards"]),
            Reading::TwinGru => (Gates::Gru, &["source", "candidate"]),
        };
        let shape = [sizes.input(), size / names.len()];
        let networks =
            names.iter().map(|name| Rnn::new(name, gates, shape, random, device)).collect();
        let split = (reading == Reading::MeaningAndForm)
            .then(|| Linear::new("split", size, size, random, device));
        Ok(Self { reading, networks, split, sizes })
    }
}

impl Encoder for Recurrent {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        check_batch(batch, pass, self.sizes.input())?;
        let (directions, pooling) = match self.reading {
            Reading::BiLstmMax => ([Direction::Forwards, Direction::Backwards], Pooling::Max),
            _ => ([Direction::Forwards; 2], Pooling::Last),
        };
        let parts = self.networks.iter().zip(directions).map(|(network, direction)| {
            let terms = network.terms(batch.inputs());
            pooling.forward(&network.run(&terms, batch.lengths(), direction, None), batch.lengths())
        });
        let vectors = Tensor::cat(&parts.collect::<Vec<_>>(), 1);
        let split = self.split.as_ref().map(|split| split.forward(&vectors).tanh());
        Ok(Encoding::new(split.unwrap_or(vectors), None))
    }

    fn parameters(&self) -> Vec<Parameter> {
        let split = self.split.iter().flat_map(Linear::parameters);
        self.networks.iter().flat_map(Rnn::parameters).chain(split).collect()
    }

    fn output_size(&self) -> usize {
        self.sizes.hidden()
    }

    fn memory(&self, length: usize) -> usize {
        training_bytes(length * 8 * self.sizes.hidden())
    }
}
