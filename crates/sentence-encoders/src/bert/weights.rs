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

    /// Opens the files, and returns a function that loads a tensor by its name and its shape.
    pub(super) fn open(
        &self,
        device: Device,
    ) -> Result<impl Fn(&str, &[usize]) -> Result<Tensor, Error>, Error> {
        let files = self.shards.iter().map(|path| TensorFile::open(path));
        let files: Vec<_> = files.collect::<Result<_, _>>()?;
        Ok(move |name: &str, shape: &[usize]| {
            // A model with a task's head has the prefix. BERT's first release has the old names.
            let old = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
            for stored in [name.to_owned(), format!("bert.{name}"), format!("bert.{old}"), old] {
                if let Some(at) = files.iter().position(|file| file.shape(&stored).is_some()) {
                    let tensor = files[at].tensor(&stored, shape, device);
                    return Ok(tensor.map_err(|error| FileError::file(&self.shards[at], error))?);
                }
            }
            Err(FileError::file(&self.main, format!("it has no tensor `{name}`")).into())
        })
    }
}
