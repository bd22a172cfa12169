//! Taking a set's files out of its archive, with a receipt by which to check them later.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};
use zip::ZipArchive;

use crate::catalogue::Set;
use crate::{Error, file_sha256};

const RECEIPT: &str = "receipt.toml";
const FORMAT_VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 16 << 30;

#[derive(Serialize, Deserialize)]
struct Receipt {
    format_version: u32,
    /// By role.
    sha256: BTreeMap<String, String>,
}

/// Takes only the members that the catalogue names, as plain files under the catalogue's names.
/// No path or link in the archive has any effect.
pub(crate) fn unpack(set: &Set, archive: File, folder: &Path) -> Result<(), Error> {
    let mut archive = ZipArchive::new(archive).map_err(|error| Error::download(&set.url, error))?;
    let mut receipt = Receipt { format_version: FORMAT_VERSION, sha256: BTreeMap::new() };
    for (role, entry) in &set.files {
        let refuse = |problem: &dyn ToString| {
            Error::download(&set.url, format!("{}: {}", entry.member, problem.to_string()))
        };
        let member = archive.by_name(&entry.member).map_err(|error| refuse(&error))?;
        let size = member.size();
        if !member.is_file() || size > MAX_FILE_BYTES {
            return Err(refuse(&"not a plain file of at most 16 GiB"));
        }
        let path = folder.join(entry.file_name());
        let mut file = File::create_new(&path).map_err(Error::io(&path))?;
        // One byte more, to reach the end of the stream, where the archive's own checksum is tested.
        if io::copy(&mut member.take(size + 1), &mut file).map_err(|error| refuse(&error))? != size
        {
            return Err(refuse(&"its size is not what the archive says"));
        }
        file.sync_all().map_err(Error::io(&path))?;
        receipt.sha256.insert(role.clone(), file_sha256(&path)?);
    }
    let path = folder.join(RECEIPT);
    fs::write(&path, toml::to_string(&receipt).expect("a receipt is valid TOML"))
        .map_err(Error::io(&path))
}

/// The checksum of each role's file when it was unpacked, if `folder` has a sound receipt.
pub(crate) fn recorded_checksums(folder: &Path) -> Option<BTreeMap<String, String>> {
    let receipt: Receipt = toml::from_str(&fs::read_to_string(folder.join(RECEIPT)).ok()?).ok()?;
    (receipt.format_version == FORMAT_VERSION).then_some(receipt.sha256)
}
