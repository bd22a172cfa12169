//! The gate that every output passes before the work that fills it starts.

use std::fs;
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::Error;
use crate::compression::is_compressed;
use crate::write::{Destination, Draft};

/// Knows what a command reads, and refuses an output that would harm it or could not be written.
#[derive(Debug, Clone, Default)]
pub struct OutputGate {
    inputs: Vec<PathBuf>,
    /// The files admitted so far, at the end of their links.
    outputs: Vec<PathBuf>,
}

impl OutputGate {
    /// A gate that [protects](Self::protect) `inputs`.
    pub fn new(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let mut gate = Self::default();
        gate.protect(inputs);
        gate
    }

    /// Adds files that no output may replace, and folders in which none may be written. `-` is the
    /// file that standard input comes from.
    pub fn protect(&mut self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        self.inputs.extend(inputs.into_iter().map(|input| input.as_ref().to_owned()));
        self
    }

    /// Refuses `output` unless it can be written, and is neither an input nor an earlier output.
    pub fn admit(&mut self, output: &Path) -> Result<(), Error> {
        self.admit_sized(output, 0)
    }

    /// Checks `output` like [`admit`](Self::admit), and also that its disk has room for `bytes`.
    pub fn admit_sized(&mut self, output: &Path, bytes: u64) -> Result<(), Error> {
        let unwritable = |cause| Error::file(output, format!("it cannot be written: {cause}"));
        let Destination::File(target) = Destination::of(output).map_err(unwritable)? else {
            return Ok(());
        };
        if let Some(problem) = self.inputs.iter().find_map(|input| harm(&target, input)) {
            return Err(Error::file(output, problem));
        }
        if self.outputs.contains(&target) {
            return Err(Error::file(output, "two outputs would be written to this one file"));
        }
        if fs::metadata(&target).is_ok_and(|old| old.permissions().readonly()) {
            return Err(Error::file(output, "it cannot be written: the file is read-only"));
        }
        Draft::open(&target).map_err(unwritable)?;
        // The old file stays until the new one is whole, so its room does not count. Some network
        // file systems state no size at all.
        let disk = target.parent().and_then(|folder| fs4::statvfs(folder).ok());
        let free = disk.filter(|disk| disk.total_space() > 0).map(|disk| disk.available_space());
        let needed = if is_compressed(output) { 1 } else { bytes.max(1) };
        if let Some(free) = free.filter(|&free| free < needed) {
            let needed = needed.div_ceil(1_000_000);
            let free = free / 1_000_000;
            let problem = format!("the result needs {needed} MB, and its disk has {free} MB free");
            return Err(Error::file(output, problem));
        }
        self.outputs.push(target);
        Ok(())
    }
}

/// Describes the damage that writing the file `target` would do to `input`, if there is any.
fn harm(target: &Path, input: &Path) -> Option<String> {
    if input == "-" {
        let is_same = Handle::stdin().ok()? == Handle::from_path(target).ok()?;
        return is_same.then(|| "it would overwrite the file on standard input".to_owned());
    }
    let name = input.display();
    if input.is_dir() {
        let is_inside = target.starts_with(input.canonicalize().ok()?);
        return (is_inside || links_to(input, target))
            .then(|| format!("it would overwrite the input {name}, or become part of it"));
    }
    // Opening a pipe to compare it would wait for its writer.
    let is_same = input.is_file() && same_file::is_same_file(input, target).unwrap_or(false);
    is_same.then(|| format!("it would overwrite the input {name}"))
}

/// Whether a file within `folder` is `target` under another name.
fn links_to(folder: &Path, target: &Path) -> bool {
    let is_target = |entry: walkdir::DirEntry| {
        entry.file_type().is_file() && entry.path().canonicalize().is_ok_and(|path| path == target)
    };
    target.exists()
        && walkdir::WalkDir::new(folder).follow_links(true).into_iter().flatten().any(is_target)
}
