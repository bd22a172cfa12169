//! One layer applied to many vectors, forward and back.

use std::ops::Range;

use compsem_tensor::kernels::{
    Rows, Simd, WithSimd, dispatch, exp2, multiply, multiply_transposed, padded, vectors_mut,
};

use super::weights::Weights;

/// Rows that are multiplied and then exponentiated while they are still cached.
const BLOCK: usize = 48;

/// Writes the `rows` of `terms`. `read` copies a row's input to where it is told, in `inputs`.
pub(super) fn project(
    weights: &Weights,
    rows: Range<usize>,
    terms: &mut Rows,
    inputs: &mut Rows,
    mut read: impl FnMut(usize, &mut [f32]),
) {
    inputs.reshape(BLOCK, weights.depth());
    for start in rows.clone().step_by(BLOCK) {
        let block = start..rows.end.min(start + BLOCK);
        for row in block.clone() {
            read(row, with_bias_input(weights, inputs.row_mut(row - start)));
        }
        let terms = terms.span_mut(block.clone());
        multiply(inputs.span(0..block.len()), &weights.forward, terms);
        if weights.gives_factors() {
            dispatch(Exponentiate(terms));
        }
    }
}

/// Sets the input that meets the bias, if there is one, and returns the others.
fn with_bias_input<'a>(weights: &Weights, row: &'a mut [f32]) -> &'a mut [f32] {
    let (inputs, bias_input) = row.split_at_mut(weights.inputs());
    bias_input.fill(1.0);
    inputs
}

/// The gradients of one block's terms after another's, and their total for the matrix.
///
/// Only the rows that a gradient reaches are multiplied. That leaves out the nodes that fell off a
/// beam, and many spans of a cold chart.
#[derive(Default)]
pub(super) struct ProjectionGradient {
    /// The gradient of the terms x, not of their factors. A row that is not reached holds anything.
    terms: Rows,
    is_reached: Vec<bool>,
    /// The reached rows that have been passed back are moved together, from here to the end.
    first_passed: usize,
    /// The input of each of those rows.
    inputs: Rows,
    /// `[depth, width]`.
    pub(super) weights: Rows,
}

/// The gradient of some rows' inputs.
#[derive(Default)]
pub(super) struct InputGradients {
    rows: Vec<usize>,
    values: Rows,
}

impl InputGradients {
    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, &[f32])> {
        self.rows.iter().enumerate().map(|(at, &row)| (row, self.values.row(at)))
    }
}

impl ProjectionGradient {
    /// Starts on a block that has these `terms`.
    pub(super) fn start(&mut self, weights: &Weights, terms: &Rows) {
        self.terms.reshape(terms.rows(), terms.width());
        self.inputs.reshape(terms.rows(), weights.depth());
        self.is_reached.clear();
        self.is_reached.resize(terms.rows(), false);
        self.first_passed = terms.rows();
    }

    /// The gradient of one row's terms, to add to.
    #[inline(always)]
    pub(super) fn terms(&mut self, row: usize) -> &mut [f32] {
        let terms = self.terms.row_mut(row);
        if !std::mem::replace(&mut self.is_reached[row], true) {
            terms.fill(0.0);
        }
        terms
    }

    /// Finds the gradient of the inputs of `rows`, once all their users have added to their terms.
    /// Later rows must come first. `read` is as for [`project`].
    pub(super) fn pass_back(
        &mut self,
        weights: &Weights,
        rows: Range<usize>,
        gradients: &mut InputGradients,
        mut read: impl FnMut(usize, &mut [f32]),
    ) {
        gradients.rows.clear();
        gradients.rows.extend(rows.filter(|&row| self.is_reached[row]));
        let places = self.first_passed - gradients.rows.len()..self.first_passed;
        self.first_passed = places.start;
        for (&row, place) in gradients.rows.iter().zip(places.clone()).rev() {
            if row != place {
                let [from, to] = self.terms.two_rows_mut(row, place);
                to.copy_from_slice(from);
            }
            read(row, with_bias_input(weights, self.inputs.row_mut(place)));
        }
        gradients.values.reshape(places.len(), padded(weights.inputs()));
        let values = gradients.values.span_mut(0..places.len());
        multiply(self.terms.span(places), &weights.backward, values);
    }

    /// Adds the block's share to the gradient of the matrix.
    pub(super) fn finish(&mut self) {
        let passed = self.first_passed..self.terms.rows();
        let width = self.weights.width();
        let total = self.weights.span_mut(0..self.weights.rows());
        multiply_transposed(
            self.inputs.span(passed.clone()),
            self.terms.span(passed),
            total,
            width,
        );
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
