//! The crate's one error.

use std::path::PathBuf;

/// Why a set could not be found, fetched or trusted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The catalogue is malformed, or lacks what was asked for.
    #[error("{0}")]
    Catalogue(String),
    /// A local file could not be read or written.
    #[error(transparent)]
    File(#[from] compsem_files::Error),
    /// No attempt brought the whole, right file.
    #[error("cannot download {url}: {problem}")]
    Download {
        /// The address.
        url: String,
        /// Why the last attempt failed.
        problem: String,
    },
    /// The script that parses text did not run to its end.
    #[error(
        "cannot parse the text ({0}): activate a virtual environment, and run `pip install spacy` and `python3 -m spacy download en_core_web_sm`"
    )]
    Parse(String),
    /// A file has changed since its checksum was taken.
    #[error("{} does not match its checksum", .0.display())]
    Damaged(PathBuf),
}

impl Error {
    pub(crate) fn download(url: &str, problem: impl ToString) -> Self {
        Self::Download { url: url.to_owned(), problem: problem.to_string() }
    }
}
