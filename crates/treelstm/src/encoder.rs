//! What every sentence encoder offers.

use compsem_corpora::Tree;
use compsem_tensor::{Parameter, Tensor};

use crate::{Backend, Batch, Error, Forest};

/// A trainable function from the word vectors of sentences to sentence vectors.
pub trait Encoder {
    /// Encodes each sentence. A sentence's result does not depend on the rest of the batch.
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error>;

    /// Everything that training changes.
    fn parameters(&self) -> Vec<Parameter>;

    /// The length of a sentence vector.
    fn output_size(&self) -> usize;

    /// The back end it runs on.
    fn backend(&self) -> Backend;

    /// About how many bytes it takes to train on a sentence of `length` tokens.
    fn memory(&self, length: usize) -> usize;
}

/// The circumstances of one call of [`Encoder::encode`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Pass {
    /// How far training has come, with fractions. Schedules such as annealing read it.
    pub epochs_done: f64,
    /// Whether to fill [`Encoding::nodes`].
    pub nodes: bool,
    /// Whether to fill [`Encoding::trees`].
    pub trees: bool,
}

/// A tree with the weight that the parser gave to each of its decisions (Figure 8.2).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct WeightedTree {
    /// The tree.
    pub tree: Tree,
    /// For each of [`Tree::spans`], the share of its split among all splits of the span.
    pub weights: Vec<f32>,
}

impl WeightedTree {
    /// Pairs a tree with one weight for each of its spans.
    ///
    /// # Panics
    /// If the counts differ.
    pub fn new(tree: Tree, weights: Vec<f32>) -> Self {
        assert_eq!(tree.spans().len(), weights.len(), "one weight for each span");
        Self { tree, weights }
    }
}

/// What an encoder makes of a batch.
pub struct Encoding<'a> {
    /// The sentence vectors, `[sentences, output size]`.
    pub roots: Tensor,
    /// For each sentence, the outputs of all its nodes, `[nodes, output size]`, if asked for.
    pub nodes: Option<Vec<Tensor>>,
    /// Each sentence's best tree, if asked for.
    pub trees: Option<Vec<WeightedTree>>,
    /// A loss of the encoder's own, which [`backward`](Self::backward) adds to the task's.
    pub auxiliary_loss: Option<Tensor>,
    forest: Option<Forest<'a>>,
}

impl<'a> Encoding<'a> {
    /// Wraps sentence vectors, with the forest that they came from if there is one.
    pub fn new(roots: Tensor, forest: Option<Forest<'a>>) -> Self {
        Self { roots, nodes: None, trees: None, auxiliary_loss: None, forest }
    }

    /// Adds the gradient of `loss` to every parameter and input below it.
    ///
    /// Use this in place of `loss.backward()`, which stops short of a fused forest.
    pub fn backward(self, loss: &Tensor) {
        let loss =
            self.auxiliary_loss.map_or_else(|| loss.shallow_clone(), |auxiliary| loss + auxiliary);
        match self.forest {
            Some(forest) => forest.backward(&loss),
            None => loss.backward(),
        }
    }
}
