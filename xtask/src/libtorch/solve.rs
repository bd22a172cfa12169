//! Choosing libtorch's packages from the channel's index, for a platform that has no pins.

use std::path::Path;

use anyhow::{Context, Result};
use rattler_conda_types::{
    GenericVirtualPackage, MatchSpec, ParseStrictness, RepoData, RepoDataRecord, Subdir,
};
use rattler_solve::resolvo::Solver;
use rattler_solve::{SolverImpl, SolverTask};

use super::pins::Package;
use super::{VERSION, channel, fetch};

/// The oldest systems that the packages must run on.
const LINUX: [(&str, &str); 3] = [("__unix", "0"), ("__linux", "4.18"), ("__glibc", "2.28")];
const MACOS: [(&str, &str); 2] = [("__unix", "0"), ("__osx", "14.0")];

pub(super) fn packages(platform: Subdir, scratch: &Path) -> Result<Vec<Package>> {
    eprintln!("choosing the packages of libtorch {VERSION} for {platform}");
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
    let wanted = format!("libtorch =={VERSION} {build}*");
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
        let path = format!("{}/{}", record.package_record.subdir, record.identifier);
        let sha256 = record.package_record.sha256.context("the index lacks a checksum")?;
        packages.push(Package { path, sha256: hex::encode(sha256) });
    }
    packages.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(packages)
}

fn index(platform: Subdir, scratch: &Path) -> Result<Vec<RepoDataRecord>> {
    let text = zstd::decode_all(fetch(&format!("{platform}/repodata.json.zst"), None, scratch)?)?;
    let mut index: RepoData = serde_json::from_slice(&text)?;
    // These packages are in the old `.tar.bz2` format, which the installer does not open.
    index.packages.clear();
    Ok(index.into_repo_data_records(&channel()))
}
