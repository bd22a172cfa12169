//! The ordered-neurons LSTM (ch. 9; Shen et al. 2019).

use compsem_corpora::Tree;
use compsem_tensor::{Device, Linear, Parameter, Random, Tensor, rows_of, to_vec};

use super::{Packing, by_sentence, gate_parameters};
use crate::{Backend, Batch, Encoder, Encoding, Error, Pass, Sizes, WeightedTree};

/// The number of units that share a master gate, as in the paper.
const CHUNK: usize = 10;

/// An LSTM whose units are ranked: a token that erases one level erases all below it. The levels
/// that each token erases give a tree. It has one layer, where the paper's language model has three.
#[derive(Debug)]
pub struct OnLstm {
    gates: [Parameter; 3],
    /// The master forget and input gates' terms from the word, and from the state.
    master_word: Linear,
    master_state: Parameter,
    sizes: Sizes,
    levels: usize,
}

impl OnLstm {
    /// Draws the weights from `random`. A level has ten units, or the most below ten that divide
    /// the hidden size into several levels.
    pub fn new(sizes: Sizes, random: &mut Random, device: Device) -> Self {
        let hidden = sizes.hidden();
        let chunk = (1..=CHUNK.min(hidden / 2)).rfind(|&chunk| hidden.is_multiple_of(chunk));
        let levels = hidden / chunk.unwrap_or(1);
        let gates = gate_parameters("lstm", sizes, random, device);
        let master_word = Linear::new("master.word", sizes.input(), 2 * levels, random, device);
        let shape = [2 * levels, hidden];
        let master_state = Parameter::uniform("master.state", &shape, hidden, random, device);
        Self { gates, master_word, master_state, sizes, levels }
    }

    /// Eq. 9 to 14 of the paper. `memory` is `[sentences, levels, chunk]`. Returns the output, the
    /// memory, and the master forget gate.
    fn step(&self, terms: &Tensor, memory: &Tensor) -> [Tensor; 3] {
        let rows = terms.size()[0];
        let levels = self.levels as i64;
        let parts = terms.split_with_sizes([4 * self.sizes.hidden() as i64, 2 * levels], 1);
        let gates = parts[0].view([rows, 4, levels, -1]).unbind(1);
        let masters =
            parts[1].view([rows, 2, levels, 1]).softmax(2, None).cumsum(2, None).unbind(1);
        let (keep, write) = (&masters[0], 1.0_f64 - &masters[1]);
        let overlap = keep * &write;
        let forget = (keep - &overlap).addcmul(&overlap, &gates[1].sigmoid());
        let input = (write - &overlap).addcmul(&overlap, &gates[0].sigmoid());
        let memory = (forget * memory).addcmul(&input, &gates[2].tanh());
        [(gates[3].sigmoid() * memory.tanh()).view([rows, -1]), memory, keep.detach()]
    }
}

/// The paper's greedy read-out: the token that erases most starts a span's right part, as
/// (before, (token, after)).
fn read_out(distances: &[f32]) -> WeightedTree {
    let mut spans = Vec::new();
    let whole = 0..distances.len();
    let mut open = vec![whole];
    while let Some(span) = open.pop() {
        let deepest = span.clone().rev().max_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        if let Some(token) = deepest {
            open.extend([span.start..token, token + 1..span.end]);
            spans.extend([token..span.end, span]);
        }
    }
    WeightedTree::certain(Tree::from_spans(distances.len(), spans).expect("splits nest"))
}

impl Encoder for OnLstm {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        batch.require_input_size(self.sizes.input())?;
        let Packing { steps, tokens, row_of_token } = Packing::of(batch);
        let [word, state, bias] = &self.gates;
        let inputs = rows_of(batch.inputs(), tokens);
        let terms = [inputs.linear(word, Some(&**bias)), self.master_word.forward(&inputs)];
        let steps: Vec<i64> = steps.into_iter().map(|rows| rows as i64).collect();
        let recurrent = Tensor::cat(&[&**state, &self.master_state], 0).tr();

        let shape = [steps[0], self.sizes.hidden() as i64];
        let mut output = Tensor::zeros(shape, (bias.kind(), bias.device()));
        let mut memory = output.view([steps[0], self.levels as i64, -1]);
        let mut outputs = Vec::new();
        let mut kept = Vec::new();
        let terms_by_step = Tensor::cat(&terms, 1).split_with_sizes(&steps, 0);
        for (terms, &rows) in terms_by_step.iter().zip(&steps) {
            let terms = terms.addmm(&output.narrow(0, 0, rows), &recurrent);
            let keep;
            [output, memory, keep] = self.step(&terms, &memory.narrow(0, 0, rows));
            outputs.push(output.shallow_clone());
            kept.push(keep);
        }

        let outputs = Tensor::cat(&outputs, 0);
        let roots = rows_of(&outputs, batch.sentences().map(|tokens| row_of_token[tokens.end - 1]));
        let mut encoding = Encoding::new(roots, None);
        encoding.trees = pass.trees.then(|| {
            // Eq. 16: the expected number of levels erased.
            let erased = to_vec(&(1.0_f64 - Tensor::cat(&kept, 0)).sum_dim_intlist(1, false, None));
            let distances: Vec<f32> = row_of_token.iter().map(|&row| erased[row]).collect();
            batch.sentences().map(|tokens| read_out(&distances[tokens])).collect()
        });
        encoding.nodes = pass.nodes.then(|| by_sentence(&rows_of(&outputs, row_of_token), batch));
        Ok(encoding)
    }

    fn parameters(&self) -> Vec<Parameter> {
        [self.gates.to_vec(), self.master_word.parameters(), vec![self.master_state.clone()]]
            .concat()
    }

    fn output_size(&self) -> usize {
        self.sizes.hidden()
    }

    fn memory(&self, length: usize) -> usize {
        Backend::Libtorch.node_memory(length, self.sizes.hidden())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_token_that_erases_most_starts_the_right_part() {
        let tree = read_out(&[0.5, 0.1, 0.9, 0.2, 0.3]).tree;
        assert_eq!(tree.to_brackets(&["a", "b", "c", "d", "e"]), "( ( a b ) ( c ( d e ) ) )");
    }
}
