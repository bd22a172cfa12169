//! `xtask/libtorch.toml`: the exact packages for each platform that has been tested.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use compsem_files::write_atomically;
use serde::{Deserialize, Serialize};

use crate::checkout::{bare_cargo, output, root};

const FILE: &str = "xtask/libtorch.toml";
const HEADER: &str =
    "# libtorch's packages on conda-forge. Written by `cargo xtask setup --repin`.\n\n";

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Package {
    pub(super) url: String,
    pub(super) sha256: String,
}

/// The packages of each platform, by the platform's name in conda.
type Pins = BTreeMap<String, Vec<Package>>;

impl Package {
    /// The file's name, without `.conda`.
    pub(super) fn name(&self) -> &str {
        self.url.rsplit('/').next().unwrap_or_default().trim_end_matches(".conda")
    }
}

/// Builds and runs the solver, which chooses among the packages that the channel offers today.
pub(super) fn solve(version: &str, platform: &str, scratch: &Path) -> Result<Vec<Package>> {
    let mut solver = bare_cargo("run");
    solver.args(["--package=xtask", "--features=solver", "--bin=solve", version, platform]);
    let mut packages: Vec<Package> = serde_json::from_str(&output(solver.arg(scratch))?)?;
    packages.sort_by(|a, b| a.url.cmp(&b.url));
    Ok(packages)
}

pub(super) fn load() -> Result<Pins> {
    let read = || anyhow::Ok(toml::from_str(&fs::read_to_string(root().join(FILE))?)?);
    read().with_context(|| format!("cannot read {FILE}"))
}

pub(super) fn save(pins: &Pins) -> Result<()> {
    let text = format!("{HEADER}{}", toml::to_string(pins)?);
    Ok(write_atomically(&root().join(FILE), text.as_bytes())?)
}
