//! Matrix products for many small batches against the same weights.
//!
//! A general library packs its operands anew on every call, which dominates when a level of a
//! chart has a few dozen rows. Here the weights are packed once for a training step.

#![allow(unsafe_code)]

use std::ops::Range;

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::{Rows, Strided, dispatch, lanes};

/// How many rows of the left operand meet one panel while it is in the first-level cache.
pub(super) const ROW_BLOCK: usize = 48;
/// How many terms of a long sum are added before moving on, so that both operands stay cached.
pub(super) const DEPTH_BLOCK: usize = 96;

/// How many terms each iteration of the innermost loop adds.
const UNROLL: usize = 4;

/// The right operand of [`multiply`], stored as narrow panels of columns.
#[derive(Debug, Default)]
pub struct Packed(Rows);

impl Packed {
    /// Stores `matrix`, whose width must be [padded](super::padded).
    pub fn pack(&mut self, matrix: &Rows) {
        self.pack_for(lanes(), matrix);
    }

    fn pack_for(&mut self, lanes: usize, matrix: &Rows) {
        let (depth, width) = (matrix.rows(), matrix.width());
        assert!(width.is_multiple_of(lanes));
        self.0.reshape(depth, width);
        let packed = self.0.span_mut(0..depth);
        for (first, count) in panels(width / lanes) {
            let (first, count) = (first * lanes, count * lanes);
            let panel = &mut packed[first * depth..(first + count) * depth];
            for (row, target) in panel.chunks_exact_mut(count).enumerate() {
                target.copy_from_slice(&matrix.row(row)[first..first + count]);
            }
        }
    }

    /// Stores a `[depth, width]` matrix, on all threads. `fill` is given each panel's columns, and
    /// writes their values row by row.
    pub(super) fn fill(
        &mut self,
        [depth, width]: [usize; 2],
        fill: impl Fn(Range<usize>, &mut [f32]) + Sync,
    ) {
        let lanes = lanes();
        assert!(width.is_multiple_of(lanes));
        self.0.reshape(depth, width);
        let mut rest = self.0.span_mut(0..depth);
        let cut = |(first, count): (usize, usize)| {
            let panel = rest.split_off_mut(..count * lanes * depth).expect("the panels add up");
            (first * lanes..(first + count) * lanes, panel)
        };
        let panels = Vec::from_iter(panels(width / lanes).map(cut));
        panels.into_par_iter().for_each(|(columns, panel)| fill(columns, panel));
    }

    /// `out += a · self[terms]`, where `a` has a value for each of `terms` in each row of `out`.
    pub(super) fn add_product(&self, a: Strided, terms: Range<usize>, out: &mut [f32]) {
        dispatch(AddProduct { a, b: Right::Packed(self, terms), out, width: self.0.width() });
    }
}

/// `out += a · b`, where the rows of `b` and of `out` have the [padded](super::padded) `width`.
pub(super) fn add_unpacked_product(a: Strided, b: &[f32], out: &mut [f32], width: usize) {
    dispatch(AddProduct { a, b: Right::Rows(b), out, width });
}

/// `out = a · b`, for `a` of shape `[rows, depth]` and `b` of shape `[depth, width]`.
pub fn multiply(a: &[f32], b: &Packed, out: &mut [f32]) {
    dispatch(Multiply { a, b, out });
}

/// `out += aᵀ · b`, for `a` of shape `[depth, rows]` and `b` of shape `[depth, width]`, where
/// `width` is [padded](super::padded).
pub fn multiply_transposed(a: &[f32], b: &[f32], out: &mut [f32], width: usize) {
    dispatch(MultiplyTransposed { a, b, out, width });
}

/// Cuts a row of `vectors` into (first, count) panels of two, and a last of three if it is odd.
#[inline(always)]
fn panels(vectors: usize) -> impl Iterator<Item = (usize, usize)> {
    let mut first = 0;
    std::iter::from_fn(move || {
        let left = vectors - first;
        let count = if left == 3 { 3 } else { left.min(2) };
        first += count;
        (count > 0).then_some((first - count, count))
    })
}

struct Multiply<'a> {
    a: &'a [f32],
    b: &'a Packed,
    out: &'a mut [f32],
}

