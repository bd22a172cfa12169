//! Arithmetic on plain slices. An operation on two slices stops at the end of the shorter.
//!
//! The loops are inlined, so that they are compiled for the instruction set of the calling kernel.

/// Adds `values` to `total`.
#[inline(always)]
pub fn add(total: &mut [f32], values: &[f32]) {
    for (total, value) in total.iter_mut().zip(values) {
        *total += value;
    }
}

/// Adds `values`, multiplied by `factor`, to `total`.
#[inline(always)]
pub fn add_scaled(total: &mut [f32], factor: f32, values: &[f32]) {
    for (total, value) in total.iter_mut().zip(values) {
        *total += factor * value;
    }
}

/// Subtracts `values` from `total`.
#[inline(always)]
pub fn subtract(total: &mut [f32], values: &[f32]) {
    for (total, value) in total.iter_mut().zip(values) {
        *total -= value;
    }
}

/// Multiplies every value by `factor`.
#[inline(always)]
pub fn scale(values: &mut [f32], factor: f32) {
    for value in values {
        *value *= factor;
    }
}

/// The dot product of two slices of one length.
#[inline(always)]
pub fn dot_product(a: &[f32], b: &[f32]) -> f32 {
    let (a, a_rest) = a.as_chunks::<8>();
    let (b, b_rest) = b.as_chunks::<8>();
    // The compiler may not reorder one sum, but it can vectorise eight side by side.
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// `vector` scaled to unit length. A zero vector stays zero, so its cosines are zero.
pub fn normalised(vector: &[f32]) -> Vec<f32> {
    let length = vector.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt();
    let divide = |&value| if length == 0.0 { 0.0 } else { (f64::from(value) / length) as f32 };
    vector.iter().map(divide).collect()
}

/// The mean of rows of length `dimensions`. The mean of no rows is zero.
pub fn mean<'a>(rows: impl Iterator<Item = &'a [f32]>, dimensions: usize) -> Vec<f32> {
    let mut sum = vec![0.0; dimensions];
    let mut count = 0_usize;
    for row in rows {
        add(&mut sum, row);
        count += 1;
    }
    sum.iter().map(|sum| sum / count.max(1) as f32).collect()
}

/// Whether every value is below `bound` in size, which NaN is not.
pub fn is_within(values: &[f32], bound: f32) -> bool {
    // A test that never stops early is vectorised.
    values.iter().fold(true, |all, value| all & (value.abs() < bound))
}

/// Whether no value is infinite or NaN.
pub fn is_finite(values: &[f32]) -> bool {
    is_within(values, f32::INFINITY)
}
