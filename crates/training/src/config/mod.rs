//! Settings: a model's options, its schedule, and where it runs.

mod balance;
mod options;
mod rules;
mod runtime;
mod schedule;

pub use balance::{ClassWeights, DevMetric};
pub(crate) use options::is_default;
pub use options::{EncoderOptions, HeadOptions, PairHead, Parses, WordLoss};
pub(crate) use rules::Rules;
pub use runtime::Runtime;
pub(crate) use runtime::give_threads_to;
pub(crate) use schedule::RANDOM_DEVIATION;
pub use schedule::{Optimiser, Schedule};
