//! Arithmetic on rows, with this processor's widest instructions.

use compsem_tensor::kernels::{
    self, Simd, WithSimd, dispatch, quick_gelu, quick_gelu_slope, tanh, vectorised, vectors,
    vectors_mut,
};

/// Adds `values`, multiplied by `factor`, to `total`.
pub(crate) fn add_scaled(total: &mut [f32], factor: f32, values: &[f32]) {
    vectorised(
        #[inline(always)]
        || kernels::add_scaled(total, factor, values),
    );
}

pub(crate) fn add(total: &mut [f32], values: &[f32]) {
    add_scaled(total, 1.0, values);
}

pub(crate) fn dot(first: &[f32], second: &[f32]) -> f32 {
    vectorised(
        #[inline(always)]
        || kernels::dot_product(first, second),
    )
}

/// Scales `vector` to length one, unless it is zero. Returns what it was multiplied by.
pub(crate) fn normalise(vector: &mut [f32]) -> f32 {
    let length = dot(vector, vector).sqrt();
    let factor = if length > 0.0 { length.recip() } else { 0.0 };
    kernels::scale(vector, factor);
    factor
}

pub(crate) fn softmax(scores: &[f32]) -> Vec<f32> {
    let highest = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let mut powers: Vec<f32> = scores.iter().map(|score| (score - highest).exp()).collect();
    let total: f32 = powers.iter().sum();
    powers.iter_mut().for_each(|power| *power /= total);
    powers
}

/// A function of each number of a row, whose width must be padded.
#[derive(Clone, Copy)]
pub(super) enum Activation {
    Gelu,
    Tanh,
    /// Multiplies a gradient that is already in the output by GELU's slope at the input.
    TimesGeluSlope,
}

impl Activation {
    pub(super) fn apply(self, inputs: &[f32], outputs: &mut [f32]) {
        dispatch(Apply { activation: self, inputs, outputs });
    }
}

struct Apply<'a> {
    activation: Activation,
    inputs: &'a [f32],
    outputs: &'a mut [f32],
}

impl WithSimd for Apply<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for (output, &input) in
            vectors_mut::<S>(self.outputs).iter_mut().zip(vectors::<S>(self.inputs))
        {
            *output = match self.activation {
                Activation::Gelu => quick_gelu(simd, input),
                Activation::Tanh => tanh(simd, input),
                Activation::TimesGeluSlope => simd.mul_f32s(*output, quick_gelu_slope(simd, input)),
            };
        }
    }
}
