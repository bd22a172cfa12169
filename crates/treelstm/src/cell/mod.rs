//! Composition functions.

mod gated;
mod normalised;
mod tree_lstm;

use std::fmt::Debug;

use compsem_tensor::{Device, Parameter, Random, Tensor};
use gated::Gated;
use normalised::Normalised;
use serde::{Deserialize, Serialize};
pub use tree_lstm::TreeLstm;
pub(crate) use tree_lstm::{GATES, word_matrix};

use crate::{FusedCell, Sizes};

/// The states of some nodes, each `[nodes, hidden]`.
#[derive(Debug)]
pub struct State {
    /// The output, `h`.
    pub output: Tensor,
    /// The memory cell, `c`.
    pub memory: Tensor,
}

/// Which child a node is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The child that comes first in the sentence.
    Left,
    /// The child that comes second.
    Right,
}

/// A binary composition function whose first layer is a sum of one term for each child.
///
/// That lets a node be projected once, however many parents it has.
pub trait Cell: Debug {
    /// The length of a word vector.
    fn input_size(&self) -> usize;

    /// The length of a node's output.
    fn hidden_size(&self) -> usize;

    /// Everything that training changes.
    fn parameters(&self) -> Vec<Parameter>;

    /// The states of leaves, from word vectors `[nodes, input size]`.
    fn leaves(&self, inputs: &Tensor) -> State;

    /// A child's term of the first layer, from its output `[nodes, hidden]`.
    fn project(&self, side: Side, output: &Tensor) -> Tensor;

    /// The states of parents, from the sum of their children's terms and their memory cells.
    fn join(&self, gates: &Tensor, left_memory: &Tensor, right_memory: &Tensor) -> State;

    /// This cell as the fused back end sees it, if it is one of the two that have kernels.
    fn fused(&self) -> Option<FusedCell<'_>> {
        None
    }
}

/// Makes a cell of the given sizes, with weights drawn from the generator. Parsers take their cell
/// in this form, so it may be [built in](CellKind::constructor) or your own.
pub type NewCell = fn(Sizes, &mut Random, Device) -> Box<dyn Cell>;

/// The cells that are built in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CellKind {
    /// The binary tree-LSTM (eq. 6.2). Only this cell fills a chart on the fused back end.
    #[default]
    TreeLstm,
    /// The tree-LSTM with layer normalisation of each gate and of the memory (Ba et al. 2016).
    LayerNorm,
    /// The gated recursive cell (Ray Chowdhury and Caragea 2023).
    Gated,
}

impl CellKind {
    /// The function that makes a cell of this kind.
    pub fn constructor(self) -> NewCell {
        match self {
            Self::TreeLstm => |sizes, random, device| {
                Box::new(TreeLstm::new(sizes.input(), sizes.hidden(), random, device))
            },
            Self::LayerNorm => {
                |sizes, random, device| Box::new(Normalised::new(sizes, random, device))
            }
            Self::Gated => |sizes, random, device| Box::new(Gated::new(sizes, random, device)),
        }
    }
}
