#![doc = include_str!("../README.md")]
#![allow(clippy::needless_doctest_main)]

pub mod bert;
mod convolutional;
mod layers;
mod modular;
pub mod multi_hop;
mod recurrent;
mod recursive;
mod text;
mod universal;

use compsem_treelstm::{Batch, Error, Pass};
pub use convolutional::{ARC_TOKENS, ArcOne, ArcTwo, PaddedWords};
pub use modular::ModularLayer;
pub use recurrent::{Reading, Recurrent};
pub use recursive::{MatrixVector, RecursiveAutoencoder};
pub use text::{Passages, Pretext, PretextHead, PretextLoss, PretextSizes, Search};
pub use universal::{DeepAveraging, Transformer};

/// Refuses a batch of the wrong width, and a request for nodes, which no encoder here gives.
fn check_batch(batch: &Batch, pass: &Pass, input_size: usize) -> Result<(), Error> {
    if pass.nodes {
        return Err(Error::Setting("this encoder has no nodes to attend over".to_owned()));
    }
    batch.require_input_size(input_size)
}

/// The bytes that autograd keeps for a number of `values`, with their gradients and some copies.
fn training_bytes(values: usize) -> usize {
    values.saturating_mul(4 * size_of::<f32>())
}
