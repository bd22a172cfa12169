//! Weighted ridge regression, in whichever of its two forms is the smaller.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, s};
use rayon::prelude::*;

/// How many rows are factored, or multiplied by one thread, at a time.
const BLOCK: usize = 256;
/// How many examples have their inputs written out at a time.
const BATCH: usize = 1024;

/// The inputs of a regression, one example in each row.
#[derive(Debug, Clone)]
pub enum Inputs {
    /// A matrix of shape `[examples, inputs]`.
    Plain(Array2<f32>),
    /// Each example is the flattened outer product of its rows in two matrices. They are never all
    /// written out: two vectors of 100 make 10,000 inputs.
    Kronecker(Array2<f32>, Array2<f32>),
}

impl Inputs {
    fn examples(&self) -> usize {
        let (Self::Plain(first) | Self::Kronecker(first, _)) = self;
        first.nrows()
    }

    fn width(&self) -> usize {
        match self {
            Self::Plain(inputs) => inputs.ncols(),
            Self::Kronecker(first, second) => first.ncols() * second.ncols(),
        }
    }

    /// Each batch's rows, with its inputs written out.
    fn batches(&self) -> impl Iterator<Item = (std::ops::Range<usize>, Array2<f32>)> {
        (0..self.examples()).step_by(BATCH).map(move |start| {
            let rows = start..self.examples().min(start + BATCH);
            let batch = match self {
                Self::Plain(inputs) => inputs.slice(s![rows.clone(), ..]).to_owned(),
                Self::Kronecker(first, second) => {
                    let mut batch = Array2::zeros((rows.len(), self.width()));
                    for (mut input, row) in batch.rows_mut().into_iter().zip(rows.clone()) {
                        let parts = input.axis_chunks_iter_mut(Axis(0), second.ncols());
                        for (mut part, &factor) in parts.zip(first.row(row)) {
                            part.scaled_add(factor, &second.row(row));
                        }
                    }
                    batch
                }
            };
            (rows, batch)
        })
    }

    /// The product XᵀY of these inputs X with `other`.
    fn transposed_times(&self, other: ArrayView2<f32>) -> Array2<f32> {
        let mut product = Array2::zeros((self.width(), other.ncols()));
        for (rows, batch) in self.batches() {
            general_mat_mul(1.0, &batch.t(), &other.slice(s![rows, ..]), 1.0, &mut product);
        }
        product
    }
}

/// A regression whose inputs and weights are fixed, ready for any penalty and any targets.
#[derive(Debug)]
pub struct Ridge {
    /// Each example is scaled by the root of its weight.
    inputs: Inputs,
    /// The square roots of the weights, of shape `[examples, 1]`.
    roots: Array2<f32>,
    /// The lower triangle of XᵀX in the primal form, and of XXᵀ in the dual.
    gram: Array2<f32>,
    is_dual: bool,
}

impl Ridge {
    /// Computes the Gram matrix. `weights` has one number, zero or more, for each example.
    pub fn new(inputs: Inputs, weights: &[f32]) -> Self {
        let is_dual = inputs.examples() < inputs.width();
        Self::in_form(inputs, weights, is_dual)
    }

    fn in_form(mut inputs: Inputs, weights: &[f32], is_dual: bool) -> Self {
        assert_eq!(weights.len(), inputs.examples());
        let roots =
            Array1::from_iter(weights.iter().map(|weight| weight.sqrt())).insert_axis(Axis(1));
        let (Inputs::Plain(first) | Inputs::Kronecker(first, _)) = &mut inputs;
        *first *= &roots;

        let size = if is_dual { inputs.examples() } else { inputs.width() };
        let mut gram = Array2::zeros((size, size));
        match &inputs {
            Inputs::Plain(inputs) if is_dual => add_lower(gram.view_mut(), 1.0, inputs.view()),
            // (a ⊗ b) · (c ⊗ d) = (a · c)(b · d)
            Inputs::Kronecker(first, second) if is_dual => {
                for_lower_blocks(gram.view_mut(), |rows, mut block| {
                    let products = |side: &Array2<f32>| {
                        side.slice(s![rows.clone(), ..]).dot(&side.slice(s![..rows.end, ..]).t())
                    };
                    block.assign(&(products(first) * products(second)));
                });
            }
            Inputs::Plain(inputs) => add_lower(gram.view_mut(), 1.0, inputs.t()),
            Inputs::Kronecker(first, second) => kronecker_gram(gram.view_mut(), first, second),
        }
        Self { inputs, roots, gram, is_dual }
    }

