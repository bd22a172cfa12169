//! `datasets.toml`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::Error;

const FORMAT_VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Catalogue {
    format_version: u32,
    sets: BTreeMap<String, Set>,
}

/// One data set's entry.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Set {
    /// Its full name.
    pub title: String,
    /// Whom to credit.
    pub citation: String,
    /// Its terms of use.
    pub licence: String,
    /// Where to download it: a `.zip` archive, or its one file. `None` if only a mirror has it.
    pub url: Option<String>,
    pub(crate) sha256: Option<String>,
    /// By role, such as `train`.
    pub(crate) files: BTreeMap<String, FileEntry>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FileEntry {
    /// Its path in the archive, ending in `/` for a folder.
    pub(crate) member: String,
    /// What stands in for it in the mirror, and how that falls short.
    pub(crate) mirror: Option<PathBuf>,
    pub(crate) mirror_sha256: Option<String>,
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
    let text = match path {
        Some(path) => fs::read_to_string(path).map_err(Error::io(path))?,
        None => include_str!("../datasets.toml").to_owned(),
    };
    let name = path.unwrap_or("datasets.toml".as_ref()).display();
    parse(&text).map_err(|problem| Error::Catalogue(format!("{name}: {problem}")))
}

fn parse(text: &str) -> Result<BTreeMap<String, Set>, String> {
    let Catalogue { format_version, sets } =
        toml::from_str(text).map_err(|error| error.to_string())?;
    if format_version != FORMAT_VERSION {
        return Err(format!(
            "it has format version {format_version}, and this release reads {FORMAT_VERSION}"
        ));
    }
    for (name, set) in &sets {
        // The name becomes a folder of the cache.
        if name.is_empty()
            || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
        {
            return Err(format!("the set name `{name}` may hold only letters, digits, - and _"));
        }
        if set.files.is_empty()
            || set.files.values().any(|file| Path::new(&file.member).file_name().is_none())
        {
            return Err(format!("`{name}` needs files, each with a `member` that names a file"));
        }
        if !set.is_archive() && set.files.len() > 1 {
            return Err(format!("`{name}` has several files, so its `url` must be a .zip"));
        }
    }
    Ok(sets)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_downloads_have_checksums_but_for_bats() {
        let sets = load(None).unwrap();
        assert!(sets.contains_key("snli"));
        let unchecked = sets.iter().filter(|(_, set)| {
            set.url.is_some() && set.sha256.as_ref().is_none_or(|sum| sum.len() != 64)
        });
        assert_eq!(unchecked.map(|(name, _)| name).collect::<Vec<_>>(), ["bats"]);
    }

    #[test]
    fn a_name_that_would_leave_the_cache_is_refused() {
        let text = include_str!("../datasets.toml").replace("sets.glove-6b", "sets.\"../glove\"");
        assert!(parse(&text).unwrap_err().contains("may hold only"));
    }
}
