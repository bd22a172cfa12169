//! The recurrent encoders: InferSent's, Skip-Thought's, Quick Thoughts' and ADNet's.

use compsem_tensor::{Device, Linear, Parameter, Random, Tensor, rows_of};
use compsem_treelstm::{Batch, Encoder, Encoding, Error, Pass, Sizes};

use crate::layers::{Direction, Gates, Padding, Rnn};
use crate::{admit, training_bytes};

/// How a [`Recurrent`] encoder reads a sentence. All but the first give two halves.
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

/// Reads a sentence a word at a time.
#[derive(Debug)]
pub struct Recurrent {
    reading: Reading,
    networks: Vec<Rnn>,
    split: Option<Linear>,
    sizes: Sizes,
}

impl Recurrent {
    /// The hidden size is that of the whole sentence vector, and must be even if that has halves.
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
        admit(batch, pass, self.sizes.input())?;
        let is_pooled = self.reading == Reading::BiLstmMax;
        let read = |(at, network): (usize, &Rnn)| {
            let direction =
                if is_pooled && at == 1 { Direction::Backwards } else { Direction::Forwards };
            let steps =
                network.run(&network.terms(batch.inputs()), batch.lengths(), direction, None);
            if is_pooled {
                let padding = Padding::new(batch.lengths(), steps.device());
                padding.pad(&steps, f64::NEG_INFINITY).max_dim(1, false).0
            } else {
                rows_of(&steps, batch.sentences().map(|tokens| tokens.end - 1))
            }
        };
        let vectors =
            Tensor::cat(&self.networks.iter().enumerate().map(read).collect::<Vec<_>>(), 1);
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
