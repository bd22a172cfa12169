//! Lets this package's binaries find libtorch at run time, and name the commit of their code.

use std::path::Path;
use std::process::Command;

/// What the program is built from, relative to the workspace.
const SOURCES: [&str; 5] =
    ["crates", "datasets/src", "datasets/datasets.toml", "Cargo.toml", "Cargo.lock"];

fn main() {
    if let Ok(argument) = std::env::var("DEP_COMPSEM_TENSOR_LINK_ARG") {
        println!("cargo::rustc-link-arg={argument}");
    }
    if let Some(commit) = commit() {
        println!("cargo::rustc-env=COMPSEM_COMMIT={commit}");
    }
}

/// The last commit that changed the sources, marked if they differ from it. A commit of results or
/// docs leaves the program as it is, and so its cached steps too.
fn commit() -> Option<String> {
    let workspace = Path::new("../..");
    let git = |arguments: &[&str], paths: &[&str]| {
        let output =
            Command::new("git").current_dir(workspace).args(arguments).args(paths).output();
        let output = output.ok().filter(|output| output.status.success())?;
        let text = String::from_utf8(output.stdout).ok()?;
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    };
    let commit = git(&["log", "-1", "--format=%h", "--"], &SOURCES)?;
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", workspace.join(source).display());
    }
    if git(&["--no-optional-locks", "status", "--porcelain", "--"], &SOURCES).is_none() {
        return Some(commit);
    }
    // Committing the changes touches no source, and must still give the program its new name.
    let log = git(&["rev-parse", "--git-path", "logs/HEAD"], &[])?;
    println!("cargo::rerun-if-changed={}", workspace.join(log).display());
    Some(format!("{commit}-modified"))
}
