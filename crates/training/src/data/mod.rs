//! What a run learns from: examples, and the word vectors that it starts from or aims at.

mod dataset;
mod dictionary_inputs;
mod in_memory;
mod labels;
mod pretrained;
mod questions;
mod read;
mod spelling;
mod split;
mod targets;
mod text;
mod translations;
mod trees;
mod vector_file;
mod word_table;

pub use dataset::Dataset;
pub(crate) use dataset::{Example, ExampleKind, Text};
pub use in_memory::ExampleText;
pub(crate) use labels::Labels;
pub use pretrained::Pretrained;
pub(crate) use questions::GoldAnswer;
pub use read::{Omissions, ReadOptions, TooLong};
pub(crate) use spelling::Spelling;
pub(crate) use targets::{Targets, unit_rows};
pub use trees::TreeSource;
pub use vector_file::VectorSource;
pub(crate) use word_table::{UNKNOWN, UntrainedWords, WordSources, WordTable};
