//! Non-negative matrix factorisation under the Kullback-Leibler divergence (Lee and Seung 2001).

use rayon::prelude::*;

use super::{SparseRows, add, add_scaled, vectorised};
use crate::{CancelFlag, Cancelled, Random};

/// A weight never falls below this: it could not recover from zero, and subnormal numbers are slow.
const FLOOR: f32 = 1e-9;

impl SparseRows {
    /// Finds row-major W, `[rows, rank]`, and H, `[columns, rank]`, with W Hᵀ near this matrix,
    /// whose entries must not be negative. Each column of H sums to one.
    pub fn nmf(
        &self,
        rank: usize,
        iterations: usize,
        random: &mut Random,
        cancel: &CancelFlag,
    ) -> Result<[Vec<f32>; 2], Cancelled> {
        let transposed = self.transposed();
        let [mut left, mut right] = [self.rows.len(), self.columns]
            .map(|rows| Vec::from_iter(random.uniform(rows * rank, 0.9).iter().map(|x| 1.0 + x)));
        for _ in 0..iterations {
            cancel.check()?;
            transposed.improve(&mut right, &left, rank);
            self.improve(&mut left, &right, rank);
        }
        let sums = column_sums(&right, rank);
        left.iter_mut().zip(sums.iter().cycle()).for_each(|(weight, sum)| *weight *= sum);
        right.iter_mut().zip(sums.iter().cycle()).for_each(|(weight, sum)| *weight /= sum);
        Ok([left, right])
    }

    /// The multiplicative update Wᵢₖ ← Wᵢₖ (Σⱼ Hⱼₖ Vᵢⱼ / (WHᵀ)ᵢⱼ) / Σⱼ Hⱼₖ.
    fn improve(&self, own: &mut [f32], other: &[f32], rank: usize) {
        let sums = column_sums(other, rank);
        own.par_chunks_mut(rank).zip(&self.rows).for_each(|(weights, entries)| {
            let mut gains = vec![0.0; rank];
            vectorised(
                #[inline(always)]
                || {
                    for &(column, value) in entries {
                        let factors = &other[column as usize * rank..][..rank];
                        add_scaled(&mut gains, value / inner(weights, factors), factors);
                    }
                },
            );
            for ((weight, gain), sum) in weights.iter_mut().zip(gains).zip(&sums) {
                *weight = (*weight * gain / sum).max(FLOOR);
            }
        });
    }
}

fn column_sums(matrix: &[f32], width: usize) -> Vec<f32> {
    let mut sums = vec![0.0; width];
    matrix.chunks(width).for_each(|row| add(&mut sums, row));
    sums
}

/// The dot product, as sixteen sums side by side, so that the compiler may vectorise.
#[inline(always)]
fn inner(a: &[f32], b: &[f32]) -> f32 {
    let (a, a_rest) = a.as_chunks::<16>();
    let (b, b_rest) = b.as_chunks::<16>();
    let chunks = a.iter().zip(b);
    let sums =
        chunks.fold([0.0; 16], |sums, (a, b)| std::array::from_fn(|at| sums[at] + a[at] * b[at]));
    a_rest.iter().zip(b_rest).map(|(a, b)| a * b).chain(sums).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_matrix_of_two_parts_is_rebuilt_from_positive_factors() {
        let dense = [[2.0, 4.0, 0.0], [1.0, 2.0, 3.0], [0.0, 0.0, 6.0], [0.0; 3]];
        let entries = |row: &[f32; 3]| (0..).zip(*row).filter(|entry| entry.1 > 0.0).collect();
        let matrix = SparseRows { rows: dense.iter().map(entries).collect(), columns: 3 };
        let [left, right] =
            matrix.nmf(2, 300, &mut Random::new(1), &CancelFlag::default()).unwrap();
        assert!(left.iter().chain(&right).all(|&weight| weight > 0.0));
        for (row, values) in left.chunks(2).zip(dense) {
            assert!(
                right
                    .chunks(2)
                    .zip(values)
                    .all(|(column, x)| (inner(row, column) - x).abs() < 0.02)
            );
        }
    }
}
