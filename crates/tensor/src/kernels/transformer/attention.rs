//! Scaled dot-product attention within each sentence (Vaswani et al. 2017, eq. 1).
//!
//! The weights are not kept: the way back computes them again, so memory is linear in the length.

use std::f32::consts::LOG2_E;
use std::ops::Range;

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::Dropout;
use super::dense::copy_padded;
use crate::kernels::product::add_unpacked_product;
use crate::kernels::{Rows, Strided, dispatch, dot_product, exp2, padded, vectorised, vectors_mut};

/// A score this far below its row's highest, in powers of two, is raised to there. Its weight is
/// still nothing, but is no slow subnormal number.
const LOWEST_EXPONENT: f32 = -60.0;

/// One layer's attention over a batch.
pub struct Attention<'a> {
    /// The number of tokens in each sentence.
    pub lengths: &'a [usize],
    /// The number of heads.
    pub heads: usize,
    /// The length of a state, which the heads share out.
    pub size: usize,
    /// The queries, the keys and the values.
    pub projections: &'a [Rows; 3],
    /// The mask of the weights, as they would lie in `[sentences, heads, longest, longest]`.
    pub dropout: Dropout,
}

/// One head of one sentence.
struct Head {
    tokens: Range<usize>,
    columns: Range<usize>,
    /// The row of the mask that the first token has.
    first_mask_row: usize,
}

/// The small matrices of one head.
#[derive(Default)]
struct Scratch {
    /// A product's right operand.
    operand: Rows,
    result: Rows,
    weights: Rows,
    /// The gradient of the weights, and then of the scores.
    slopes: Rows,
}

impl Attention<'_> {
    /// Makes each row of `out` the heads' weighted sums of values, side by side.
    pub fn apply(&self, out: &mut Rows) {
        let [_, _, values] = self.projections;
        self.each_head([out], |head, scratch, [out]| {
            self.weigh(head, scratch);
            self.drop_weights(head, &mut scratch.weights);
            let Scratch { operand, result, weights, .. } = scratch;
            head.mix(by_rows(weights), values, [operand, result], out);
        });
    }

    /// Makes `gradients` those of the queries, the keys and the values, given that of the output.
    pub fn pass_back(&self, gradient: &Rows, gradients: &mut [Rows; 3]) {
        let [queries, keys, values] = self.projections;
        self.each_head(gradients.each_mut(), |head, scratch, [of_queries, of_keys, of_values]| {
            self.weigh(head, scratch);
            let Scratch { operand, result, weights, slopes } = scratch;
            head.compare(gradient, values, operand, slopes);
            self.drop_weights(head, slopes);
            let scale = self.scale();
            for token in 0..head.tokens.len() {
                let weights = weights.row(token);
                let slopes = slopes.row_mut(token);
                let mean = dot_product(weights, slopes);
                vectorised(
                    #[inline(always)]
                    || {
                        for (slope, weight) in slopes.iter_mut().zip(weights) {
                            *slope = scale * weight * (*slope - mean);
                        }
                    },
                );
            }
            head.mix(by_rows(slopes), keys, [operand, result], of_queries);
            head.mix(by_columns(slopes), queries, [operand, result], of_keys);
            self.drop_weights(head, weights);
            head.mix(by_columns(weights), gradient, [operand, result], of_values);
        });
    }

    fn scale(&self) -> f32 {
        ((self.size / self.heads) as f32).sqrt().recip()
    }

    /// Gives `outs` a row of zeros for each token, and calls `visit` with each head of each sentence
    /// and that sentence's rows.
    fn each_head<const N: usize>(
        &self,
        outs: [&mut Rows; N],
        visit: impl Fn(&Head, &mut Scratch, [&mut [f32]; N]) + Sync,
    ) {
        let count = self.projections[0].rows();
        let width = self.projections[0].width();
        let longest = self.lengths.iter().copied().max().unwrap_or(0);
        let head_size = self.size / self.heads;
        let mut rests = outs.map(|out| {
            out.reshape(count, width);
            out.span_mut(0..count)
        });
        let mut end = 0;
        let cut = |&length: &usize| {
            end += length;
            let own = |rest: &mut _| <[f32]>::split_off_mut(rest, ..length * width);
            (end - length..end, rests.each_mut().map(own).map(|own| own.expect("the rows add up")))
        };
        let sentences = Vec::from_iter(self.lengths.iter().map(cut)).into_par_iter().enumerate();
        sentences.for_each_init(Scratch::default, |scratch, (sentence, (tokens, mut outs))| {
            outs.iter_mut().for_each(|out| out.fill(0.0));
            for number in 0..self.heads {
                let head = Head {
                    tokens: tokens.clone(),
                    columns: number * head_size..(number + 1) * head_size,
                    first_mask_row: (sentence * self.heads + number) * longest,
                };
                visit(&head, scratch, outs.each_mut().map(|out| &mut **out));
            }
        });
    }

    /// Computes the head's weights, before dropout.
    fn weigh(&self, head: &Head, scratch: &mut Scratch) {
        let [queries, keys, _] = self.projections;
        head.compare(queries, keys, &mut scratch.operand, &mut scratch.weights);
        dispatch(Softmax { scores: &mut scratch.weights, scale: self.scale() });
    }

    fn drop_weights(&self, head: &Head, weights: &mut Rows) {
        for token in 0..weights.rows() {
            self.dropout.apply(head.first_mask_row + token, weights.row_mut(token));
        }
    }
}

