//! What `sentence-transformers` saves around a transformer: its modules, limits and prompts.

use std::collections::HashMap;
use std::num::NonZeroUsize;

use compsem_files::excerpt;
use compsem_tensor::{Device, Kind, Tensor};
use serde::Deserialize;
use serde_json::json;

use super::config::{CONFIG, gelu};
use super::folder::{Folder, Settings};
use super::readout::{Readout, Step};
use super::tokeniser::TextSettings;
use super::weights::WeightFiles;
use super::{Error, Purpose};
use crate::layers::Pooling;

pub(super) const STATIC_EMBEDDER: &str = "this is a static embedder (model2vec or `StaticEmbedding`), which is no BERT: `compsem encode` takes model2vec's layout from a folder";
/// Where the pooling's settings are if no `modules.json` says.
const USUAL_POOLING_FOLDER: &str = "1_Pooling";
/// The key under which a module passes the text's vector to the next.
const VECTOR: &str = "sentence_embedding";

/// An entry of `modules.json`.
#[derive(Deserialize)]
struct Module {
    #[serde(default)]
    path: String,
    #[serde(rename = "type")]
    class: String,
}

impl Module {
    /// The name of a `sentence-transformers` class without its path, which differs between releases.
    /// A custom class keeps its whole name, and so matches none that is supported.
    fn kind(&self) -> &str {
        let own = self.class.strip_prefix("sentence_transformers.");
        own.and_then(|path| path.rsplit('.').next()).unwrap_or(&self.class)
    }
}

pub(super) struct Modules {
    list_file: Settings,
    /// The transformer and all that follows it. Empty for a folder with no `modules.json`.
    list: Vec<Module>,
    /// The file `config_sentence_transformers.json`.
    model: Settings,
}

impl Modules {
    pub(super) fn read(folder: &mut Folder) -> Result<Self, Error> {
        let list_file = folder.settings("", "modules.json")?;
        let list: Vec<Module> = list_file.parse::<Option<_>>()?.unwrap_or_default();
        match list.first().map(Module::kind) {
            None | Some("Transformer") => {}
            Some("StaticEmbedding") => return Err(list_file.error(STATIC_EMBEDDER)),
            Some(other) => return Err(unsupported(&list_file, "first module", other)),
        }
        let model = folder.settings("", "config_sentence_transformers.json")?;
        Ok(Self { list_file, list, model })
    }

    pub(super) fn transformer_folder(&self) -> &str {
        self.list.first().map_or("", |transformer| &transformer.path)
    }

    /// Reads what is done to a text before the tokeniser sees it, and how long it may be.
    pub(super) fn text_settings(
        &self,
        folder: &mut Folder,
        purpose: Purpose,
    ) -> Result<TextSettings, Error> {
        let file = folder.settings(self.transformer_folder(), "sentence_bert_config.json")?;
        for key in file.keys() {
            match key {
                "max_seq_length" | "do_lower_case" | "unpad_inputs" => {}
                "transformer_task" | "module_output_name" | "modality_config"
                    if purpose == Purpose::Attention => {}
                "transformer_task" => file.allow_only(key, "feature-extraction")?,
                "module_output_name" => file.allow_only(key, "token_embeddings")?,
                "modality_config" => {
                    let text =
                        json!({ "method": "forward", "method_output_name": "last_hidden_state" });
                    file.allow_only(key, json!({ "text": text }))?;
                }
                _ => file.forbid(key)?,
            }
        }
        Ok(TextSettings {
            limit: file.get("max_seq_length")?,
            lower_case: file.get("do_lower_case")?.unwrap_or(false),
            prompt: self.default_prompt()?,
        })
    }

    fn default_prompt(&self) -> Result<String, Error> {
        let Some(name) = self.model.get::<String>("default_prompt_name")? else {
            return Ok(String::new());
        };
        let mut prompts: HashMap<String, Option<String>> =
            self.model.get("prompts")?.unwrap_or_default();
        let problem = || format!("its default prompt `{}` is not in `prompts`", excerpt(&name));
        Ok(prompts.remove(&name).ok_or_else(|| self.model.error(problem()))?.unwrap_or_default())
    }

