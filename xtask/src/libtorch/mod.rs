//! Installing libtorch from conda-forge into `.libtorch`, with no conda and no Python.

mod pins;
mod solve;

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use compsem_datasets::{Downloader, Request, replace_folder};
use compsem_files::Lock;
use pins::Package;
use rattler_conda_types::{Channel, ChannelConfig, Subdir};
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
pub(crate) fn ensure_installed() -> Result<()> {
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
    let pinned = pins::load()?.remove(platform.as_str());
    let stamp = format!("libtorch {VERSION} for {platform}\n{pinned:#?}\n");
    if fs::read_to_string(prefix.join(STAMP)).is_ok_and(|found| found == stamp) {
        return Ok(());
    }
    let packages = pinned.map_or_else(|| solve::packages(platform, &home), Ok)?;

    replace_folder(&prefix, |staging| {
        for (number, package) in (1..).zip(&packages) {
            eprintln!("installing libtorch, {number} of {}: {}", packages.len(), package.path);
            install(package, staging)
                .with_context(|| format!("cannot install {}", package.path))?;
        }
        Ok(fs::write(staging.join(STAMP), stamp)?)
    })
}

/// Pins the packages that the channel offers today for this platform.
pub(crate) fn repin() -> Result<()> {
    let platform = platform()?;
    let mut pins = pins::load()?;
    pins.insert(platform.to_string(), solve::packages(platform, &root().join(".libtorch"))?);
    pins::save(&pins)
}

fn platform() -> Result<Subdir> {
    Subdir::current()
        .filter(|platform| platform.is_linux() || platform.is_osx())
        .with_context(|| format!("libtorch can be installed only on Linux and macOS; set LIBTORCH to a copy of libtorch {VERSION}"))
}

fn channel() -> Channel {
    Channel::from_name("conda-forge", &ChannelConfig::default_with_root_dir(PathBuf::new()))
}

/// Downloads a file of the channel, to which `path` is relative.
fn fetch(path: &str, sha256: Option<&str>, folder: &Path) -> Result<File> {
    let url = channel().base_url.url().join(path)?;
    let request = Request { url: url.as_str(), sha256, token: None };
    Ok(Downloader::default().download(request, folder)?)
}

/// A `.conda` file is a zip whose `pkg-*.tar.zst` holds the files. The libraries find each other
/// by relative paths, so nothing needs patching.
fn install(package: &Package, prefix: &Path) -> Result<()> {
    let mut archive = ZipArchive::new(fetch(&package.path, Some(&package.sha256), prefix)?)?;
    let name = Path::new(&package.path).file_stem().context("the package has no name")?.display();
    let files = archive.by_name(&format!("pkg-{name}.tar.zst"))?;
    tar::Archive::new(zstd::Decoder::new(files)?).unpack(prefix)?;

    // `cargo xtask dist` passes the licences on.
    let info = archive.by_name(&format!("info-{name}.tar.zst"))?;
    let licences = prefix.join(LICENCES).join(name.to_string());
    fs::create_dir_all(&licences)?;
    for entry in tar::Archive::new(zstd::Decoder::new(info)?).entries()? {
        let mut entry = entry?;
        if entry.path()?.starts_with("info/licenses") {
            entry.unpack_in(&licences)?;
        }
    }
    Ok(())
}
