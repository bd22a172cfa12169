//! Elementary functions on SIMD vectors.

use std::f32::consts::{LN_2, LOG2_E};

use pulp::Simd;

/// `2^x`, with `x` clamped to ±126 so that the result is a normal number.
#[inline(always)]
pub fn exp2<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    // Adding 1.5 × 2²³ rounds to a whole number and leaves it in the low bits; 127 is the bias.
    let rounder = simd.splat_f32s(12_582_912.0 + 127.0);
    // x86 returns the second operand of min and max when either is NaN.
    let x = simd.max_f32s(simd.splat_f32s(-126.0), simd.min_f32s(simd.splat_f32s(126.0), x));
    let shifted = simd.add_f32s(x, rounder);
    let fraction = simd.sub_f32s(x, simd.sub_f32s(shifted, rounder));
    let whole = simd.wrapping_dyn_shl_u32s(bytemuck::cast(shifted), simd.splat_u32s(23));

    let mut sum = simd.splat_f32s(TAYLOR[6]);
    for power in (0..6).rev() {
        sum = simd.mul_add_e_f32s(sum, fraction, simd.splat_f32s(TAYLOR[power]));
    }
    simd.mul_f32s(sum, simd.transmute_f32s_u32s(whole))
}

/// The series of `2^x` to the sixth power: its error on ±½ is about one unit in the last place.
const TAYLOR: [f32; 7] = {
    let mut terms = [1.0; 7];
    let mut power = 1;
    while power < terms.len() {
        terms[power] = terms[power - 1] * LN_2 / power as f32;
        power += 1;
    }
    terms
};

/// The hyperbolic tangent, within 2e-7 of the true value. Exact at zero.
#[inline(always)]
pub fn tanh<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let one = simd.splat_f32s(1.0);
    let power = exp2(simd, simd.mul_f32s(x, simd.splat_f32s(2.0 * LOG2_E)));
    simd.div_f32s(simd.sub_f32s(power, one), simd.add_f32s(power, one))
}

/// The logistic function.
#[inline(always)]
pub fn sigmoid<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let one = simd.splat_f32s(1.0);
    simd.div_f32s(one, simd.add_f32s(one, exp2(simd, simd.mul_f32s(x, simd.splat_f32s(-LOG2_E)))))
}

/// GELU is about x·σ(x times this).
pub(crate) const GELU_SCALE: f64 = 1.702;

/// That approximation of the Gaussian error linear unit (Hendrycks and Gimpel 2016).
#[inline(always)]
pub fn quick_gelu<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    simd.mul_f32s(x, sigmoid(simd, simd.mul_f32s(x, simd.splat_f32s(GELU_SCALE as f32))))
}

/// The derivative of [`quick_gelu`].
#[inline(always)]
pub fn quick_gelu_slope<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let scaled = simd.mul_f32s(x, simd.splat_f32s(GELU_SCALE as f32));
    let gate = sigmoid(simd, scaled);
    simd.mul_add_e_f32s(scaled, simd.negate_mul_add_e_f32s(gate, gate, gate), gate)
}

/// The dot product, up to the end of the shorter slice.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[S::f32s], b: &[S::f32s]) -> f32 {
    let mut sum = simd.splat_f32s(0.0);
    for (&a, &b) in a.iter().zip(b) {
        sum = simd.mul_add_e_f32s(a, b, sum);
    }
    simd.reduce_sum_f32s(sum)
}

#[cfg(test)]
mod tests {
    use pulp::WithSimd;

    use super::*;
    use crate::kernels::dispatch;

    struct Both(f32);

    impl WithSimd for Both {
        type Output = [f64; 2];

        fn with_simd<S: Simd>(self, simd: S) -> [f64; 2] {
            let x = simd.splat_f32s(self.0);
            [exp2(simd, x), tanh(simd, x)].map(|y| simd.reduce_max_f32s(y).into())
        }
    }

    #[test]
    fn agree_with_the_standard_library() {
        for step in -9000..9000 {
            let x = step as f32 * 0.0137;
            for [power, tangent] in [dispatch(Both(x)), Both(x).with_simd(pulp::Scalar)] {
                assert!((power / f64::from(x).exp2() - 1.0).abs() < 4e-7, "exp2({x})");
                assert!((tangent - f64::from(x).tanh()).abs() < 2e-7, "tanh({x})");
            }
        }
    }

    #[test]
    fn saturate_without_overflow() {
        assert_eq!(dispatch(Both(1e30)), [126f64.exp2(), 1.0]);
        assert_eq!(dispatch(Both(-1e30)), [(-126f64).exp2(), -1.0]);
        assert_eq!(dispatch(Both(0.0)), [1.0, 0.0]);
    }
}
