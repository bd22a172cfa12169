//! End-to-end tests that drive `compsem` and `xtask` as a user would.

mod bert;
mod compare;
mod compose;
mod data;
mod dictionary;
mod inputs;
mod interruptions;
mod neural;
mod own_data;
mod reproduce;
mod sandbox;
mod sentences;
mod streams;
mod svo;
mod sweep;
mod tasks;
mod train;
mod trees;
mod upstream;
mod vectors;
