//! The directions that a set of sentence vectors have in common.

use compsem_tensor::Random;
use compsem_tensor::kernels::{SparseRows, add_scaled, dot_product};

/// Larger values could overflow within the decomposition, which would then never end.
pub(super) const LARGEST_VALUE: f32 = 1e30;

/// A right singular vector, and its singular value.
#[derive(Debug)]
pub(super) struct Direction {
    pub(super) axis: Vec<f32>,
    pub(super) singular_value: f32,
}

/// The `count` strongest directions, in order. The vectors are not centred, and must be within
/// [`LARGEST_VALUE`].
pub(super) fn common(vectors: Vec<Vec<f32>>, dimensions: usize, count: usize) -> Vec<Direction> {
    let rows = vectors.into_iter().map(|vector| (0..).zip(vector).collect()).collect();
    let svd = SparseRows { rows, columns: dimensions }.svd(count.max(1), &mut Random::new(0));
    let direction = |at: usize| Direction {
        axis: svd.right[at..].iter().step_by(count).copied().collect(),
        singular_value: svd.values[at],
    };
    (0..count).map(direction).collect()
}

/// Takes away the projection on a unit vector.
#[inline(always)]
pub(super) fn remove(vector: &mut [f32], axis: &[f32]) {
    add_scaled(vector, -dot_product(vector, axis), axis);
}
