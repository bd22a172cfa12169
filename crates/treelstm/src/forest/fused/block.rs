//! The forward sweep and the reverse sweep over a few sentences.

use compsem_tensor::kernels::{Rows, Simd, WithSimd, add, dispatch, dot, padded, vectors};

use super::candidates::{Candidates, Scoring};
use super::gates;
use super::projection::{Projection, ProjectionGradient};
use super::weights::Weights;
use crate::forest::Choice;
use crate::forest::graph::{Graph, NodeId};
use crate::forest::layout::{Layout, Places, Step};

/// A node and the gradient of its output.
pub(super) type Seed = (NodeId, Vec<f32>);

/// What all threads read.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) graph: &'a Graph,
    pub(super) weights: &'a [Weights; 3],
    pub(super) scoring: Option<&'a Scoring>,
}

/// Buffers that a thread reuses for each block. All but `candidates` hold gradients.
#[derive(Default)]
pub(super) struct Scratch {
    candidates: Candidates,
    states: Rows,
    totals: Vec<f32>,
    candidate: Rows,
    children: Rows,
    pub(super) projections: [ProjectionGradient; 3],
    pub(super) query: Rows,
}

impl Scratch {
    /// Clears the gradients that add up over blocks.
    pub(super) fn zero_totals(&mut self, weights: &[Weights; 3]) {
        self.query.zero(1, padded(weights[0].hidden_size()));
        for (gradient, weights) in self.projections.iter_mut().zip(weights) {
            gradient.weights.zero(weights.depth(), weights.width());
        }
    }
}

#[derive(Default)]
pub(super) struct Block {
    layout: Layout,
    /// A row for each node: the output, then the memory.
    pub(super) states: Rows,
    pub(super) choices: Vec<Choice>,
    /// The score of each node's subtree. Zero unless the mixing is additive.
    totals: Vec<f32>,
    /// The products with W, U and V. A leaf has the same row in the first as in `states`.
    projections: [Projection; 3],
    input_size: usize,
    input_gradient: Rows,
}

impl Block {
    pub(super) fn reset(&mut self, weights: &[Weights; 3]) {
        self.layout = Layout::default();
        self.input_size = weights[0].inputs();
        self.totals.clear();
        self.states.reset(2 * padded(weights[0].hidden_size()));
        for (projection, weights) in self.projections.iter_mut().zip(weights) {
            projection.reset(weights);
        }
    }

    /// Computes the `fresh` nodes. Leaves, which come in the first call, need the batch's `inputs`.
    pub(super) fn forward(
        &mut self,
        context: Context,
        places: &mut Places,
        scratch: &mut Scratch,
        inputs: &[f32],
        fresh: Vec<NodeId>,
    ) {
        let steps = self.layout.extend(context.graph, places, fresh);
        self.states.resize(self.layout.nodes.len());
        self.totals.resize(self.layout.nodes.len(), 0.0);
        self.choices.resize(self.layout.nodes.len(), Choice::ONLY);
        for (projection, children) in self.projections[1..].iter_mut().zip(&self.layout.projected) {
            projection.resize(children.len());
        }
        for step in steps {
            let step = self.layout.steps[step].clone();
            if step.splits == 0 {
                let words =
                    self.layout.nodes.iter().map(|leaf| &inputs[leaf.index() * self.input_size..]);
                self.projections[0].resize(step.nodes.len());
                self.projections[0].forward(&context.weights[0], step.nodes.clone(), words);
            }
            for (side, rows) in step.projections.iter().enumerate() {
                let children = &self.layout.projected[side][rows.clone()];
                let states = children.iter().map(|&row| self.states.row(row));
                let weights = &context.weights[1 + side];
                self.projections[1 + side].forward(weights, rows.clone(), states);
            }
            dispatch(Sweep::<false> { block: self, context, places, scratch, step: &step });
        }
    }

    pub(super) fn backward(
        &mut self,
        context: Context,
        places: &Places,
        scratch: &mut Scratch,
        seeds: &[Seed],
    ) {
        scratch.states.zero(self.states.rows(), self.states.width());
        scratch.totals.clear();
        scratch.totals.resize(self.totals.len(), 0.0);
        scratch.candidate.reshape(1, self.states.width());
        for (node, gradient) in seeds {
            add(scratch.states.row_mut(places.row(*node)), gradient);
        }
        for (gradient, projection) in scratch.projections.iter_mut().zip(&self.projections) {
            gradient.start(projection);
        }
        for step in (0..self.layout.steps.len()).rev() {
            let step = self.layout.steps[step].clone();
            dispatch(Sweep::<true> { block: self, context, places, scratch, step: &step });
            for (side, rows) in step.projections.iter().enumerate() {
                let weights = &context.weights[1 + side];
                scratch.projections[1 + side].to_inputs(
                    weights,
                    rows.clone(),
                    &mut scratch.children,
                );
                for (at, &child) in self.layout.projected[side][rows.clone()].iter().enumerate() {
                    add(scratch.states.row_mut(child), scratch.children.row(at));
                }
            }
            if step.splits == 0 {
                let weights = &context.weights[0];
                scratch.projections[0].to_inputs(weights, step.nodes, &mut self.input_gradient);
            }
        }
        for (gradient, projection) in scratch.projections.iter_mut().zip(&self.projections) {
            gradient.finish(projection);
        }
    }

