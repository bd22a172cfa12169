//! The files that `transformers` saves for a tokeniser, merged into one in the form of
//! `tokenizer.json`.

use std::collections::BTreeMap;
use std::panic;
use std::path::Path;

use compsem_files::{excerpt, read_text};
use serde_json::{Map, Value, json};
use tokenizers::{AddedToken, Model, Tokenizer};

use crate::bert::Error;
use crate::bert::folder::{Folder, MAX_TEXT_BYTES, Settings};

/// The classes that cut text as BERT's does, and take its settings from `tokenizer_config.json`.
const BERT_CLASSES: [&str; 7] = [
    "BertTokenizer",
    "ConvBertTokenizer",
    "DistilBertTokenizer",
    "ElectraTokenizer",
    "LayoutLMTokenizer",
    "MobileBertTokenizer",
    "SqueezeBertTokenizer",
];
/// The other classes that `tokenizer.json` describes in full.
const DESCRIBED_CLASSES: [&str; 4] =
    ["PreTrainedTokenizer", "TokenizersBackend", "RobertaTokenizer", "XLMRobertaTokenizer"];
/// The keys that name a marker (a special token), each with BERT's usual one.
const MARKERS: [(&str, Option<&str>); 7] = [
    ("bos_token", None),
    ("eos_token", None),
    ("unk_token", Some("[UNK]")),
    ("sep_token", Some("[SEP]")),
    ("pad_token", Some("[PAD]")),
    ("cls_token", Some("[CLS]")),
    ("mask_token", Some("[MASK]")),
];
/// The keys of `tokenizer_config.json` that set BERT's normaliser, and its own names for them.
const NORMALISER_KEYS: [(&str, &str); 3] = [
    ("do_lower_case", "lowercase"),
    ("strip_accents", "strip_accents"),
    ("tokenize_chinese_chars", "handle_chinese_chars"),
];

/// The tokens that stay whole, by their numbers.
type AddedTokens = BTreeMap<u32, AddedToken>;

pub(super) struct TokeniserFiles {
    /// The file `tokenizer_config.json`.
    pub(super) settings: Settings,
    /// `special_tokens_map.json` and `added_tokens.json`, which earlier releases wrote.
    markers: Settings,
    added: Settings,
    /// `tokenizer.json`, or what it would hold for `vocab.txt`.
    description: Settings,
    is_bert_class: bool,
}

impl TokeniserFiles {
    pub(super) fn read(folder: &mut Folder, within: &str) -> Result<Self, Error> {
        let settings = folder.settings(within, "tokenizer_config.json")?;
        let mut files = Self {
            is_bert_class: is_bert_class(&settings)?,
            settings,
            markers: folder.settings(within, "special_tokens_map.json")?,
            added: folder.settings(within, "added_tokens.json")?,
            description: folder.settings(within, "tokenizer.json")?,
        };
        let vocab = folder.find(within, "vocab.txt")?;
        if !files.description.exists() {
            let vocab = vocab.ok_or_else(|| folder.lacks(within, "tokenizer.json or vocab.txt"))?;
            files.description = Settings { json: files.describe_vocab(&vocab)?, path: vocab };
            files.is_bert_class = true;
        }
        if !files.description.json["model"].is_object() {
            return Err(files.description.error("it has no `model`"));
        }
        Ok(files)
    }

    /// Builds the tokeniser. `rows` is how many pieces the model has vectors for.
    pub(super) fn build(&self, lower_case: bool, rows: usize) -> Result<Tokenizer, Error> {
        let added = self.added_tokens()?;
        let mut tokeniser = self.parse(&self.merged(lower_case, &added)?)?;
        if tokeniser.get_model().get_vocab_size() > rows {
            let problem = format!("it has more pieces than the model's {rows}");
            return Err(self.description.error(problem));
        }
        for (&id, token) in &added {
            // The library numbers added tokens itself, and would give this one another's vector.
            if tokeniser.token_to_id(&token.content) != Some(id) {
                let token = excerpt(&token.content);
                let problem = format!("the added token `{token}` cannot have the number {id}");
                return Err(self.description.error(problem));
            }
        }

        // A marker such as `[MASK]` stays whole in a text.
        let mut markers = self.named_markers();
        if self.is_bert_class {
            let usual = MARKERS.iter().filter_map(|(key, _)| self.marker(key));
            markers.extend(usual.filter(|marker| tokeniser.token_to_id(marker).is_some()));
        }
        markers.retain(|marker| added.values().all(|token| token.content != *marker));
        let markers = markers.into_iter().map(|marker| AddedToken::from(marker, true));
        tokeniser.add_special_tokens(markers).map_err(|error| self.settings.error(error))?;
        let splits_markers = self.settings.get("split_special_tokens")?.unwrap_or(false);
        tokeniser.set_encode_special_tokens(splits_markers);

        let whole = tokeniser.get_added_vocabulary().get_vocab();
        let never_split = self.settings.get::<Vec<String>>("never_split")?.unwrap_or_default();
        if never_split.iter().any(|word| !whole.contains_key(word)) {
            self.settings.forbid("never_split")?;
        }
        Ok(tokeniser)
    }

