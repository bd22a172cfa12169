//! The tokeniser of a fine-tuned model, as `tokenizer.json` and `tokenizer_config.json`.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokenizers::Tokenizer;

use super::Tokeniser;
use crate::bert::config::Config;

const SEGMENT_INPUT: &str = "token_type_ids";
/// `transformers` cannot make a batch without the first of these that the vocabulary has.
const PADDING_PIECES: [&str; 2] = ["[PAD]", "<pad>"];

#[derive(Serialize, Deserialize)]
struct SavedSettings {
    /// With this class, `transformers` takes `tokenizer.json` as it stands.
    tokenizer_class: String,
    model_max_length: usize,
    model_input_names: Vec<String>,
    truncation_side: String,
    split_special_tokens: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pad_token: Option<String>,
}

impl Tokeniser {
    pub(in crate::bert) fn files(&self) -> [Value; 2] {
        let inputs = ["input_ids", SEGMENT_INPUT, "attention_mask"].into_iter();
        let inputs = inputs.filter(|&name| self.uses_segments || name != SEGMENT_INPUT);
        let padding = PADDING_PIECES.iter().find(|piece| self.inner.token_to_id(piece).is_some());
        let settings = SavedSettings {
            tokenizer_class: "PreTrainedTokenizerFast".to_owned(),
            model_max_length: self.limit,
            model_input_names: inputs.map(str::to_owned).collect(),
            truncation_side: if self.truncates_start { "left" } else { "right" }.to_owned(),
            split_special_tokens: self.inner.get_encode_special_tokens(),
            pad_token: padding.map(|&piece| piece.to_owned()),
        };
        [json!(self.inner), json!(settings)]
    }

    pub(in crate::bert) fn from_files(
        [description, settings]: &[Value; 2],
        config: &Config,
    ) -> Result<Self, String> {
        let settings = SavedSettings::deserialize(settings).map_err(|error| error.to_string())?;
        let parsed = description.to_string().parse::<Tokenizer>();
        let mut inner = parsed.map_err(|error| error.to_string())?;
        inner.set_encode_special_tokens(settings.split_special_tokens);
        Ok(Self {
            inner,
            prompt: String::new(),
            limit: settings.model_max_length.min(config.max_position_embeddings),
            truncates_start: settings.truncation_side == "left",
            uses_segments: settings.model_input_names.iter().any(|name| name == SEGMENT_INPUT),
            piece_rows: config.vocab_size,
            segment_rows: config.type_vocab_size,
        })
    }
}
