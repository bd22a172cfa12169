//! One layer of the Transformer's encoder (Vaswani et al. 2017), with BERT's names for its weights.

mod fused;

use compsem_tensor::kernels::transformer::Dropout;
use compsem_tensor::{Tensor, masked};
pub(crate) use fused::Workspace;

use super::Padding;

/// Gives the tensor with a name and a shape: from a checkpoint, or newly drawn.
pub(crate) type Weights<'a, E> = &'a mut dyn FnMut(&str, &[usize]) -> Result<Tensor, E>;

#[derive(Debug, Clone, Copy)]
pub(crate) struct BlockShape {
    pub(crate) size: usize,
    pub(crate) heads: usize,
    pub(crate) inner_size: usize,
    pub(crate) norm_epsilon: f64,
    pub(crate) activation: fn(&Tensor) -> Tensor,
}

/// The masks of a layer's attention weights, and of its two sublayers' outputs.
pub(crate) type Masks = [Dropout; 3];

#[derive(Debug)]
struct Affine {
    weight: Tensor,
    bias: Tensor,
}

impl Affine {
    fn new<E>(name: &str, shape: &[usize], weights: Weights<E>) -> Result<Self, E> {
        let weight = weights(&format!("{name}.weight"), shape)?;
        Ok(Self { weight, bias: weights(&format!("{name}.bias"), &shape[..1])? })
    }

    fn forward(&self, rows: &Tensor) -> Tensor {
        rows.linear(&self.weight, Some(&self.bias))
    }
}

/// Layer normalisation (Ba et al. 2016).
#[derive(Debug)]
pub(crate) struct Norm {
    scale: Affine,
    epsilon: f64,
}

impl Norm {
    pub(crate) fn new<E>(name: &str, shape: BlockShape, weights: Weights<E>) -> Result<Self, E> {
        let scale = Affine::new(&format!("{name}.LayerNorm"), &[shape.size], weights)?;
        Ok(Self { scale, epsilon: shape.norm_epsilon })
    }

    pub(crate) fn forward(&self, rows: &Tensor) -> Tensor {
        let Affine { weight, bias } = &self.scale;
        rows.layer_norm(weight.size(), Some(weight), Some(bias), self.epsilon, false)
    }
}

#[derive(Debug)]
pub(crate) struct Block {
    shape: BlockShape,
    /// The maps to queries, keys and values.
    projections: [Affine; 3],
    merge: Affine,
    attention_norm: Norm,
    widen: Affine,
    narrow: Affine,
    output_norm: Norm,
}

impl Block {
    pub(crate) fn new<E>(name: &str, shape: BlockShape, weights: Weights<E>) -> Result<Self, E> {
        let BlockShape { size, inner_size, .. } = shape;
        let mut affine =
            |part, shape: [usize; 2]| Affine::new(&format!("{name}.{part}"), &shape, weights);
        Ok(Self {
            shape,
            projections: [
                affine("attention.self.query", [size, size])?,
                affine("attention.self.key", [size, size])?,
                affine("attention.self.value", [size, size])?,
            ],
            merge: affine("attention.output.dense", [size, size])?,
            widen: affine("intermediate.dense", [inner_size, size])?,
            narrow: affine("output.dense", [size, inner_size])?,
            attention_norm: Norm::new(&format!("{name}.attention.output"), shape, weights)?,
            output_norm: Norm::new(&format!("{name}.output"), shape, weights)?,
        })
    }

    /// Maps states `[tokens, size]` to the next states and the attention `[sentences, heads, longest,
    /// longest]`. A head whose entry in `switches` `[heads, 1, 1]` is zero attends evenly.
    pub(crate) fn forward(
        &self,
        states: &Tensor,
        padding: &Padding,
        switches: Option<&Tensor>,
    ) -> (Tensor, Tensor) {
        self.forward_with(Masks::default(), states, padding, switches)
    }

    /// As [`forward`](Self::forward), with dropout.
    pub(crate) fn forward_with(
        &self,
        [weights_mask, merge_mask, change_mask]: Masks,
        states: &Tensor,
        padding: &Padding,
        switches: Option<&Tensor>,
    ) -> (Tensor, Tensor) {
        let BlockShape { size, heads, activation, .. } = self.shape;
        let [queries, keys, values] = self.projections.each_ref().map(|projection| {
            let block = padding.pad(&projection.forward(states), 0.0);
            block.unflatten(2, [heads as i64, -1]).transpose(1, 2)
        });
        let mut scores = queries.matmul(&keys.transpose(2, 3)) / ((size / heads) as f64).sqrt();
        if let Some(switches) = switches {
            scores *= switches;
        }
        let attention = (scores + padding.key_mask(f64::NEG_INFINITY)).softmax(-1, None);
        let attention = masked(attention, weights_mask);
        let mixed = padding.unpad(&attention.matmul(&values).transpose(1, 2));
        let merged = masked(self.merge.forward(&mixed), merge_mask);
        let states = self.attention_norm.forward(&(merged + states));
        let change = self.narrow.forward(&activation(&self.widen.forward(&states)));
        (self.output_norm.forward(&(masked(change, change_mask) + states)), attention)
    }
}