    /// The `[inputs, outputs]` matrix M that minimises Σ wᵢ ‖yᵢ − xᵢM‖² + `penalty` ‖M‖², for
    /// `targets` of shape `[examples, outputs]`. `None` if the penalty is too small to make the
    /// system definite in single precision.
    pub fn solve(&self, targets: ArrayView2<f32>, penalty: f32) -> Option<Array2<f32>> {
        let mut factor = self.gram.clone();
        factor.diag_mut().mapv_inplace(|value| value + penalty);
        cholesky(factor.view_mut())?;
        let mut solution = &targets * &self.roots;
        if !self.is_dual {
            solution = self.inputs.transposed_times(solution.view());
        }
        substitute(factor.view(), solution.view_mut());
        // Read from the far corner, Lᵀ is lower triangular too.
        substitute(factor.t().slice(s![..;-1, ..;-1]), solution.slice_mut(s![..;-1, ..]));
        Some(if self.is_dual { self.inputs.transposed_times(solution.view()) } else { solution })
    }
}

/// XᵀX for X = a ⊗ b. Its entry (ij, kl) is Σ aᵢaₖ bⱼbₗ, which stays the same if i and k swap, or j
/// and l. So only a quarter of the entries are summed.
fn kronecker_gram(gram: ArrayViewMut2<f32>, first: &Array2<f32>, second: &Array2<f32>) {
    let pair = |i: usize, k: usize| i.max(k) * (i.max(k) + 1) / 2 + i.min(k);
    let products = |rows: ArrayView2<f32>| {
        let mut values = Vec::with_capacity(rows.nrows() * pair(rows.ncols(), 0));
        for row in rows.rows().into_iter().map(|row| row.to_vec()) {
            (0..row.len())
                .for_each(|i| values.extend(row[..=i].iter().map(|value| value * row[i])));
        }
        Array2::from_shape_vec((rows.nrows(), pair(rows.ncols(), 0)), values).expect("it is full")
    };
    let width = second.ncols();
    let mut sums = Array2::zeros((pair(first.ncols(), 0), pair(width, 0)));
    let share = sums.nrows().div_ceil(4 * rayon::current_num_threads());
    let batches = first.axis_chunks_iter(Axis(0), BATCH);
    for (a, b) in batches.zip(second.axis_chunks_iter(Axis(0), BATCH)) {
        let (a, b) = rayon::join(|| products(a), || products(b));
        let blocks = sums.axis_chunks_iter_mut(Axis(0), share);
        let parts = Vec::from_iter(blocks.zip(a.axis_chunks_iter(Axis(1), share))).into_par_iter();
        parts.for_each(|(mut sums, a)| general_mat_mul(1.0, &a.t(), &b, 1.0, &mut sums));
    }
    for_lower_blocks(gram, |rows, mut block| {
        for (row, mut entries) in rows.zip(block.rows_mut()) {
            for (k, mut part) in entries.axis_chunks_iter_mut(Axis(0), width).enumerate() {
                let sums = sums.row(pair(row / width, k));
                for (l, entry) in part.iter_mut().enumerate() {
                    *entry = sums[pair(row % width, l)];
                }
            }
        }
    });
}

/// Visits blocks of rows in parallel, each as far as its last diagonal entry.
fn for_lower_blocks(
    mut matrix: ArrayViewMut2<f32>,
    visit: impl Fn(std::ops::Range<usize>, ArrayViewMut2<f32>) + Sync,
) {
    let blocks: Vec<_> = matrix.axis_chunks_iter_mut(Axis(0), BLOCK).enumerate().collect();
    blocks.into_par_iter().with_max_len(1).for_each(|(index, block)| {
        let rows = index * BLOCK..index * BLOCK + block.nrows();
        visit(rows.clone(), block.slice_move(s![.., ..rows.end]));
    });
}

