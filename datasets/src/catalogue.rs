//! The catalogue of data sets, `datasets.toml`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use compsem_files::{check_version, read_text};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::Error;

const FORMAT_VERSION: u64 = 1;
/// The size limit for a catalogue or a receipt.
pub(crate) const MAX_TOML_BYTES: usize = 16 << 20;

/// The one field that every version of a catalogue or a receipt has.
#[derive(Deserialize)]
pub(crate) struct Versioned {
    pub(crate) format_version: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Catalogue {
    #[serde(rename = "format_version")]
    _format_version: IgnoredAny,
    sets: BTreeMap<String, Set>,
}

/// One data set's entry.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Set {
    /// The set's full name.
    pub title: String,
    /// The work to cite.
    pub citation: String,
    /// The set's terms of use.
    pub licence: String,
    /// The address of a `.zip` archive, or of the set's one file. `None` if only a mirror has it.
    pub url: Option<String>,
    pub(crate) sha256: Option<String>,
    /// The set's files by their roles, such as `train`.
    pub(crate) files: BTreeMap<String, FileEntry>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FileEntry {
    /// The file's path in the archive, ending in `/` for a folder.
    pub(crate) member: String,
    /// For a folder, the only entries to take from it, each with its checksum. These vouch for an
    /// archive that its host packs anew for each request.
    #[serde(default)]
    pub(crate) parts: BTreeMap<String, String>,
    /// The file of the mirror that stands in for this one.
    pub(crate) mirror: Option<PathBuf>,
    pub(crate) mirror_sha256: Option<String>,
    /// How the stand-in falls short of the official file.
    pub(crate) mirror_caveat: Option<String>,
}

impl Set {
    pub(crate) fn is_archive(&self) -> bool {
        self.url.as_ref().is_none_or(|url| url.ends_with(".zip"))
    }
}

impl FileEntry {
    pub(crate) fn file_name(&self) -> &OsStr {
        Path::new(&self.member).file_name().expect("checked on loading")
    }
}

/// Reads the catalogue at `path`, or the one that is built in.
pub(crate) fn load(path: Option<&Path>) -> Result<BTreeMap<String, Set>, Error> {
    match path {
        Some(path) => parse(path, &read_text(path, MAX_TOML_BYTES)?),
        None => parse("datasets.toml".as_ref(), include_str!("../datasets.toml")),
    }
}

fn parse(path: &Path, text: &str) -> Result<BTreeMap<String, Set>, Error> {
    let malformed = |problem: String| Error::Catalogue(format!("{}: {problem}", path.display()));
    // The version comes first, since a later format may have other fields.
    let Versioned { format_version } =
        toml::from_str(text).map_err(|error| malformed(error.to_string()))?;
    check_version(path, format_version, FORMAT_VERSION)?;
    let Catalogue { sets, .. } =
        toml::from_str(text).map_err(|error| malformed(error.to_string()))?;
    check(&sets).map_err(malformed)?;
    Ok(sets)
}

fn check(sets: &BTreeMap<String, Set>) -> Result<(), String> {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    let has_name = |file: &FileEntry| Path::new(&file.member).file_name().is_some();
    for (name, set) in sets {
        // The name becomes a folder of the cache.
        if name.is_empty() || !name.chars().all(is_allowed) {
            return Err(format!("the set name `{name}` may hold only letters, digits, - and _"));
        }
        if set.files.is_empty() || !set.files.values().all(has_name) {
            return Err(format!("`{name}` needs files, each with a `member` that names a file"));
        }
        let mut parts = set.files.values().flat_map(|file| file.parts.keys());
        if parts.any(|part| Path::new(part).file_name() != Some(part.as_ref())) {
            return Err(format!("each of the `parts` of `{name}` must be a name with no folder"));
        }
        if !set.is_archive() && set.files.len() > 1 {
            return Err(format!("`{name}` has several files, so its `url` must be a .zip"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_download_is_checked_and_follows_no_branch() {
        let sets = load(None).unwrap();
        assert!(sets.contains_key("snli"));
        for (name, set) in &sets {
            let Some(url) = &set.url else { continue };
            let has_parts = set.files.values().all(|file| !file.parts.is_empty());
            assert!(has_parts || set.sha256.as_ref().is_some_and(|sum| sum.len() == 64), "{name}");
            if url.contains("github") || url.contains("huggingface") {
                let is_commit = |part: &str| part.len() == 40 && hex::decode(part).is_ok();
                assert!(url.split(['/', '.']).any(is_commit), "{url}");
            }
        }
    }

    #[test]
    fn a_catalogue_is_refused_for_its_version_or_a_name_that_would_leave_the_cache() {
        for (from, to, expected) in [
            ("sets.glove-6b", "sets.\"../glove\"", "may hold only"),
            ("format_version = 1", "format_version = 2\nlater = true", "format version 2"),
        ] {
            let text = include_str!("../datasets.toml").replace(from, to);
            let error = parse("catalogue".as_ref(), &text).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
