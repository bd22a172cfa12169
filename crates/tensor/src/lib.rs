//! The numeric layer that every other `compsem` crate stands on.
//!
//! With the `libtorch` feature it re-exports `tch` and adds what `tch` lacks: named parameters,
//! an Adam that takes row-sparse gradients and whose state can be saved, and shape-checked tensor
//! files. Without it, the crate needs no C++.
//!
//! ```
//! let draw = || compsem_tensor::Random::new(7).normal(3, 0.1);
//! assert_eq!(draw(), draw());
//! ```

#[doc(hidden)]
pub mod kernels;
mod random;
#[cfg(feature = "libtorch")]
mod torch;

pub use random::Random;
#[cfg(feature = "libtorch")]
pub use torch::*;
