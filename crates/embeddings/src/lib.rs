#![doc = include_str!("../README.md")]

mod benchmarks;
mod dense;
mod derived;
mod error;
mod formats;
mod harness;
mod id_corpus;
mod model;
mod query;
mod sampling;
mod sentences;
mod setting;
mod train;

pub use benchmarks::{
    AnalogyScore, AnalogySet, Benchmark, NonceScore, NonceSet, Relation, SimilarityScore,
    SimilaritySet, Tally,
};
pub use derived::{ALaCarte, InductionConfig, SparseConfig};
pub use error::{EncodeError, Error};
pub use formats::{Format, LoadOptions, VectorFile};
pub use harness::{Harness, SentenceTask, StoredVectors, TaskScore, fresh_classifiers};
pub use id_corpus::IdCorpus;
pub use model::{Components, WordVectors};
pub use query::{Dimension, Method, Neighbour, Space};
pub use sampling::{FrozenContexts, Predictor};
pub use sentences::{ComposedWords, Composition, CompositionConfig, SentenceEncoder};
pub use setting::Setting;
pub use train::{MODELS, Model, ModelSpec, TrainConfig, Weighting};
