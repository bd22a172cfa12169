//! What every sentence encoder offers.

use compsem_corpora::Tree;
use compsem_tensor::{Parameter, Tensor, check_range};
use serde::{Deserialize, Serialize};

use crate::{Backend, Batch, Error, Forest};

/// The lengths of an encoder's word vectors and of its states.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sizes {
    input: usize,
    hidden: usize,
}

impl Sizes {
    /// Refuses a size of zero.
    pub fn new(input: usize, hidden: usize) -> Result<Self, Error> {
        check_range("the input size", input, 1..)?;
        check_range("the hidden size", hidden, 1..)?;
        Ok(Self { input, hidden })
    }

    /// The length of a word vector.
    pub fn input(self) -> usize {
        self.input
    }

    /// The length of a node's state, and so of a sentence vector.
    pub fn hidden(self) -> usize {
        self.hidden
    }
}

/// A trainable function from the word vectors of sentences to sentence vectors.
pub trait Encoder {
    /// Encodes each sentence. A sentence's result does not depend on the rest of the batch.
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error>;

    /// Everything that training changes.
    fn parameters(&self) -> Vec<Parameter>;

    /// The length of a sentence vector.
    fn output_size(&self) -> usize;

    /// The back end that the encoder runs on.
    fn backend(&self) -> Backend {
        Backend::Libtorch
    }

    /// About how many bytes it takes to train on a sentence of `length` tokens. The default
    /// suits an encoder that computes one binary tree.
    fn memory(&self, length: usize) -> usize {
        self.backend().node_memory(2 * length, self.output_size())
    }

    /// About how many bytes it takes to train on one sentence with no others beside it, or only to
    /// encode it. A sentence is refused if these do not fit, so the figure should not be generous.
    fn memory_alone(&self, length: usize, is_training: bool) -> usize {
        // Gradients take about as much as the values.
        if is_training { self.memory(length) } else { self.memory(length) / 2 }
    }
}

/// The circumstances of one call of [`Encoder::encode`].
#[derive(Debug, Clone, Default)]
pub struct Pass {
    /// How far training has come, with fractions. Schedules such as annealing read it.
    pub epochs_done: f64,
    /// While training, the seed of this pass's random choices. Without it the encoder is being
    /// evaluated, and takes its best choices.
    pub training: Option<u64>,
    /// Whether to fill [`Encoding::nodes`].
    pub nodes: bool,
    /// Whether to fill [`Encoding::trees`], if the encoder has constituency trees.
    pub trees: bool,
}

/// A tree with the weight that the parser gave to each of its decisions (Figure 8.2).
#[derive(Debug, Clone, PartialEq)]
pub struct WeightedTree {
    /// The tree.
    pub tree: Tree,
    /// For each of [`Tree::spans`], the softmax weight of the choice that made it.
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

    /// A tree that was given and not chosen, so every weight is one.
    pub fn certain(tree: Tree) -> Self {
        Self { weights: vec![1.0; tree.spans().len()], tree }
    }
}

/// How many times a beam search ran the cell (§8.2.1).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NodeCounts {
    /// The actual count, with equal subtrees shared.
    pub computed: usize,
    /// The count if every element of the beam had a stack of its own: one for each of its actions.
    pub naive: usize,
}

impl std::ops::Add for NodeCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { computed: self.computed + other.computed, naive: self.naive + other.naive }
    }
}

impl NodeCounts {
    /// The share of the naive count that was not computed.
    pub fn saving(self) -> f64 {
        1.0 - self.computed as f64 / self.naive as f64
    }
}

/// What an encoder makes of a batch.
pub struct Encoding<'a> {
    /// The sentence vectors, `[sentences, output size]`.
    pub roots: Tensor,
    /// For each sentence, the outputs of all its nodes, `[nodes, output size]`, if asked for: one
    /// for each token, and then one for each span of its tree or chart.
    pub nodes: Option<Vec<Tensor>>,
    /// Each sentence's best tree, if asked for.
    pub trees: Option<Vec<WeightedTree>>,
    /// A mean loss of the encoder's own, which [`backward`](Self::backward) adds to the task's.
    pub auxiliary_loss: Option<Tensor>,
    /// If the trees were sampled for REINFORCE, the log-probability of each, `[sentences]`.
    pub log_probabilities: Option<Tensor>,
    /// The work of a beam search.
    pub node_counts: Option<NodeCounts>,
    /// Differentiates a loss, if autograd alone would stop short.
    sweep: Option<Sweep<'a>>,
}

type Sweep<'a> = Box<dyn FnOnce(&Tensor) + 'a>;

impl<'a> Encoding<'a> {
    /// Wraps sentence vectors, with the forest that they came from if there is one.
    pub fn new(roots: Tensor, forest: Option<Forest<'a>>) -> Self {
        Self {
            roots,
            nodes: None,
            trees: None,
            auxiliary_loss: None,
            log_probabilities: None,
            node_counts: None,
            sweep: forest.map(|forest| Box::new(|loss: &Tensor| forest.backward(loss)) as Sweep),
        }
    }

    /// Wraps sentence vectors that were computed outside autograd. `sweep` is given the loss, and
    /// must carry its gradient to the encoder's parameters and inputs.
    pub fn with_sweep(roots: Tensor, sweep: impl FnOnce(&Tensor) + 'a) -> Self {
        Self { sweep: Some(Box::new(sweep)), ..Self::new(roots, None) }
    }

    /// Adds the gradient of `loss` to every parameter and input below it.
    ///
    /// Use this in place of `loss.backward()`, which stops short of a fused forest. If a gradient
    /// has stopped there, the cell's next forest fails with [`Error::LostGradient`], and dropping
    /// the cell panics.
    pub fn backward(self, loss: &Tensor) {
        let loss =
            self.auxiliary_loss.map_or_else(|| loss.shallow_clone(), |auxiliary| loss + auxiliary);
        match self.sweep {
            Some(sweep) => sweep(&loss),
            None => loss.backward(),
        }
    }
}
