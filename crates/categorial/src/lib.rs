#![doc = include_str!("../README.md")]

mod arrays;
mod benchmarks;
pub mod ccg;
mod compose;
mod corpus;
mod lexicon;
mod phrase;
mod spelling;
mod stored;
mod svo;
mod train;

pub use benchmarks::{
    AnomalyScore, AnomalySet, AnomalyTests, Benchmark, Coverage, PhraseScore, PhraseSimilarity,
    Relpron, RelpronScore, TermScore, WordPairs,
};
pub use compose::{Composed, Composer, Model, Parameters};
pub use corpus::PhraseCorpus;
pub use lexicon::{Form, Holding, Lexicon};
pub use phrase::Phrase;
pub use svo::{SvoComparison, SvoConfig, SvoModel};
pub use train::{Learner, TrainConfig, Trainer, Weighting};

/// Why functors could not be learned, stored or composed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written, or makes no sense.
    #[error(transparent)]
    File(#[from] compsem_files::Error),
    /// The word vectors could not be trained or used.
    #[error(transparent)]
    Vectors(#[from] compsem_embeddings::Error),
    /// A setting's value is out of its range.
    #[error(transparent)]
    OutOfRange(#[from] compsem_tensor::OutOfRange),
    /// The config's [`CancelFlag`](compsem_tensor::CancelFlag) was set.
    #[error(transparent)]
    Cancelled(#[from] compsem_tensor::Cancelled),
    /// A setting or a request does not suit the data.
    #[error("{0}")]
    Setting(String),
    /// A category is malformed, or words do not combine.
    #[error("{0}")]
    Grammar(String),
    /// A word's tensor does not have the shape of its category.
    #[error(
        "`{word}` is {category}, which needs the shape {expected:?}, but its tensor is {found:?}"
    )]
    Shape {
        /// The word.
        word: String,
        /// The word's category.
        category: String,
        /// The category's shape.
        expected: Vec<usize>,
        /// The tensor's shape.
        found: Vec<usize>,
    },
    /// The model is not defined for a construction.
    #[error("the model `{}` does not compose {} phrases", .0.name(), .1.name())]
    Unsupported(Model, compsem_corpora::PhraseKind),
}

fn require(holds: bool, problem: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Setting(problem.to_owned())) }
}
