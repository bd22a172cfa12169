//! A layer's matrix in the form that the kernels read.
//!
//! Units are padded with zeros to whole SIMD vectors, and the gates of one vector of units lie side
//! by side, so that a kernel reads each row front to back. A padded unit's state is zero.

use std::f32::consts::LOG2_E;
use std::ops::Range;

use compsem_tensor::kernels::{Packed, Rows, add, lanes, padded, vectorised};

use crate::cell::GATES;

/// The tree-LSTM's gate that goes through tanh.
const UPDATE: usize = 3;

/// How a layer's outputs fall into gates of equal size.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gates {
    count: usize,
    /// The gates that are computed.
    used: &'static [usize],
    /// Whether a term x is kept as its factor e⁻ˣ: see [`gates`](super::gates).
    are_factors: bool,
}

impl Gates {
    pub(crate) const TREE_LSTM: Self =
        Self { count: GATES, used: &[0, 1, 2, UPDATE, 4], are_factors: true };
    /// A leaf has nothing to forget.
    pub(crate) const TREE_LSTM_LEAF: Self = Self { used: &[0, UPDATE, 4], ..Self::TREE_LSTM };
    /// A layer whose outputs are all alike.
    pub(crate) const PLAIN: Self = Self { count: 1, used: &[0], are_factors: false };
    /// The gated cell's three gates and its candidate.
    pub(crate) const GATED: Self = Self { count: 4, used: &[0, 1, 2, 3], are_factors: false };

    /// A factor is 2 to the power of the scaled term. The update's is e⁻²ˣ.
    fn scale(self, gate: usize) -> f32 {
        match gate {
            _ if !self.are_factors => 1.0,
            UPDATE => -2.0 * LOG2_E,
            _ => -LOG2_E,
        }
    }
}

#[derive(Default)]
pub(super) struct Weights {
    gates: Gates,
    inputs: usize,
    outputs: usize,
    /// `[depth, outputs]`: the parameter's values, and then the bias if there is one.
    matrix: Vec<f32>,
    /// `[depth, width]`, [scaled](Gates::scale).
    pub(super) forward: Packed,
    /// `[width, padded inputs]`, unscaled.
    pub(super) backward: Packed,
    unpacked: Rows,
}

/// Units of one gate that are neighbours both in the parameter and in the kernels' rows.
struct Run {
    gate: usize,
    parameter: Range<usize>,
    kernel: Range<usize>,
}

impl Weights {
    /// `matrix` has a row for each of the `inputs`.
    pub(super) fn load(&mut self, gates: Gates, inputs: usize, matrix: Vec<f32>, bias: &[f32]) {
        self.gates = gates;
        self.inputs = inputs;
        self.outputs = matrix.len() / inputs;
        self.matrix = matrix;
        self.matrix.extend_from_slice(bias);
        let runs = self.runs();
        self.unpacked.zero(self.depth(), self.width());
        for (row, values) in self.matrix.chunks(self.outputs).enumerate() {
            let row = self.unpacked.row_mut(row);
            for run in &runs {
                let scale = gates.scale(run.gate);
                let targets = &mut row[run.kernel.clone()];
                for (target, value) in targets.iter_mut().zip(&values[run.parameter.clone()]) {
                    *target = scale * value;
                }
            }
        }
        self.forward.pack(&self.unpacked);
    }

    pub(super) fn prepare_backward(&mut self) {
        self.unpacked.zero(self.width(), padded(self.inputs));
        for Run { parameter, kernel, .. } in self.runs() {
            for (column, row) in parameter.zip(kernel) {
                let values = self.matrix.chunks_exact(self.outputs).take(self.inputs);
                for (target, values) in self.unpacked.row_mut(row).iter_mut().zip(values) {
                    *target = values[column];
                }
            }
        }
        self.backward.pack(&self.unpacked);
    }

    /// Sums gradients of shape `[depth, width]` into one of shape `[depth, outputs]`.
    pub(super) fn gradient(&self, shares: &[&Rows]) -> Vec<f32> {
        let runs = self.runs();
        let mut total = vec![0.0; self.matrix.len()];
        let mut sum = vec![0.0; self.width()];
        for (row, total) in total.chunks_mut(self.outputs).enumerate() {
            sum.fill(0.0);
            vectorised(
                #[inline(always)]
                || shares.iter().for_each(|share| add(&mut sum, share.row(row))),
            );
            for run in &runs {
                total[run.parameter.clone()].copy_from_slice(&sum[run.kernel.clone()]);
            }
        }
        total
    }

    pub(super) fn gives_factors(&self) -> bool {
        self.gates.are_factors
    }

    pub(super) fn inputs(&self) -> usize {
        self.inputs
    }

    /// The bias is one more row of the matrix, met by an input that is always one.
    pub(super) fn depth(&self) -> usize {
        self.matrix.len() / self.outputs
    }

    pub(super) fn width(&self) -> usize {
        self.gates.used.len() * padded(self.outputs / self.gates.count)
    }

    fn runs(&self) -> Vec<Run> {
        let lanes = lanes();
        let gate_size = self.outputs / self.gates.count;
        let mut runs = Vec::new();
        for unit in (0..gate_size).step_by(lanes) {
            for &gate in self.gates.used {
                let from = gate * gate_size + unit;
                let to = runs.len() * lanes;
                let units = lanes.min(gate_size - unit);
                runs.push(Run { gate, parameter: from..from + units, kernel: to..to + units });
            }
        }
        runs
    }
}
