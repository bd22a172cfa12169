#![doc = include_str!("../README.md")]

mod compression;
mod error;
mod gate;
mod input;
mod lines;
mod text;
mod version;
mod write;

pub use compression::{extension, uncompressed_name};
pub use error::Error;
pub use gate::OutputGate;
pub use input::{Input, read_text};
pub use lines::{Lines, MAX_LINE_BYTES};
pub use text::{excerpt, printable, spreadsheet_safe};
pub use version::check_version;
pub use write::{
    is_standard_output, is_stream, stream_atomically, stream_with_header, write_atomically,
};
