//! The conditional GRU that decodes a sentence (Kiros et al. 2015, eqs. 5 to 8).

use compsem_tensor::{Device, Linear, Parameter, Ragged, Random, Tensor, rows_of};

use super::{Passages, PretextSizes};
use crate::layers::{Direction, Gates, Rnn};

#[derive(Debug)]
pub(super) struct Decoder {
    gru: Rnn,
    /// Maps the sentence vector to the first state, and to its term in the gates of every step.
    condition: Linear,
    hidden: i64,
}

impl Decoder {
    pub(super) fn new(
        name: &str,
        sizes: PretextSizes,
        random: &mut Random,
        device: Device,
    ) -> Self {
        let PretextSizes { word, sentence, hidden, .. } = sizes;
        let gru = Rnn::new(name, Gates::Gru, [word, hidden], random, device);
        let name = format!("{name}.condition");
        let condition = Linear::new(&name, sentence, 4 * hidden, random, device);
        Self { gru, condition, hidden: hidden as i64 }
    }

    pub(super) fn parameters(&self) -> Vec<Parameter> {
        [self.gru.parameters(), self.condition.parameters()].concat()
    }

    /// Decodes each sentence of `to` from the vector of its partner in `from`, given the true words
    /// so far. Returns each step's state and its target word, which is `None` at the sentence's end.
    pub(super) fn states(
        &self,
        vectors: &Tensor,
        from: &[usize],
        to: &[usize],
        passages: &Passages,
    ) -> (Tensor, Vec<Option<usize>>) {
        let sentences: Vec<_> = passages.batch.sentences().collect();
        let mut input_rows = Vec::new();
        let mut words = Vec::new();
        let mut lengths = Vec::new();
        for tokens in to.iter().map(|&sentence| sentences[sentence].clone()) {
            // Row zero will be a vector of zeros, which is the input before the first word.
            input_rows.extend([0].into_iter().chain(tokens.start + 1..=tokens.end));
            lengths.push(tokens.len() + 1);
            words.extend(passages.words[tokens].iter().copied().map(Some).chain([None]));
        }
        let inputs = rows_of(&passages.batch.inputs().constant_pad_nd([0, 0, 1, 0]), input_rows);
        let [start, condition] = self.start(&rows_of(vectors, from.iter().copied()));
        let terms =
            self.gru.terms(&inputs) + Ragged::new(&lengths, inputs.device()).spread(&condition);
        (self.gru.run(&terms, &lengths, Direction::Forwards, Some(&start)), words)
    }

    /// For each of `vectors`, the first state, and its term in the gates of every step.
    pub(super) fn start(&self, vectors: &Tensor) -> [Tensor; 2] {
        let parts =
            self.condition.forward(vectors).split_with_sizes([self.hidden, 3 * self.hidden], 1);
        [parts[0].tanh(), parts[1].shallow_clone()]
    }

    /// The states after the words whose vectors are `inputs`.
    pub(super) fn step(&self, states: &Tensor, inputs: &Tensor, condition: &Tensor) -> Tensor {
        self.gru.gru_step(&(self.gru.terms(inputs) + condition), states)
    }
}
