//! A BERT without its weights, and the files in which `transformers` expects it.

use std::sync::Arc;

use serde_json::{Value, json};

use super::config::Config;
use super::tokeniser::{Excess, Pieces, Tokeniser};
use super::{Bert, Error};

/// The shape and the tokeniser of a BERT that is fine-tuned.
#[derive(Debug, Clone)]
pub struct Architecture {
    pub(super) config: Config,
    tokeniser: Arc<Tokeniser>,
}

impl Bert {
    /// The model's shape and its tokeniser. A prompt is left out, since `transformers` would not add it.
    pub fn architecture(&self) -> Architecture {
        let tokeniser = self.tokeniser.clone().without_prompt().into();
        Architecture { config: self.config.clone(), tokeniser }
    }
}

impl Architecture {
    /// The files that hold the tokeniser.
    pub const TOKENISER_FILES: [&str; 2] = ["tokenizer.json", "tokenizer_config.json"];

    /// Reads what [`config`](Self::config) and [`tokeniser_files`](Self::tokeniser_files) gave.
    pub fn from_json(config: &Value, tokeniser_files: &[Value; 2]) -> Result<Self, Error> {
        let wrong = |problem: String| Error::Setting(format!("it describes no BERT: {problem}"));
        let config: Config =
            serde_json::from_value(config.clone()).map_err(|error| wrong(error.to_string()))?;
        config.check().map_err(|problem| wrong(problem.to_owned()))?;
        let tokeniser = Tokeniser::from_files(tokeniser_files, &config).map_err(wrong)?;
        Ok(Self { config, tokeniser: tokeniser.into() })
    }

    /// The keys of `config.json` for a `BertForSequenceClassification` of this shape.
    pub fn config(&self, dropout: f32) -> Value {
        let mut config = json!(self.config);
        config["architectures"] = json!(["BertForSequenceClassification"]);
        config["model_type"] = "bert".into();
        config["hidden_act"] = "gelu".into();
        config["layer_norm_eps"] = self.config.block_shape().norm_epsilon.into();
        // Widened as it stands, 0.1 would be written with nine more digits.
        let dropout = (f64::from(dropout) * 1e6).round() / 1e6;
        config["hidden_dropout_prob"] = dropout.into();
        config["attention_probs_dropout_prob"] = dropout.into();
        config
    }

    /// The contents of the [`TOKENISER_FILES`](Self::TOKENISER_FILES).
    pub fn tokeniser_files(&self) -> [Value; 2] {
        self.tokeniser.files()
    }

    /// The length of a state.
    pub fn size(&self) -> usize {
        self.config.hidden_size
    }

    /// The number of layers, and of heads in each.
    pub fn shape(&self) -> [usize; 2] {
        [self.config.num_hidden_layers, self.config.num_attention_heads]
    }

    /// The number of word pieces that have a vector.
    pub fn piece_count(&self) -> usize {
        self.config.vocab_size
    }

    /// The most word pieces that the model reads at once.
    pub fn limit(&self) -> usize {
        self.tokeniser.limit()
    }

    /// The word pieces of a text or a pair. A single text that is too long comes in equal stretches.
    pub fn pieces(&self, text: &str, second: Option<&str>) -> Result<Vec<Pieces>, Error> {
        match self.tokeniser.split(text, second, Excess::Refuse) {
            Err(Error::TooLong { .. }) if second.is_none() => {
                Ok(self.tokeniser.windows(text)?.into_iter().map(|window| window.pieces).collect())
            }
            whole => Ok(vec![whole?]),
        }
    }
}
