//! Tasks that need no download. Each generator is an endless iterator, fixed by its seed.

mod inference;
mod listops;

pub use inference::ToyInference;
pub use listops::{ListOps, ListOpsItem};
