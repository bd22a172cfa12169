#![doc = include_str!("../README.md")]

mod error;
mod file;
mod model;
mod model2vec;
mod network;
mod pieces;
mod train;

pub use error::Error;
pub use model::{Distilled, PieceTree};
pub use network::Compose;
pub use train::{DistilConfig, Fit, Stage, Teacher, Text};
