//! The randomised singular value decomposition (Halko, Martinsson and Tropp 2011).

use nalgebra::{DMatrix, DMatrixView};
use rayon::prelude::*;

use super::{add_scaled, vectorised};
use crate::Random;

const OVERSAMPLING: usize = 20;
/// Count matrices have flat spectra, which need several power iterations.
const POWER_ITERATIONS: usize = 4;
/// A direction this much weaker than the strongest is rounding error.
const NEGLIGIBLE: f64 = 1e-6;
/// How many rows are converted to f64 at a time.
const BLOCK: usize = 2048;

/// A sparse matrix: each row lists (column, value).
#[derive(Debug, Clone, PartialEq)]
pub struct SparseRows {
    /// Each row's entries that are not zero.
    pub rows: Vec<Vec<(u32, f32)>>,
    /// The number of columns.
    pub columns: usize,
}

/// The leading singular triples. Those past the matrix's rank are zero.
#[derive(Debug)]
pub struct Svd {
    /// The left singular vectors: row-major, `[rows, rank]`.
    pub left: Vec<f32>,
    /// The singular values, largest first.
    pub values: Vec<f32>,
    /// The right singular vectors: row-major, `[columns, rank]`.
    pub right: Vec<f32>,
}

impl SparseRows {
    /// Approximates the first `rank` singular values and vectors.
    pub fn svd(&self, rank: usize, random: &mut Random) -> Svd {
        let width = rank + OVERSAMPLING;
        let transposed = self.transposed();
        let range_of = |right: &[f32]| principal_axes(&self.times(right, width), width, width).0;
        let mut left = range_of(&random.normal(self.columns * width, 1.0));
        for _ in 0..POWER_ITERATIONS {
            left = range_of(&principal_axes(&transposed.times(&left, width), width, width).0);
        }
        // With Q = `left`, AᵀQ = V Σ Rᵀ gives A ≈ (Q R) Σ Vᵀ.
        let (right, values, rotation) =
            principal_axes(&transposed.times(&left, width), width, rank);
        Svd { left: transform(&left, &rotation), values, right }
    }

    pub(super) fn transposed(&self) -> Self {
        let mut sizes = vec![0; self.columns];
        self.rows.iter().flatten().for_each(|&(column, _)| sizes[column as usize] += 1);
        let mut rows: Vec<_> = sizes.into_iter().map(Vec::with_capacity).collect();
        for (row, entries) in self.rows.iter().enumerate() {
            for &(column, value) in entries {
                rows[column as usize].push((row as u32, value));
            }
        }
        Self { rows, columns: self.rows.len() }
    }

    fn times(&self, dense: &[f32], width: usize) -> Vec<f32> {
        let mut product = vec![0.0; self.rows.len() * width];
        product.par_chunks_mut(width).zip(&self.rows).for_each(|(sums, entries)| {
            vectorised(
                #[inline(always)]
                || {
                    for &(column, value) in entries {
                        add_scaled(sums, value, &dense[column as usize * width..][..width]);
                    }
                },
            );
        });
        product
    }
}

/// The first `kept` right singular vectors of `rows`, which are `width` long, as a row-major
/// `[width, kept]`. Those past the rank are zero.
pub fn principal_directions(rows: &[f32], width: usize, kept: usize) -> Vec<f32> {
    let (_, _, rotation) = principal_axes(rows, width, kept.min(width));
    let value = |at: usize| rotation.get((at / kept, at % kept)).map_or(0.0, |&value| value as f32);
    (0..width * kept).map(value).collect()
}

/// Row-major rows as the columns of an f64 matrix.
fn as_columns(rows: &[f32], width: usize) -> DMatrix<f64> {
    DMatrixView::from_slice(rows, width, rows.len() / width).map(f64::from)
}

/// Writes a tall matrix as U Σ Rᵀ, from its Gram matrix. Returns `kept` columns of each.
fn principal_axes(tall: &[f32], width: usize, kept: usize) -> (Vec<f32>, Vec<f32>, DMatrix<f64>) {
    let gram = tall.chunks(BLOCK * width).map(|rows| as_columns(rows, width));
    let eigen = gram
        .fold(DMatrix::zeros(width, width), |sum, block| sum + &block * block.transpose())
        .symmetric_eigen();
    let mut order: Vec<usize> = (0..width).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let singular = |axis: usize| eigen.eigenvalues[order[axis]].max(0.0).sqrt();
    let is_real = |axis| singular(axis) > NEGLIGIBLE * singular(0);

    let rotation = DMatrix::from_fn(width, kept, |row, axis| {
        if is_real(axis) { eigen.eigenvectors[(row, order[axis])] } else { 0.0 }
    });
    let whiten = |_, axis, value: f64| if is_real(axis) { value / singular(axis) } else { 0.0 };
    let whitening = rotation.map_with_location(whiten);
    let values = (0..kept).map(|axis| if is_real(axis) { singular(axis) as f32 } else { 0.0 });
    (transform(tall, &whitening), values.collect(), rotation)
}

fn transform(tall: &[f32], by: &DMatrix<f64>) -> Vec<f32> {
    let width = by.nrows();
    let by = by.transpose();
    let blocks = tall.par_chunks(BLOCK * width).map(|rows| &by * as_columns(rows, width));
    blocks.flat_map_iter(|block| block.map(|value| value as f32).as_slice().to_vec()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sparse(dense: &DMatrix<f32>) -> SparseRows {
        let rows = dense.row_iter().map(|row| (0..).zip(row.iter().copied()).collect());
        SparseRows { rows: rows.collect(), columns: dense.ncols() }
    }

    #[test]
    fn the_leading_values_are_those_of_an_exact_decomposition() {
        let mut random = Random::new(1);
        let dense = DMatrix::from_vec(90, 60, random.normal(90 * 60, 1.0));
        let dense = dense.map_with_location(|_, column, value| value / (1.0 + column as f32));
        let found = sparse(&dense).svd(5, &mut random).values;
        for (found, exact) in found.iter().zip(dense.singular_values().iter()) {
            assert!((found / exact - 1.0).abs() < 1e-3);
        }
    }

    #[test]
    fn a_matrix_of_low_rank_is_rebuilt_and_the_rest_is_zero() {
        let mut random = Random::new(2);
        let dense = DMatrix::from_vec(7, 3, random.normal(21, 1.0));
        let Svd { left, values, right } = sparse(&dense).svd(5, &mut random);
        assert_eq!(values[3..], [0.0, 0.0]);
        let rebuilt = DMatrix::from_fn(7, 3, |row, column| {
            (0..5).map(|k| left[row * 5 + k] * values[k] * right[column * 5 + k]).sum::<f32>()
        });
        assert!((rebuilt - dense).norm() < 1e-4);
    }
}
