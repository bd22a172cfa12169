//! Eq. 7.1 and 7.2 and their derivatives, for the candidates of one span.

use compsem_tensor::kernels::{Rows, Simd, dot, padded, vectors, vectors_mut};

use super::gates::{self, ACTIVATIONS, Operand, halves};
use crate::Mixing;
use crate::forest::Choice;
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

#[derive(Clone, Copy, Default)]
struct Score {
    inverse_norm: f32,
    cosine: f32,
    /// The cosine, the prior, and under additive mixing the children's totals.
    energy: f32,
    /// The input of the softmax.
    logit: f32,
    softmax: f32,
    /// The share in the span's state: the softmax, or one-hot if straight-through.
    weight: f32,
    /// The derivative of the loss by the weight, and then by the energy.
    gradient: f32,
}

/// Scratch space for one span. The reverse sweep fills it again instead of keeping every span's.
#[derive(Default)]
pub(super) struct Candidates {
    states: Rows,
    pub(super) activations: Rows,
    scores: Vec<Score>,
}

impl Candidates {
    pub(super) fn prepare(&mut self, splits: usize, padded_size: usize) {
        self.states.reshape(splits, 2 * padded_size);
        self.activations.reshape(splits, ACTIVATIONS * padded_size);
        self.scores.resize(splits, Score::default());
    }

    /// `below` is the sum of the children's totals.
    #[inline(always)]
    pub(super) fn join<S: Simd>(
        &mut self,
        simd: S,
        split: usize,
        children: [Operand; 2],
        below: f32,
    ) {
        gates::join(simd, children, self.activations.row_mut(split), self.states.row_mut(split));
        self.scores[split].energy = below;
    }

    /// The scoring, unless a lone candidate has no use for it.
    #[inline(always)]
    fn needed<'a>(&self, scoring: Option<&'a Scoring>) -> Option<&'a Scoring> {
        scoring.filter(|scoring| self.scores.len() > 1 || scoring.is_additive())
    }

    /// Weighs the candidates once all are joined.
    #[inline(always)]
    pub(super) fn weigh<S: Simd>(
        &mut self,
        simd: S,
        scoring: Option<&Scoring>,
        site: Option<Site>,
    ) -> Choice {
        let Some(scoring) = self.needed(scoring) else {
            self.scores[0] = Score { softmax: 1.0, weight: 1.0, ..Score::default() };
            return Choice::ONLY;
        };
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
            score.logit = score.energy * scoring.inverse_temperature + noise;
            if score.logit > highest {
                best = split;
                highest = score.logit;
            }
        }
        let mut total = 0.0;
        for score in &mut self.scores {
            let log_weight = score.logit - highest;
            score.softmax = if log_weight < NEGLIGIBLE_LOG_WEIGHT { 0.0 } else { log_weight.exp() };
            total += score.softmax;
        }
        let is_hard = scoring.mixing.straight_through;
        for (split, score) in self.scores.iter_mut().enumerate() {
            score.softmax /= total;
            score.weight = if is_hard { f32::from(split == best) } else { score.softmax };
        }
        Choice { left_tokens: best + 1, weight: self.scores[best].softmax }
    }

    /// The weighted sum of the energies.
    pub(super) fn total(&self) -> f32 {
        self.scores.iter().map(|score| score.weight * score.energy).sum()
    }

    /// The derivative of the loss by a candidate's energy, and so by each child's total.
    #[inline(always)]
    pub(super) fn energy_gradient(&self, split: usize) -> f32 {
        self.scores[split].gradient
    }

    /// Writes the weighted sum of the candidates.
    #[inline(always)]
    pub(super) fn mix<S: Simd>(&self, simd: S, state: &mut [f32]) {
        let state = vectors_mut::<S>(state);
        scale(simd, state, self.scores[0].weight, vectors::<S>(self.states.row(0)));
        for (split, score) in self.scores.iter().enumerate().skip(1) {
            if score.weight != 0.0 {
                add_scaled(simd, state, score.weight, vectors::<S>(self.states.row(split)));
            }
        }
    }

    /// Finds the gradient of each energy from those of the span's state and of its total.
    #[inline(always)]
    pub(super) fn weigh_backward<S: Simd>(
        &mut self,
        simd: S,
        scoring: Option<&Scoring>,
        gradient: &[f32],
        d_total: f32,
    ) {
        let Some(scoring) = self.needed(scoring) else { return };
        let mut mean = 0.0;
        for (split, score) in self.scores.iter_mut().enumerate() {
            let state = vectors::<S>(self.states.row(split));
            score.gradient = dot(simd, vectors::<S>(gradient), state) + d_total * score.energy;
            mean += score.softmax * score.gradient;
        }
        for score in &mut self.scores {
            score.gradient = score.softmax * (score.gradient - mean) * scoring.inverse_temperature
                + d_total * score.weight;
        }
    }

    /// Whether any gradient reaches this candidate.
    #[inline(always)]
    pub(super) fn matters(&self, split: usize) -> bool {
        self.scores[split].softmax != 0.0
    }

    /// Writes one candidate's share of the span's `gradient`, and adds to the query's.
    #[inline(always)]
    pub(super) fn mix_backward<S: Simd>(
        &self,
        simd: S,
        scoring: Option<&Scoring>,
        split: usize,
        gradient: &[f32],
        [share, d_query]: [&mut [f32]; 2],
    ) {
        let score = self.scores[split];
        let share = vectors_mut::<S>(share);
        scale(simd, share, score.weight, vectors::<S>(gradient));
        let Some(scoring) = scoring else { return };
        // With q of unit length, ∂cos/∂h = (q − cos · h/|h|) / |h| and ∂cos/∂q = h/|h|.
        let output = halves::<S>(self.states.row(split)).0;
        let along_query = score.gradient * score.inverse_norm;
        add_scaled(simd, share, along_query, vectors::<S>(scoring.query.all()));
        add_scaled(simd, share, -along_query * score.cosine * score.inverse_norm, output);
        add_scaled(simd, vectors_mut::<S>(d_query), along_query, output);
    }
}

#[inline(always)]
fn scale<S: Simd>(simd: S, target: &mut [S::f32s], factor: f32, values: &[S::f32s]) {
    for (target, &value) in target.iter_mut().zip(values) {
        *target = simd.mul_f32s(simd.splat_f32s(factor), value);
    }
}

#[inline(always)]
fn add_scaled<S: Simd>(simd: S, total: &mut [S::f32s], factor: f32, values: &[S::f32s]) {
    for (total, &value) in total.iter_mut().zip(values) {
        *total = simd.mul_add_e_f32s(simd.splat_f32s(factor), value, *total);
    }
}
