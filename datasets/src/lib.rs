#![doc = include_str!("../README.md")]

mod catalogue;
mod checksum;
mod download;
mod error;
mod hosts;
#[cfg(feature = "hub")]
mod hub;
mod parse;
mod store;
mod unpack;

pub use catalogue::Set;
pub use checksum::file_sha256;
pub use download::{Downloader, Request};
pub use error::Error;
#[cfg(feature = "hub")]
pub use hub::{HubModel, Snapshot};
pub use parse::{parse_sentences, require_spacy};
pub use store::{Located, Store, StoreOptions};
pub use unpack::replace_folder;
