#![doc = include_str!("../README.md")]
#![allow(clippy::needless_doctest_main)]

mod attention;
mod blueprint;
mod dataset;
mod encoders;
mod error;
mod evaluation;
mod extensions;
mod fingerprint;
mod folder;
mod head;
mod history;
mod inspection;
mod manhattan;
mod memory;
mod model;
mod neural;
mod objective;
mod optimiser;
mod prediction;
mod preset;
mod pretext;
mod rules;
mod runtime;
mod settings;
mod spelling;
mod targets;
mod task;
mod trainer;
mod training;
mod vector_file;
mod word_gradient;
mod word_table;

pub use compsem_corpora::{Columns, Sentence};
pub use compsem_parsers_ltl::Prior;
pub use compsem_sentence_encoders::Pretext;
pub use compsem_treelstm::{Backend, CellKind, NodeCounts, TreePrior, WeightedTree};
pub use dataset::{Dataset, Omissions, Parses, ReadOptions, TooLong};
pub use encoders::EncoderKind;
pub use error::Error;
pub use evaluation::Evaluation;
pub use extensions::Extensions;
pub use folder::{
    RESULT_FILE, SETTINGS_FILE, check_folder, is_unfinished, model_files, tokeniser_to_resume,
};
pub use history::{Check, History};
pub use inspection::Attended;
pub use model::SentenceModel;
pub use neural::{Heads, PairHead};
pub use optimiser::Optimiser;
pub use prediction::Prediction;
pub use preset::Preset;
pub use runtime::Runtime;
pub use settings::{ModelConfig, Schedule};
pub use task::Task;
pub use trainer::Progress;
pub use training::{Outcome, Steps, Training};
