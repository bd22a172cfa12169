//! The cell's matrices in the form that the kernels read.
//!
//! Hidden units are padded with zeros to whole SIMD vectors, and the gates of one vector of units
//! lie side by side, so that a kernel reads each row front to back. A padded unit's state is zero.

use std::f32::consts::LOG2_E;
use std::ops::Range;

use compsem_tensor::kernels::{Packed, Rows, add, lanes, padded};

use crate::cell::GATES;

/// The gate that goes through tanh.
const UPDATE: usize = 3;

/// How one of W, U and V is used.
#[derive(Clone, Copy, Default)]
pub(super) struct Role {
    gates: &'static [usize],
    has_bias: bool,
}

/// Leaves have nothing to forget, and a branch takes the bias with its left child's term.
pub(super) const ROLES: [Role; 3] = [
    Role { gates: &[0, UPDATE, 4], has_bias: true },
    Role { gates: &[0, 1, 2, UPDATE, 4], has_bias: true },
    Role { gates: &[0, 1, 2, UPDATE, 4], has_bias: false },
];

#[derive(Default)]
pub(super) struct Weights {
    role: Role,
    hidden_size: usize,
    /// The parameter's values, `[inputs, 5 × hidden]`.
    matrix: Vec<f32>,
    /// `[depth, width]`, scaled so that 2 to the power of a product is e⁻ˣ, or e⁻²ˣ for the update.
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
    pub(super) fn load(&mut self, role: Role, matrix: Vec<f32>, bias: &[f32]) {
        self.role = role;
        self.matrix = matrix;
        self.hidden_size = bias.len() / GATES;
        let runs = self.runs();
        self.unpacked.zero(self.depth(), self.width());
        let rows = self.matrix.chunks(bias.len()).chain(role.has_bias.then_some(bias));
        for (row, values) in rows.enumerate() {
            let row = self.unpacked.row_mut(row);
            for run in &runs {
                let scale = if run.gate == UPDATE { -2.0 * LOG2_E } else { -LOG2_E };
                let targets = &mut row[run.kernel.clone()];
                for (target, value) in targets.iter_mut().zip(&values[run.parameter.clone()]) {
                    *target = scale * value;
                }
            }
        }
        self.forward.pack(&self.unpacked);
    }

    pub(super) fn prepare_backward(&mut self) {
        self.unpacked.zero(self.width(), padded(self.inputs()));
        for Run { parameter, kernel, .. } in self.runs() {
            for (column, row) in parameter.zip(kernel) {
                let values = self.matrix.chunks_exact(GATES * self.hidden_size);
                for (target, values) in self.unpacked.row_mut(row).iter_mut().zip(values) {
                    *target = values[column];
                }
            }
        }
        self.backward.pack(&self.unpacked);
    }

    /// Sums gradients of shape `[depth, width]` into the matrix's own layout, and the bias's.
    pub(super) fn gradient<'a>(
        &self,
        shares: impl Iterator<Item = &'a Rows>,
    ) -> (Vec<f32>, Option<Vec<f32>>) {
        let columns = GATES * self.hidden_size;
        let runs = self.runs();
        let mut total = vec![0.0; self.depth() * columns];
        for share in shares {
            for (row, total) in total.chunks_mut(columns).enumerate() {
                let share = share.row(row);
                for run in &runs {
                    add(&mut total[run.parameter.clone()], &share[run.kernel.clone()]);
                }
            }
        }
        let bias = self.role.has_bias.then(|| total.split_off(self.matrix.len()));
        (total, bias)
    }

    pub(super) fn hidden_size(&self) -> usize {
        self.hidden_size
    }

    pub(super) fn inputs(&self) -> usize {
        self.matrix.len() / (GATES * self.hidden_size)
    }

    /// The bias is one more row of the matrix, met by an input that is always one.
    pub(super) fn depth(&self) -> usize {
        self.inputs() + usize::from(self.role.has_bias)
    }

    pub(super) fn width(&self) -> usize {
        self.role.gates.len() * padded(self.hidden_size)
    }

    fn runs(&self) -> Vec<Run> {
        let lanes = lanes();
        let mut runs = Vec::new();
        for unit in (0..self.hidden_size).step_by(lanes) {
            for &gate in self.role.gates {
                let (from, to) = (gate * self.hidden_size + unit, runs.len() * lanes);
                let units = lanes.min(self.hidden_size - unit);
                runs.push(Run { gate, parameter: from..from + units, kernel: to..to + units });
            }
        }
        runs
    }
}
