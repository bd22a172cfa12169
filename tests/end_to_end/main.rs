//! End-to-end tests that drive `compsem` and `xtask` as a user would.

mod bert;
mod classifiers;
mod compare;
mod compose;
mod data;
mod dictionary;
mod distilled;
mod explain;
mod grammar;
mod hub;
mod inputs;
#[cfg(unix)]
mod interruptions;
mod model_folder;
mod model_words;
mod neural;
mod own_data;
mod pretrained;
mod released;
mod reproduce;
mod sandbox;
mod search;
mod sentences;
mod streams;
mod svo;
mod sweep;
mod tasks;
mod train;
mod trees;
mod unreachable;
mod unused_flags;
mod upstream;
mod vector_outputs;
mod vectors;
