//! The [`SentenceModel`]: its parts, its answers and its files.

mod answering;
mod attention;
mod blueprint;
mod calibration;
mod classification;
mod evaluation;
mod explanation;
mod explanation_page;
pub(crate) mod folder;
mod forward;
mod generation;
mod head;
mod inspection;
mod leaves;
mod manhattan;
mod parts;
mod prediction;
mod sentence_model;
mod task;
mod text_evaluation;
mod word_pieces;

pub use answering::{Answer, Marked, Marks, Step};
pub(crate) use blueprint::Blueprint;
pub(crate) use calibration::Calibration;
pub use classification::Classification;
pub use evaluation::Evaluation;
pub use explanation::{ExplainedText, Explanation, Phrase};
pub(crate) use forward::{Forward, Purpose, Words};
pub use generation::Form;
pub(crate) use head::{CLASSIFIER, Head, Hidden};
pub use inspection::Attended;
pub(crate) use leaves::Leaves;
pub use prediction::Prediction;
pub use sentence_model::SentenceModel;
pub use task::Task;
