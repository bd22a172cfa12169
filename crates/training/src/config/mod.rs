//! Settings: a model's options, its schedule, and where it runs.

mod options;
mod rules;
mod runtime;
mod schedule;

pub(crate) use options::is_default;
pub use options::{EncoderOptions, HeadOptions, PairHead, Parses, WordLoss};
pub(crate) use rules::Rules;
pub use runtime::Runtime;
pub(crate) use runtime::give_threads_to;
pub use schedule::{Optimiser, Schedule};
