//! Installing libtorch from conda-forge into `.libtorch`, with no conda and no Python.

mod pins;
mod solve;

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use compsem_datasets::{Downloader, Request};
use compsem_files::Lock;
use pins::{Package, Pins};
use rattler_conda_types::{Channel, ChannelConfig, Subdir};
use zip::ZipArchive;

use crate::checkout::Checkout;

/// The release that tch 0.26 is made for.
const VERSION: &str = "2.13.0";
/// Says what a finished installation holds.
const STAMP: &str = "compsem-packages.txt";

/// Within the installation, a folder for each package.
pub(crate) const LICENCES: &str = "licences";

/// The libtorch that builds use.
pub(crate) fn prefix(checkout: &Checkout) -> PathBuf {
    env::var_os("LIBTORCH").map_or_else(|| checkout.root().join(".libtorch/prefix"), PathBuf::from)
}

/// Installs libtorch, unless it is there or the user's `LIBTORCH` names another.
pub(crate) fn ensure_installed(checkout: &Checkout) -> Result<()> {
    let home = checkout.root().join(".libtorch");
    let prefix = home.join("prefix");
    // `.cargo/config.toml` sets the variable to our own folder when the user has not.
    if let Some(theirs) = env::var_os("LIBTORCH").map(PathBuf::from).filter(|path| *path != prefix)
    {
        ensure!(
            theirs.join("lib").is_dir(),
            "LIBTORCH is {}, which has no lib folder; unset it to have libtorch installed",
            theirs.display()
        );
        return Ok(());
    }

    fs::create_dir_all(&home)?;
    let _lock = Lock::wait(&home.join("lock"))?;
    let platform = platform()?;
    let pinned = Pins::load(checkout)?.take(platform);
    let stamp = format!("libtorch {VERSION} for {platform}\n{pinned:#?}\n");
    if fs::read_to_string(prefix.join(STAMP)).is_ok_and(|found| found == stamp) {
        return Ok(());
    }
    let packages = pinned.map_or_else(|| solve::packages(platform, &home), Ok)?;

    let staging = home.join("partial");
    remove_folder(&staging)?;
    for (number, package) in packages.iter().enumerate() {
        eprintln!("installing libtorch, {} of {}: {}", number + 1, packages.len(), package.path);
        install(package, &staging).with_context(|| format!("cannot install {}", package.path))?;
    }
    fs::write(staging.join(STAMP), stamp)?;
    remove_folder(&prefix)?;
    Ok(fs::rename(staging, prefix)?)
}

/// Pins the packages that the channel offers today for this platform.
pub(crate) fn repin(checkout: &Checkout) -> Result<()> {
    let (platform, mut pins) = (platform()?, Pins::load(checkout)?);
    pins.set(platform, solve::packages(platform, &checkout.root().join(".libtorch"))?);
    pins.save(checkout)
}

fn platform() -> Result<Subdir> {
    Subdir::current()
        .filter(|platform| platform.is_linux() || platform.is_osx())
        .with_context(|| format!("libtorch can be installed only on Linux and macOS; set LIBTORCH to a copy of libtorch {VERSION}"))
}

fn channel() -> Channel {
    Channel::from_name("conda-forge", &ChannelConfig::default_with_root_dir(PathBuf::new()))
}

/// `path` is relative to the channel.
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
    let (info, licences) = (
        archive.by_name(&format!("info-{name}.tar.zst"))?,
        prefix.join(LICENCES).join(name.to_string()),
    );
    fs::create_dir_all(&licences)?;
    for entry in tar::Archive::new(zstd::Decoder::new(info)?).entries()? {
        let mut entry = entry?;
        if entry.path()?.starts_with("info/licenses") {
            entry.unpack_in(&licences)?;
        }
    }
    Ok(())
}

fn remove_folder(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}
