//! The tree-LSTM's nodes of one step, forward and back.

use compsem_tensor::kernels::{Simd, WithSimd, dispatch};

use super::block::{Block, Context, Gradients, Scratch, WORD};
use super::candidates::Scoring;
use super::gates::{self, ACTIVATIONS, Operand, OperandGradient, Share};
use crate::forest::layout::{Child, Step};

pub(super) fn forward(block: &mut Block, context: Context, scratch: &mut Scratch, step: &Step) {
    block.choices.resize(block.states.rows());
    dispatch(Forward { block, context, scratch, step });
}

pub(super) fn backward(block: &Block, context: Context, scratch: &mut Scratch, step: &Step) {
    dispatch(Backward { block, context, scratch, step });
}

/// The scoring, unless the step's nodes have one candidate each and no use for it.
fn scoring<'a>(context: Context<'a>, step: &Step) -> Option<&'a Scoring> {
    context.shared.scoring.as_ref().filter(|scoring| step.splits > 1 || scoring.is_additive())
}

#[inline(always)]
fn operands(block: &Block, [left, right]: [Child; 2]) -> [Operand<'_>; 2] {
    let [_, as_left, as_right, _] = &block.terms;
    [
        Operand { factors: as_left.row(left.projection), state: block.states.row(left.state) },
        Operand { factors: as_right.row(right.projection), state: block.states.row(right.state) },
    ]
}

struct Forward<'a> {
    block: &'a mut Block,
    context: Context<'a>,
    scratch: &'a mut Scratch,
    step: &'a Step,
}

impl WithSimd for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { block, context, scratch, step } = self;
        let Context { graph, places, .. } = context;
        let candidates = &mut scratch.candidates;
        candidates.prepare(step.splits, block.states.width());
        for row in step.nodes.clone() {
            if step.splits == 0 {
                gates::leaf(simd, block.terms[WORD].row(row), block.states.row_mut(row));
                continue;
            }
            let node = block.layout.nodes[row];
            for split in 0..step.splits {
                let children = places.children(graph, node, split);
                let below = block.choices.total_of(children);
                gates::join(simd, operands(block, children), candidates.start(split, below));
            }
            let state = block.states.row_mut(row);
            match scoring(context, step) {
                Some(scoring) => {
                    let best = candidates.weigh(simd, scoring, graph.site(node));
                    block.choices.mix(simd, scoring, row, candidates, best, state);
                }
                None => state.copy_from_slice(candidates.state(0)),
            }
        }
    }
}

struct Backward<'a> {
    block: &'a Block,
    context: Context<'a>,
    scratch: &'a mut Scratch,
    step: &'a Step,
}

impl WithSimd for Backward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        self.scratch.work.reshape(2, ACTIVATIONS * self.block.states.width() / 2);
        for row in self.step.nodes.clone() {
            let gradients = &mut self.scratch.gradients;
            if !gradients.reach(row) {
                continue;
            }
            if self.step.splits == 0 {
                let factors = self.block.terms[WORD].row(row);
                let terms = gradients.layers[WORD].terms(row);
                gates::leaf_backward(simd, factors, gradients.states.row(row), terms);
            } else {
                self.branch(simd, row);
            }
        }
    }
}

impl Backward<'_> {
    /// Computes each candidate's gates again, and passes its gradient on while they are cached.
    #[inline(always)]
    fn branch<S: Simd>(&mut self, simd: S, row: usize) {
        let &mut Self { block, context, step, .. } = self;
        let Scratch { work, gradients, .. } = self.scratch;
        let Gradients { states, totals, layers: [_, as_left, as_right, _], query, .. } = gradients;
        let [activations, gradient] = work.two_rows_mut(0, 1);
        let gradient = &mut gradient[..states.width()];
        gradient.copy_from_slice(states.row(row));

        let span = match scoring(context, step) {
            Some(scoring) => {
                let state = block.states.row(row);
                Some(block.choices.gradient(simd, scoring, row, state, gradient, totals[row]))
            }
            None => None,
        };
        for split in 0..step.splits {
            if span.as_ref().is_some_and(|span| !span.reaches(split)) {
                continue;
            }
            let children = context.places.children(context.graph, block.layout.nodes[row], split);
            let [left, right] = children;
            let operands = operands(block, children);
            let d_weight = gates::activate(simd, operands, gradient, activations);
            let mut share = Share::WHOLE;
            if let Some(span) = &span {
                let d_energy = span.energy_gradient(split, d_weight);
                share = span.share(split, d_energy, query.row_mut(0));
                if span.is_additive() {
                    totals[left.state] += d_energy;
                    totals[right.state] += d_energy;
                }
            }
            let [left_state, right_state] = states.two_rows_mut(left.state, right.state);
            let targets = [
                OperandGradient { terms: as_left.terms(left.projection), state: left_state },
                OperandGradient { terms: as_right.terms(right.projection), state: right_state },
            ];
            gates::join_backward(simd, operands, activations, gradient, share, targets);
        }
    }
}
