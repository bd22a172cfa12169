//! Running cargo and other programs in this checkout.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::libtorch;

/// The folder of the workspace.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the checkout")
}

/// A cargo command, with libtorch ready for it.
pub(crate) fn cargo(subcommand: &str) -> Result<Command> {
    libtorch::ensure_installed(|| {})?;
    Ok(bare_cargo(subcommand))
}

/// A cargo command that needs no libtorch.
pub(crate) fn bare_cargo(subcommand: &str) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.arg(subcommand).arg("--locked").current_dir(root());
    // `cargo run` describes xtask in these variables. Build scripts that watch them would run again.
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// Builds the optimised binary, and returns its path as cargo reports it.
pub(crate) fn build_compsem() -> Result<PathBuf> {
    let build = || {
        let mut cargo = bare_cargo("build");
        cargo.args(["--release", "--package=compsem-cli"]);
        cargo
    };
    // The binary's package has no library, and is named so that the others get its features. If
    // this build fails, the whole one reports why.
    let libraries = ["--lib", "--package=compsem-corpora", "--package=compsem-eval-metrics"];
    libtorch::ensure_installed(|| drop(build().args(libraries).status()))?;
    let path =
        last_reported(build().arg("--message-format=json-render-diagnostics"), "executable")?;
    Ok(serde_json::from_value(path)?)
}

/// The last value of `key` in the lines of JSON that a successful command prints.
pub(crate) fn last_reported(command: &mut Command, key: &str) -> Result<Value> {
    let text = output(command)?;
    let objects = text.lines().rev().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let value = objects.map(|object| object[key].clone()).find(|value| !value.is_null());
    value.with_context(|| format!("{} printed no `{key}`", command.get_program().display()))
}

/// Runs a command that must succeed, with its output going to the user.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    output(command.stdout(Stdio::inherit())).map(drop)
}

/// What a successful command writes to standard output. Its standard error is the user's.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    command.stderr(Stdio::inherit());
    let output = command.output().with_context(|| format!("cannot start {program}"))?;
    ensure!(output.status.success(), "{program} failed ({})", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
