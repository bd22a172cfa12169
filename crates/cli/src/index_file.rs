//! Where `search` and `lookup` keep their vectors, and telling whether those are still current.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use compsem_corpora::corpus_files;
use compsem_datasets::Store;
use compsem_files::{Error as FileError, OutputGate, is_stream, uncompressed_name};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::encoder::Encoder;

#[derive(Args)]
pub(crate) struct IndexFlags {
    /// Keep the vectors in this file, and use them again while the encoder and the text are unchanged [default: a file in the cache]
    #[arg(long, value_name = "FILE")]
    pub(crate) index: Option<PathBuf>,
}

pub(crate) struct IndexFile {
    pub(crate) path: PathBuf,
    /// All that decides the index's contents.
    pub(crate) source: String,
    inputs: Vec<PathBuf>,
    /// Holds the index of a pipe, which says nothing of what will come from it next time.
    _scratch: Option<TempDir>,
}

/// A short name that differs for different texts.
fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..12])
}

impl IndexFlags {
    /// The index of the file or folder `text`. `settings` are the flags that change its contents.
    pub(crate) fn locate(
        &self,
        store: &Store,
        encoder: &Encoder,
        text: &Path,
        settings: &str,
    ) -> Result<IndexFile> {
        let inputs = [encoder.files.clone(), corpus_files(text)?].concat();
        let mut names = settings.to_owned();
        let mut source = format!("{} {settings}", env!("CARGO_PKG_VERSION"));
        for input in &inputs {
            let facts = fs::metadata(input).ok();
            if input == "-" || facts.as_ref().is_some_and(|facts| !facts.is_file()) {
                ensure!(
                    self.index.is_none(),
                    "--index needs files, and {} is a pipe",
                    input.display()
                );
                let scratch = tempfile::tempdir()?;
                let path = scratch.path().join("index");
                return Ok(IndexFile { path, source, inputs, _scratch: Some(scratch) });
            }
            let name = format!("\n{:?}", std::path::absolute(input)?);
            source +=
                &format!("{name} {:?}", facts.map(|facts| (facts.len(), facts.modified().ok())));
            names += &name;
        }
        // A changed file keeps its name, so its new index replaces the old one.
        let path =
            self.index.clone().unwrap_or_else(|| store.work_folder("indexes").join(digest(&names)));
        let is_compressed = path.file_name().is_some_and(|name| name != uncompressed_name(&path));
        ensure!(
            !is_compressed && !is_stream(&path),
            "an index is mapped into memory, so it must be a plain, uncompressed file"
        );
        if let Some(folder) = path.parent().filter(|_| self.index.is_none()) {
            fs::create_dir_all(folder).map_err(FileError::io(folder))?;
        }
        Ok(IndexFile { path, source, inputs, _scratch: None })
    }
}

impl IndexFile {
    /// Refuses to build an index that could not be written, or that would replace an input.
    pub(crate) fn admit(&self, text: &Path) -> Result<()> {
        OutputGate::new(&self.inputs).admit(&self.path)?;
        tracing::info!("encoding {} into {}", text.display(), self.path.display());
        Ok(())
    }
}
