//! What the fused back end needs to know about a cell.

use compsem_tensor::{Linear, Parameter, Tensor, to_vec};

use super::Spare;
use super::weights::Gates;

/// The cells that have kernels.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Family {
    #[default]
    TreeLstm,
    Gated,
}

/// A built-in cell, as the fused back end sees it.
pub struct FusedCell<'a> {
    pub(crate) family: Family,
    pub(crate) hidden_size: usize,
    /// The layers of a word, a left child and a right child, and then the gated cell's second one.
    pub(crate) layers: Vec<Layer>,
    /// The gain and the bias of each layer normalisation.
    pub(crate) norms: Vec<Parameter>,
    pub(crate) spare: &'a Spare,
}

/// An affine map.
pub(crate) struct Layer {
    pub(crate) matrix: Parameter,
    /// Whether the matrix is stored as `[outputs, inputs]`, and not the other way round.
    pub(crate) has_output_rows: bool,
    pub(crate) bias: Option<Parameter>,
    pub(crate) gates: Gates,
}

impl Layer {
    pub(crate) fn of_linear(linear: &Linear, gates: Gates) -> Self {
        let [matrix, bias] = linear.parameters().try_into().expect("a weight and a bias");
        Self { matrix, has_output_rows: true, bias: Some(bias), gates }
    }

    /// A view of the matrix, or of its gradient, as `[inputs, outputs]`.
    fn by_inputs(&self, matrix: &Tensor) -> Tensor {
        if self.has_output_rows { matrix.detach().tr() } else { matrix.detach() }
    }

    /// The matrix as `[inputs, outputs]`, and its number of inputs.
    pub(super) fn values(&self) -> (Vec<f32>, usize) {
        let matrix = self.by_inputs(&self.matrix);
        (to_vec(&matrix), matrix.size()[0] as usize)
    }

    /// `gradient` has a row for each input, and then one for the bias if there is one.
    pub(super) fn add_gradient(&self, gradient: &[f32]) {
        let (of_matrix, of_bias) = gradient.split_at(self.matrix.numel());
        let mut total = self.by_inputs(&self.matrix.grad());
        total += Tensor::from_slice(of_matrix).view_as(&total);
        if let Some(bias) = &self.bias {
            bias.add_gradient(of_bias);
        }
    }
}
