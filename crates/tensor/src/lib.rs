#![doc = include_str!("../README.md")]

mod error;
#[doc(hidden)]
pub mod kernels;
mod memory;
mod random;
mod store;
#[cfg(feature = "libtorch")]
mod torch;

pub use error::Error;
pub use memory::{NotEnoughMemory, require_memory};
pub use random::Random;
pub use store::TensorFile;
#[cfg(feature = "libtorch")]
pub use torch::*;