    /// `total` is `[tokens of the batch, input size]`.
    pub(super) fn add_input_gradient(&self, total: &mut [f32]) {
        for (row, leaf) in self.layout.nodes[..self.input_gradient.rows()].iter().enumerate() {
            let token = &mut total[leaf.index() * self.input_size..][..self.input_size];
            add(token, self.input_gradient.row(row));
        }
    }
}

/// The nodes of one step, compiled for each instruction set.
struct Sweep<'a, const BACKWARD: bool> {
    block: &'a mut Block,
    context: Context<'a>,
    places: &'a Places,
    scratch: &'a mut Scratch,
    step: &'a Step,
}

impl<const BACKWARD: bool> WithSimd for Sweep<'_, BACKWARD> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        self.scratch.candidates.prepare(self.step.splits, self.block.states.width() / 2);
        for row in self.step.nodes.clone() {
            if BACKWARD { self.backward(simd, row) } else { self.forward(simd, row) }
        }
    }
}

impl<const BACKWARD: bool> Sweep<'_, BACKWARD> {
    /// Joins and weighs every split of the node in `row`.
    #[inline(always)]
    fn compete<S: Simd>(&mut self, simd: S, row: usize) -> Choice {
        let Block { layout, states, totals, projections: [_, as_left, as_right], .. } =
            &*self.block;
        for split in 0..self.step.splits {
            let [left, right] = self.places.children(self.context.graph, layout.nodes[row], split);
            let children = [as_left.operand(states, left), as_right.operand(states, right)];
            let below = totals[left.state] + totals[right.state];
            self.scratch.candidates.join(simd, split, children, below);
        }
        let site = self.context.graph.site(layout.nodes[row]);
        self.scratch.candidates.weigh(simd, self.context.scoring, site)
    }

    #[inline(always)]
    fn forward<S: Simd>(&mut self, simd: S, row: usize) {
        if self.step.splits == 0 {
            let factors = self.block.projections[0].factors.row(row);
            return gates::leaf(simd, factors, self.block.states.row_mut(row));
        }
        self.block.choices[row] = self.compete(simd, row);
        self.scratch.candidates.mix(simd, self.block.states.row_mut(row));
        if self.context.scoring.is_some_and(Scoring::is_additive) {
            self.block.totals[row] = self.scratch.candidates.total();
        }
    }

    #[inline(always)]
    fn backward<S: Simd>(&mut self, simd: S, row: usize) {
        let gradient = self.scratch.states.row(row);
        let d_total = self.scratch.totals[row];
        // At a low temperature many spans get no gradient, or one whose square underflows.
        let squared_norm = dot(simd, vectors::<S>(gradient), vectors::<S>(gradient));
        if squared_norm + d_total * d_total < f32::MIN_POSITIVE {
            return;
        }
        if self.step.splits == 0 {
            let terms = self.scratch.projections[0].terms.row_mut(row);
            let factors = self.block.projections[0].factors.row(row);
            return gates::leaf_backward(simd, factors, gradient, terms);
        }
        self.compete(simd, row);

        let Context { graph, scoring, .. } = self.context;
        let block = &*self.block;
        let Scratch { candidates, states, totals, candidate, projections, query, .. } =
            self.scratch;
        let [_, as_left, as_right] = projections;
        candidates.weigh_backward(simd, scoring, states.row(row), d_total);
        for split in (0..self.step.splits).filter(|&split| candidates.matters(split)) {
            let shares = [candidate.row_mut(0), query.row_mut(0)];
            candidates.mix_backward(simd, scoring, split, states.row(row), shares);

            let [left, right] = self.places.children(graph, block.layout.nodes[row], split);
            if scoring.is_some_and(Scoring::is_additive) {
                totals[left.state] += candidates.energy_gradient(split);
                totals[right.state] += candidates.energy_gradient(split);
            }
            let [left_state, right_state] = states.two_rows_mut(left.state, right.state);
            let targets = [as_left.operand(left_state, left), as_right.operand(right_state, right)];
            let children = [block.states.row(left.state), block.states.row(right.state)];
            let activations = candidates.activations.row(split);
            gates::join_backward(simd, children, activations, candidate.all(), targets);
        }
    }
}