/// Adds `scale` × AAᵀ to the lower triangle.
fn add_lower(matrix: ArrayViewMut2<f32>, scale: f32, a: ArrayView2<f32>) {
    for_lower_blocks(matrix, |rows, mut block| {
        let (left, right) = (a.slice(s![rows.clone(), ..]), a.slice(s![..rows.end, ..]));
        general_mat_mul(scale, &left, &right.t(), 1.0, &mut block);
    });
}

/// Replaces a lower triangle with L, where LLᵀ is the symmetric matrix that it stood for.
fn cholesky(mut matrix: ArrayViewMut2<f32>) -> Option<()> {
    let size = matrix.nrows();
    if size <= 1 {
        matrix.mapv_inplace(f32::sqrt);
        return matrix.iter().all(|pivot| pivot.is_normal()).then_some(());
    }
    let cut = size / 2;
    let (mut top, mut side, mut rest) =
        matrix.multi_slice_mut((s![..cut, ..cut], s![cut.., ..cut], s![cut.., cut..]));
    cholesky(top.view_mut())?;
    let blocks: Vec<_> = side.axis_chunks_iter_mut(Axis(0), BLOCK).collect();
    blocks.into_par_iter().for_each(|mut block| {
        let mut columns = block.t().as_standard_layout().into_owned();
        substitute(top.view(), columns.view_mut());
        block.assign(&columns.t());
    });
    add_lower(rest.view_mut(), -1.0, side.view());
    cholesky(rest)
}

/// Replaces B with L⁻¹B.
fn substitute(lower: ArrayView2<f32>, mut right: ArrayViewMut2<f32>) {
    let size = lower.nrows();
    if size <= 8 {
        for row in 0..size {
            let (done, mut current) = right.multi_slice_mut((s![..row, ..], s![row, ..]));
            for (earlier, &factor) in done.rows().into_iter().zip(lower.row(row)) {
                current.scaled_add(-factor, &earlier);
            }
            current /= lower[[row, row]];
        }
        return;
    }
    let cut = size / 2;
    let (mut top, mut bottom) = right.split_at(Axis(0), cut);
    substitute(lower.slice(s![..cut, ..cut]), top.view_mut());
    general_mat_mul(-1.0, &lower.slice(s![cut.., ..cut]), &top, 1.0, &mut bottom);
    substitute(lower.slice(s![cut.., cut..]), bottom);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;

    #[test]
    fn both_forms_zero_the_gradient_of_the_loss() {
        let mut random = Random::new(1);
        for (examples, left, right) in [(0, 2, 2), (1, 3, 1), (19, 5, 7), (BLOCK + 9, 4, 3)] {
            let mut normal = |columns| {
                Array2::from_shape_vec((examples, columns), random.normal(examples * columns, 1.0))
                    .unwrap()
            };
            let (first, second, targets) = (normal(left), normal(right), normal(2));
            let weights = normal(1).mapv(f32::abs);
            let plain = Array2::from_shape_fn((examples, left * right), |(row, column)| {
                first[[row, column / right]] * second[[row, column % right]]
            });
            for inputs in [Inputs::Plain(plain.clone()), Inputs::Kronecker(first, second)] {
                for is_dual in [false, true] {
                    let ridge =
                        Ridge::in_form(inputs.clone(), weights.as_slice().unwrap(), is_dual);
                    let matrix = ridge.solve(targets.view(), 3.0).unwrap();
                    let gradient =
                        plain.t().dot(&((plain.dot(&matrix) - &targets) * &weights)) + matrix * 3.0;
                    assert!(gradient.iter().all(|value| value.abs() < 0.02), "{gradient}");
                }
            }
        }
    }

    #[test]
    fn a_singular_system_is_refused() {
        let ridge = Ridge::new(Inputs::Plain(Array2::zeros((3, 2))), &[1.0; 3]);
        assert_eq!(ridge.solve(Array2::ones((3, 1)).view(), 0.0), None);
    }
}
