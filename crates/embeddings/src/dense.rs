//! What the small networks share: weights as a list of matrices, an affine layer, and Adam.

use compsem_tensor::Random;
use compsem_tensor::kernels::{self, Simd, WithSimd, dispatch, vectorised};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, Axis, s};

pub(crate) type Matrix = Array2<f32>;

/// An affine layer as `[inputs + 1, outputs]`: Glorot's uniform weights, and a last row of biases.
pub(crate) fn layer(inputs: usize, outputs: usize, random: &mut Random) -> Matrix {
    let mut values = random.uniform(inputs * outputs, (6.0 / (inputs + outputs) as f32).sqrt());
    values.resize((inputs + 1) * outputs, 0.0);
    Matrix::from_shape_vec((inputs + 1, outputs), values).expect("it is full")
}

pub(crate) fn affine(inputs: ArrayView2<f32>, layer: ArrayView2<f32>) -> Matrix {
    let biases = layer.row(inputs.ncols());
    let biases = biases.broadcast((inputs.nrows(), layer.ncols())).expect("a row fits any height");
    let mut outputs = biases.as_standard_layout().into_owned();
    general_mat_mul(1.0, &inputs, &layer.slice(s![..-1, ..]), 1.0, &mut outputs);
    outputs
}

/// Adds a layer's gradient to `total`, given the gradient of its outputs.
pub(crate) fn add_layer_gradient(inputs: ArrayView2<f32>, gradients: &Matrix, total: &mut Matrix) {
    general_mat_mul(1.0, &inputs.t(), gradients, 1.0, &mut total.slice_mut(s![..-1, ..]));
    total.row_mut(inputs.ncols()).scaled_add(1.0, &gradients.sum_axis(Axis(0)));
}

/// The gradient of a layer's inputs, given that of its outputs.
pub(crate) fn input_gradient(gradients: &Matrix, layer: ArrayView2<f32>) -> Matrix {
    let mut inputs = Matrix::zeros((gradients.nrows(), layer.nrows() - 1));
    general_mat_mul(1.0, gradients, &layer.slice(s![..-1, ..]).t(), 0.0, &mut inputs);
    inputs
}

pub(crate) fn zeros_like(weights: &[Matrix]) -> Vec<Matrix> {
    weights.iter().map(|matrix| Matrix::zeros(matrix.dim())).collect()
}

pub(crate) fn flat(matrix: &Matrix) -> &[f32] {
    matrix.as_slice().expect("it is row-major")
}

pub(crate) fn flat_mut(matrix: &mut Matrix) -> &mut [f32] {
    matrix.as_slice_mut().expect("it is row-major")
}

/// The hyperbolic tangent of every entry.
pub(crate) fn tanh(matrix: &mut Matrix) {
    struct Tanh<'a>(&'a mut [f32]);
    impl WithSimd for Tanh<'_> {
        type Output = ();
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let (vectors, rest) = S::as_mut_simd_f32s(self.0);
            for vector in vectors {
                *vector = kernels::tanh(simd, *vector);
            }
            rest.iter_mut().for_each(|value| *value = value.tanh());
        }
    }
    dispatch(Tanh(flat_mut(matrix)));
}

/// Adam (Kingma and Ba 2015), with its usual constants.
pub(crate) struct Adam {
    means: Vec<Matrix>,
    squares: Vec<Matrix>,
    steps: i32,
}

impl Adam {
    const DECAYS: [f32; 2] = [0.9, 0.999];
    const EPSILON: f32 = 1e-8;
    /// Keeps the moments of an idle weight from turning subnormal, which is slow.
    const TINY: f32 = 1e-20;

    pub(crate) fn new(weights: &[Matrix]) -> Self {
        Self { means: zeros_like(weights), squares: zeros_like(weights), steps: 0 }
    }

    /// Takes one step of descent.
    pub(crate) fn step(&mut self, weights: &mut [Matrix], gradients: &[Matrix], rate: f32) {
        self.steps = self.steps.saturating_add(1);
        let [first, second] = Self::DECAYS;
        let rate = rate * (1.0 - second.powi(self.steps)).sqrt() / (1.0 - first.powi(self.steps));
        for (at, weights) in weights.iter_mut().enumerate() {
            let moments =
                flat_mut(&mut self.means[at]).iter_mut().zip(flat_mut(&mut self.squares[at]));
            let entries = flat_mut(weights).iter_mut().zip(flat(&gradients[at])).zip(moments);
            vectorised(
                #[inline(always)]
                || {
                    for ((weight, gradient), (mean, square)) in entries {
                        *mean = first * *mean + (1.0 - first) * gradient + Self::TINY;
                        *square =
                            second * *square + (1.0 - second) * gradient * gradient + Self::TINY;
                        *weight -= rate * *mean / (square.sqrt() + Self::EPSILON);
                    }
                },
            );
        }
    }
}

#[cfg(test)]
pub(crate) mod autograd {
    use compsem_tensor::{Tensor, to_vec};

    use super::{Matrix, flat};

    pub(crate) fn leaf(matrix: &Matrix) -> Tensor {
        let values = Tensor::from_slice(flat(matrix));
        values.view([-1, matrix.ncols() as i64]).detach().set_requires_grad(true)
    }

    pub(crate) fn affine(inputs: &Tensor, layer: &Tensor) -> Tensor {
        inputs.matmul(&layer.slice(0, 0, -1, 1)) + layer.get(-1)
    }

    #[track_caller]
    pub(crate) fn assert_gradients(leaves: &[Tensor], gradients: &[Matrix]) {
        assert_eq!(leaves.len(), gradients.len());
        for (leaf, ours) in leaves.iter().zip(gradients) {
            let theirs = to_vec(&leaf.grad());
            assert!(theirs.iter().any(|value| value.abs() > 1e-3));
            assert!(theirs.iter().zip(ours).all(|(theirs, ours)| (theirs - ours).abs() < 1e-4));
        }
    }
}
