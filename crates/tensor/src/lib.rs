#![doc = include_str!("../README.md")]

mod cache;
mod error;
mod format;
pub mod kernels;
mod memory;
mod progress;
mod random;
mod range;
mod store;
#[cfg(feature = "libtorch")]
mod torch;

pub use cache::cached_matrix;
pub use error::Error;
pub use format::TensorFormat;
pub use memory::{NotEnoughMemory, require_memory};
pub use progress::{CancelFlag, Cancelled, Progress};
pub use random::Random;
pub use range::{OutOfRange, POSITIVE, check_range};
pub use store::TensorFile;
#[cfg(feature = "libtorch")]
pub use torch::*;
