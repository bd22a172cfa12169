//! The exact Gaussian error linear unit, x·Φ(x) (Hendrycks and Gimpel 2016).

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, LOG2_E};

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::TASK_ROWS;
use crate::kernels::{Rows, dispatch, exp2, vectorised, vectors_mut};

/// Abramowitz and Stegun's formula 7.1.26: erfc(z) = (a₁t + … + a₅t⁵) exp(−z²) with t = 1 / (1 + pz),
/// within 1.5e-7. These are p, and a₅ down to a₁.
const ERFC_SCALE: f32 = 0.327_591_1;
const ERFC_TERMS: [f32; 5] = [1.061_405_4, -1.453_152, 1.421_413_8, -0.284_496_72, 0.254_829_6];
/// Beyond this x² the tail is nothing, and computing it would give slow subnormal numbers.
const MAX_SQUARE: f32 = 64.0;

/// Writes the GELU of `sums` into `outputs`, and replaces each sum with the slope there.
pub fn gelu(sums: &mut Rows, outputs: &mut Rows) {
    let rows = sums.rows();
    let task = TASK_ROWS * sums.width();
    outputs.reshape(rows, sums.width());
    let outputs = outputs.span_mut(0..rows).par_chunks_mut(task);
    let tasks = sums.span_mut(0..rows).par_chunks_mut(task).zip(outputs);
    tasks.for_each(|(sums, outputs)| dispatch(Gelu { sums, outputs }));
}

/// Multiplies each value of `gradient` by its slope.
pub fn multiply_by(gradient: &mut Rows, slopes: &Rows) {
    let task = TASK_ROWS * slopes.width();
    let gradient = gradient.span_mut(0..slopes.rows()).par_chunks_mut(task);
    gradient.zip(slopes.all().par_chunks(task)).for_each(|(gradient, slopes)| {
        vectorised(
            #[inline(always)]
            || gradient.iter_mut().zip(slopes).for_each(|(value, slope)| *value *= slope),
        );
    });
}

struct Gelu<'a> {
    sums: &'a mut [f32],
    outputs: &'a mut [f32],
}

impl WithSimd for Gelu<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let one = simd.splat_f32s(1.0);
        let scale = simd.splat_f32s(ERFC_SCALE * FRAC_1_SQRT_2);
        let peak_density = simd.splat_f32s(0.5 * FRAC_1_SQRT_2 * FRAC_2_SQRT_PI);
        let outputs = vectors_mut::<S>(self.outputs);
        for (sum, output) in vectors_mut::<S>(self.sums).iter_mut().zip(outputs) {
            let x = *sum;
            let square = simd.min_f32s(simd.splat_f32s(MAX_SQUARE), simd.mul_f32s(x, x));
            let bell = exp2(simd, simd.mul_f32s(square, simd.splat_f32s(-0.5 * LOG2_E)));
            let t = simd.div_f32s(one, simd.mul_add_e_f32s(simd.abs_f32s(x), scale, one));
            let mut series = simd.splat_f32s(0.0);
            for term in ERFC_TERMS {
                series = simd.mul_f32s(simd.add_f32s(series, simd.splat_f32s(0.5 * term)), t);
            }
            let tail = simd.mul_f32s(series, bell);
            let is_negative = simd.less_than_f32s(x, simd.splat_f32s(0.0));
            let share = simd.select_f32s(is_negative, tail, simd.sub_f32s(one, tail));
            *output = simd.mul_f32s(x, share);
            *sum = simd.mul_add_e_f32s(x, simd.mul_f32s(bell, peak_density), share);
        }
    }
}
