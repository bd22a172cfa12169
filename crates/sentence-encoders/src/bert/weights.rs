//! A checkpoint's weights, in one safetensors file or in shards.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use compsem_files::Error as FileError;
use compsem_tensor::{Device, Tensor, TensorFile};

use super::Error;
use super::folder::Folder;

const WEIGHTS: &str = "model.safetensors";
const SHARD_INDEX: &str = "model.safetensors.index.json";

#[derive(Debug)]
pub(super) struct WeightFiles {
    /// The one file, or the index of the shards.
    main: PathBuf,
    shards: Vec<PathBuf>,
}

impl WeightFiles {
    pub(super) fn find(folder: &mut Folder, within: &str) -> Result<Self, Error> {
        if let Some(path) = folder.find(within, WEIGHTS)? {
            return Ok(Self { shards: vec![path.clone()], main: path });
        }
        let index = folder.settings(within, SHARD_INDEX)?;
        if !index.exists() {
            let remedy = "save the model again with a recent `transformers`";
            let lacks = format!("{WEIGHTS}. A pytorch_model.bin is not read: {remedy}");
            return Err(folder.lacks(within, &lacks));
        }
        let shard_of: BTreeMap<String, String> = index.get("weight_map")?.unwrap_or_default();
        let mut shards = Vec::new();
        for name in shard_of.into_values().collect::<BTreeSet<_>>() {
            shards.push(folder.find(within, &name)?.ok_or_else(|| folder.lacks(within, &name))?);
        }
        Ok(Self { main: index.path, shards })
    }

    /// Whether any of the files has the tensor `name`.
    pub(super) fn has(&self, name: &str) -> Result<bool, Error> {
        Ok(find(&self.open_shards()?, name).is_some())
    }

    fn open_shards(&self) -> Result<Vec<TensorFile<'static>>, FileError> {
        self.shards.iter().map(|path| TensorFile::open(path)).collect()
    }

    /// Opens the files, and returns a function that loads a tensor by its name and its shape.
    pub(super) fn open(
        &self,
        device: Device,
    ) -> Result<impl Fn(&str, &[usize]) -> Result<Tensor, Error>, Error> {
        let files = self.open_shards()?;
        Ok(move |name: &str, shape: &[usize]| {
            let missing = || FileError::file(&self.main, format!("it has no tensor `{name}`"));
            let (at, stored) = find(&files, name).ok_or_else(missing)?;
            let tensor = files[at].tensor(&stored, shape, device);
            Ok(tensor.map_err(|error| FileError::file(&self.shards[at], error))?)
        })
    }
}

/// Which of `files` has the tensor `name`, and what it is called there.
fn find(files: &[TensorFile], name: &str) -> Option<(usize, String)> {
    // A model with a task's head has the prefix. BERT's first release has the old names.
    let old = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
    [name.to_owned(), format!("bert.{name}"), format!("bert.{old}"), old].into_iter().find_map(
        |stored| Some((files.iter().position(|file| file.shape(&stored).is_some())?, stored)),
    )
}
