//! Finding a checkpoint's files, and reading their settings.

use std::path::{Path, PathBuf};

use compsem_files::{Error as FileError, excerpt, printable, read_text};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Error;

/// The largest tokenisers take tens of megabytes.
pub(super) const MAX_TEXT_BYTES: usize = 256 << 20;

/// Puts the file with a given name in a checkpoint's folder, if the model has such a file.
pub type Fetch<'a> =
    &'a mut dyn FnMut(&str) -> Result<(), Box<dyn std::error::Error + Send + Sync>>;

/// A checkpoint's folder.
pub(super) struct Folder<'a> {
    pub(super) root: &'a Path,
    pub(super) fetch: Fetch<'a>,
    /// The files that have been looked for and found.
    pub(super) found: Vec<PathBuf>,
}

impl Folder<'_> {
    /// The file `name` of the subfolder `within`, if it is there.
    pub(super) fn find(&mut self, within: &str, name: &str) -> Result<Option<PathBuf>, Error> {
        // Both names may come from the checkpoint's own files.
        let parts = within.split('/').chain(name.split('/'));
        let parts: Vec<&str> = parts.filter(|part| !matches!(*part, "" | ".")).collect();
        let name = parts.join("/");
        if parts.iter().any(|part| *part == ".." || part.contains(['\\', ':'])) {
            let problem = format!("it refers to `{}`, which is outside it", excerpt(&name));
            return Err(FileError::file(self.root, problem).into());
        }
        (self.fetch)(&name).map_err(Error::Fetch)?;
        let path = self.root.join(name);
        // A broken link counts, so that reading it fails and its settings are not passed over.
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        self.found.push(path.clone());
        Ok(Some(path))
    }

    /// The JSON file `name` of the subfolder `within`. A missing file has no keys.
    pub(super) fn settings(&mut self, within: &str, name: &str) -> Result<Settings, Error> {
        let Some(path) = self.find(within, name)? else {
            return Ok(Settings { path: self.root.join(within).join(name), json: Value::Null });
        };
        let json = serde_json::from_str(&read_text(&path, MAX_TEXT_BYTES)?);
        Ok(Settings { json: json.map_err(|error| FileError::file(&path, error))?, path })
    }

    /// Reads a JSON file that must be there.
    pub(super) fn required(&mut self, within: &str, name: &str) -> Result<Settings, Error> {
        let settings = self.settings(within, name)?;
        if settings.exists() { Ok(settings) } else { Err(self.lacks(within, name)) }
    }

    pub(super) fn lacks(&self, within: &str, what: &str) -> Error {
        let folder = self.root.join(within).components().collect();
        Error::Incomplete { folder, lacks: printable(what) }
    }
}

/// A JSON file of a checkpoint. A key that is null counts as absent.
pub(super) struct Settings {
    pub(super) path: PathBuf,
    pub(super) json: Value,
}

impl Settings {
    pub(super) fn exists(&self) -> bool {
        !self.json.is_null()
    }

    pub(super) fn error(&self, problem: impl ToString) -> Error {
        FileError::file(&self.path, problem).into()
    }

    /// Reads the whole file as a `T`.
    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        T::deserialize(&self.json).map_err(|error| self.error(error))
    }

    pub(super) fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Error> {
        serde_json::from_value(self.json[key].clone())
            .map_err(|error| self.error(format!("its `{key}` is wrong: {error}")))
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.json.as_object().into_iter().flat_map(|object| object.keys().map(String::as_str))
    }

    /// Refuses any value of `key` but `supported`.
    pub(super) fn allow_only(&self, key: &str, supported: impl Into<Value>) -> Result<(), Error> {
        let (found, supported) = (&self.json[key], supported.into());
        if found.is_null() || *found == supported {
            return Ok(());
        }
        let found = excerpt(&found.to_string());
        Err(self.error(format!("its `{key}` is {found}, and only {supported} is supported")))
    }

    /// Refuses `key` unless it is false or empty.
    pub(super) fn forbid(&self, key: &str) -> Result<(), Error> {
        let is_set = match &self.json[key] {
            Value::Null | Value::Bool(false) => false,
            Value::Array(items) => !items.is_empty(),
            Value::Object(members) => !members.is_empty(),
            _ => true,
        };
        if is_set {
            return Err(self.error(format!("it sets `{}`, which is not supported", excerpt(key))));
        }
        Ok(())
    }
}
