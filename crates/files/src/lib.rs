#![doc = include_str!("../README.md")]

mod compression;
mod error;
mod gate;
mod input;
mod lines;
mod lock;
mod records;
mod table;
mod text;
mod version;
mod write;

pub use compression::{extension, uncompressed_name};
pub use error::Error;
pub use gate::OutputGate;
pub use input::{Input, NOT_UTF8, read_text};
pub use lines::{Lines, MAX_LINE_BYTES};
pub use lock::Lock;
pub use records::{ColumnNames, Field, JsonItems, Record, Records};
pub use table::{
    Header, MAX_TITLE_LINES, Row, Separators, Table, find_in_first_lines, parse_number, same_name,
};
pub use text::{excerpt, printable, spreadsheet_safe};
pub use version::check_version;
pub use write::{
    is_standard_output, is_stream, stream_atomically, stream_with_header, write_atomically,
};
