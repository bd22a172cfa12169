//! Eq. 7.1 and 7.2 and their derivatives, for the candidates of one span.

use std::ops::Range;

use compsem_tensor::kernels::{Rows, Simd, dot, padded, vectors, vectors_mut};

use super::gates::{CosineGradient, Share, halves};
use crate::Mixing;
use crate::forest::Choice;
use crate::forest::layout::Child;
use crate::mixing::Site;
use crate::scorer::NORM_FLOOR;

/// A candidate whose weight is below e⁻²³ ≈ 1e-10 of the best one's is left out. That is far
/// below rounding error, and it keeps slow subnormal numbers out of charts at a low temperature.
const NEGLIGIBLE_LOG_WEIGHT: f32 = -23.0;

pub(super) struct Scoring {
    /// One padded row, of unit length.
    query: Rows,
    inverse_temperature: f32,
    mixing: Mixing,
}

impl Scoring {
    pub(super) fn new(unit_query: &[f32], mixing: Mixing) -> Self {
        let mut query = Rows::default();
        query.zero(1, padded(unit_query.len()));
        query.row_mut(0)[..unit_query.len()].copy_from_slice(unit_query);
        Self { query, inverse_temperature: mixing.temperature.recip() as f32, mixing }
    }

    pub(super) fn is_additive(&self) -> bool {
        self.mixing.is_additive
    }
}

/// All that is kept of a candidate for the reverse sweep.
#[derive(Clone, Copy, Default)]
struct Score {
    inverse_norm: f32,
    cosine: f32,
    /// The cosine, the prior, and under additive mixing the children's totals.
    energy: f32,
    softmax: f32,
}

/// The mean of the candidates' energies under their softmax.
#[inline(always)]
fn expected_energy(scores: &[Score]) -> f32 {
    scores.iter().map(|score| score.softmax * score.energy).sum()
}

/// Scratch space for one span.
#[derive(Default)]
pub(super) struct Candidates {
    states: Rows,
    scores: Vec<Score>,
}

impl Candidates {
    pub(super) fn prepare(&mut self, splits: usize, state_width: usize) {
        self.states.reshape(splits, state_width);
        self.scores.resize(splits, Score::default());
    }

    /// Takes the sum of a candidate's children's totals, and returns the room for its state.
    #[inline(always)]
    pub(super) fn start(&mut self, split: usize, below: f32) -> &mut [f32] {
        self.scores[split].energy = below;
        self.states.row_mut(split)
    }

    #[inline(always)]
    pub(super) fn state(&self, split: usize) -> &[f32] {
        self.states.row(split)
    }

    /// Weighs the candidates once all are joined, and returns the best one.
    #[inline(always)]
    pub(super) fn weigh<S: Simd>(
        &mut self,
        simd: S,
        scoring: &Scoring,
        site: Option<Site>,
    ) -> usize {
        let query = vectors::<S>(scoring.query.all());
        let site = site.filter(|_| scoring.mixing.has_offsets());
        let mut best = 0;
        let mut highest = f32::NEG_INFINITY;
        for (split, score) in self.scores.iter_mut().enumerate() {
            let output = halves::<S>(self.states.row(split)).0;
            let [prior, noise] =
                site.as_ref().map_or([0.0; 2], |site| scoring.mixing.offsets(site, split));
            score.inverse_norm = (dot(simd, output, output) + NORM_FLOOR).sqrt().recip();
            score.cosine = dot(simd, output, query) * score.inverse_norm;
            score.energy += score.cosine + prior;
            // The softmax is made in place, from its input.
            score.softmax = score.energy * scoring.inverse_temperature + noise;
            if score.softmax > highest {
                best = split;
                highest = score.softmax;
            }
        }
        let mut total = 0.0;
        for score in &mut self.scores {
            let log_weight = score.softmax - highest;
            score.softmax = if log_weight < NEGLIGIBLE_LOG_WEIGHT { 0.0 } else { log_weight.exp() };
            total += score.softmax;
        }
        self.scores.iter_mut().for_each(|score| score.softmax /= total);
        best
    }

    /// Writes the mean of the states under their softmax.
    #[inline(always)]
    fn expected_state<S: Simd>(&self, simd: S, mean: &mut [f32]) {
        let mean = vectors_mut::<S>(mean);
        for (mean, &value) in mean.iter_mut().zip(vectors::<S>(self.state(0))) {
            *mean = simd.mul_f32s(simd.splat_f32s(self.scores[0].softmax), value);
        }
        for (split, score) in self.scores.iter().enumerate().skip(1) {
            if score.softmax != 0.0 {
                let weight = simd.splat_f32s(score.softmax);
                for (mean, &value) in mean.iter_mut().zip(vectors::<S>(self.state(split))) {
                    *mean = simd.mul_add_e_f32s(weight, value, *mean);
                }
            }
        }
    }
}

/// How a node chose among its candidates.
#[derive(Clone, Default)]
struct Decision {
    /// Where the node's candidates are in [`Choices::scores`]. Empty if the node had no choice.
    scores: Range<usize>,
    best: usize,
    /// The score of the node's subtree. Zero unless the mixing is additive.
    total: f32,
}

