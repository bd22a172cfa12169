#![doc = include_str!("../README.md")]
#![allow(clippy::needless_doctest_main)]

mod config;
mod data;
mod duration;
pub mod encoders;
mod error;
mod model;
mod objectives;
mod run;
mod setting;

pub use compsem_corpora::{Columns, Sentence};
pub use compsem_parsers_ltl::Prior;
pub use compsem_sentence_encoders::multi_hop::Module;
pub use compsem_sentence_encoders::{Pretext, Search};
pub use compsem_tensor::{CancelFlag, Progress};
pub use compsem_treelstm::{Backend, CellKind, NodeCounts, TreePrior, WeightedTree};
pub use config::{
    ClassWeights, DevMetric, EncoderOptions, HeadOptions, Optimiser, PairHead, Parses, Runtime,
    Schedule, WordLoss,
};
pub use data::{
    Dataset, ExampleText, Omissions, Pretrained, ReadOptions, TooLong, TreeSource, VectorSource,
};
pub use encoders::{EncoderSpec, ModelConfig};
pub use error::Error;
pub use model::folder::ownership::check_folder;
pub use model::folder::{
    RESULT_FILE, SETTINGS_FILE, WEIGHTS_FILE, is_dictionary, is_model, is_unfinished, model_files,
    remove_checkpoints,
};
pub use model::{
    Answer, Attended, Classification, Evaluation, ExplainedText, Explanation, Form, Marked, Marks,
    Phrase, Prediction, SentenceModel, Step, Task,
};
pub use run::{Check, History, Outcome, Steps, Training, WordCounts, tokeniser_to_resume};
pub use setting::Setting;
