//! SIMD building blocks for the workspace's own fused code. Not part of the stable interface.
//!
//! The instruction set (AVX-512, AVX2, NEON or none) is chosen at run time.

mod math;
mod product;
mod rows;

pub use math::{exp2, tanh};
pub use product::{Packed, multiply, multiply_transposed};
pub use pulp::{Simd, WithSimd};
pub use rows::{Rows, vectors, vectors_mut};

/// Runs `kernel` with the best instruction set of this processor.
#[inline]
pub fn dispatch<K: WithSimd>(kernel: K) -> K::Output {
    pulp::Arch::new().dispatch(kernel)
}

/// Rounds `width` up to a whole number of this processor's SIMD vectors.
pub fn padded(width: usize) -> usize {
    width.next_multiple_of(lanes())
}

/// The number of floats in one of this processor's SIMD vectors.
pub fn lanes() -> usize {
    struct Lanes;
    impl WithSimd for Lanes {
        type Output = usize;
        fn with_simd<S: Simd>(self, _: S) -> usize {
            S::F32_LANES
        }
    }
    dispatch(Lanes)
}
