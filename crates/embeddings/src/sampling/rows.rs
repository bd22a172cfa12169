//! Making the matrices that threads share, and copying their values out.

use std::ops::Range;

use compsem_tensor::Random;
use compsem_tensor::kernels::SharedRows;

use crate::error::Error;

/// Rows that start uniformly in ±0.5/`dimensions`, followed by zeros up to `width`.
pub(crate) fn random_rows(
    rows: usize,
    dimensions: usize,
    width: usize,
    random: &mut Random,
) -> Result<SharedRows, Error> {
    rows_within(0.5 / dimensions as f32, rows, [dimensions, width], random)
}

/// Rows that start uniformly in ±`bound`, followed by zeros up to `width`.
pub(crate) fn rows_within(
    bound: f32,
    rows: usize,
    [dimensions, width]: [usize; 2],
    random: &mut Random,
) -> Result<SharedRows, Error> {
    let mut matrix = zero_rows(rows, width)?;
    for row in 0..rows {
        matrix.row_mut(row)[..dimensions].copy_from_slice(&random.uniform(dimensions, bound));
    }
    Ok(matrix)
}

pub(crate) fn copied_rows(values: &[f32], width: usize) -> Result<SharedRows, Error> {
    let mut matrix = zero_rows(values.len() / width, width)?;
    for (row, values) in values.chunks(width).enumerate() {
        matrix.row_mut(row)[..width].copy_from_slice(values);
    }
    Ok(matrix)
}

pub(crate) fn zero_rows(rows: usize, width: usize) -> Result<SharedRows, Error> {
    SharedRows::zeros(rows, width)
        .map_err(|error| Error::Setting(format!("cannot hold {rows} × {width} weights: {error}")))
}

pub(crate) fn unpadded(matrix: &mut SharedRows, rows: Range<usize>, dimensions: usize) -> Vec<f32> {
    let mut values = Vec::with_capacity(rows.len() * dimensions);
    rows.for_each(|row| values.extend_from_slice(&matrix.row_mut(row)[..dimensions]));
    values
}
