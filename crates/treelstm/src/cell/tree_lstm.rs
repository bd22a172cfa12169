//! The binary tree-LSTM (eq. 6.2).

use compsem_tensor::{Device, Parameter, Random, Tensor};

use super::{Cell, Side, State};
use crate::forest::{Family, FusedCell, Gates, Layer, Spare};

/// The number of gates: input, left forget, right forget, update and output, in that order.
pub(crate) const GATES: usize = 5;

/// Gates halve a word's signal twice before it leaves its node, and again at each level. Without
/// this gain a sentence vector starts near zero, and the head's products of two nearer still.
const WORD_GAIN: f32 = 4.0;

/// The matrix that takes a word vector to the gates of a cell.
pub(crate) fn word_matrix(
    name: &str,
    shape: [usize; 2],
    inputs: usize,
    random: &mut Random,
    device: Device,
) -> Parameter {
    let values = random.uniform(shape[0] * shape[1], WORD_GAIN / (inputs as f32).sqrt());
    Parameter::new(name, &values, &shape, device)
}

/// The binary tree-LSTM of eq. 6.2.
///
/// The matrices are stored transposed, as `[inputs, 5 × hidden]`.
#[derive(Debug)]
pub struct TreeLstm {
    /// W, U and V.
    pub(super) matrices: [Parameter; 3],
    pub(super) bias: Parameter,
    spare: Spare,
}

impl TreeLstm {
    /// Draws U and V uniformly from ±1/√(their inputs), and W from four times that. The forget
    /// gates' bias starts at one, as the LSTM's does (§7.1.1).
    ///
    /// # Panics
    /// If either size is zero.
    pub fn new(input_size: usize, hidden_size: usize, random: &mut Random, device: Device) -> Self {
        assert!(input_size > 0 && hidden_size > 0, "a cell needs inputs and hidden units");
        let width = GATES * hidden_size;
        let word = word_matrix("cell.word", [input_size, width], input_size, random, device);
        let [left, right] = ["cell.left", "cell.right"].map(|name| {
            Parameter::uniform(name, &[hidden_size, width], hidden_size, random, device)
        });
        let bias = [0.0, 1.0, 1.0, 0.0, 0.0].map(|bias| vec![bias; hidden_size]).concat();
        let bias = Parameter::new("cell.bias", &bias, &[width], device);
        Self { matrices: [word, left, right], bias, spare: Spare::default() }
    }
}

impl Cell for TreeLstm {
    fn input_size(&self) -> usize {
        self.matrices[0].size()[0] as usize
    }

    fn hidden_size(&self) -> usize {
        self.bias.numel() / GATES
    }

    /// `cell.word` (W), `cell.left` (U), `cell.right` (V) and `cell.bias` (b).
    fn parameters(&self) -> Vec<Parameter> {
        self.matrices.iter().chain([&self.bias]).cloned().collect()
    }

    fn leaves(&self, inputs: &Tensor) -> State {
        activate(&self.bias.addmm(inputs, &self.matrices[0]), None, Tensor::tanh)
    }

    fn project(&self, side: Side, output: &Tensor) -> Tensor {
        match side {
            Side::Left => self.bias.addmm(output, &self.matrices[1]),
            Side::Right => output.mm(&self.matrices[2]),
        }
    }

    fn join(&self, gates: &Tensor, left_memory: &Tensor, right_memory: &Tensor) -> State {
        activate(gates, Some([left_memory, right_memory]), Tensor::tanh)
    }

    fn fused(&self) -> Option<FusedCell<'_>> {
        let layer = |matrix: &Parameter, bias: Option<&Parameter>, gates| Layer {
            matrix: matrix.clone(),
            has_output_rows: false,
            bias: bias.cloned(),
            gates,
        };
        let [word, left, right] = &self.matrices;
        // A branch takes the bias with its left child's term.
        let layers = vec![
            layer(word, Some(&self.bias), Gates::TREE_LSTM_LEAF),
            layer(left, Some(&self.bias), Gates::TREE_LSTM),
            layer(right, None, Gates::TREE_LSTM),
        ];
        Some(FusedCell {
            family: Family::TreeLstm,
            hidden_size: self.hidden_size(),
            layers,
            norms: Vec::new(),
            spare: &self.spare,
        })
    }
}

/// The gate functions. A leaf has no `children`'s memory to keep.
pub(super) fn activate(
    gates: &Tensor,
    children: Option<[&Tensor; 2]>,
    squash: impl Fn(&Tensor) -> Tensor,
) -> State {
    let [input, keep_left, keep_right, update, output]: [Tensor; GATES] =
        gates.chunk(GATES as i64, -1).try_into().expect("the width is a multiple of the gates");
    let mut memory = update.tanh() * input.sigmoid();
    if let Some([left, right]) = children {
        memory = left * keep_left.sigmoid() + right * keep_right.sigmoid() + memory;
    }
    State { output: output.sigmoid() * squash(&memory), memory }
}
