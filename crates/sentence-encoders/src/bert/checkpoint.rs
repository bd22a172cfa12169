//! A BERT folder's configuration and weights.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use compsem_files::Error;
use compsem_tensor::kernels::Mapped;
use compsem_tensor::{Device, Kind, Tensor};
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde_json::Value;

use crate::layers::BlockShape;

pub(super) const CONFIG: &str = "config.json";
pub(super) const WEIGHTS: &str = "model.safetensors";

pub(super) fn read_json(path: &Path) -> Result<Value, Error> {
    let text = fs::read_to_string(path).map_err(Error::io(path))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Error::file(path, error))
}

#[derive(Debug, Deserialize)]
pub(super) struct Config {
    pub(super) vocab_size: usize,
    pub(super) hidden_size: usize,
    pub(super) num_hidden_layers: usize,
    pub(super) num_attention_heads: usize,
    pub(super) max_position_embeddings: usize,
    pub(super) type_vocab_size: usize,
    intermediate_size: usize,
    layer_norm_eps: Option<f64>,
}

impl Config {
    /// Refuses the relatives of BERT that would load and then give other numbers.
    pub(super) fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(CONFIG);
        let json = read_json(&path)?;
        for (key, expected) in [
            ("model_type", Value::from("bert")),
            ("hidden_act", "gelu".into()),
            ("position_embedding_type", "absolute".into()),
            ("is_decoder", false.into()),
        ] {
            if !json[key].is_null() && json[key] != expected {
                let problem =
                    format!("its `{key}` is {}, and only {expected} is supported", json[key]);
                return Err(Error::file(&path, problem));
            }
        }
        let config: Self =
            serde_json::from_value(json).map_err(|error| Error::file(&path, error))?;
        let counts = [config.hidden_size, config.num_hidden_layers, config.type_vocab_size];
        if counts.contains(&0)
            || config.max_position_embeddings < 2
            || !config.hidden_size.is_multiple_of(config.num_attention_heads)
        {
            return Err(Error::file(
                &path,
                "its sizes are too small, or its heads do not divide `hidden_size`",
            ));
        }
        Ok(config)
    }

    pub(super) fn block_shape(&self) -> BlockShape {
        BlockShape {
            size: self.hidden_size,
            heads: self.num_attention_heads,
            inner_size: self.intermediate_size,
            norm_floor: self.layer_norm_eps.unwrap_or(1e-12),
            // The GELU. libtorch's own compiles a kernel for each new shape.
            activation: |sums| ((sums * std::f64::consts::FRAC_1_SQRT_2).erf() + 1.0) * sums * 0.5,
        }
    }
}

pub(super) struct Checkpoint {
    path: PathBuf,
    bytes: Mapped,
}

impl Checkpoint {
    pub(super) fn open(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(WEIGHTS);
        if !path.exists() && folder.join("pytorch_model.bin").exists() {
            let problem = format!(
                "only {WEIGHTS} is read: save the model again with a recent `transformers`"
            );
            return Err(Error::file(folder, problem));
        }
        let bytes = File::open(&path)
            .and_then(|file| Mapped::new(&file, None))
            .map_err(Error::io(&path))?;
        Ok(Self { path, bytes })
    }

    /// Finds a tensor under a bare model's name, a task model's, or the first release's.
    pub(super) fn reader(
        &self,
        device: Device,
    ) -> Result<impl FnMut(&str, &[usize]) -> Result<Tensor, Error>, Error> {
        let refuse = |problem: String| Error::file(&self.path, problem);
        let file = SafeTensors::deserialize(&self.bytes)
            .map_err(|error| refuse(format!("not a valid safetensors file: {error}")))?;
        Ok(move |name: &str, shape: &[usize]| {
            let old = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
            let view = [name.to_owned(), format!("bert.{name}"), format!("bert.{old}"), old]
                .iter()
                .find_map(|name| file.tensor(name).ok())
                .ok_or_else(|| refuse(format!("it has no tensor `{name}`")))?;
            if view.shape() != shape {
                let found = view.shape();
                return Err(refuse(format!(
                    "`{name}` has shape {found:?}, and {CONFIG} needs {shape:?}"
                )));
            }
            let kind = match view.dtype() {
                Dtype::F32 => Kind::Float,
                Dtype::F16 => Kind::Half,
                Dtype::BF16 => Kind::BFloat16,
                other => {
                    return Err(refuse(format!("`{name}` holds {other:?}, not F32, F16 or BF16")));
                }
            };
            let shape: Vec<i64> = shape.iter().map(|&size| size as i64).collect();
            Ok(Tensor::from_data_size(view.data(), &shape, kind)
                .to_kind(Kind::Float)
                .to_device(device))
        })
    }
}