    fn describe_vocab(&self, path: &Path) -> Result<Value, Error> {
        let mut vocab = Map::new();
        // A line's number is its piece's, so even a blank one counts.
        for (id, line) in read_text(path, MAX_TEXT_BYTES)?.trim_ascii_end().lines().enumerate() {
            if let Some(earlier) = vocab.insert(line.trim_ascii_end().to_owned(), id.into()) {
                // Added tokens are numbered from the size of the vocabulary, so a repeated piece
                // must not shrink it. No word has a space, so this stand-in is never matched.
                vocab.insert(format!("repeated {earlier}"), earlier);
            }
        }
        let is_cased = vocab.contains_key("The");
        Ok(json!({
            "normalizer": {
                "type": "BertNormalizer",
                "clean_text": true,
                "handle_chinese_chars": true,
                "strip_accents": null,
                "lowercase": !is_cased,
            },
            "pre_tokenizer": { "type": "BertPreTokenizer" },
            "model": {
                "type": "WordPiece",
                "unk_token": self.marker("unk_token"),
                "continuing_subword_prefix": "##",
                "max_input_chars_per_word": 100,
                "vocab": vocab,
            },
        }))
    }

    /// The contents of `tokenizer.json`, with the other files' settings applied.
    fn merged(&self, lower_case: bool, added: &AddedTokens) -> Result<Value, Error> {
        let mut json = self.description.json.clone();
        // These two are whatever the last caller chose before saving. `transformers` ignores them.
        json["padding"] = Value::Null;
        json["truncation"] = Value::Null;
        if json["model"]["dropout"].as_f64().is_some_and(|chance| chance > 0.0) {
            return Err(self.description.error("its `dropout` would cut a text at random"));
        }
        if self.is_bert_class && json["normalizer"]["type"] == "BertNormalizer" {
            for (key, own_key) in NORMALISER_KEYS {
                if let Some(setting) = self.settings.get::<bool>(key)? {
                    json["normalizer"][own_key] = setting.into();
                }
            }
        }
        if self.is_bert_class && json["post_processor"].is_null() {
            self.numbered_marker("unk_token", added)?;
            json["post_processor"] = json!({
                "type": "BertProcessing",
                "cls": self.numbered_marker("cls_token", added)?,
                "sep": self.numbered_marker("sep_token", added)?,
            });
        }
        if lower_case {
            let mut steps = vec![json!({ "type": "Lowercase" }), json["normalizer"].take()];
            steps.retain(|step| !step.is_null());
            json["normalizer"] = json!({ "type": "Sequence", "normalizers": steps });
        }
        let numbered = added.iter().map(|(id, token)| {
            let mut entry = json!(token);
            entry["id"] = json!(id);
            entry
        });
        json["added_tokens"] = numbered.collect();
        Ok(json)
    }

    fn parse(&self, description: &Value) -> Result<Tokenizer, Error> {
        let text = description.to_string();
        // The library panics at some faults of a file, and at others only once it cuts a text.
        let tried = panic::catch_unwind(|| -> tokenizers::Result<Tokenizer> {
            let tokeniser: Tokenizer = text.parse()?;
            tokeniser.encode_fast("", true)?;
            tokeniser.encode_fast(("", ""), true)?;
            Ok(tokeniser)
        });
        let parsed = tried.unwrap_or_else(|_| Err("its parts contradict each other".into()));
        parsed.map_err(|error| self.description.error(format!("not a valid tokeniser: {error}")))
    }

