//! `xtask/libtorch.toml`: the exact packages for each platform that has been tested.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use compsem_files::write_atomically;
use serde::{Deserialize, Serialize};

use crate::checkout::root;

const FILE: &str = "xtask/libtorch.toml";
const HEADER: &str =
    "# libtorch's packages on conda-forge. Written by `cargo xtask setup --repin`.\n\n";

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Package {
    /// The package's path within the channel.
    pub(super) path: String,
    pub(super) sha256: String,
}

/// The packages of each platform, by the platform's name in conda.
type Pins = BTreeMap<String, Vec<Package>>;

pub(super) fn load() -> Result<Pins> {
    let read = || anyhow::Ok(toml::from_str(&fs::read_to_string(root().join(FILE))?)?);
    read().with_context(|| format!("cannot read {FILE}"))
}

pub(super) fn save(pins: &Pins) -> Result<()> {
    let text = format!("{HEADER}{}", toml::to_string(pins)?);
    Ok(write_atomically(&root().join(FILE), text.as_bytes())?)
}
