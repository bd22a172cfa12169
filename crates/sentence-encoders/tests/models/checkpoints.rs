//! Whatever in a checkpoint's folder changes the pieces or the vector is followed, or refused by name.

use std::fs;
use std::path::PathBuf;

use compsem_sentence_encoders::bert::{Bert, Checkpoint, Error, Purpose};
use compsem_tensor::{Device, Random, Tensor, TensorFile};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{assert_close, bert, normal};

const WEIGHTS: &str = "model.safetensors";
const TINY_FILES: [&str; 4] = ["config.json", "vocab.txt", "tokenizer_config.json", WEIGHTS];
const TEXT: &str = "the cat sat on the mat";

/// A copy of the tiny BERT, whose states have 6 numbers and whose vocabulary has 82 pieces.
pub(crate) struct Model(TempDir);

impl Model {
    pub(crate) fn tiny() -> Self {
        let model = Self(tempfile::tempdir().unwrap());
        for name in TINY_FILES {
            fs::copy(bert::folder().join(name), model.path(name)).unwrap();
        }
        model
    }

    /// With a `modules.json` that lists the transformer, a pooling and then `later`.
    fn with_modules(pooling: Value, later: &[&str]) -> Self {
        let model = Self::tiny();
        let mut modules = vec![
            json!({ "path": "", "type": "sentence_transformers.models.Transformer" }),
            json!({ "path": "pool", "type": "sentence_transformers.sentence_transformer.modules.pooling.Pooling" }),
        ];
        let entry =
            |kind| json!({ "path": kind, "type": format!("sentence_transformers.models.{kind}") });
        modules.extend(later.iter().map(entry));
        model.write("modules.json", json!(modules));
        model.write("pool/config.json", pooling);
        model
    }

    fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn write(&self, name: &str, json: Value) {
        fs::write(self.path(name), json.to_string()).unwrap();
    }

