//! The tree-LSTM with layer normalisation (§7.4; Ba et al. 2016).

use compsem_tensor::{Device, LayerNorm, Parameter, Random, Tensor};

use super::tree_lstm::activate;
use super::{Cell, GATES, Side, State, TreeLstm};
use crate::Sizes;

/// Each gate's input is normalised, and so is the memory on its way to the output. The bias is
/// added afterwards, or normalising would take away the forget gates' head start.
#[derive(Debug)]
pub(super) struct Normalised {
    plain: TreeLstm,
    gain: Parameter,
    memory: LayerNorm,
}

impl Normalised {
    pub(super) fn new(sizes: Sizes, random: &mut Random, device: Device) -> Self {
        let hidden = sizes.hidden();
        let width = GATES * hidden;
        let plain = TreeLstm::new(sizes.input(), hidden, random, device);
        let gain = Parameter::new("cell.gain", &vec![1.0; width], &[width], device);
        Self { plain, gain, memory: LayerNorm::new("cell.memory_norm", hidden, device) }
    }

    fn activate(&self, terms: &Tensor, children: Option<[&Tensor; 2]>) -> State {
        let by_gate = terms.view([-1, GATES as i64, self.hidden_size() as i64]);
        let normal = LayerNorm::standardise(&by_gate).view_as(terms);
        let gates = self.plain.bias.addcmul(&normal, &self.gain);
        activate(&gates, children, |memory| self.memory.forward(memory).tanh())
    }
}

impl Cell for Normalised {
    fn input_size(&self) -> usize {
        self.plain.input_size()
    }

    fn hidden_size(&self) -> usize {
        self.plain.hidden_size()
    }

    fn parameters(&self) -> Vec<Parameter> {
        [self.plain.parameters(), vec![self.gain.clone()], self.memory.parameters()].concat()
    }

    fn leaves(&self, inputs: &Tensor) -> State {
        self.activate(&inputs.mm(&self.plain.matrices[0]), None)
    }

    fn project(&self, side: Side, output: &Tensor) -> Tensor {
        output.mm(&self.plain.matrices[if side == Side::Left { 1 } else { 2 }])
    }

    fn join(&self, gates: &Tensor, left_memory: &Tensor, right_memory: &Tensor) -> State {
        self.activate(gates, Some([left_memory, right_memory]))
    }
}
