//! A run: the one training loop, its checkpoints and its history.

mod balance;
mod checkpoint;
mod continuation;
mod fingerprint;
mod folder;
mod history;
mod memory;
mod presets;
mod start;
mod trainer;
mod training;
mod updater;

pub use checkpoint::tokeniser_to_resume;
pub use history::{Check, History};
pub use training::{Outcome, Steps, Training, WordCounts};

#[cfg(test)]
mod tests;
