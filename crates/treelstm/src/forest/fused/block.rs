//! The forward sweep and the reverse sweep over a few sentences, step by step.

use std::mem;

use compsem_tensor::kernels::{Rows, add, dot_product, padded};

use super::candidates::{Candidates, Choices, Scoring};
use super::cell::Family;
use super::projection::{InputGradients, ProjectionGradient, project};
use super::weights::Weights;
use super::{gated, tree_lstm};
use crate::forest::graph::{Graph, NodeId};
use crate::forest::layout::{Layout, Places, Step};

/// The place of the layer that reads a word. The layers of a left and a right child follow it.
pub(super) const WORD: usize = 0;
const CHILDREN: [usize; 2] = [1, 2];
const MOST_LAYERS: usize = 4;

/// A node and the gradient of its output.
pub(super) type Seed = (NodeId, Vec<f32>);

/// The numbers that all threads read: the cell, the scorer and the batch.
#[derive(Default)]
pub(super) struct Shared {
    pub(super) family: Family,
    pub(super) hidden_size: usize,
    pub(super) layers: Vec<Weights>,
    pub(super) norms: Vec<Vec<f32>>,
    pub(super) scoring: Option<Scoring>,
    /// The word vectors, `[tokens, input size]`.
    pub(super) inputs: Vec<f32>,
    /// Whether no later node and no reverse sweep will read a block's terms.
    pub(super) forgets_terms: bool,
}

/// What a sweep reads besides its block.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) shared: &'a Shared,
    pub(super) graph: &'a Graph,
    pub(super) places: &'a Places,
}

impl Context<'_> {
    fn read_word(self, leaf: NodeId, vector: &mut [f32]) {
        let start = self.graph.token(leaf) * vector.len();
        vector.copy_from_slice(&self.shared.inputs[start..][..vector.len()]);
    }
}

/// Buffers that a thread reuses for each block.
#[derive(Default)]
pub(super) struct Scratch {
    pub(super) candidates: Candidates,
    /// The inputs of a matrix product.
    pub(super) inputs: Rows,
    /// The room that blocks borrow for their terms when [`Shared::forgets_terms`] is set.
    terms: [Rows; MOST_LAYERS],
    /// Rows for a kernel to work in.
    pub(super) work: Rows,
    pub(super) gradients: Gradients,
}

#[derive(Default)]
pub(super) struct Gradients {
    pub(super) states: Rows,
    pub(super) totals: Vec<f32>,
    /// The gradients of the inputs of the latest matrix product.
    pub(super) inputs: InputGradients,
    pub(super) layers: [ProjectionGradient; MOST_LAYERS],
    pub(super) norms: Rows,
    pub(super) query: Rows,
}

impl Gradients {
    /// Clears the gradients that add up over blocks.
    pub(super) fn zero_totals(&mut self, shared: &Shared) {
        self.query.zero(1, padded(shared.hidden_size));
        self.norms.zero(shared.norms.len(), shared.hidden_size);
        for (gradient, weights) in self.layers.iter_mut().zip(&shared.layers) {
            gradient.weights.zero(weights.depth(), weights.width());
        }
    }

    /// Whether a gradient reaches the node in `row`. A gradient whose square underflows, as in a
    /// cold chart, counts as zero.
    #[inline(always)]
    pub(super) fn reach(&self, row: usize) -> bool {
        let state = self.states.row(row);
        let square = dot_product(state, state) + self.totals[row].powi(2);
        square >= f32::MIN_POSITIVE || square.is_nan()
    }
}

#[derive(Default)]
pub(super) struct Block {
    pub(super) layout: Layout,
    /// A row for each node: the output, and then the tree-LSTM's memory.
    pub(super) states: Rows,
    pub(super) choices: Choices,
    /// The products of each layer. Those of a word and of the gated cell's second layer have the
    /// same row as their node's state.
    pub(super) terms: [Rows; MOST_LAYERS],
    word_gradients: InputGradients,
}

impl Block {
    pub(super) fn reset(&mut self, shared: &Shared) {
        self.layout = Layout::default();
        let parts = if shared.family == Family::TreeLstm { 2 } else { 1 };
        self.states.reset(parts * padded(shared.hidden_size));
        self.choices.reset(self.states.width());
        self.reset_terms(shared);
    }

