//! The tree-LSTM over a tree that is settled before it runs.

use compsem_corpora::Tree;
use compsem_tensor::{Parameter, Random, to_vec};

use crate::{Backend, Batch, Cell, Encoder, Encoding, Error, Forest, Pass, WeightedTree};

/// Where a [`FixedTree`] gets its trees.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TreeShape {
    /// [`Tree::left_branching`].
    Left,
    /// [`Tree::right_branching`].
    Right,
    /// [`Tree::balanced`].
    Balanced,
    /// Uniformly chosen merges: new ones at each training step, and afterwards the same for a
    /// sentence every time.
    Random,
    /// The batch's own, binarised: the supervised tree-LSTM.
    Given,
}

/// The tree-LSTM baselines of §7.1.1.
#[derive(Debug)]
pub struct FixedTree {
    cell: Box<dyn Cell>,
    shape: TreeShape,
    backend: Backend,
}

impl FixedTree {
    /// Composes with `cell` over trees of one `shape`.
    pub fn new(cell: Box<dyn Cell>, shape: TreeShape, backend: Backend) -> Self {
        Self { cell, shape, backend }
    }

    fn trees(&self, batch: &Batch, pass: &Pass) -> Result<Vec<Tree>, Error> {
        let each = |shape: fn(usize) -> Tree| batch.lengths().iter().copied().map(shape).collect();
        Ok(match self.shape {
            TreeShape::Left => each(Tree::left_branching),
            TreeShape::Right => each(Tree::right_branching),
            TreeShape::Balanced => each(Tree::balanced),
            TreeShape::Random => random_trees(batch, pass.training.unwrap_or(0)),
            TreeShape::Given => batch.trees()?.iter().map(Tree::binarised).collect(),
        })
    }
}

/// A sentence's word vectors pick its stream of numbers, so its place in the batch does not matter.
fn random_trees(batch: &Batch, seed: u64) -> Vec<Tree> {
    let words = to_vec(&batch.inputs().select(1, 0));
    let tree = |words: &[f32]| {
        let stream =
            words.iter().fold(0_u64, |hash, word| hash.rotate_left(7) ^ u64::from(word.to_bits()));
        let mut random = Random::with_stream(seed, stream);
        Tree::by_merging(words.len(), |pairs| random.below(pairs))
    };
    batch.sentences().map(|tokens| tree(&words[tokens])).collect()
}

impl Encoder for FixedTree {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        let mut forest = Forest::new(batch, &*self.cell, self.backend)?;
        let trees = self.trees(batch, pass)?;
        let grown: Vec<_> =
            trees.iter().enumerate().map(|(sentence, tree)| forest.grow(sentence, tree)).collect();
        let roots: Vec<_> = grown.iter().map(|nodes| nodes[nodes.len() - 1]).collect();
        let roots = forest.states(&roots);
        let nodes = pass.nodes.then(|| grown.iter().map(|nodes| forest.states(nodes)).collect());

        let mut encoding = Encoding::new(roots, Some(forest));
        encoding.nodes = nodes;
        encoding.trees = pass.trees.then(|| trees.into_iter().map(WeightedTree::certain).collect());
        Ok(encoding)
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.cell.parameters()
    }

    fn output_size(&self) -> usize {
        self.cell.hidden_size()
    }

    fn backend(&self) -> Backend {
        self.backend
    }
}
