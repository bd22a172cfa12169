//! Taking a set's files out of its archive, with a receipt by which to check them later.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use compsem_files::{Error as FileError, check_version, read_text, write_atomically};
use serde::{Deserialize, Serialize};
use zip::ZipArchive;

use crate::catalogue::{FileEntry, MAX_TOML_BYTES, Set, Versioned};
use crate::{Error, file_sha256};

const RECEIPT: &str = "receipt.toml";
const FORMAT_VERSION: u64 = 1;
const MAX_BYTES: u64 = 16 << 30;

type Archive<'a> = ZipArchive<&'a File>;

#[derive(Serialize, Deserialize)]
struct Receipt {
    format_version: u64,
    /// Each file's checksum, by its role.
    sha256: BTreeMap<String, String>,
}

/// Makes or replaces `folder`, which appears only once `fill` has written all of its contents.
///
/// `fill` is given a staging folder with a fixed name, so the caller must hold a lock.
pub fn replace_folder<E: From<FileError>>(
    folder: &Path,
    fill: impl FnOnce(&Path) -> Result<(), E>,
) -> Result<(), E> {
    let staging = folder.with_added_extension("partial");
    remove_folder(&staging)?;
    fs::create_dir(&staging).map_err(FileError::io(&staging))?;
    fill(&staging).inspect_err(|_| _ = remove_folder(&staging))?;
    remove_folder(folder)?;
    Ok(fs::rename(&staging, folder).map_err(FileError::io(folder))?)
}

fn remove_folder(folder: &Path) -> Result<(), FileError> {
    if folder.exists() { fs::remove_dir_all(folder).map_err(FileError::io(folder)) } else { Ok(()) }
}

/// Takes only the members that the catalogue names, as plain files within `folder`.
pub(crate) fn unpack(set: &Set, url: &str, download: File, folder: &Path) -> Result<(), Error> {
    let archive = set.is_archive().then(|| ZipArchive::new(&download));
    let mut archive = archive.transpose().map_err(|error| Error::download(url, error))?;
    let mut receipt = Receipt { format_version: FORMAT_VERSION, sha256: BTreeMap::new() };
    for (role, entry) in &set.files {
        let path = folder.join(entry.file_name());
        let unpacked = match &mut archive {
            Some(archive) => extract_entry(archive, entry, &path),
            None => save(&download, &path).map(drop),
        };
        unpacked.map_err(|error| Error::download(url, format!("{}: {error}", entry.member)))?;
        for (part, expected) in &entry.parts {
            let found = file_sha256(&path.join(part))?;
            if !found.eq_ignore_ascii_case(expected) {
                let problem = format!("the checksum of its {part} is {found}, not {expected}");
                return Err(Error::download(url, problem));
            }
        }
        receipt.sha256.insert(role.clone(), file_sha256(&path)?);
    }
    let text = toml::to_string(&receipt).expect("a receipt is valid TOML");
    Ok(write_atomically(&folder.join(RECEIPT), text.as_bytes())?)
}

/// The checksum of each role's file when it was unpacked. A folder with no sound receipt has none,
/// and so is fetched again.
pub(crate) fn recorded_checksums(folder: &Path) -> Result<BTreeMap<String, String>, Error> {
    let path = folder.join(RECEIPT);
    let text = read_text(&path, MAX_TOML_BYTES).unwrap_or_default();
    if let Ok(Versioned { format_version: version @ Some(_) }) = toml::from_str(&text) {
        check_version(&path, version, FORMAT_VERSION)?;
    }
    Ok(toml::from_str::<Receipt>(&text).map(|receipt| receipt.sha256).unwrap_or_default())
}

fn extract_entry(archive: &mut Archive, entry: &FileEntry, target: &Path) -> io::Result<()> {
    let member = Path::new(&entry.member);
    if entry.parts.is_empty() {
        return extract(archive, member, target);
    }
    entry.parts.keys().try_for_each(|part| extract(archive, &member.join(part), &target.join(part)))
}

/// Writes the file or folder `wanted` as `target`. Links, and paths with `..`, are left out.
fn extract(archive: &mut Archive, wanted: &Path, target: &Path) -> io::Result<()> {
    let mut total = 0_u64;
    for index in 0..archive.len() {
        let member = archive.by_index(index)?;
        let name = member.enclosed_name().filter(|_| member.is_file());
        let Some(inside) = name.as_ref().and_then(|name| name.strip_prefix(wanted).ok()) else {
            continue;
        };
        if inside.components().any(|part| !matches!(part, Component::Normal(_))) {
            continue;
        }
        let size = member.size();
        total = total.saturating_add(size);
        if total > MAX_BYTES {
            return Err(io::Error::other("it is larger than the limit of 16 GiB"));
        }
        let path: PathBuf = target.components().chain(inside.components()).collect();
        // One more byte reaches the end of the stream, where the archive's own checksum is tested.
        if save(member.take(size + 1), &path)? != size {
            return Err(io::Error::other("its size is not what the archive says"));
        }
    }
    if target.exists() { Ok(()) } else { Err(io::Error::other("it is not in the archive")) }
}

fn save(mut contents: impl Read, path: &Path) -> io::Result<u64> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let mut file = File::create_new(path)?;
    let size = io::copy(&mut contents, &mut file)?;
    file.sync_all().map(|()| size)
}
