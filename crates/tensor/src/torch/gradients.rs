//! What the optimisers share.

use tch::{Kind, Tensor};

use crate::Error;

/// The gradient of some rows of a table.
#[derive(Debug)]
pub struct RowGradient {
    pub(super) rows: Tensor,
    pub(super) values: Tensor,
}

impl RowGradient {
    /// Pairs `rows`, distinct `i64` indices of shape `[n]`, with their gradient `[n, width]`.
    pub fn new(rows: Tensor, values: Tensor) -> Self {
        Self { rows, values }
    }
}

/// What to multiply all gradients by, so that together their norm is at most `max_norm`.
pub(super) fn clipping_scale(
    dense: &[Tensor],
    rows: Option<&RowGradient>,
    max_norm: f64,
) -> Result<f64, Error> {
    let all = dense.iter().chain(rows.map(|rows| &rows.values));
    let squares: Vec<Tensor> =
        all.map(|gradient| gradient.reshape(-1)).map(|flat| flat.dot(&flat)).collect();
    if squares.is_empty() {
        return Ok(1.0);
    }
    let norm = Tensor::stack(&squares, 0).sum(Kind::Double).double_value(&[]).sqrt();
    if norm.is_finite() { Ok((max_norm / norm).min(1.0)) } else { Err(Error::NonFiniteGradient) }
}