impl WithSimd for Multiply<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (depth, width) = (self.b.0.rows(), self.b.0.width());
        let lanes = S::F32_LANES;
        assert_eq!(self.a.len() * width, self.out.len() * depth);
        let blocks = self.a.chunks(ROW_BLOCK * depth).zip(self.out.chunks_mut(ROW_BLOCK * width));
        for (a, out) in blocks {
            for (first, vectors) in panels(width / lanes) {
                let strip = Strip {
                    rows: a.len() / depth,
                    depth,
                    a,
                    a_strides: [depth, 1],
                    b: &self.b.0.all()[first * lanes * depth..],
                    b_stride: vectors * lanes,
                    out: &mut out[first * lanes..],
                    out_stride: width,
                };
                strip.run::<S, false>(simd, vectors);
            }
        }
    }
}

struct MultiplyTransposed<'a> {
    a: &'a [f32],
    b: &'a [f32],
    out: &'a mut [f32],
    width: usize,
}

impl WithSimd for MultiplyTransposed<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (rows, width) = (self.out.len() / self.width, self.width);
        let lanes = S::F32_LANES;
        assert!(width.is_multiple_of(lanes));
        assert_eq!(self.a.len() * width, self.b.len() * rows);
        for (a, b) in self.a.chunks(DEPTH_BLOCK * rows).zip(self.b.chunks(DEPTH_BLOCK * width)) {
            for (first, vectors) in panels(width / lanes) {
                let strip = Strip {
                    rows,
                    depth: a.len() / rows,
                    a,
                    a_strides: [1, rows],
                    b: &b[first * lanes..],
                    b_stride: width,
                    out: &mut self.out[first * lanes..],
                    out_stride: width,
                };
                strip.run::<S, true>(simd, vectors);
            }
        }
    }
}

/// The right operand of an [`AddProduct`].
enum Right<'a> {
    /// Some rows of a packed matrix.
    Packed(&'a Packed, Range<usize>),
    Rows(&'a [f32]),
}

struct AddProduct<'a> {
    a: Strided<'a>,
    b: Right<'a>,
    out: &'a mut [f32],
    width: usize,
}

impl WithSimd for AddProduct<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { a, b, out, width } = self;
        let lanes = S::F32_LANES;
        assert!(width.is_multiple_of(lanes));
        for (first, vectors) in panels(width / lanes) {
            let (b, b_stride, depth) = match &b {
                Right::Packed(Packed(matrix), terms) => {
                    let start = (first * matrix.rows() + terms.start * vectors) * lanes;
                    (&matrix.all()[start..], vectors * lanes, terms.len())
                }
                Right::Rows(rows) => (&rows[first * lanes..], width, rows.len() / width),
            };
            let strip = Strip {
                rows: out.len() / width,
                depth,
                a: a.values,
                a_strides: [a.row_stride, a.term_stride],
                b,
                b_stride,
                out: &mut out[first * lanes..],
                out_stride: width,
            };
            strip.run::<S, true>(simd, vectors);
        }
    }
}

/// The product of some rows with one panel. Strides count floats.
struct Strip<'a> {
    rows: usize,
    depth: usize,
    a: &'a [f32],
    /// The strides of `a` from one row to the next, and from one term of the sum to the next.
    a_strides: [usize; 2],
    b: &'a [f32],
    b_stride: usize,
    out: &'a mut [f32],
    out_stride: usize,
}

