#![doc = include_str!("../README.md")]

mod chart;
mod error;
mod file;
mod grammar;
mod lexicon;
mod phases;
mod rules;
mod softmax;
mod spans;
#[cfg(test)]
mod tests;
mod train;

pub use error::Error;
pub use grammar::{Grammar, Parse};
pub use train::{GrammarConfig, Member, Report};
