#![doc = include_str!("../README.md")]

#[doc(hidden)]
pub mod kernels;
mod memory;
mod random;
#[cfg(feature = "libtorch")]
mod torch;

pub use memory::{NotEnoughMemory, require_memory};
pub use random::Random;
#[cfg(feature = "libtorch")]
pub use torch::*;
