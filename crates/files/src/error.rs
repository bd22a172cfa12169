//! Errors that say where in which file they arose.

use std::io;
use std::path::{Path, PathBuf};

/// A file could not be read or written, or its contents make no sense.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system reported an error.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// One line is wrong.
    #[error("{}:{line}: {problem}", path.display())]
    Line {
        /// The file.
        path: PathBuf,
        /// The line's number, from 1.
        line: usize,
        /// What is wrong.
        problem: String,
    },
    /// A table has no header, or lacks a column that is needed.
    #[error("{}:{line}: {problem}", path.display())]
    Columns {
        /// The file.
        path: PathBuf,
        /// The line's number, from 1.
        line: usize,
        /// What is wrong.
        problem: String,
    },
    /// The file could be of two kinds, so the caller must say which.
    #[error("{}:{line}: {problem}", path.display())]
    Kind {
        /// The file.
        path: PathBuf,
        /// The line's number, from 1.
        line: usize,
        /// What is unclear.
        problem: String,
    },
    /// The file as a whole is wrong.
    #[error("{}: {problem}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        problem: String,
    },
}

impl Error {
    /// Attaches `path` to a system error, for use with `map_err`.
    pub fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    /// A problem with one line of `path`.
    pub fn line(path: &Path, line: usize, problem: impl ToString) -> Self {
        Self::Line { path: path.to_owned(), line, problem: problem.to_string() }
    }

    pub(crate) fn columns(path: &Path, line: usize, problem: String) -> Self {
        Self::Columns { path: path.to_owned(), line, problem }
    }

    /// A problem with the whole of `path`.
    pub fn file(path: &Path, problem: impl ToString) -> Self {
        Self::File { path: path.to_owned(), problem: problem.to_string() }
    }
}
