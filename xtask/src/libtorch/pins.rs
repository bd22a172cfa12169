//! `xtask/libtorch.toml`: the exact packages for each platform that has been tested.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use compsem_files::write_atomically;
use rattler_conda_types::Subdir;
use serde::{Deserialize, Serialize};

use crate::checkout::Checkout;

const HEADER: &str =
    "# libtorch's packages on conda-forge. Written by `cargo xtask setup --repin`.\n\n";

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Package {
    /// Within the channel.
    pub(super) path: String,
    pub(super) sha256: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Pins(BTreeMap<String, Vec<Package>>);

impl Pins {
    fn path(checkout: &Checkout) -> PathBuf {
        checkout.root().join("xtask/libtorch.toml")
    }

    pub(super) fn load(checkout: &Checkout) -> Result<Self> {
        let path = Self::path(checkout);
        let read = || anyhow::Ok(toml::from_str(&fs::read_to_string(&path)?)?);
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub(super) fn save(&self, checkout: &Checkout) -> Result<()> {
        let text = format!("{HEADER}{}", toml::to_string(self)?);
        Ok(write_atomically(&Self::path(checkout), text.as_bytes())?)
    }

    pub(super) fn take(mut self, platform: Subdir) -> Option<Vec<Package>> {
        self.0.remove(platform.as_str())
    }

    pub(super) fn set(&mut self, platform: Subdir, packages: Vec<Package>) {
        self.0.insert(platform.to_string(), packages);
    }
}
