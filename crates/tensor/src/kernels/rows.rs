//! A growable matrix whose memory is aligned and can be used again.

use std::ops::Range;

use pulp::Simd;

/// The number of floats in a cache line.
pub(super) const LINE: usize = 16;

/// A row-major `f32` matrix that starts on a cache line.
///
/// It never gives memory back and never clears it: page faults and clearing would cost as much as
/// the arithmetic of a training step. New rows hold arbitrary old values.
#[derive(Debug, Default)]
pub struct Rows {
    memory: Vec<f32>,
    /// Where the first aligned float of `memory` is.
    origin: usize,
    rows: usize,
    width: usize,
}

impl Rows {
    /// Drops all rows and sets the width of future ones.
    pub fn reset(&mut self, width: usize) {
        self.rows = 0;
        self.width = width;
    }

    /// Sets the number of rows, keeping the values of those that stay.
    pub fn resize(&mut self, rows: usize) {
        let needed = rows * self.width;
        if self.origin + needed > self.memory.len() {
            // A matrix that has rows is growing, and doubling keeps its copies few.
            let slack = if self.rows > 0 { needed } else { needed / 8 };
            let mut memory = vec![0.0; needed + slack + LINE];
            let origin = memory.as_ptr().align_offset(LINE * size_of::<f32>()).min(LINE);
            let kept = self.all();
            memory[origin..origin + kept.len()].copy_from_slice(kept);
            self.memory = memory;
            self.origin = origin;
        }
        self.rows = rows;
    }

    /// Makes this a `[rows, width]` matrix of arbitrary values.
    pub fn reshape(&mut self, rows: usize, width: usize) {
        self.reset(width);
        self.resize(rows);
    }

    /// Makes this a `[rows, width]` matrix of zeros.
    pub fn zero(&mut self, rows: usize, width: usize) {
        self.reshape(rows, width);
        self.span_mut(0..rows).fill(0.0);
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of floats in a row.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// Every row, end to end.
    #[inline]
    pub fn all(&self) -> &[f32] {
        self.span(0..self.rows)
    }

    /// Consecutive rows, end to end.
    #[inline]
    pub fn span(&self, rows: Range<usize>) -> &[f32] {
        &self.memory[self.locate(rows)]
    }

    /// Consecutive rows, end to end.
    #[inline]
    pub fn span_mut(&mut self, rows: Range<usize>) -> &mut [f32] {
        let range = self.locate(rows);
        &mut self.memory[range]
    }

    /// One row.
    #[inline]
    pub fn row(&self, row: usize) -> &[f32] {
        self.span(row..row + 1)
    }

    /// One row.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        self.span_mut(row..row + 1)
    }

    /// Two different rows at once.
    #[inline]
    pub fn two_rows_mut(&mut self, first: usize, second: usize) -> [&mut [f32]; 2] {
        let ranges = [self.locate(first..first + 1), self.locate(second..second + 1)];
        self.memory.get_disjoint_mut(ranges).expect("the rows differ")
    }

    #[inline]
    fn locate(&self, rows: Range<usize>) -> Range<usize> {
        debug_assert!(rows.end <= self.rows);
        self.origin + rows.start * self.width..self.origin + rows.end * self.width
    }
}

/// Views a padded row as SIMD vectors.
#[inline(always)]
pub fn vectors<S: Simd>(row: &[f32]) -> &[S::f32s] {
    bytemuck::cast_slice(row)
}

/// Views a padded row as SIMD vectors.
#[inline(always)]
pub fn vectors_mut<S: Simd>(row: &mut [f32]) -> &mut [S::f32s] {
    bytemuck::cast_slice_mut(row)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growing_keeps_values_and_alignment() {
        let mut rows = Rows::default();
        rows.zero(1, 3);
        rows.row_mut(0).copy_from_slice(&[1.0, 2.0, 3.0]);
        rows.resize(1000);
        assert_eq!(rows.row(0), [1.0, 2.0, 3.0]);
        assert_eq!(rows.all().as_ptr().addr() % 64, 0);
    }
}
