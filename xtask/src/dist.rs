//! `cargo xtask dist`: an archive with the binary in `bin`, and libtorch where it looks first.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use compsem_files::{Error as FileError, OutputGate, stream_atomically};

use crate::checkout::{build_compsem, root};
use crate::libtorch;

const MANUAL: [&str; 4] = ["README.md", "LICENSE-APACHE", "LICENSE-MIT", "docs"];

#[derive(Args)]
pub(crate) struct Dist {
    /// The folder for the archive
    #[arg(long, value_name = "FOLDER", default_value_os_t = root().join("target/dist"))]
    out: PathBuf,
}

impl Dist {
    pub(crate) fn run(self) -> Result<()> {
        let name = format!("compsem-{}-{OS}-{ARCH}", env!("CARGO_PKG_VERSION"));
        fs::create_dir_all(&self.out).map_err(FileError::io(&self.out))?;
        // `stream_atomically` compresses a file whose name ends in `.zst`.
        let path = self.out.join(format!("{name}.tar.zst"));
        OutputGate::new([root().join("docs")]).admit(&path)?;

        let members = members(build_compsem()?, &libtorch::prefix())?;
        stream_atomically(&path, |file| {
            let mut archive = tar::Builder::new(file);
            // A library's other names are links to it.
            archive.follow_symlinks(false);
            for (source, place) in &members {
                let place = Path::new(&name).join(place);
                if source.is_dir() {
                    archive.append_dir_all(place, source)?;
                } else {
                    archive.append_path_with_name(source, place)?;
                }
            }
            archive.finish()
        })?;
        Ok(writeln!(io::stdout(), "{}", path.display())?)
    }
}

/// Each file or folder of the archive, and its place there. `prefix` is libtorch's folder.
fn members(binary: PathBuf, prefix: &Path) -> Result<Vec<(PathBuf, String)>> {
    let mut members = vec![(binary, "bin/compsem".to_owned())];
    // Every library is packed, since MKL picks its kernels for the processor as it runs.
    for library in shared_libraries(&prefix.join("lib"))? {
        members.push((prefix.join("lib").join(&library), format!("lib/compsem/{library}")));
    }
    members.extend(MANUAL.map(|name| (root().join(name), name.to_owned())));
    let licences = prefix.join(libtorch::LICENCES);
    if licences.is_dir() {
        members.push((licences, libtorch::LICENCES.to_owned()));
    } else {
        let prefix = prefix.display();
        eprintln!("warning: add the licences of {prefix} before you pass the archive on");
    }
    Ok(members)
}

fn shared_libraries(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).map_err(FileError::io(folder))? {
        let name = entry?.file_name().display().to_string();
        if name.split('.').any(|part| matches!(part, "so" | "dylib")) {
            names.push(name);
        }
    }
    names.sort();
    Ok(names)
}
