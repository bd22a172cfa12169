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

    pub(super) fn open(&self, device: Device) -> Result<Weights<'_>, Error> {
        let shards = self.shards.iter().map(|path| TensorFile::open(path));
        Ok(Weights { files: self, shards: shards.collect::<Result<_, _>>()?, device })
    }
}

pub(super) struct Weights<'a> {
    files: &'a WeightFiles,
    shards: Vec<TensorFile<'static>>,
    device: Device,
}

impl Weights<'_> {
    /// Finds a tensor under a bare model's name, a task model's, or the first release's.
    pub(super) fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor, Error> {
        let old = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        for stored in [name.to_owned(), format!("bert.{name}"), format!("bert.{old}"), old] {
            let mut shards = self.shards.iter().zip(&self.files.shards);
            if let Some((shard, path)) = shards.find(|(shard, _)| shard.shape(&stored).is_some()) {
                let tensor = shard.tensor(&stored, shape, self.device);
                return Ok(tensor.map_err(|error| FileError::file(path, error))?);
            }
        }
        Err(FileError::file(&self.files.main, format!("it has no tensor `{name}`")).into())
    }
}