/// The decisions of a block's nodes, by the row of their state.
#[derive(Default)]
pub(super) struct Choices {
    decisions: Vec<Decision>,
    scores: Vec<Score>,
    /// Under straight-through mixing, the state that soft mixing would have given.
    expected_states: Rows,
}

impl Choices {
    pub(super) fn reset(&mut self, state_width: usize) {
        self.decisions.clear();
        self.scores.clear();
        self.expected_states.reset(state_width);
    }

    pub(super) fn resize(&mut self, nodes: usize) {
        self.decisions.resize(nodes, Decision::default());
    }

    pub(super) fn get(&self, row: usize) -> Choice {
        let Some(Decision { scores, best, .. }) = self.decisions.get(row) else {
            return Choice::ONLY;
        };
        let weight = self.scores[scores.clone()].get(*best).map_or(1.0, |score| score.softmax);
        Choice { left_tokens: best + 1, weight }
    }

    #[inline(always)]
    pub(super) fn total_of(&self, [left, right]: [Child; 2]) -> f32 {
        self.decisions[left.state].total + self.decisions[right.state].total
    }

    /// Writes the `state` of the node in `row` from its weighed `candidates`, and keeps their scores.
    #[inline(always)]
    pub(super) fn mix<S: Simd>(
        &mut self,
        simd: S,
        scoring: &Scoring,
        row: usize,
        candidates: &Candidates,
        best: usize,
        state: &mut [f32],
    ) {
        let total = if scoring.mixing.straight_through {
            self.expected_states.resize(self.decisions.len());
            candidates.expected_state(simd, self.expected_states.row_mut(row));
            state.copy_from_slice(candidates.state(best));
            candidates.scores[best].energy
        } else {
            candidates.expected_state(simd, state);
            expected_energy(&candidates.scores)
        };
        let first = self.scores.len();
        self.scores.extend_from_slice(&candidates.scores);
        let total = if scoring.is_additive() { total } else { 0.0 };
        self.decisions[row] = Decision { scores: first..self.scores.len(), best, total };
    }

    /// Starts the way back through the node in `row`, from the gradients of its state and its total.
    #[inline(always)]
    pub(super) fn gradient<'a, S: Simd>(
        &'a self,
        simd: S,
        scoring: &'a Scoring,
        row: usize,
        state: &[f32],
        d_state: &[f32],
        d_total: f32,
    ) -> SpanGradient<'a> {
        let Decision { scores, best, .. } = self.decisions[row].clone();
        let scores = &self.scores[scores];
        let is_hard = scoring.mixing.straight_through;
        let expected = if is_hard { self.expected_states.row(row) } else { state };
        // The softmax's derivative needs the mean of the weights' gradients. That is linear in the
        // candidates, so it takes no pass over them.
        let along_state = dot(simd, vectors::<S>(d_state), vectors::<S>(expected));
        let mean_d_weight = along_state + d_total * expected_energy(scores);
        SpanGradient { scoring, scores, best, d_total, mean_d_weight }
    }
}

/// Shares out a span's gradient among its candidates.
pub(super) struct SpanGradient<'a> {
    scoring: &'a Scoring,
    scores: &'a [Score],
    best: usize,
    d_total: f32,
    mean_d_weight: f32,
}

impl<'a> SpanGradient<'a> {
    #[inline(always)]
    pub(super) fn is_additive(&self) -> bool {
        self.scoring.is_additive()
    }

    /// Whether any gradient reaches this candidate.
    #[inline(always)]
    pub(super) fn reaches(&self, split: usize) -> bool {
        self.scores[split].softmax != 0.0
    }

    /// A candidate's share in the span's state: its softmax, or one-hot if straight-through.
    #[inline(always)]
    fn weight(&self, split: usize) -> f32 {
        let is_hard = self.scoring.mixing.straight_through;
        if is_hard { f32::from(split == self.best) } else { self.scores[split].softmax }
    }

    /// The derivative of the loss by a candidate's energy, and so by each child's total.
    /// `along_state` is the product of the candidate's state with the gradient of the span's.
    #[inline(always)]
    pub(super) fn energy_gradient(&self, split: usize, along_state: f32) -> f32 {
        let Score { energy, softmax, .. } = self.scores[split];
        let d_weight = along_state + self.d_total * energy;
        softmax * (d_weight - self.mean_d_weight) * self.scoring.inverse_temperature
            + self.d_total * self.weight(split)
    }

    #[inline(always)]
    pub(super) fn share<'b>(&self, split: usize, d_energy: f32, d_query: &'b mut [f32]) -> Share<'b>
    where
        'a: 'b,
    {
        let Score { inverse_norm, cosine, .. } = self.scores[split];
        // With q of unit length, ∂cos/∂h = (q − cos · h/|h|) / |h| and ∂cos/∂q = h/|h|.
        let along_query = d_energy * inverse_norm;
        let along_output = -along_query * cosine * inverse_norm;
        let query = self.scoring.query.all();
        let cosine = Some(CosineGradient { query, d_query, along_query, along_output });
        Share { weight: self.weight(split), cosine }
    }
}
