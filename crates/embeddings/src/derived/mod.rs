//! Word vectors that are computed from other word vectors.

mod a_la_carte;
mod coding;
mod sparse;

pub use a_la_carte::{ALaCarte, InductionConfig};
pub use sparse::SparseConfig;
