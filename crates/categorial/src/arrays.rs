//! Small operations on vectors.

use compsem_tensor::Random;
use compsem_tensor::kernels::normalised;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, aview1};

pub(crate) type Vector = Array1<f32>;
pub(crate) type Matrix = Array2<f32>;

/// The cosine of two vectors, or zero if either is all zeros.
pub(crate) fn cosine(a: ArrayView1<f32>, b: ArrayView1<f32>) -> f64 {
    // Products of count vectors are too large to square in single precision.
    let mut sums = [0.0; 3];
    ndarray::Zip::from(a).and(b).for_each(|&a, &b| {
        let (a, b) = (f64::from(a), f64::from(b));
        sums = [sums[0] + a * b, sums[1] + a * a, sums[2] + b * b];
    });
    let cosine = sums[0] / (sums[1] * sums[2]).sqrt();
    if cosine.is_finite() { cosine } else { 0.0 }
}

/// Scales each row to unit length. A row of zeros stays as it is.
pub(crate) fn unit_rows(mut matrix: Matrix) -> Matrix {
    for mut row in matrix.rows_mut() {
        let unit = normalised(&row.to_vec());
        row.assign(&aview1(&unit));
    }
    matrix
}

/// A matrix whose rows are vectors of length `width`.
pub(crate) fn stack(rows: impl IntoIterator<Item = Vector>, width: usize) -> Matrix {
    let mut matrix = Matrix::zeros((0, width));
    rows.into_iter().for_each(|row| matrix.push_row(row.view()).expect("the rows are as wide"));
    matrix
}

/// a ⊗ b, flattened.
pub(crate) fn outer(a: ArrayView1<f32>, b: ArrayView1<f32>) -> Vector {
    let mut values = Vec::with_capacity(a.len() * b.len());
    a.iter().for_each(|&factor| values.extend(b.iter().map(|value| factor * value)));
    values.into()
}

/// `vector` × `matrix`, row by row: ndarray would go down the columns.
pub(crate) fn times(vector: ArrayView1<f32>, matrix: ArrayView2<f32>) -> Vector {
    let mut product = Vector::zeros(matrix.ncols());
    vector.iter().zip(matrix.rows()).for_each(|(&factor, row)| product.scaled_add(factor, &row));
    product
}

/// The positions of the `count` highest scores, best first. Ties go to the earlier.
pub(crate) fn highest<T: PartialOrd + Copy>(scores: ArrayView1<T>, count: usize) -> Vec<usize> {
    let mut best: Vec<usize> = Vec::new();
    for (at, &score) in scores.iter().enumerate() {
        if best.len() < count || best.last().is_some_and(|&last| score > scores[last]) {
            best.insert(best.partition_point(|&other| scores[other] >= score), at);
            best.truncate(count);
        }
    }
    best
}

/// A matrix of normal values with mean zero.
pub(crate) fn gaussian(random: &mut Random, shape: (usize, usize), deviation: f32) -> Matrix {
    Matrix::from_shape_vec(shape, random.normal(shape.0 * shape.1, deviation)).expect("it is full")
}

/// The size of the difference, relative to the second.
#[cfg(test)]
pub(crate) fn relative_error(found: &Matrix, expected: &Matrix) -> f32 {
    ((found - expected).pow2().sum() / expected.pow2().sum()).sqrt()
}
