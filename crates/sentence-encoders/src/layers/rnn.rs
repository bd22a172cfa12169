//! The GRU and the LSTM over sentences of different lengths.
//!
//! libtorch's packed versions are not used, since each step of theirs makes a gradient the size of
//! the whole batch.

use std::cmp::Reverse;

use compsem_tensor::{Device, Parameter, Random, Tensor, rows_of};

use super::{halves, reordered, starts};

/// Word vectors have components well below 1, and the gates halve them twice.
const INPUT_GAIN: f32 = 3.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gates {
    /// Reset, update and candidate gates (Cho et al. 2014). The reset is placed as in cuDNN.
    Gru,
    /// Input, forget, candidate and output gates.
    Lstm,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Forwards,
    Backwards,
}

#[derive(Debug)]
pub(crate) struct Rnn {
    gates: Gates,
    /// `[gates × hidden, inputs]`.
    input: Parameter,
    /// `[hidden, gates × hidden]`.
    state: Parameter,
    bias: Parameter,
}

impl Rnn {
    /// The gate that keeps the old state starts with a bias of one.
    pub(crate) fn new(
        name: &str,
        gates: Gates,
        [inputs, hidden]: [usize; 2],
        random: &mut Random,
        device: Device,
    ) -> Self {
        let width = hidden * if gates == Gates::Gru { 3 } else { 4 };
        let input = random.uniform(width * inputs, INPUT_GAIN / (inputs as f32).sqrt());
        let bias: Vec<f32> = (0..width).map(|unit| f32::from(unit / hidden == 1)).collect();
        let state = format!("{name}.state");
        Self {
            gates,
            input: Parameter::new(format!("{name}.input"), &input, &[width, inputs], device),
            state: Parameter::uniform(state, &[hidden, width], hidden, random, device),
            bias: Parameter::new(format!("{name}.bias"), &bias, &[width], device),
        }
    }

    pub(crate) fn parameters(&self) -> Vec<Parameter> {
        vec![self.input.clone(), self.state.clone(), self.bias.clone()]
    }

    /// What each token adds to the gates: `[tokens, inputs]` to `[tokens, gates × hidden]`.
    pub(crate) fn terms(&self, inputs: &Tensor) -> Tensor {
        inputs.linear(&self.input, Some(&*self.bias))
    }

    /// The output at each token, `[tokens, hidden]`, from zeros or from `start`
    /// `[sentences, hidden]`.
    pub(crate) fn run(
        &self,
        terms: &Tensor,
        lengths: &[usize],
        direction: Direction,
        start: Option<&Tensor>,
    ) -> Tensor {
        let firsts: Vec<usize> = starts(lengths).collect();
        // Longest first, so that a finished sentence drops off the end of the state.
        let mut order: Vec<usize> = (0..lengths.len()).collect();
        order.sort_by_key(|&sentence| Reverse(lengths[sentence]));
        let mut packed = Vec::new();
        let mut counts = Vec::new();
        for step in 0..lengths[order[0]] {
            let open = order.partition_point(|&sentence| lengths[sentence] > step);
            packed.extend(order[..open].iter().map(|&sentence| match direction {
                Direction::Forwards => firsts[sentence] + step,
                Direction::Backwards => firsts[sentence] + lengths[sentence] - 1 - step,
            }));
            counts.push(open as i64);
        }

        let mut memory =
            Tensor::zeros([counts[0], self.state.size()[0]], (terms.kind(), terms.device()));
        let mut output =
            start.map_or_else(|| memory.shallow_clone(), |start| rows_of(start, order));
        let mut outputs = Vec::new();
        let steps = rows_of(terms, packed.iter().copied()).split_with_sizes(&counts, 0);
        for (terms, open) in steps.iter().zip(counts) {
            if open < output.size()[0] {
                output = output.narrow(0, 0, open);
                memory = memory.narrow(0, 0, open);
            }
            match self.gates {
                Gates::Gru => output = self.gru_step(terms, &output),
                Gates::Lstm => (output, memory) = self.lstm_step(terms, &output, &memory),
            }
            outputs.push(output.shallow_clone());
        }
        reordered(&outputs, &packed)
    }

    pub(crate) fn gru_step(&self, terms: &Tensor, state: &Tensor) -> Tensor {
        let hidden = state.size()[1];
        let [new, old] = [terms, &state.mm(&self.state)]
            .map(|gates| gates.split_with_sizes([2 * hidden, hidden], 1));
        let [reset, keep] = halves(&(&new[0] + &old[0]).sigmoid(), 1);
        new[1].addcmul(&reset, &old[1]).tanh().lerp_tensor(state, &keep)
    }

    fn lstm_step(&self, terms: &Tensor, output: &Tensor, memory: &Tensor) -> (Tensor, Tensor) {
        let gates = terms.addmm(output, &self.state).chunk(4, 1);
        let memory = (memory * gates[1].sigmoid()).addcmul(&gates[0].sigmoid(), &gates[2].tanh());
        (gates[3].sigmoid() * memory.tanh(), memory)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_cells_agree_with_libtorch_on_each_sentence_in_either_direction() {
        let mut random = Random::new(1);
        let lengths = [2, 5, 1];
        let inputs = Tensor::from_slice(&random.normal(8 * 3, 1.0)).view([8, 3]);
        let start = Tensor::from_slice(&random.normal(3 * 4, 1.0)).view([3, 4]);
        for gates in [Gates::Gru, Gates::Lstm] {
            let rnn = Rnn::new("rnn", gates, [3, 4], &mut random, Device::Cpu);
            let weights =
                [rnn.input.copy(), rnn.state.tr(), rnn.bias.copy(), rnn.bias.zeros_like()];
            let reference = |words: &Tensor, start: Tensor| {
                let (words, start) = (words.unsqueeze(1), start.view([1, 1, 4]));
                let both = [start.copy(), start.zeros_like()];
                match gates {
                    Gates::Gru => words.gru(&start, &weights, true, 1, 0.0, false, false, false).0,
                    Gates::Lstm => words.lstm(&both, &weights, true, 1, 0.0, false, false, false).0,
                }
                .squeeze_dim(1)
            };
            let split = |rows: &Tensor| rows.split_with_sizes([2, 5, 1], 0);
            let [forwards, backwards] = [Direction::Forwards, Direction::Backwards]
                .map(|way| split(&rnn.run(&rnn.terms(&inputs), &lengths, way, Some(&start))));
            for (at, words) in split(&inputs).iter().enumerate() {
                let start = || start.get(at as i64);
                assert!(forwards[at].allclose(&reference(words, start()), 1e-5, 1e-5, false));
                let reversed = reference(&words.flip(0), start()).flip(0);
                assert!(backwards[at].allclose(&reversed, 1e-5, 1e-5, false));
            }
        }
    }
}
