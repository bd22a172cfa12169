//! A bidirectional LSTM between the words and any encoder (§8.4; Choi et al. 2018).

use compsem_tensor::{Device, Parameter, Random, Tensor, rows_of};

use crate::baselines::{gate_parameters, lstm_weights};
use crate::{Batch, Error, Sizes};

/// A layer that follows each token's vector with the outputs of a forward and a backward LSTM,
/// which are each half as long. It lies below a forest, so the forest may be fused.
#[derive(Debug)]
pub struct LeafLstm {
    directions: [[Parameter; 3]; 2],
    sizes: Sizes,
}

impl LeafLstm {
    /// Draws the weights from `random`.
    pub fn new(word_size: usize, random: &mut Random, device: Device) -> Result<Self, Error> {
        let sizes = Sizes::new(word_size, word_size.div_ceil(2))?;
        let directions = ["leaves.forward", "leaves.backward"]
            .map(|name| gate_parameters(name, sizes, random, device));
        Ok(Self { directions, sizes })
    }

    /// The length of a token's vector after the transformation.
    pub fn output_size(&self) -> usize {
        self.sizes.input() + 2 * self.sizes.hidden()
    }

    /// Everything that training changes.
    pub fn parameters(&self) -> Vec<Parameter> {
        self.directions.concat()
    }

    /// The batch's tokens in context, `[tokens, output size]`.
    pub fn transform(&self, batch: &Batch) -> Result<Tensor, Error> {
        batch.require_input_size(self.sizes.input())?;
        let [forward, backward] = [false, true].map(|is_backward| self.read(batch, is_backward));
        Ok(Tensor::cat(&[batch.inputs(), &forward, &backward], 1))
    }

    /// The batch is padded, since libtorch has one kernel for a padded LSTM and none for a packed one.
    /// The padding comes last in the order of reading, where it can reach no token.
    fn read(&self, batch: &Batch, is_backward: bool) -> Tensor {
        let lengths = batch.lengths();
        let steps = lengths.iter().copied().max().unwrap_or(0);
        let sentences = lengths.len();
        let place = |(sentence, &length): (usize, &usize)| {
            let step = move |position| if is_backward { length - 1 - position } else { position };
            (0..length).map(move |position| step(position) * sentences + sentence)
        };
        let places: Vec<usize> = lengths.iter().enumerate().flat_map(place).collect();
        let mut tokens = vec![0; steps * sentences];
        places.iter().enumerate().for_each(|(token, &place)| tokens[place] = token);

        let weights = lstm_weights(&self.directions[usize::from(is_backward)]);
        let hidden = self.sizes.hidden() as i64;
        let padded = rows_of(batch.inputs(), tokens).view([steps as i64, sentences as i64, -1]);
        let start = Tensor::zeros([1, sentences as i64, hidden], (padded.kind(), padded.device()));
        let weights: Vec<&Tensor> = weights.iter().collect();
        let (outputs, ..) =
            padded.lstm(&[&start, &start], &weights, true, 1, 0.0, true, false, false);
        rows_of(&outputs.reshape([-1, hidden]), places)
    }
}