    /// Reads how states of `state_size` numbers become the text's vector.
    pub(super) fn readout(&self, folder: &mut Folder, state_size: usize) -> Result<Readout, Error> {
        self.model.allow_only("model_type", "SentenceTransformer")?;
        let (pooling_file, later) = match &self.list[..] {
            [] => (folder.settings(USUAL_POOLING_FOLDER, CONFIG)?, &[][..]),
            [_] => return Err(self.list_file.error("it has no pooling, so a text has no vector")),
            [_, pooling, later @ ..] if pooling.kind() == "Pooling" => {
                (folder.required(&pooling.path, CONFIG)?, later)
            }
            [_, other, ..] => {
                return Err(unsupported(&self.list_file, "second module", other.kind()));
            }
        };
        if !self.default_prompt()?.is_empty() {
            pooling_file.allow_only("include_prompt", true)?;
        }
        let poolings = read_poolings(&pooling_file)?;
        let mut size = poolings.len() * state_size;
        let mut steps = Vec::new();
        for module in later {
            match module.kind() {
                "Dense" => {
                    let (dense, outputs) = read_dense(folder, &module.path, size)?;
                    size = outputs;
                    steps.push(dense);
                }
                "Normalize" => steps.push(Step::Normalise),
                // Dropout acts in training only.
                "Dropout" => {}
                other => return Err(unsupported(&self.list_file, "module", other)),
            }
        }
        // Our vectors keep their length. Scaling at the very end would not change their direction.
        while steps.pop_if(|step| matches!(step, Step::Normalise)).is_some() {}
        let kept = self.model.get::<NonZeroUsize>("truncate_dim")?;
        Ok(Readout { poolings, steps, size: kept.map_or(size, |kept| size.min(kept.get())) })
    }
}

fn unsupported(file: &Settings, what: &str, name: &str) -> Error {
    file.error(format!("its {what} `{}` is not supported", excerpt(name)))
}

/// Each pooling, with its name in `pooling_mode` and the flag that earlier releases wrote instead.
/// If several flags are set, their vectors are concatenated in this order.
const POOLINGS: [(Pooling, &str, &str); 6] = [
    (Pooling::First, "cls", "pooling_mode_cls_token"),
    (Pooling::Max, "max", "pooling_mode_max_tokens"),
    (Pooling::Mean, "mean", "pooling_mode_mean_tokens"),
    (Pooling::SumOverRoot, "mean_sqrt_len_tokens", "pooling_mode_mean_sqrt_len_tokens"),
    (Pooling::WeightedMean, "weightedmean", "pooling_mode_weightedmean_tokens"),
    (Pooling::Last, "lasttoken", "pooling_mode_lasttoken"),
];

fn read_poolings(file: &Settings) -> Result<Vec<Pooling>, Error> {
    let names: Option<Vec<String>> = match file.json["pooling_mode"].as_str() {
        Some(name) => Some(vec![name.to_owned()]),
        None => file.get("pooling_mode")?,
    };
    let mut poolings = Vec::new();
    if let Some(names) = names {
        for name in names {
            let known = POOLINGS.iter().find(|(_, known, _)| *known == name);
            poolings.push(known.ok_or_else(|| unsupported(file, "pooling", &name))?.0);
        }
    } else {
        let is_known = |key: &str| POOLINGS.iter().any(|(.., flag)| *flag == key);
        let mut unknown =
            file.keys().filter(|key| key.starts_with("pooling_mode_") && !is_known(key));
        unknown.try_for_each(|key| file.forbid(key))?;
        for (pooling, _, flag) in POOLINGS {
            if file.get(flag)? == Some(true) {
                poolings.push(pooling);
            }
        }
    }
    Ok(if poolings.is_empty() { vec![Pooling::Mean] } else { poolings })
}

/// Loads the `Dense` module in the subfolder `within`. Returns its number of outputs too.
fn read_dense(folder: &mut Folder, within: &str, inputs: usize) -> Result<(Step, usize), Error> {
    let file = folder.required(within, CONFIG)?;
    file.allow_only("in_features", inputs)?;
    file.allow_only("module_input_name", VECTOR)?;
    file.allow_only("module_output_name", VECTOR)?;
    file.forbid("use_residual")?;
    let class = file.get::<String>("activation_function")?;
    let class = class.as_deref().unwrap_or("torch.nn.Tanh");
    let activation = match class.strip_prefix("torch.").and_then(|path| path.rsplit('.').next()) {
        Some("Identity") => Tensor::shallow_clone,
        Some("Tanh") => Tensor::tanh,
        Some("ReLU") => Tensor::relu,
        Some("GELU") => gelu,
        Some("Sigmoid") => Tensor::sigmoid,
        _ => return Err(unsupported(&file, "activation", class)),
    };
    let outputs = file.get("out_features")?.filter(|&outputs| outputs > 0);
    let outputs = outputs.ok_or_else(|| file.error("it needs `out_features` of at least 1"))?;
    let files = WeightFiles::find(folder, within)?;
    let weights = files.open(Device::Cpu)?;
    let weight = weights("linear.weight", &[outputs, inputs])?;
    let bias = match file.get("bias")? {
        Some(false) => Tensor::zeros(outputs as i64, (Kind::Float, Device::Cpu)),
        _ => weights("linear.bias", &[outputs])?,
    };
    Ok((Step::Dense { weight, bias, activation }, outputs))
}
