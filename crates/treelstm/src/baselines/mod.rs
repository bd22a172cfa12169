//! Encoders that do not search for a tree (§7.1.1, ch. 9).

mod bag_of_words;
mod child_sum;
mod fixed_tree;
mod lstm;
mod mean;
mod on_lstm;

use std::cmp::Reverse;

pub use bag_of_words::BagOfWords;
pub use child_sum::ChildSum;
use compsem_tensor::{Device, Parameter, Random, Tensor};
pub use fixed_tree::{FixedTree, TreeShape};
pub use lstm::Lstm;
pub use mean::MeanOfWords;
pub use on_lstm::OnLstm;

use crate::cell::word_matrix;
use crate::{Batch, Sizes};

/// libtorch's packed order: all first tokens, all second ones, and so on, longest sentence first.
struct Packing {
    /// How many sentences reach each step.
    steps: Vec<usize>,
    /// The token in each row.
    tokens: Vec<usize>,
    row_of_token: Vec<usize>,
}

impl Packing {
    fn of(batch: &Batch) -> Self {
        let mut sentences: Vec<_> = batch.sentences().collect();
        sentences.sort_by_key(|tokens| Reverse(tokens.len()));
        let steps: Vec<Vec<usize>> = (0..sentences[0].len())
            .map(|step| sentences.iter().map_while(|tokens| tokens.clone().nth(step)).collect())
            .collect();
        let tokens = steps.concat();
        let mut row_of_token = vec![0; tokens.len()];
        tokens.iter().enumerate().for_each(|(row, &token)| row_of_token[token] = row);
        Self { steps: steps.iter().map(Vec::len).collect(), tokens, row_of_token }
    }
}

/// Cuts a row for each token into a tensor for each sentence.
fn by_sentence(rows: &Tensor, batch: &Batch) -> Vec<Tensor> {
    let lengths: Vec<i64> = batch.lengths().iter().map(|&length| length as i64).collect();
    rows.split_with_sizes(lengths, 0)
}

/// W `[4 × hidden, input]`, U `[4 × hidden, hidden]` and b of eq. 6.1, for the input, forget, update
/// and output gates in that order. The forget gate's bias starts at one (Jozefowicz et al. 2015).
pub(crate) fn gate_parameters(
    prefix: &str,
    sizes: Sizes,
    random: &mut Random,
    device: Device,
) -> [Parameter; 3] {
    let hidden = sizes.hidden();
    let width = 4 * hidden;
    let shape = [width, sizes.input()];
    let word = word_matrix(&format!("{prefix}.word"), shape, sizes.input(), random, device);
    let state =
        Parameter::uniform(format!("{prefix}.state"), &[width, hidden], hidden, random, device);
    let bias = [0.0, 1.0, 0.0, 0.0].map(|bias| vec![bias; hidden]).concat();
    [word, state, Parameter::new(format!("{prefix}.bias"), &bias, &[width], device)]
}

/// The [gates' parameters](gate_parameters) as libtorch's LSTM takes them, with a second bias of
/// zeros, since that would only repeat the first.
pub(crate) fn lstm_weights([word, state, bias]: &[Parameter; 3]) -> Vec<Tensor> {
    let weights =
        vec![word.shallow_clone(), state.shallow_clone(), bias.shallow_clone(), bias.zeros_like()];
    // cuDNN warns at every call unless they lie end to end in one buffer.
    if bias.device().is_cuda() { end_to_end(&weights) } else { weights }
}

/// Equal tensors that are views of one new buffer. Gradients flow back to the originals.
fn end_to_end(tensors: &[Tensor]) -> Vec<Tensor> {
    let flat: Vec<Tensor> = tensors.iter().map(|tensor| tensor.flatten(0, -1)).collect();
    let sizes: Vec<i64> = tensors.iter().map(|tensor| tensor.numel() as i64).collect();
    let parts = Tensor::cat(&flat, 0).split_with_sizes(sizes, 0);
    parts.iter().zip(tensors).map(|(part, tensor)| part.view_as(tensor)).collect()
}

#[cfg(test)]
mod tests {
    use compsem_tensor::to_vec;

    use super::*;

    #[test]
    fn weights_laid_end_to_end_keep_their_values_and_pass_on_gradients() {
        let sizes = Sizes::new(3, 2).unwrap();
        let parameters = gate_parameters("lstm", sizes, &mut Random::new(1), Device::Cpu);
        let apart = lstm_weights(&parameters);
        let joined = end_to_end(&apart);
        assert!(apart.iter().zip(&joined).all(|(apart, joined)| apart.equal(joined)));
        for pair in joined.windows(2) {
            let end = pair[0].data_ptr().addr() + pair[0].numel() * size_of::<f32>();
            assert_eq!(pair[1].data_ptr().addr(), end);
        }
        (joined[1].sum(None) * 2.0).backward();
        assert_eq!(to_vec(&parameters[1].grad()), [2.0; 16]);
    }
}