    fn reset_terms(&mut self, shared: &Shared) {
        for (terms, weights) in self.terms.iter_mut().zip(&shared.layers) {
            terms.reset(weights.width());
        }
    }

    /// Computes the nodes of `steps`, which are the layout's latest. Leaves come in the first call.
    pub(super) fn forward(&mut self, context: Context, scratch: &mut Scratch, steps: &[Step]) {
        if !context.shared.forgets_terms {
            return self.compute(context, scratch, steps);
        }
        mem::swap(&mut self.terms, &mut scratch.terms);
        self.reset_terms(context.shared);
        self.compute(context, scratch, steps);
        mem::swap(&mut self.terms, &mut scratch.terms);
    }

    fn compute(&mut self, context: Context, scratch: &mut Scratch, steps: &[Step]) {
        let Shared { family, layers, .. } = context.shared;
        self.states.resize(self.layout.nodes.len());
        for (layer, children) in CHILDREN.into_iter().zip(&self.layout.projected) {
            self.terms[layer].resize(children.len());
        }
        for step in steps {
            let Self { layout, states, terms, .. } = self;
            let inputs = &mut scratch.inputs;
            if step.splits == 0 {
                terms[WORD].resize(step.nodes.end);
                let read = |row, word: &mut [f32]| context.read_word(layout.nodes[row], word);
                project(&layers[WORD], step.nodes.clone(), &mut terms[WORD], inputs, read);
            }
            for (side, layer) in CHILDREN.into_iter().enumerate() {
                let rows = step.projections[side].clone();
                let read = read_output(states, &layout.projected[side]);
                project(&layers[layer], rows, &mut terms[layer], inputs, read);
            }
            match family {
                Family::TreeLstm => tree_lstm::forward(self, context, scratch, step),
                Family::Gated => gated::forward(self, context, scratch, step),
            }
        }
    }

    pub(super) fn backward(&mut self, context: Context, scratch: &mut Scratch, seeds: &[Seed]) {
        let Shared { family, layers, .. } = context.shared;
        let gradients = &mut scratch.gradients;
        gradients.states.zero(self.states.rows(), self.states.width());
        gradients.totals.clear();
        gradients.totals.resize(self.states.rows(), 0.0);
        for (node, gradient) in seeds {
            add(gradients.states.row_mut(context.places.row(*node)), gradient);
        }
        for (layer, weights) in layers.iter().enumerate() {
            gradients.layers[layer].start(weights, &self.terms[layer]);
        }

        for step in self.layout.steps.iter().rev() {
            match family {
                Family::TreeLstm => tree_lstm::backward(self, context, scratch, step),
                Family::Gated => gated::backward(self, context, scratch, step),
            }
            let Gradients { states, inputs, layers: gradients, .. } = &mut scratch.gradients;
            for (side, layer) in CHILDREN.into_iter().enumerate() {
                let rows = step.projections[side].clone();
                let children = &self.layout.projected[side];
                let read = read_output(&self.states, children);
                gradients[layer].pass_back(&layers[layer], rows, inputs, read);
                inputs.iter().for_each(|(row, input)| add(states.row_mut(children[row]), input));
            }
        }
        let gradients = &mut scratch.gradients.layers[..layers.len()];
        let leaves = 0..self.terms[WORD].rows();
        let read = |row, word: &mut [f32]| context.read_word(self.layout.nodes[row], word);
        gradients[WORD].pass_back(&layers[WORD], leaves, &mut self.word_gradients, read);
        gradients.iter_mut().for_each(ProjectionGradient::finish);
    }

    /// `total` is `[tokens of the batch, size]`.
    pub(super) fn add_word_gradients(&self, graph: &Graph, size: usize, total: &mut [f32]) {
        for (row, gradient) in self.word_gradients.iter() {
            add(&mut total[graph.token(self.layout.nodes[row]) * size..][..size], gradient);
        }
    }
}

/// Reads the output of the child behind a row of projections.
fn read_output(states: &Rows, children: &[usize]) -> impl Fn(usize, &mut [f32]) {
    |row, output| output.copy_from_slice(&states.row(children[row])[..output.len()])
}
