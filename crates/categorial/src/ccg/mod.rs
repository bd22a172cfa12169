//! Combinatory Categorial Grammar, with categories as tensor shapes (thesis §3.2 and §3.3).
//!
//! ```
//! use compsem_categorial::ccg::{Spaces, Tensors};
//! use ndarray::{arr1, arr2};
//!
//! let mut tensors = Tensors::new(Spaces::new(2, 1));
//! tensors.insert("cats", "NP".parse()?, arr1(&[1.0, 2.0]).into_dyn());
//! tensors.insert("purr", r"S\NP".parse()?, arr2(&[[3.0, 4.0]]).into_dyn());
//! let derivation = &tensors.derive("cats purr", 1)?[0];
//! assert_eq!(tensors.compose(derivation)?, arr1(&[11.0]).into_dyn());
//! # Ok::<(), compsem_categorial::Error>(())
//! ```

mod auto;
mod category;
mod chart;
mod contraction;
mod derivation;
mod inference;
mod learned;
mod svg;
mod tensors;

pub use auto::read_auto;
pub use category::{Category, Spaces};
pub(crate) use chart::{Entry, find_derivations};
pub use derivation::Derivation;
pub use svg::draw;
pub use tensors::Tensors;
