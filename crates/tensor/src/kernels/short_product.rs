//! Matrix products whose sums have only a few terms, as in a window of skip-gram.
//!
//! The general product's tiles are narrow, and here it would spend most of its time starting and
//! ending them. So a tile is one row, as wide as the registers allow.

use pulp::{Simd, WithSimd};

use super::{dispatch, vectors, vectors_mut};

/// The left operand of [`add_short_product`]: `[rows, terms]`, laid out in any way.
#[derive(Clone, Copy)]
pub struct Strided<'a> {
    /// The values.
    pub values: &'a [f32],
    /// The distance from one row to the next.
    pub row_stride: usize,
    /// The distance from one term to the next.
    pub term_stride: usize,
}

/// `out += a · b`, where the rows of `b` and of `out` have the [padded](super::padded) `width`.
pub fn add_short_product(a: Strided, b: &[f32], out: &mut [f32], width: usize) {
    dispatch(ShortProduct::<true> { a, b, out, width });
}

/// As [`add_short_product`], but `out = a · b`.
pub fn short_product(a: Strided, b: &[f32], out: &mut [f32], width: usize) {
    dispatch(ShortProduct::<false> { a, b, out, width });
}

struct ShortProduct<'a, const ADD: bool> {
    a: Strided<'a>,
    b: &'a [f32],
    out: &'a mut [f32],
    width: usize,
}

impl<const ADD: bool> WithSimd for ShortProduct<'_, ADD> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let columns = self.width / S::F32_LANES;
        let mut first = 0;
        while first < columns {
            // A row of 100 values is 13 vectors with AVX2, and 7 with AVX-512.
            first += match columns - first {
                13 | 17.. => self.strip::<S, 13>(simd, first),
                8.. => self.strip::<S, 8>(simd, first),
                7 => self.strip::<S, 7>(simd, first),
                4.. => self.strip::<S, 4>(simd, first),
                2.. => self.strip::<S, 2>(simd, first),
                _ => self.strip::<S, 1>(simd, first),
            };
        }
    }
}

impl<const ADD: bool> ShortProduct<'_, ADD> {
    /// Computes `VECTORS` vectors of every row, from the `first` on, and returns `VECTORS`.
    #[inline(always)]
    fn strip<S: Simd, const VECTORS: usize>(&mut self, simd: S, first: usize) -> usize {
        let Strided { values, row_stride, term_stride } = self.a;
        let columns = self.width / S::F32_LANES;
        let terms = vectors::<S>(self.b).chunks_exact(columns);
        for (row, out) in vectors_mut::<S>(self.out).chunks_exact_mut(columns).enumerate() {
            let mut sums = [simd.splat_f32s(0.0); VECTORS];
            for (term, b) in terms.clone().enumerate() {
                let a = simd.splat_f32s(values[row * row_stride + term * term_stride]);
                for (sum, &b) in sums.iter_mut().zip(&b[first..first + VECTORS]) {
                    *sum = simd.mul_add_e_f32s(a, b, *sum);
                }
            }
            for (out, sum) in out[first..first + VECTORS].iter_mut().zip(sums) {
                *out = if ADD { simd.add_f32s(*out, sum) } else { sum };
            }
        }
        VECTORS
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;
    use crate::kernels::{Rows, lanes};

    #[test]
    fn products_are_right_at_every_width_and_in_both_layouts() {
        let mut random = Random::new(1);
        for columns in 1..=40 {
            let width = columns * lanes();
            let [rows, terms] = [1 + random.below(4), 1 + random.below(12)];
            let values = &random.uniform(rows * terms, 1.0);
            let [row_stride, term_stride] = if columns % 2 == 0 { [terms, 1] } else { [1, rows] };
            let a = Strided { values, row_stride, term_stride };
            let [mut b, mut out]: [Rows; 2] = Default::default();
            b.reshape(terms, width);
            b.span_mut(0..terms).copy_from_slice(&random.uniform(terms * width, 1.0));
            out.reshape(rows, width);
            out.span_mut(0..rows).fill(7.0);

            short_product(a, b.all(), out.span_mut(0..rows), width);
            add_short_product(a, b.all(), out.span_mut(0..rows), width);
            for (at, twice) in out.all().iter().enumerate() {
                let term =
                    |k| values[at / width * row_stride + k * term_stride] * b.row(k)[at % width];
                assert!((twice - 2.0 * (0..terms).map(term).sum::<f32>()).abs() < 1e-5);
            }
        }
    }
}
