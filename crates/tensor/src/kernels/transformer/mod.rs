//! The parts of a Transformer's layer, each with its gradient, on all of rayon's threads.
//!
//! A matrix has a row for each token, with no padding between sentences. Its width is
//! [padded](super::padded) with zeros. No sum depends on how the work is shared, so any number of
//! threads gives the same bits.

mod attention;
mod dense;
mod dropout;
mod gelu;
mod norm;

pub use attention::Attention;
pub use dense::Dense;
pub use dropout::Dropout;
pub use gelu::{gelu, multiply_by};
pub use norm::Standardised;

/// The rows in one thread's share of the work that is done row by row.
const TASK_ROWS: usize = 32;
