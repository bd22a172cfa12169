//! Checking a stored format's version.

use std::path::Path;

use crate::Error;

/// Refuses a file whose format is not one of the versions from 1 to `latest`, and returns its
/// version. `found` is `None` if the file states none.
pub fn check_version(path: &Path, found: Option<u64>, latest: u64) -> Result<u64, Error> {
    let Some(version) = found else {
        return Err(Error::file(path, "compsem did not write it: it states no format version"));
    };
    if (1..=latest).contains(&version) {
        return Ok(version);
    }
    let readable = if latest == 1 { "1".to_owned() } else { format!("up to {latest}") };
    let problem = format!("it has format version {version}, and this release reads {readable}");
    Err(Error::file(path, problem))
}
