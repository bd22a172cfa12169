//! `config.json`: the shape of a BERT.

use compsem_tensor::Tensor;
use serde::{Deserialize, Serialize};

use super::Error;
use super::folder::Folder;
use super::modules::STATIC_EMBEDDER;
use crate::layers::BlockShape;

pub(super) const CONFIG: &str = "config.json";

#[derive(Debug, Clone, Serialize, Deserialize)]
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
    /// Reads the file, and refuses the relatives of BERT that would load and then give wrong numbers.
    pub(super) fn read(folder: &mut Folder, within: &str) -> Result<Self, Error> {
        let adapter = folder.settings(within, "adapter_config.json")?;
        if adapter.exists() {
            return Err(adapter.error(
                "this is an adapter: merge it into its base model first, with peft's \
                 `merge_and_unload`, and save the result in a folder of its own",
            ));
        }
        let file = folder.required(within, CONFIG)?;
        // model2vec does not always name itself.
        let has_static_keys = file.json["hidden_size"].is_null()
            && file.keys().any(|key| ["apply_pca", "hidden_dim", "normalize"].contains(&key))
            && file.json["model_type"].is_null();
        if has_static_keys || file.json["model_type"] == "model2vec" {
            return Err(file.error(STATIC_EMBEDDER));
        }
        file.allow_only("model_type", "bert")?;
        file.allow_only("hidden_act", "gelu")?;
        file.allow_only("position_embedding_type", "absolute")?;
        file.allow_only("is_decoder", false)?;
        file.allow_only("is_causal", false)?;
        for key in ["auto_map", "pruned_heads", "quantization_config", "transformers_weights"] {
            file.forbid(key)?;
        }
        let config: Self = file.parse()?;
        config.check().map_err(|problem| file.error(problem))?;
        Ok(config)
    }

    pub(super) fn check(&self) -> Result<(), &'static str> {
        let counts = [self.hidden_size, self.num_hidden_layers, self.type_vocab_size];
        if counts.contains(&0)
            || self.max_position_embeddings < 2
            || !self.hidden_size.is_multiple_of(self.num_attention_heads)
        {
            return Err("its sizes are too small, or its heads do not divide `hidden_size`");
        }
        Ok(())
    }

    pub(super) fn block_shape(&self) -> BlockShape {
        BlockShape {
            size: self.hidden_size,
            heads: self.num_attention_heads,
            inner_size: self.intermediate_size,
            norm_epsilon: self.layer_norm_eps.unwrap_or(1e-12),
            activation: gelu,
        }
    }
}

/// The exact GELU. libtorch's own compiles a kernel for each new shape.
pub(super) fn gelu(sums: &Tensor) -> Tensor {
    ((sums * std::f64::consts::FRAC_1_SQRT_2).erf() + 1.0) * sums * 0.5
}
