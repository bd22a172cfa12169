//! The matrix-vector recursive network (Socher et al. 2012).

use compsem_corpora::Tree;
use compsem_tensor::{Device, Parameter, Random, Tensor};
use compsem_treelstm::{Batch, Encoder, Encoding, Error, Pass, Sizes, WeightedTree};

use super::levels::compose;
use super::{Leaves, averaging};
use crate::{check_batch, training_bytes};

/// The rank of a word's UV, as in the paper.
const RANK: usize = 3;

/// Over a given tree, each node has a vector and a matrix that acts on its sibling's vector:
/// p = tanh(W [Ba; Ab] + b) and P = W_M [A; B].
///
/// A word's matrix is UV + diag(1 + d). Its row of the inputs is its vector followed by U, V and d.
#[derive(Debug)]
pub struct MatrixVector {
    leaves: Leaves,
    vector_weight: Parameter,
    bias: Parameter,
    matrix_weight: Parameter,
    sizes: Sizes,
}

impl MatrixVector {
    /// Draws the weights from `random`.
    pub fn new(sizes: Sizes, random: &mut Random, device: Device) -> Self {
        let size = sizes.hidden();
        Self {
            leaves: Leaves::new(sizes, random, device),
            vector_weight: averaging("compose.weight", size, random, device),
            bias: Parameter::new("compose.bias", &vec![0.0; size], &[size], device),
            matrix_weight: averaging("compose.matrices", size, random, device),
            sizes,
        }
    }

    /// How many values a word needs after its vector. Those values should start near zero.
    pub fn word_extras(hidden_size: usize) -> usize {
        (2 * RANK + 1) * hidden_size
    }
}

impl Encoder for MatrixVector {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        check_batch(batch, pass, self.sizes.input() + Self::word_extras(self.sizes.hidden()))?;
        let trees: Vec<Tree> = batch.trees()?.iter().map(Tree::binarised).collect();
        let size = self.sizes.hidden() as i64;
        let rank = RANK as i64;
        let widths = [self.sizes.input() as i64, size * rank, rank * size, size];
        let word = batch.inputs().split_with_sizes(widths, 1);
        let low_rank = word[1].reshape([-1, size, rank]).bmm(&word[2].reshape([-1, rank, size]));
        let matrices = low_rank + (&word[3] + 1.0).diag_embed(0, -2, -1);
        let leaves = Tensor::cat(&[self.leaves.forward(&word[0]), matrices.flatten(1, 2)], 1);

        let roots = compose(&trees, leaves, |children, _| {
            let parts = children.split_with_sizes([size, size * size], 2);
            let matrices = parts[1].reshape([-1, 2, size, size]);
            let acted = (&matrices * parts[0].flip(1).unsqueeze(2)).sum_dim_intlist(3, false, None);
            let vectors =
                acted.flip(1).flatten(1, 2).linear(&self.vector_weight, Some(&*self.bias));
            let matrices = self.matrix_weight.matmul(&matrices.flatten(1, 2));
            Tensor::cat(&[vectors.tanh(), matrices.flatten(1, 2)], 1)
        });
        let mut encoding = Encoding::new(roots.narrow(1, 0, size), None);
        encoding.trees = pass.trees.then(|| trees.into_iter().map(WeightedTree::certain).collect());
        Ok(encoding)
    }

    fn parameters(&self) -> Vec<Parameter> {
        let own = [&self.vector_weight, &self.bias, &self.matrix_weight];
        self.leaves.parameters().into_iter().chain(own.map(Parameter::clone)).collect()
    }

    fn output_size(&self) -> usize {
        self.sizes.hidden()
    }

    fn memory(&self, length: usize) -> usize {
        training_bytes(length * 4 * self.sizes.hidden().pow(2))
    }
}
