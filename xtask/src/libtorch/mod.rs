//! Installing libtorch from conda-forge into `.libtorch`, with no conda and no Python.

mod pins;

use std::env;
use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result, bail, ensure};
use compsem_datasets::{Downloader, Request, replace_folder};
use compsem_files::Lock;
use pins::Package;
use zip::ZipArchive;

use crate::checkout::root;

/// The release that tch 0.26 is made for.
const VERSION: &str = "2.13.0";
/// The file that lists the packages of a finished installation.
const STAMP: &str = "compsem-packages.txt";

/// The folder, within the installation, that holds each package's licences.
pub(crate) const LICENCES: &str = "licences";

/// The folder of the libtorch that builds use.
pub(crate) fn prefix() -> PathBuf {
    env::var_os("LIBTORCH").map_or_else(|| root().join(".libtorch/prefix"), PathBuf::from)
}

/// Installs libtorch, unless it is there or the user's `LIBTORCH` names another.
/// While it downloads, `meanwhile` runs on another thread.
pub(crate) fn ensure_installed(meanwhile: impl FnOnce() + Send) -> Result<()> {
    let home = root().join(".libtorch");
    let prefix = prefix();
    // `.cargo/config.toml` sets the variable to our own folder when the user has not.
    if prefix != home.join("prefix") {
        ensure!(
            prefix.join("lib").is_dir(),
            "LIBTORCH is {}, which has no lib folder; unset it to have libtorch installed",
            prefix.display()
        );
        return Ok(());
    }

    fs::create_dir_all(&home)?;
    let _lock = Lock::wait(&home.join("lock"))?;
    let platform = platform()?;
    let pinned = pins::load()?.remove(platform);
    let stamp = format!("libtorch {VERSION} for {platform}\n{pinned:#?}\n");
    if fs::read_to_string(prefix.join(STAMP)).is_ok_and(|found| found == stamp) {
        return Ok(());
    }
    let packages = pinned.map_or_else(|| pins::solve(VERSION, platform, &home), Ok)?;

    thread::scope(|scope| {
        scope.spawn(meanwhile);
        replace_folder(&prefix, |staging| {
            for (number, package) in (1..).zip(&packages) {
                let name = package.name();
                eprintln!("installing libtorch, {number} of {}: {name}", packages.len());
                install(package, staging).with_context(|| format!("cannot install {name}"))?;
            }
            Ok(fs::write(staging.join(STAMP), stamp)?)
        })
    })
}

/// Pins the packages that the channel offers today for this platform.
pub(crate) fn repin() -> Result<()> {
    let platform = platform()?;
    let home = root().join(".libtorch");
    fs::create_dir_all(&home)?;
    let mut pins = pins::load()?;
    pins.insert(platform.to_owned(), pins::solve(VERSION, platform, &home)?);
    pins::save(&pins)
}

/// This platform's name in conda.
fn platform() -> Result<&'static str> {
    Ok(match (OS, ARCH) {
        ("linux", "x86_64") => "linux-64",
        ("linux", "aarch64") => "linux-aarch64",
        ("macos", "x86_64") => "osx-64",
        ("macos", "aarch64") => "osx-arm64",
        _ => bail!(
            "libtorch can be installed only on Linux and macOS, on x86-64 or Arm; set LIBTORCH to a copy of libtorch {VERSION}"
        ),
    })
}

/// A `.conda` file is a zip whose `pkg-*.tar.zst` holds the files. The libraries find each other
/// by relative paths, so nothing needs patching.
fn install(package: &Package, prefix: &Path) -> Result<()> {
    let request = Request { url: &package.url, sha256: Some(&package.sha256), token: None };
    let mut archive = ZipArchive::new(Downloader::default().download(request, prefix)?)?;
    let name = package.name();
    let files = archive.by_name(&format!("pkg-{name}.tar.zst"))?;
    tar::Archive::new(zstd::Decoder::new(files)?).unpack(prefix)?;

    // `cargo xtask dist` passes the licences on.
    let info = archive.by_name(&format!("info-{name}.tar.zst"))?;
    let licences = prefix.join(LICENCES).join(name);
    fs::create_dir_all(&licences)?;
    for entry in tar::Archive::new(zstd::Decoder::new(info)?).entries()? {
        let mut entry = entry?;
        if entry.path()?.starts_with("info/licenses") {
            entry.unpack_in(&licences)?;
        }
    }
    Ok(())
}
