//! Chooses libtorch's packages from conda-forge's index, and prints them as JSON.
//!
//! It takes libtorch's version, a platform's name in conda, and a folder for downloads.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use compsem_datasets::{Downloader, Request};
use rattler_conda_types::{
    Channel, ChannelConfig, GenericVirtualPackage, MatchSpec, ParseStrictness, RepoData,
    RepoDataRecord, Subdir,
};
use rattler_solve::resolvo::Solver;
use rattler_solve::{SolverImpl, SolverTask};
use serde_json::json;

/// The oldest systems that the packages must run on.
const LINUX: [(&str, &str); 3] = [("__unix", "0"), ("__linux", "4.18"), ("__glibc", "2.28")];
const MACOS: [(&str, &str); 2] = [("__unix", "0"), ("__osx", "14.0")];

fn main() -> Result<()> {
    let [version, platform, scratch] = &Vec::from_iter(env::args().skip(1))[..] else {
        bail!("give a version, a platform and a folder");
    };
    let platform: Subdir = platform.parse()?;
    let scratch = Path::new(scratch);
    eprintln!("choosing the packages of libtorch {version} for {platform}");
    let records = [index(platform, scratch)?, index(Subdir::NoArch, scratch)?];
    let build =
        if matches!(platform, Subdir::Linux64 | Subdir::Osx64) { "cpu_mkl" } else { "cpu_generic" };
    let system = if platform.is_osx() { &MACOS[..] } else { &LINUX };
    let system = system.iter().map(|(name, version)| {
        Ok(GenericVirtualPackage {
            name: name.parse()?,
            version: version.parse()?,
            build_string: "0".parse()?,
        })
    });
    let wanted = format!("libtorch =={version} {build}*");
    let task = SolverTask {
        specs: vec![MatchSpec::from_str(&wanted, ParseStrictness::Lenient)?],
        virtual_packages: system.collect::<Result<_>>()?,
        ..SolverTask::from_iter(&records)
    };
    let solution = Solver
        .solve(task)
        .context("conda-forge has no libtorch for this platform; set LIBTORCH to your own")?;

    let mut packages = Vec::new();
    for record in solution.records {
        let sha256 = record.package_record.sha256.context("the index lacks a checksum")?;
        packages.push(json!({ "url": record.url.as_str(), "sha256": hex::encode(sha256) }));
    }
    println!("{}", json!(packages));
    Ok(())
}

fn index(platform: Subdir, scratch: &Path) -> Result<Vec<RepoDataRecord>> {
    let channel =
        Channel::from_name("conda-forge", &ChannelConfig::default_with_root_dir(PathBuf::new()));
    let url = channel.base_url.url().join(&format!("{platform}/repodata.json.zst"))?;
    let request = Request { url: url.as_str(), sha256: None, token: None };
    let text = zstd::decode_all(Downloader::default().download(request, scratch)?)?;
    let mut index: RepoData = serde_json::from_slice(&text)?;
    // These packages are in the old `.tar.bz2` format, which the installer does not open.
    index.packages.clear();
    Ok(index.into_repo_data_records(&channel))
}
