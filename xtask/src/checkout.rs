//! Running cargo in this checkout.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::libtorch;

pub(crate) struct Checkout {
    root: PathBuf,
}

impl Checkout {
    pub(crate) fn find() -> Self {
        Self {
            root: Path::new(env!("CARGO_MANIFEST_DIR"))
                .parent()
                .expect("xtask is in the checkout")
                .to_owned(),
        }
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// A cargo command, with libtorch ready for it.
    pub(crate) fn cargo(&self, subcommand: &str) -> Result<Command> {
        libtorch::ensure_installed(self)?;
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.arg(subcommand).arg("--locked").current_dir(&self.root);
        // `cargo run` describes xtask in these. Build scripts that watch them would run again.
        for (name, _) in env::vars_os() {
            if name.to_str().is_some_and(|name| {
                name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
            }) {
                cargo.env_remove(name);
            }
        }
        Ok(cargo)
    }

    /// Builds the optimised binary, and returns its path as cargo reports it.
    pub(crate) fn build_compsem(&self) -> Result<PathBuf> {
        let mut cargo = self.cargo("build")?;
        cargo.args([
            "--release",
            "--package",
            "compsem-cli",
            "--message-format",
            "json-render-diagnostics",
        ]);
        let messages = output(&mut cargo)?;
        let executable = |line| {
            Some(PathBuf::from(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?))
        };
        messages.lines().rev().find_map(executable).context("cargo built no executable")
    }
}

pub(crate) fn run(command: &mut Command) -> Result<()> {
    output(command.stdout(Stdio::inherit())).map(drop)
}

/// What a successful command writes to standard output. Its standard error is the user's.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let program = Path::new(command.get_program()).display().to_string();
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot start {program}"))?;
    ensure!(output.status.success(), "{program} failed ({})", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
