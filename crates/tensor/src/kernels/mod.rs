//! Numerical routines on the CPU, which need no libtorch: arithmetic on slices, packed matrix
//! products, lock-free rows, mapped files, ridge regression, SVD, NMF, k-means and the
//! parts of a Transformer.
//!
//! A function that takes a [`Simd`] is called from inside a kernel that [`dispatch`] runs. The
//! instruction set (AVX-512, AVX2, NEON or none) is then chosen at run time.

mod adam;
mod kmeans;
mod mapped;
mod math;
mod nmf;
mod product;
mod rank_one;
mod ridge;
mod rows;
mod shared;
mod short_product;
mod slices;
mod svd;
pub mod transformer;

pub use adam::AdamStep;
#[cfg(feature = "libtorch")]
pub(crate) use adam::SQUARE_DECAY;
pub use kmeans::kmeans;
pub use mapped::Mapped;
#[cfg(feature = "libtorch")]
pub(crate) use math::GELU_SCALE;
pub use math::{dot, exp2, quick_gelu, quick_gelu_slope, sigmoid, tanh};
pub use product::{Packed, multiply, multiply_transposed};
pub use pulp::{Simd, WithSimd};
pub use rank_one::{add_outer, add_product};
pub use ridge::{Inputs, Ridge};
pub use rows::{Rows, vectors, vectors_mut};
pub use shared::SharedRows;
pub use short_product::{Strided, add_short_product, short_product};
pub use slices::{
    add, add_scaled, dot_product, is_finite, is_within, mean, normalised, scale, subtract,
};
pub use svd::{SparseRows, Svd, principal_directions};

/// Runs `kernel` with the best instruction set of this processor.
#[inline]
pub fn dispatch<K: WithSimd>(kernel: K) -> K::Output {
    pulp::Arch::new().dispatch(kernel)
}

/// Runs a closure whose plain loops the compiler may vectorise with the best instruction set.
/// Only code that is inlined into the closure benefits.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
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
