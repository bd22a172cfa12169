//! The trees of a batch: choosing their splits, and composing their states a level at a time.

use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use compsem_tensor::kernels::Rows;

use super::kernels::{Activation, add_scaled, softmax};
use super::{Network, Role};

/// Each child's part in its parent's state, which keeps the spread of the states as it is.
pub(super) const INHERITED: f32 = FRAC_1_SQRT_2;

/// Nodes are numbered with the batch's tokens first, and then its branches.
#[derive(Debug, Clone)]
pub(super) struct Branch {
    pub(super) sentence: usize,
    pub(super) span: Range<usize>,
    /// The first token of the right child.
    split: usize,
    pub(super) children: [usize; 2],
    /// The length of the longest path down to a leaf.
    level: usize,
}

impl Branch {
    /// The tokens before which the span could split.
    pub(super) fn gaps(&self) -> Range<usize> {
        self.span.start + 1..self.span.end
    }

    /// Which of the gaps was chosen.
    pub(super) fn choice(&self) -> usize {
        self.split - self.gaps().start
    }

    /// The softmax of the gaps' heights.
    pub(super) fn probabilities(&self, heights: &[f32]) -> Vec<f32> {
        softmax(&heights[self.gaps()])
    }
}

#[derive(Debug, Default)]
pub(super) struct Branches {
    /// The lowest first.
    pub(super) list: Vec<Branch>,
    /// For each branch: its children's states side by side, h before GELU, h, the output of
    /// [`Role::Update`], and its own state.
    pub(super) pairs: Rows,
    pub(super) sums: Rows,
    pub(super) hidden: Rows,
    updates: Rows,
    pub(super) states: Rows,
    /// For each node, the product of the gates above it.
    pub(super) shares: Vec<f32>,
}

impl Branches {
    /// Stands for a model without trees, in which every token counts once.
    pub(super) fn leave_flat(&mut self, tokens: usize) {
        self.list.clear();
        self.shares.clear();
        self.shares.resize(tokens, 1.0);
    }

    /// Splits each span at its highest gap, or at the first of several.
    pub(super) fn split(&mut self, sentences: &[Range<usize>], heights: &[f32]) {
        let tokens = heights.len();
        let mut found = Vec::new();
        for (sentence, span) in sentences.iter().enumerate() {
            split_span(sentence, span.clone(), heights, &mut found);
        }
        let mut order: Vec<usize> = (0..found.len()).collect();
        order.sort_by_key(|&branch| found[branch].level);
        let mut numbers: Vec<usize> = (0..tokens + found.len()).collect();
        for (place, &branch) in order.iter().enumerate() {
            numbers[tokens + branch] = tokens + place;
        }
        let renumbered = |&branch: &usize| Branch {
            children: found[branch].children.map(|child| numbers[child]),
            ..found[branch].clone()
        };
        self.list = order.iter().map(renumbered).collect();
    }

    /// The branches of each level, the lowest first.
    pub(super) fn levels(&self) -> Vec<Range<usize>> {
        let mut end = 0;
        let range = |level: &[Branch]| {
            end += level.len();
            end - level.len()..end
        };
        self.list.chunk_by(|first, second| first.level == second.level).map(range).collect()
    }

    /// γ = 2σ(z) for each child, which is one at the start.
    pub(super) fn gates(&self, branch: usize) -> [f32; 2] {
        let scores = &self.updates.row(branch)[self.states.width()..];
        [0, 1].map(|side| 2.0 / (1.0 + (-scores[side]).exp()))
    }

    /// Computes the states from those of the `leaves`, and then the shares.
    pub(super) fn compose(&mut self, network: &Network, leaves: &Rows) {
        let count = self.list.len();
        let tokens = leaves.rows();
        let width = network.shape.state;
        self.pairs.reshape(count, 2 * width);
        self.sums.reshape(count, network.shape.hidden);
        self.hidden.reshape(count, network.shape.hidden);
        self.updates.reshape(count, network[Role::Update].outputs);
        self.states.reshape(count, width);
        for level in self.levels() {
            for branch in level.clone() {
                let halves = self.pairs.row_mut(branch).chunks_mut(width);
                for (half, child) in halves.zip(self.list[branch].children) {
                    let below = child.checked_sub(tokens);
                    half.copy_from_slice(
                        below.map_or_else(|| leaves.row(child), |at| self.states.row(at)),
                    );
                }
            }
            let rows = || level.clone();
            network[Role::Join].forward(self.pairs.span(rows()), self.sums.span_mut(rows()));
            Activation::Gelu.apply(self.sums.span(rows()), self.hidden.span_mut(rows()));
            network[Role::Update].forward(self.hidden.span(rows()), self.updates.span_mut(rows()));
            // s = tanh((sₗ + sᵣ)/√2 + U h).
            for branch in level {
                let sum = &mut self.updates.row_mut(branch)[..width];
                self.pairs
                    .row(branch)
                    .chunks(width)
                    .for_each(|child| add_scaled(sum, INHERITED, child));
                Activation::Tanh.apply(sum, self.states.row_mut(branch));
            }
        }

        self.shares.clear();
        self.shares.resize(tokens + count, 1.0);
        for branch in (0..count).rev() {
            for (child, gate) in self.list[branch].children.into_iter().zip(self.gates(branch)) {
                self.shares[child] = self.shares[tokens + branch] * gate;
            }
        }
    }
}

/// Adds a span's branches to `found`, and returns its node and that node's level.
fn split_span(
    sentence: usize,
    span: Range<usize>,
    heights: &[f32],
    found: &mut Vec<Branch>,
) -> (usize, usize) {
    let gaps = (span.start + 1..span.end).rev();
    let Some(split) = gaps.max_by(|&first, &second| heights[first].total_cmp(&heights[second]))
    else {
        return (span.start, 0);
    };
    let (left, left_level) = split_span(sentence, span.start..split, heights, found);
    let (right, right_level) = split_span(sentence, split..span.end, heights, found);
    let level = 1 + left_level.max(right_level);
    found.push(Branch { sentence, span, split, children: [left, right], level });
    (heights.len() + found.len() - 1, level)
}
