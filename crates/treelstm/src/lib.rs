#![doc = include_str!("../README.md")]
#![allow(clippy::needless_doctest_main)]

mod baselines;
mod batch;
mod cell;
mod encoder;
mod forest;
mod leaf_lstm;
mod mixing;
mod scorer;

pub use baselines::{BagOfWords, ChildSum, FixedTree, Lstm, MeanOfWords, OnLstm, TreeShape};
pub use batch::Batch;
pub use cell::{Cell, CellKind, NewCell, Side, State, TreeLstm};
pub use encoder::{Encoder, Encoding, NodeCounts, Pass, Sizes, WeightedTree};
pub use forest::{Backend, Choice, Forest, FusedCell, Grove, NodeId};
pub use leaf_lstm::LeafLstm;
pub use mixing::{Mixing, TreePrior};
pub use scorer::{CosineScorer, MlpScorer, NewScorer, Scorer};

/// Why a batch cannot be encoded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The batch's parts do not match each other, or do not suit the cell.
    #[error("invalid batch: {0}")]
    Batch(String),
    /// A setting is out of range.
    #[error(transparent)]
    OutOfRange(#[from] compsem_tensor::OutOfRange),
    /// Two settings do not go together.
    #[error("{0}")]
    Setting(String),
    /// The encoder follows or imitates a parser, and the batch has no trees for it.
    #[error("this encoder needs a parse of each sentence")]
    NeedsTrees,
    /// The fused back end was asked for something that only libtorch does.
    #[error("the fused back end cannot run {0}: use the libtorch back end")]
    NeedsLibtorch(&'static str),
    /// `loss.backward()` was called above a fused forest, so its cell got no gradient.
    #[error(
        "a gradient stopped at the states of a fused forest, and never reached its cell: call \
         `Encoding::backward(&loss)` or `Forest::backward(&loss)` in place of `loss.backward()`"
    )]
    LostGradient,
}