impl Head {
    /// Makes `out` the dot product of each token's part of `left` with each token's part of `right`.
    fn compare(&self, left: &Rows, right: &Rows, operand: &mut Rows, out: &mut Rows) {
        let count = self.tokens.len();
        let width = padded(count);
        operand.zero(self.columns.len(), width);
        let transposed = operand.span_mut(0..self.columns.len());
        for (at, token) in self.tokens.clone().enumerate() {
            let part = &right.row(token)[self.columns.clone()];
            for (row, value) in transposed.chunks_exact_mut(width).zip(part) {
                row[at] = *value;
            }
        }
        let values = &left.span(self.tokens.clone())[self.columns.start..];
        let left = Strided { values, row_stride: left.width(), term_stride: 1 };
        out.zero(count, width);
        add_unpacked_product(left, transposed, out.span_mut(0..count), width);
    }

    /// Writes the sums of the tokens' parts of `rows`, weighted by `weights`, into this head's
    /// columns of `out`, which has the sentence's rows.
    fn mix(&self, weights: Strided, rows: &Rows, scratch: [&mut Rows; 2], out: &mut [f32]) {
        let [operand, result] = scratch;
        let count = self.tokens.len();
        let width = padded(self.columns.len());
        operand.reshape(count, width);
        for (at, token) in self.tokens.clone().enumerate() {
            copy_padded(&rows.row(token)[self.columns.clone()], operand.row_mut(at));
        }
        result.zero(count, width);
        add_unpacked_product(weights, operand.all(), result.span_mut(0..count), width);
        for (at, out) in out.chunks_exact_mut(rows.width()).enumerate() {
            out[self.columns.clone()].copy_from_slice(&result.row(at)[..self.columns.len()]);
        }
    }
}

fn by_rows(matrix: &Rows) -> Strided<'_> {
    Strided { values: matrix.all(), row_stride: matrix.width(), term_stride: 1 }
}

fn by_columns(matrix: &Rows) -> Strided<'_> {
    Strided { values: matrix.all(), row_stride: 1, term_stride: matrix.width() }
}

/// The softmax of each row of a square matrix, after it is multiplied by `scale`.
struct Softmax<'a> {
    scores: &'a mut Rows,
    scale: f32,
}

impl WithSimd for Softmax<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let count = self.scores.rows();
        let scale = simd.splat_f32s(self.scale * LOG2_E);
        let lowest = simd.splat_f32s(LOWEST_EXPONENT);
        for row in 0..count {
            self.scores.row_mut(row)[count..].fill(f32::MIN);
        }
        for row in 0..count {
            let scores = vectors_mut::<S>(self.scores.row_mut(row));
            let mut highest = scores[0];
            for &score in &*scores {
                highest = simd.max_f32s(highest, score);
            }
            let highest = simd.splat_f32s(simd.reduce_max_f32s(highest));
            let mut total = simd.splat_f32s(0.0);
            for score in &mut *scores {
                let exponent = simd.mul_f32s(simd.sub_f32s(*score, highest), scale);
                *score = exp2(simd, simd.max_f32s(lowest, exponent));
                total = simd.add_f32s(total, *score);
            }
            let share = simd.splat_f32s(simd.reduce_sum_f32s(total).recip());
            for score in scores {
                *score = simd.mul_f32s(*score, share);
            }
        }
    }
}
