//! One matrix applied to many vectors, forward and back.

use std::ops::Range;

use compsem_tensor::kernels::{
    Rows, Simd, WithSimd, dispatch, exp2, multiply, multiply_transposed, padded, vectors_mut,
};

use super::gates::{Operand, OperandGradient};
use super::weights::Weights;
use crate::forest::layout::Child;

/// Rows that are multiplied and then exponentiated while they are still cached.
const BLOCK: usize = 48;

#[derive(Default)]
pub(super) struct Projection {
    /// `[rows, depth]`.
    inputs: Rows,
    /// e⁻ˣ for each gate's term x: see [`gates`](super::gates).
    pub(super) factors: Rows,
}

impl Projection {
    pub(super) fn reset(&mut self, weights: &Weights) {
        self.inputs.reset(weights.depth());
        self.factors.reset(weights.width());
    }

    #[inline(always)]
    pub(super) fn operand<'a>(&'a self, states: &'a Rows, child: Child) -> Operand<'a> {
        Operand { factors: self.factors.row(child.projection), state: states.row(child.state) }
    }

    /// Makes room for `rows` in all.
    pub(super) fn resize(&mut self, rows: usize) {
        self.inputs.resize(rows);
        self.factors.resize(rows);
    }

    /// Fills `rows` from the start of each of `vectors`.
    pub(super) fn forward<'a>(
        &mut self,
        weights: &Weights,
        rows: Range<usize>,
        vectors: impl Iterator<Item = &'a [f32]>,
    ) {
        let size = weights.inputs();
        for (row, vector) in rows.clone().zip(vectors) {
            let (values, bias_input) = self.inputs.row_mut(row).split_at_mut(size);
            values.copy_from_slice(&vector[..size]);
            bias_input.fill(1.0);
        }
        for start in rows.clone().step_by(BLOCK) {
            let block = start..rows.end.min(start + BLOCK);
            let factors = self.factors.span_mut(block.clone());
            multiply(self.inputs.span(block), &weights.forward, factors);
            dispatch(Exponentiate(factors));
        }
    }
}

/// The gradients of one [`Projection`] after another, and their total for the matrix.
#[derive(Default)]
pub(super) struct ProjectionGradient {
    /// The gradient of the terms x, not of their factors.
    pub(super) terms: Rows,
    /// `[depth, width]`.
    pub(super) weights: Rows,
}

impl ProjectionGradient {
    #[inline(always)]
    pub(super) fn operand<'a>(
        &'a mut self,
        state: &'a mut [f32],
        child: Child,
    ) -> OperandGradient<'a> {
        OperandGradient { terms: self.terms.row_mut(child.projection), state }
    }

    pub(super) fn start(&mut self, projection: &Projection) {
        self.terms.zero(projection.factors.rows(), projection.factors.width());
    }

    /// Writes the gradient of the inputs of `rows`, once all their users have added to `terms`.
    pub(super) fn to_inputs(&self, weights: &Weights, rows: Range<usize>, gradient: &mut Rows) {
        gradient.reshape(rows.len(), padded(weights.inputs()));
        let inputs = gradient.span_mut(0..rows.len());
        multiply(self.terms.span(rows), &weights.backward, inputs);
    }

    pub(super) fn finish(&mut self, projection: &Projection) {
        let (rows, width) = (self.weights.rows(), self.weights.width());
        let total = self.weights.span_mut(0..rows);
        multiply_transposed(projection.inputs.all(), self.terms.all(), total, width);
    }
}

struct Exponentiate<'a>(&'a mut [f32]);

impl WithSimd for Exponentiate<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for value in vectors_mut::<S>(self.0) {
            *value = exp2(simd, *value);
        }
    }
}