    pub(crate) fn replace(&self, name: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(from), "no `{from}` in {name}");
        fs::write(self.path(name), text.replace(from, to)).unwrap();
    }

    fn try_load(&self) -> Result<Bert, Error> {
        Bert::new(&Checkpoint::open(self.0.path(), Purpose::Vectors)?, Device::Cpu)
    }

    pub(crate) fn load(&self) -> Bert {
        self.try_load().unwrap()
    }

    fn pieces(&self, text: &str) -> String {
        self.load().pieces(text, None).unwrap().names().join(" ")
    }

    /// The vector of [`TEXT`], from a batch in which a longer text comes before it.
    fn vector(&self) -> Tensor {
        let bert = self.load();
        let texts = [TEXT, "it is that man that sat on the cat", "she"];
        let vectors = bert.encode(&texts.map(|text| bert.pieces(text, None).unwrap())).unwrap();
        assert_eq!(vectors[0].len(), bert.size());
        Tensor::from_slice(&vectors[0])
    }

    #[track_caller]
    pub(crate) fn assert_refused(&self, expected: &str) {
        let error = self.try_load().unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

/// The plain model's last states for [`TEXT`], `[8, 6]`.
fn states() -> Tensor {
    let bert = Model::tiny().load();
    bert.trace(&bert.pieces(TEXT, None).unwrap()).unwrap().states.get(-1)
}

fn mean() -> Tensor {
    states().mean_dim(0, false, None)
}

#[test]
fn each_pooling_is_followed_in_both_forms_of_its_file() {
    let states = states();
    let max = states.amax([0], false);
    let places = Tensor::from_slice(&[1_f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
    for (name, flag, expected) in [
        ("cls", "cls_token", states.get(0)),
        ("lasttoken", "lasttoken", states.get(7)),
        ("max", "max_tokens", max.copy()),
        ("mean", "mean_tokens", mean()),
        ("mean_sqrt_len_tokens", "mean_sqrt_len_tokens", mean() * 8_f64.sqrt()),
        ("weightedmean", "weightedmean_tokens", places.matmul(&states) / 36.0),
    ] {
        let flag = format!("pooling_mode_{flag}");
        for file in [json!({ "pooling_mode": name }), json!({ flag: true })] {
            assert_close(&Model::with_modules(file, &[]).vector(), &expected);
        }
    }

    let listed = Model::with_modules(json!({ "pooling_mode": ["mean", "max"] }), &[]);
    assert_close(&listed.vector(), &Tensor::cat(&[&mean(), &max], 0));
    let without_modules = Model::tiny();
    let flags = json!({ "pooling_mode_mean_tokens": true, "pooling_mode_max_tokens": true });
    without_modules.write("1_Pooling/config.json", flags);
    assert_close(&without_modules.vector(), &Tensor::cat(&[&max, &mean()], 0));
}

#[test]
fn a_dense_layer_is_applied_and_only_a_final_scaling_is_left_out() {
    let mut random = Random::new(1);
    let matrix = normal(4, 6, &mut random);
    let bias = normal(1, 4, &mut random).get(0);
    let with_dense = |later: &[&str], activation: &str| {
        let model = Model::with_modules(json!({}), later);
        let config =
            json!({ "in_features": 6, "out_features": 4, "activation_function": activation });
        model.write("Dense/config.json", config);
        let mut file = TensorFile::default();
        file.insert("linear.weight", &matrix);
        file.insert("linear.bias", &bias);
        file.save(&model.path("Dense/model.safetensors")).unwrap();
        model
    };

    let model = with_dense(&["Dense", "Normalize"], "torch.nn.modules.activation.Tanh");
    let expected = (matrix.mv(&mean()) + &bias).tanh();
    assert_close(&model.vector(), &expected);
    model.write("config_sentence_transformers.json", json!({ "truncate_dim": 3 }));
    assert_close(&model.vector(), &expected.narrow(0, 0, 3));

    let model = with_dense(&["Normalize", "Dropout", "Dense"], "torch.nn.modules.linear.Identity");
    assert_close(&model.vector(), &(matrix.mv(&(mean() / mean().norm())) + &bias));
    let model = with_dense(&["Dense"], "torch.nn.ReLU");
    model.replace("Dense/config.json", r#""in_features""#, r#""bias":false,"in_features""#);
    assert_close(&model.vector(), &matrix.mv(&mean()).relu());
    with_dense(&["Dense"], "torch.nn.modules.activation.Mish").assert_refused("Mish");
    with_dense(&["Dense", "Dense"], "torch.nn.Tanh").assert_refused("`in_features` is 6");
}

#[test]
fn a_pooled_vector_keeps_its_length_and_is_cut_to_truncate_dim() {
    let model = Model::with_modules(json!({}), &["Normalize"]);
    assert_close(&model.vector(), &mean());
    model.write("config_sentence_transformers.json", json!({ "truncate_dim": 4 }));
    assert_close(&model.vector(), &mean().narrow(0, 0, 4));
}

#[test]
fn the_models_own_limit_holds_wherever_it_is_stated() {
    for (file, settings, kept) in [
        ("sentence_bert_config.json", json!({ "max_seq_length": 5 }), "the cat sat"),
        ("tokenizer_config.json", json!({ "model_max_length": 5 }), "the cat sat"),
        (
            "tokenizer_config.json",
            json!({ "model_max_length": 5, "truncation_side": "left" }),
            "on the mat",
        ),
    ] {
        let model = Model::tiny();
        model.write(file, settings);
        let bert = model.load();
        assert!(matches!(bert.pieces(TEXT, None), Err(Error::TooLong { pieces: 8, limit: 5 })));
        assert_eq!(bert.truncated_pieces(TEXT).unwrap(), bert.pieces(kept, None).unwrap());
    }
    let model = Model::tiny();
    model.write("tokenizer_config.json", json!({ "model_max_length": 1e30 }));
    assert_eq!(model.load().truncated_pieces(&"cat ".repeat(70)).unwrap().names().len(), 64);
}

#[test]
fn a_default_prompt_and_lower_casing_come_before_the_tokeniser() {
    let model = Model::with_modules(json!({}), &[]);
    model.write("tokenizer_config.json", json!({ "do_lower_case": false }));
    assert_eq!(model.pieces("Cat"), "[CLS] [UNK] [SEP]");
    model.write("sentence_bert_config.json", json!({ "do_lower_case": true }));
    let prompts = |default: Value| json!({ "prompts": { "query": "Is it " }, "default_prompt_name": default });
    model.write("config_sentence_transformers.json", prompts(Value::Null));
    assert_eq!(model.pieces("Cat"), "[CLS] cat [SEP]");
    model.write("config_sentence_transformers.json", prompts("query".into()));
    assert_eq!(model.pieces("Cat"), "[CLS] is it cat [SEP]");
    model.write("pool/config.json", json!({ "include_prompt": false }));
    model.assert_refused("`include_prompt`");
}

#[test]
fn tokenizer_json_decides_the_pieces_but_not_their_padding() {
    let model = Model::tiny();
    // A generic tokeniser takes nothing from `do_lower_case`.
    let settings = json!({ "tokenizer_class": "PreTrainedTokenizerFast", "do_lower_case": true });
    model.write("tokenizer_config.json", settings);
    let mut description = json!({
        "truncation": { "max_length": 3, "strategy": "LongestFirst", "stride": 0 },
        "padding": { "strategy": { "Fixed": 9 }, "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "[UNK]" },
        "normalizer": { "type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "lowercase": false },
        "pre_tokenizer": { "type": "Whitespace" },
        "post_processor": { "type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2] },
        "model": {
            "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100,
            "vocab": { "[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "Tür": 3, "tur": 4, "zu": 5 },
        },
    });
    model.write("tokenizer.json", description.clone());
    assert_eq!(model.pieces("Tür zu"), "[CLS] Tür zu [SEP]");

    model.write("tokenizer_config.json", json!({ "tokenizer_class": "PreTrainedTokenizerFast" }));
    assert_eq!(model.pieces("Tür zu"), "[CLS] Tür zu [SEP]");

    description["model"] = json!({
        "type": "BPE", "unk_token": "[UNK]", "merges": [["o", "w"], ["ow", "l"]],
        "vocab": { "[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "o": 3, "w": 4, "l": 5, "s": 6, "ow": 7, "owl": 8 },
    });
    model.write("tokenizer.json", description.clone());
    assert_eq!(model.pieces("owls"), "[CLS] owl s [SEP]");
    description["post_processor"] = Value::Null;
    model.write("tokenizer.json", description.clone());
    assert_eq!(model.pieces("owls"), "owl s");
    assert!(model.load().pieces(" ", None).unwrap_err().to_string().contains("no word pieces"));

    description["model"] = json!({ "type": "Unigram", "unk_id": 0, "vocab": [["?", 0.0], ["ow", -1.0], ["ls", -1.0]] });
    model.write("tokenizer.json", description.clone());
    assert_eq!(model.pieces("owls"), "ow ls");

    let undefined = [json!({ "SpecialToken": { "id": "[CLS]", "type_id": 0 } })];
    description["post_processor"] = json!({ "type": "TemplateProcessing", "single": undefined, "pair": undefined, "special_tokens": {} });
    model.write("tokenizer.json", description);
    model.assert_refused("tokenizer.json: not a valid tokeniser");
}

#[test]
fn a_bare_vocabulary_follows_its_settings_or_else_its_own_case() {
    let model = Model::tiny();
    model.replace("vocab.txt", "that\n", "東東\n");
    assert_eq!(model.pieces("Café 東東"), "[CLS] cafe 東 東 [SEP]");
    let settings = json!({ "strip_accents": false, "tokenize_chinese_chars": false });
    model.write("tokenizer_config.json", settings);
    assert_eq!(model.pieces("Café 東東"), "[CLS] [UNK] 東東 [SEP]");

    fs::remove_file(model.path("tokenizer_config.json")).unwrap();
    assert_eq!(model.pieces("The [MASK]"), "[CLS] the [MASK] [SEP]");
    model.replace("vocab.txt", "she\n", "The\n");
    model.replace("vocab.txt", "\n", "\r\n");
    model.replace("vocab.txt", "[PAD]", "\u{feff}[PAD]");
    assert_eq!(model.pieces("The [PAD]"), "[CLS] The [PAD] [SEP]");
}

#[test]
fn an_added_token_stays_whole_and_has_its_own_row() {
    let plain = Model::tiny().load();
    let last_row = plain.encode(&[plain.pieces("“", None).unwrap()]).unwrap();
    for (file, contents) in [
        ("added_tokens.json", json!({ "okapi": 81 })),
        (
            "tokenizer_config.json",
            json!({ "added_tokens_decoder": { "81": { "content": "okapi" } } }),
        ),
    ] {
        let model = Model::tiny();
        // Neither blank lines nor a repeated piece may shift the numbers.
        model.replace("vocab.txt", "that\nis\nit\nshe\nman\n", "\n\n\u{2028}\ncat\ncat\n");
        model.replace("vocab.txt", "“\n", "");
        // Nor may a last piece that Unicode counts as a space.
        model.replace("vocab.txt", "?\n", "\u{3000}\n");
        model.write(file, contents);
        assert_eq!(model.pieces("the Okapi"), "[CLS] the okapi [SEP]");
        let bert = model.load();
        assert_eq!(bert.encode(&[bert.pieces("okapi", None).unwrap()]).unwrap(), last_row);
    }

    let model = Model::tiny();
    model.write("special_tokens_map.json", json!({ "additional_special_tokens": ["[E1]"] }));
    assert_eq!(model.pieces("cat"), "[CLS] cat [SEP]");
    let error = model.load().pieces("[E1] cat", None).unwrap_err().to_string();
    assert!(error.contains("`[E1]`, and the model has no vector"), "{error}");
}

#[test]
fn a_missing_prefix_an_integer_buffer_and_tied_weights_leave_the_vector_as_it_is() {
    let model = Model::tiny();
    let bytes = fs::read(model.path(WEIGHTS)).unwrap();
    let (length, rest) = bytes.split_first_chunk().unwrap();
    let (header, data) = rest.split_at(u64::from_le_bytes(*length) as usize);
    let positions: Vec<u8> = (0..64_i64).flat_map(i64::to_le_bytes).collect();
    for prefix in ["bert.", ""] {
        let header = str::from_utf8(header).unwrap().replace("bert.", prefix);
        let mut header: Value = serde_json::from_str(&header).unwrap();
        let offsets = [data.len(), data.len() + positions.len()];
        header[format!("{prefix}embeddings.position_ids")] =
            json!({ "dtype": "I64", "shape": [1, 64], "data_offsets": offsets });
        // Of two tied tensors only one is stored, and the metadata names the other.
        header["__metadata__"]["cls.predictions.decoder.weight"] =
            format!("{prefix}embeddings.word_embeddings.weight").into();
        let header = header.to_string();
        let length = (header.len() as u64).to_le_bytes();
        let parts = [&length, header.as_bytes(), data, &positions];
        fs::write(model.path(WEIGHTS), parts.concat()).unwrap();
        assert_close(&model.vector(), &mean());
    }
}

#[test]
fn shards_in_a_subfolder_give_the_plain_models_vector() {
    let model = Model::with_modules(json!({}), &[]);
    let whole = TensorFile::open(&bert::folder().join(WEIGHTS)).unwrap();
    let mut shards = [TensorFile::default(), TensorFile::default()];
    let mut index = json!({ "weight_map": {} });
    for (at, name) in whole.names().enumerate() {
        let tensor = whole.tensor(name, whole.shape(name).unwrap(), Device::Cpu).unwrap();
        let old_name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        shards[at % 2].insert(&old_name, &tensor);
        index["weight_map"][old_name] = format!("{}.safetensors", at % 2).into();
    }
    for (at, shard) in shards.iter().enumerate() {
        shard.save(&model.path(&format!("inner/{at}.safetensors"))).unwrap();
    }
    model.write("inner/model.safetensors.index.json", index);
    for name in TINY_FILES {
        fs::rename(model.path(name), model.path(&format!("inner/{name}"))).unwrap();
    }
    fs::remove_file(model.path("inner/model.safetensors")).unwrap();
    model.replace("modules.json", r#""path":"""#, r#""path":"inner""#);

    assert_close(&model.vector(), &mean());
    for name in ["modules.json", "pool/config.json", "inner/vocab.txt", "inner/1.safetensors"] {
        assert!(model.load().files().contains(&model.path(name)), "{name}");
    }
    fs::remove_file(model.path("inner/1.safetensors")).unwrap();
    model.assert_refused("it has no 1.safetensors");
}

#[test]
fn what_is_not_built_is_refused_by_its_name() {
    let first = |class: &str, path: &str| json!([{ "type": class, "path": path }]);
    for (file, contents, expected) in [
        ("adapter_config.json", json!({ "peft_type": "LORA" }), "this is an adapter"),
        ("config.json", json!({ "model_type": "model2vec" }), "static embedder"),
        ("config.json", json!({ "normalize": true }), "static embedder"),
        (
            "modules.json",
            first("sentence_transformers.models.StaticEmbedding", ""),
            "static embedder",
        ),
        ("modules.json", first("custom.Transformer", ""), "`custom.Transformer`"),
        ("modules.json", first("sentence_transformers.models.Transformer", ""), "no pooling"),
        ("modules.json", first("sentence_transformers.models.Transformer", "../x"), "outside"),
        ("pool/config.json", json!({ "pooling_mode": "median" }), "pooling `median`"),
        ("pool/config.json", json!({ "pooling_mode_median": true }), "`pooling_mode_median`"),
        ("sentence_bert_config.json", json!({ "tokenizer_args": { "a": 1 } }), "`tokenizer_args`"),
        ("sentence_bert_config.json", json!({ "max_seq_length": "long" }), "`max_seq_length`"),
        ("sentence_bert_config.json", json!({ "max_seq_length": 2 }), "limit of 2"),
        ("config_sentence_transformers.json", json!({ "truncate_dim": 0 }), "`truncate_dim`"),
        (
            "tokenizer_config.json",
            json!({ "tokenizer_class": "BertJapaneseTokenizer" }),
            "Japanese",
        ),
        ("tokenizer_config.json", json!({ "do_basic_tokenize": false }), "`do_basic_tokenize`"),
        ("tokenizer_config.json", json!({ "never_split": ["U.S."] }), "`never_split`"),
        ("added_tokens.json", json!({ "okapi": 7 }), "`okapi` cannot have the number 7"),
    ] {
        let model = Model::with_modules(json!({}), &[]);
        model.write(file, contents);
        model.assert_refused(expected);
    }

    let model = Model::tiny();
    fs::rename(model.path(WEIGHTS), model.path("pytorch_model.bin")).unwrap();
    model.assert_refused("save the model again");
    fs::rename(model.path("config.json"), model.path("adapter_config.json")).unwrap();
    model.assert_refused("this is an adapter");
}

#[test]
fn a_module_that_is_not_built_does_not_hide_the_attention() {
    let model = Model::with_modules(json!({}), &["LSTM"]);
    model.assert_refused("module `LSTM`");
    let checkpoint = Checkpoint::open(model.0.path(), Purpose::Attention).unwrap();
    let bert = Bert::new(&checkpoint, Device::Cpu).unwrap();
    assert_close(&bert.trace(&bert.pieces(TEXT, None).unwrap()).unwrap().states.get(-1), &states());
}

#[test]
fn a_result_that_is_not_finite_is_an_error() {
    let model = Model::tiny();
    model.replace("config.json", "1e-12", "-1e9");
    let bert = model.load();
    let pieces = bert.pieces(TEXT, None).unwrap();
    assert!(matches!(bert.trace(&pieces), Err(Error::NotFinite)));
    assert!(matches!(bert.encode(&[pieces]), Err(Error::NotFinite)));
}