    /// Gathers the added tokens from three files, of which a later one overrides an earlier one.
    fn added_tokens(&self) -> Result<AddedTokens, Error> {
        let mut tokens = BTreeMap::new();
        let markers = self.named_markers();
        let listed = self.added.parse::<Option<BTreeMap<String, u32>>>()?;
        for (content, id) in listed.unwrap_or_default() {
            let is_marker = markers.contains(&content.as_str());
            tokens.insert(id, AddedToken::from(content, is_marker));
        }
        let decoder = self.settings.get::<BTreeMap<u32, Value>>("added_tokens_decoder")?;
        for (id, entry) in decoder.unwrap_or_default() {
            tokens.insert(id, added_token(&self.settings, &entry)?);
        }
        for entry in self.description.get::<Vec<Value>>("added_tokens")?.unwrap_or_default() {
            let id = entry["id"].as_u64().and_then(|id| u32::try_from(id).ok());
            let id = id.ok_or_else(|| self.description.error("an added token has no `id`"))?;
            tokens.insert(id, added_token(&self.description, &entry)?);
        }
        Ok(tokens)
    }

    /// The marker that `key` names, or else BERT's usual one.
    fn marker(&self, key: &str) -> Option<&str> {
        let named =
            [&self.markers, &self.settings].into_iter().find_map(|file| content(&file.json[key]));
        named.or_else(|| MARKERS.iter().find(|(known, _)| *known == key)?.1)
    }

    fn numbered_marker(&self, key: &str, added: &AddedTokens) -> Result<Value, Error> {
        let marker = self.marker(key).unwrap_or_default();
        let among_added = || added.iter().find(|(_, token)| token.content == marker);
        let id = self.description.json["model"]["vocab"][marker].as_u64();
        match id.or_else(|| among_added().map(|(&id, _)| id.into())) {
            Some(id) => Ok(json!([marker, id])),
            None => Err(self.description.error(format!("it has no {}", excerpt(marker)))),
        }
    }

    /// Every marker that the files name.
    fn named_markers(&self) -> Vec<&str> {
        let mut entries = Vec::new();
        for file in [&self.markers, &self.settings] {
            entries.extend(MARKERS.iter().map(|(key, _)| &file.json[key]));
            for more in ["additional_special_tokens", "extra_special_tokens"] {
                entries.extend(file.json[more].as_array().into_iter().flatten());
                entries.extend(file.json[more].as_object().into_iter().flat_map(Map::values));
            }
        }
        entries.into_iter().filter_map(content).collect()
    }
}

/// Refuses a tokeniser that runs code of its own, such as MeCab for Japanese.
fn is_bert_class(settings: &Settings) -> Result<bool, Error> {
    let class = settings.get::<String>("tokenizer_class")?;
    let class = class.as_deref().map_or(BERT_CLASSES[0], |class| class.trim_end_matches("Fast"));
    if !BERT_CLASSES.contains(&class) && !DESCRIBED_CLASSES.contains(&class) {
        let problem = format!("its `tokenizer_class`, {}, is not supported", excerpt(class));
        return Err(settings.error(problem));
    }
    settings.allow_only("word_tokenizer_type", "basic")?;
    settings.allow_only("subword_tokenizer_type", "wordpiece")?;
    settings.allow_only("do_basic_tokenize", true)?;
    settings.forbid("auto_map")?;
    Ok(BERT_CLASSES.contains(&class))
}

/// A token is saved as its text, or as an object that holds its text.
fn content(token: &Value) -> Option<&str> {
    token.as_str().or_else(|| token["content"].as_str())
}

fn added_token(file: &Settings, entry: &Value) -> Result<AddedToken, Error> {
    let text = content(entry).ok_or_else(|| file.error("an added token has no `content`"))?;
    let is_on = |key: &str| entry[key] == true;
    let token = AddedToken::from(text, is_on("special"))
        .single_word(is_on("single_word"))
        .lstrip(is_on("lstrip"))
        .rstrip(is_on("rstrip"));
    Ok(token.normalized(entry["normalized"].as_bool().unwrap_or(!is_on("special"))))
}
