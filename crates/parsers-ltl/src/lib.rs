#![doc = include_str!("../README.md")]
#![allow(clippy::needless_doctest_main)]

mod beam;
mod beam_tree;
mod cky;
mod distinct;
mod gumbel;
mod prior;
mod shift_reduce;
mod slot_network;
mod spinn;
mod transitions;

pub use beam::{Beam, SearchConfig};
pub use beam_tree::BeamTree;
pub use cky::{Cky, CkyConfig, Selection, chart_spans};
pub use gumbel::Gumbel;
pub use prior::Prior;
pub use shift_reduce::ShiftReduce;
pub use spinn::{Spinn, Teaching};
