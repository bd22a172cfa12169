//! The [`SentenceModel`]: its parts, its answers and its files.

mod attention;
mod blueprint;
mod calibration;
mod classification;
mod evaluation;
mod explanation;
mod explanation_page;
pub(crate) mod folder;
mod forward;
mod head;
mod inspection;
mod leaves;
mod manhattan;
mod parts;
mod prediction;
mod sentence_model;
mod task;
mod text_evaluation;

pub(crate) use blueprint::Blueprint;
pub(crate) use calibration::Calibration;
pub use classification::Classification;
pub use evaluation::Evaluation;
pub use explanation::{ExplainedText, Explanation, Phrase};
pub(crate) use forward::{Forward, Purpose, Words};
pub(crate) use head::{Head, Hidden};
pub use inspection::Attended;
pub(crate) use leaves::Leaves;
pub use prediction::Prediction;
pub use sentence_model::SentenceModel;
pub(crate) use sentence_model::WORDS;
pub use task::Task;
