//! One vector against a matrix whose rows are [padded](super::padded).
//!
//! The general product works in tiles of several rows, and with one row it waits on each sum.

use pulp::Simd;

use super::{Rows, vectors, vectors_mut};

/// How many rows share each load and store of the result.
const GROUP: usize = 4;

/// `out += vector · matrix`.
#[inline(always)]
pub fn add_product<S: Simd>(simd: S, vector: &[f32], matrix: &Rows, out: &mut [f32]) {
    let out = vectors_mut::<S>(out);
    let (groups, rest) = vector.as_chunks::<GROUP>();
    for (group, factors) in groups.iter().enumerate() {
        let row = |at| &vectors::<S>(matrix.row(group * GROUP + at))[..out.len()];
        let rows = [row(0), row(1), row(2), row(3)];
        for (at, sum) in out.iter_mut().enumerate() {
            for (&factor, row) in factors.iter().zip(rows) {
                *sum = simd.mul_add_e_f32s(simd.splat_f32s(factor), row[at], *sum);
            }
        }
    }
    for (&factor, row) in rest.iter().zip(groups.len() * GROUP..) {
        add_scaled(simd, out, factor, vectors::<S>(matrix.row(row)));
    }
}

/// `matrix += left ⊗ right`.
#[inline(always)]
pub fn add_outer<S: Simd>(simd: S, left: &[f32], right: &[f32], matrix: &mut Rows) {
    for (row, &factor) in matrix.span_mut(0..left.len()).chunks_exact_mut(right.len()).zip(left) {
        add_scaled(simd, vectors_mut::<S>(row), factor, vectors::<S>(right));
    }
}

#[inline(always)]
fn add_scaled<S: Simd>(simd: S, sums: &mut [S::f32s], factor: f32, values: &[S::f32s]) {
    let factor = simd.splat_f32s(factor);
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum = simd.mul_add_e_f32s(factor, value, *sum);
    }
}