impl Strip<'_> {
    #[inline(always)]
    fn run<S: Simd, const ADD: bool>(self, simd: S, vectors: usize) {
        match vectors {
            3 => self.tiles::<S, ADD, 3>(simd),
            2 => self.tiles::<S, ADD, 2>(simd),
            _ => self.tiles::<S, ADD, 1>(simd),
        }
    }

    #[inline(always)]
    fn tiles<S: Simd, const ADD: bool, const VECTORS: usize>(mut self, simd: S) {
        // A tile's sums must stay in registers: one that spills halves the speed.
        let tall = 7 * VECTORS < S::REGISTER_COUNT;
        let mut row = 0;
        while row < self.rows {
            row += match self.rows - row {
                // Fewer than four rows leave the multipliers idle, so the last two tiles share.
                6 | 10.. if tall => self.tile::<S, ADD, 6, VECTORS>(simd, row),
                5 | 9 if tall => self.tile::<S, ADD, 5, VECTORS>(simd, row),
                4.. if tall => self.tile::<S, ADD, 4, VECTORS>(simd, row),
                3.. => self.tile::<S, ADD, 3, VECTORS>(simd, row),
                2 => self.tile::<S, ADD, 2, VECTORS>(simd, row),
                _ => self.tile::<S, ADD, 1, VECTORS>(simd, row),
            };
        }
    }

    /// Sums a `ROWS × VECTORS` tile in registers and returns `ROWS`.
    #[inline(always)]
    fn tile<S: Simd, const ADD: bool, const ROWS: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        first_row: usize,
    ) -> usize {
        let [row_stride, term_stride] = self.a_strides;
        let columns = VECTORS * S::F32_LANES;
        let last_term = self.depth - 1;
        let a =
            &self.a[first_row * row_stride..][..=(ROWS - 1) * row_stride + last_term * term_stride];
        let b = &self.b[..last_term * self.b_stride + columns];
        let out =
            &mut self.out[first_row * self.out_stride..][..(ROWS - 1) * self.out_stride + columns];

        let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
        let mut a: [*const f32; ROWS] =
            std::array::from_fn(|row| a.as_ptr().wrapping_add(row * row_stride));
        if !ADD {
            // Otherwise the compiler works out each row's address anew for every term. Every
            // instruction counts when two hardware threads share a core.
            a = std::hint::black_box(a);
        }
        let mut b = b.as_ptr();
        let mut offset = 0;
        let mut add_term = {
            #[inline(always)]
            || {
                // SAFETY: this runs once for each term, and `b` was sliced above to hold `columns`
                // floats at every term.
                let terms = unsafe { b.cast::<[S::f32s; VECTORS]>().read_unaligned() };
                for (a, sums) in a.iter().zip(&mut sums) {
                    // SAFETY: `a` was sliced above to end at the last row's last term.
                    let a = simd.splat_f32s(unsafe { *a.add(offset) });
                    for (sum, b) in sums.iter_mut().zip(terms) {
                        *sum = simd.mul_add_e_f32s(a, b, *sum);
                    }
                }
                b = b.wrapping_add(self.b_stride);
                offset += term_stride;
            }
        };
        for _ in 0..self.depth / UNROLL {
            for _ in 0..UNROLL {
                add_term();
            }
        }
        for _ in 0..self.depth % UNROLL {
            add_term();
        }
        for (row, sums) in sums.into_iter().enumerate() {
            // SAFETY: `out` was sliced above to hold `columns` floats in each of `ROWS` rows.
            unsafe {
                let out = out.as_mut_ptr().add(row * self.out_stride).cast::<S::f32s>();
                for (column, sum) in sums.into_iter().enumerate() {
                    let out = out.add(column);
                    let sum = if ADD { simd.add_f32s(out.read_unaligned(), sum) } else { sum };
                    out.write_unaligned(sum);
                }
            }
        }
        ROWS
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;

    fn random_rows(random: &mut Random, rows: usize, width: usize) -> Rows {
        let mut matrix = Rows::default();
        matrix.reshape(rows, width);
        matrix.span_mut(0..rows).copy_from_slice(&random.uniform(rows * width, 1.0));
        matrix
    }

    struct AgreesWithTheDefinition;

    impl WithSimd for AgreesWithTheDefinition {
        type Output = ();

        fn with_simd<S: Simd>(self, simd: S) {
            let mut random = Random::new(1);
            for _ in 0..40 {
                let (rows, depth) = (1 + random.below(60), 1 + random.below(120));
                let width = S::F32_LANES * (1 + random.below(8));
                let a = random_rows(&mut random, rows, depth);
                let b = random_rows(&mut random, depth, width);
                let start = random_rows(&mut random, rows, width);
                let transposed: Vec<f32> =
                    (0..rows * depth).map(|at| a.row(at % rows)[at / rows]).collect();

                let mut packed = Packed::default();
                packed.pack_for(S::F32_LANES, &b);
                let mut product = start.all().to_vec();
                simd.vectorize(Multiply { a: a.all(), b: &packed, out: &mut product });
                let mut sum = start.all().to_vec();
                simd.vectorize(MultiplyTransposed {
                    a: &transposed,
                    b: b.all(),
                    out: &mut sum,
                    width,
                });

                for (at, product) in product.iter().enumerate() {
                    let expected: f32 =
                        (0..depth).map(|k| a.row(at / width)[k] * b.row(k)[at % width]).sum();
                    assert!((product - expected).abs() < 1e-4);
                    assert!((sum[at] - start.all()[at] - expected).abs() < 1e-4);
                }
            }
        }
    }

    #[test]
    fn products_are_right_at_every_vector_width() {
        dispatch(AgreesWithTheDefinition);
        AgreesWithTheDefinition.with_simd(pulp::Scalar);
        AgreesWithTheDefinition.with_simd(pulp::Scalar512b);
    }
}
