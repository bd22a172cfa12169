#![doc = include_str!("../README.md")]
#![allow(clippy::needless_doctest_main)]

mod claims;
pub mod distillation;
mod finished;
mod hub;
mod origin;
mod parsing;
mod plot;
mod report;
mod reproduction;
mod settings;
mod table;
mod tables;
mod treebank;
mod work;

pub use hub::{bert_encoder, obtain_checkpoint, open_bert, open_pretrained};
pub use parsing::lexicon_encoder;
pub use report::Report;
pub use reproduction::Reproduction;
pub use settings::{Profile, Settings};
pub use tables::{apply_tuned_preset, table_names};
pub use work::parsers::Parser;

/// Why a reproduction stopped. Missing data is not an error: its rows say how to get it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No table has this name.
    #[error("there is no table `{0}`; the tables are {names}", names = table_names().join(", "))]
    UnknownTable(String),
    /// The catalogue or a data file could not be used.
    #[error(transparent)]
    Data(#[from] compsem_datasets::Error),
    /// Training failed.
    #[error(transparent)]
    Training(#[from] compsem_training::Error),
    /// Word vectors could not be trained or scored.
    #[error(transparent)]
    Vectors(#[from] compsem_embeddings::Error),
    /// Functors could not be learned or scored.
    #[error(transparent)]
    Categorial(#[from] compsem_categorial::Error),
    /// A grammar could not be induced or used.
    #[error(transparent)]
    Grammar(#[from] compsem_grammar::Error),
    /// A student could not be distilled or loaded.
    #[error(transparent)]
    Distilled(#[from] compsem_distilled::Error),
    /// A pretrained model could not be loaded.
    #[error(transparent)]
    Pretrained(#[from] compsem_sentence_encoders::bert::Error),
    /// A model is not on the hub. Its name may be a mistyped path.
    #[error("there is no folder {name}: {cause}")]
    NoModel {
        /// The name or the path.
        name: String,
        /// Why the hub did not give it.
        cause: compsem_datasets::Error,
    },
    /// The catalogue's file for a set holds something else.
    #[error("a data file should hold {0}, and does not")]
    WrongSet(&'static str),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] compsem_files::Error),
    /// [`Settings::cancel`] was set. Finished steps stay in the cache.
    #[error(transparent)]
    Cancelled(#[from] compsem_tensor::Cancelled),
}
