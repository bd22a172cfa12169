//! The [`SentenceModel`]: its parts, its answers and its files.

mod attention;
mod blueprint;
mod evaluation;
pub(crate) mod folder;
mod forward;
mod head;
mod inspection;
mod manhattan;
mod prediction;
mod sentence_model;
mod task;
mod text_evaluation;

pub(crate) use blueprint::Blueprint;
pub use evaluation::Evaluation;
pub(crate) use forward::{Forward, Purpose, Words};
pub(crate) use head::{Head, Hidden};
pub use inspection::Attended;
pub use prediction::Prediction;
pub use sentence_model::SentenceModel;
pub(crate) use sentence_model::WORDS;
pub use task::Task;
