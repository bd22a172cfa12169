//! The native module of the Python package. It converts values and calls the other crates.
//!
//! The classes in `source/compsem` wrap these, and `_native.pyi` there has their types.

// `cargo test --lib` would otherwise make a program that needs libpython and libtorch to start.
#![cfg(not(test))]

mod convert;
mod encoder;
mod error;
mod grammar;
mod harness;
mod lexicon;
#[cfg(feature = "neural")]
mod neural;
mod search;
mod trees;
mod vectors;
mod warnings;
mod work;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    warnings::start_collecting();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<encoder::Encoder>()?;
    module.add_class::<grammar::Grammar>()?;
    module.add_class::<harness::Harness>()?;
    module.add_class::<lexicon::Lexicon>()?;
    module.add_class::<search::Dictionary>()?;
    module.add_class::<search::Index>()?;
    module.add_class::<vectors::WordVectors>()?;
    #[cfg(feature = "neural")]
    module.add_class::<neural::Model>()?;
    module.add_function(wrap_pyfunction!(search::read_definitions, module)?)?;
    module.add_function(wrap_pyfunction!(trees::draw_tree, module)?)?;
    module.add_function(wrap_pyfunction!(trees::read_brackets, module)?)?;
    module.add_function(wrap_pyfunction!(trees::read_trees, module)?)?;
    module.add_function(wrap_pyfunction!(trees::score_trees, module)?)?;
    module.add_function(wrap_pyfunction!(trees::write_brackets, module)?)
}
