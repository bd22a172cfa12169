//! The conda environment that the peers run in.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::checkout::{output, root};

const SPECIFICATION: &str = "benches/peers/environment.yml";

/// The path of one of the environment's programs. `conda` makes the environment if it is missing
/// or out of date.
pub(super) fn program(name: &str, conda: &Path) -> Result<PathBuf> {
    let specification = root().join(SPECIFICATION);
    let prefix = root().join("target/peers");
    // A copy of the specification marks a finished installation.
    let stamp = prefix.join("environment.yml");
    if fs::read(&stamp).ok() != Some(fs::read(&specification)?) {
        if prefix.exists() {
            fs::remove_dir_all(&prefix)?;
        }
        let mut create = Command::new(conda);
        create.args(["env", "create", "--yes", "--prefix"]).arg(&prefix);
        output(create.arg("--file").arg(&specification).stdout(io::stderr())).context(
            "cannot install the peers: that takes micromamba, or another installer named by --conda",
        )?;
        fs::copy(specification, stamp)?;
    }
    Ok(prefix.join("bin").join(name))
}
