//! The fully connected layer, `y = W x + b`, on hundreds of rows at once.
//!
//! libtorch's products use half of the vector width on AMD's processors. These also add the weights'
//! gradient where it lies, with no matrix of that size in between.

use std::ops::Range;

use rayon::prelude::*;

use crate::kernels::product::{DEPTH_BLOCK, ROW_BLOCK};
use crate::kernels::{Packed, Rows, Strided, add, padded};

/// The height of the product's tiles.
const TILE_ROWS: usize = 6;

/// A layer's weights, `[outputs, inputs]`, with room to pack one operand of a product.
pub struct Dense<'a> {
    /// The matrix W.
    pub weight: &'a [f32],
    /// The number of its rows.
    pub outputs: usize,
    /// Memory that is used again by every product.
    pub packed: &'a mut Packed,
}

impl Dense<'_> {
    fn inputs(&self) -> usize {
        self.weight.len() / self.outputs
    }

    /// Makes each row of `out` the layer's output for that row of `inputs`.
    pub fn apply(&mut self, bias: &[f32], inputs: &Rows, out: &mut Rows) {
        let depth = self.inputs();
        let weight = self.weight;
        let width = padded(self.outputs);
        self.packed.fill([depth, width], |columns, panel| {
            let mut rows = weight.chunks_exact(depth).skip(columns.start);
            for column in 0..columns.len() {
                let targets = panel[column..].iter_mut().step_by(columns.len());
                match rows.next() {
                    Some(row) => targets.zip(row).for_each(|(target, value)| *target = *value),
                    None => targets.for_each(|target| *target = 0.0),
                }
            }
        });
        out.reshape(inputs.rows(), width);
        self.add_products(inputs, depth, out, |row| copy_padded(bias, row));
    }

    /// Adds to `input_gradient` what `gradient`, which is that of the outputs, passes back.
    pub fn pass_back(&mut self, gradient: &Rows, input_gradient: &mut Rows) {
        pack_rows(self.packed, self.weight, self.inputs());
        self.add_products(gradient, self.outputs, input_gradient, |_| {});
    }

    /// Adds the gradients of the weights and of the bias, given that of the outputs.
    pub fn add_gradients(
        packed: &mut Packed,
        inputs: &Rows,
        gradient: &Rows,
        [of_weight, of_bias]: [&mut [f32]; 2],
    ) {
        let size = of_weight.len() / of_bias.len();
        let width = inputs.width();
        let tokens = inputs.rows();
        pack_rows(packed, inputs.all(), width);
        let tasks =
            of_weight.par_chunks_mut(ROW_BLOCK * size).zip(of_bias.par_chunks_mut(ROW_BLOCK));
        tasks.enumerate().for_each_init(Rows::default, |sums, (task, (of_weight, of_bias))| {
            let count = of_bias.len();
            sums.zero(count, width);
            // In their wide matrix, these columns would all compete for the same sets of the cache.
            let mut columns = [0.0; DEPTH_BLOCK * ROW_BLOCK];
            for start in (0..tokens).step_by(DEPTH_BLOCK) {
                let terms = start..tokens.min(start + DEPTH_BLOCK);
                for (token, copy) in terms.clone().zip(columns.chunks_exact_mut(count)) {
                    copy.copy_from_slice(&gradient.row(token)[task * ROW_BLOCK..][..count]);
                    add(of_bias, copy);
                }
                let transposed = Strided { values: &columns, row_stride: 1, term_stride: count };
                packed.add_product(transposed, terms, sums.span_mut(0..count));
            }
            for (row, total) in of_weight.chunks_exact_mut(size).enumerate() {
                add(total, &sums.row(row)[..size]);
            }
        });
    }

    /// Calls `start` with each row of `out`, and adds that row of `left` times the packed matrix.
    fn add_products(
        &self,
        left: &Rows,
        depth: usize,
        out: &mut Rows,
        start: impl Fn(&mut [f32]) + Sync,
    ) {
        let rows = left.rows();
        let width = out.width();
        // Each thread gets the same number of blocks.
        let blocks = rows.div_ceil(2 * ROW_BLOCK).next_multiple_of(rayon::current_num_threads());
        let block = rows.div_ceil(blocks).next_multiple_of(TILE_ROWS);
        let outs = out.span_mut(0..rows).par_chunks_mut(block * width);
        left.all().par_chunks(block * left.width()).zip(outs).for_each(|(values, out)| {
            out.chunks_exact_mut(width).for_each(&start);
            let block = Strided { values, row_stride: left.width(), term_stride: 1 };
            self.packed.add_product(block, 0..depth, out);
        });
    }
}

/// Copies `values` to the start of `target`, and zeroes the rest.
pub(super) fn copy_padded(values: &[f32], target: &mut [f32]) {
    let (start, padding) = target.split_at_mut(values.len());
    start.copy_from_slice(values);
    padding.fill(0.0);
}

/// Packs a row-major matrix of this `width`, which need not be padded.
fn pack_rows(packed: &mut Packed, matrix: &[f32], width: usize) {
    packed.fill([matrix.len() / width, padded(width)], |columns: Range<usize>, panel| {
        let present = columns.start..columns.end.min(width);
        for (row, target) in matrix.chunks_exact(width).zip(panel.chunks_exact_mut(columns.len())) {
            copy_padded(&row[present.clone()], target);
        }
    });
}
