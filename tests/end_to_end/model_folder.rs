//! What `compsem train` may do to a folder, and which folders load.

use std::collections::BTreeMap;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_mentions, binary, in_checkout};
use crate::train::{SMALL, with_pairs};

const REVIEWS: &str = "text,label\ngood film,pos\nbad film,neg\ngood plot,pos\nbad plot,neg\n";
const MODEL_FILES: [&str; 3] = ["config.json", "vocab.json", "model.safetensors"];

fn with_reviews() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("reviews.csv", REVIEWS);
    sandbox
}

fn train(flags: &str) -> String {
    format!("compsem train --train reviews.csv {SMALL} --epochs 1 --threads 1 {flags}")
}

/// The name and the bytes of each file in a folder.
fn contents(sandbox: &Sandbox, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(sandbox.path(folder)).unwrap().map(Result::unwrap);
    let read = |path| fs::read(path).unwrap_or_default();
    entries.map(|entry| (entry.file_name().display().to_string(), read(entry.path()))).collect()
}

/// Sets every value of one of the model's tensors.
fn fill_tensor(sandbox: &Sandbox, tensor: &str, value: f32) {
    let mut bytes = fs::read(sandbox.path("model/model.safetensors")).unwrap();
    let start = 8 + u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize;
    let header: Value = serde_json::from_slice(&bytes[8..start]).unwrap();
    let offset =
        |end: usize| start + header[tensor]["data_offsets"][end].as_u64().unwrap() as usize;
    for number in bytes[offset(0)..offset(1)].chunks_mut(4) {
        number.copy_from_slice(&value.to_le_bytes());
    }
    sandbox.write("model/model.safetensors", bytes);
}

fn flip_a_low_bit(sandbox: &Sandbox, name: &str) {
    let mut bytes = fs::read(sandbox.path(name)).unwrap();
    let last_value = bytes.len() - 4;
    bytes[last_value] ^= 1;
    sandbox.write(name, bytes);
}

#[test]
fn a_changed_file_is_refused_by_name_and_a_file_saved_again_is_not() {
    let sandbox = with_reviews();
    sandbox.succeed(&train("--out model"));
    let predict = "compsem predict model reviews.csv";
    let answers = sandbox.succeed(predict).0;
    for (name, old, new) in [
        ("model/vocab.json", "\"good\"", "\"goof\""),
        ("model/config.json", "\"pos\"", "\"pot\""),
        ("model/config.json", "\"format_version\": 2", "\"format_version\": 1"),
    ] {
        let text = sandbox.read(name);
        sandbox.write(name, text.replace(old, new));
        assert_mentions(
            &sandbox.fail(predict),
            &format!("{name}: it is damaged, or is from another"),
        );
        sandbox.write(name, format!("\u{feff}{}", text.replace('\n', "\r\n")));
        assert_eq!(sandbox.succeed(predict).0, answers);
        sandbox.write(name, text);
    }
    flip_a_low_bit(&sandbox, "model/model.safetensors");
    assert_mentions(&sandbox.fail(predict), "model/model.safetensors: it is damaged");
}

#[test]
fn changed_targets_are_refused_and_go_when_their_model_is_replaced() {
    let sandbox = with_reviews();
    sandbox.write("targets.txt", "pos 1 0 0\nneg 0 1 0\ngood 1 0 1\nbad 0 1 1\n");
    sandbox.succeed(
        "compsem train --train reviews.csv --dim 9 --epochs 1 --targets targets.txt --out model",
    );
    flip_a_low_bit(&sandbox, "model/targets.safetensors");
    let error = sandbox.fail("compsem lookup model good");
    assert_mentions(&error, "model/targets.safetensors: it is damaged");

    sandbox.write("model/notes.txt", "mine");
    sandbox.succeed(&train("--out model --overwrite"));
    let names = Vec::from_iter(contents(&sandbox, "model").into_keys()).join(" ");
    assert_eq!(
        names,
        ".lock checkpoint.safetensors config.json model.safetensors notes.txt result.json \
         settings.toml vocab.json"
    );
}

#[test]
fn weights_or_answers_that_are_not_finite_are_errors_even_without_a_checksum() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("model-v1", "model");
    let predict = "compsem predict model model/pairs.tsv";
    fill_tensor(&sandbox, "head.hidden.bias", f32::MAX);
    fill_tensor(&sandbox, "head.output.weight", f32::MAX);
    assert_mentions(&sandbox.fail(predict), "is not a finite number");
    let error = sandbox.fail("compsem evaluate model model/pairs.tsv");
    assert_mentions(&error, "on line 2 is not a finite number");
    fill_tensor(&sandbox, "cell.left", f32::NAN);
    assert_mentions(&sandbox.fail(predict), "model.safetensors: tensor `cell.left` holds a value");
}

#[test]
fn shapes_that_contradict_the_weights_are_refused_even_without_a_checksum() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("model-v1", "model");
    for (name, old, new, expected) in [
        ("model/config.json", "\"hidden_size\": 5", "\"hidden_size\": 6", "`cell.word` has shape"),
        ("model/vocab.json", "\"<unk>\",", "\"<unk>\", \"one more\",", "`words` has shape"),
    ] {
        let text = sandbox.read(name);
        sandbox.write(name, text.replace(old, new));
        assert_mentions(&sandbox.fail("compsem evaluate model model/pairs.tsv"), expected);
        sandbox.write(name, text);
    }
}

#[test]
fn a_folder_with_other_peoples_files_is_refused_with_or_without_overwrite() {
    let sandbox = with_reviews();
    let bert = in_checkout("tests/fixtures/tiny-bert/model.safetensors");
    sandbox.succeed(&train("--out run"));
    let cases: [(&str, &[u8]); 7] = [
        ("hub/config.json", br#"{"model_type": "bert"}"#),
        ("weights/model.safetensors", &fs::read(bert).unwrap()),
        ("words/vocab.json", br#"["<unk>", "mine"]"#),
        ("scores/result.json", br#"{"f1": 0.5}"#),
        ("own/settings.toml", b"dim = 9\n"),
        ("broken/config.json", b"// not JSON"),
        ("run/config.json", br#"{"model_type": "bert"}"#),
    ];
    for (path, bytes) in cases {
        sandbox.write(path, bytes);
        let folder = path.split('/').next().unwrap();
        let before = contents(&sandbox, folder);
        for flag in ["", "--overwrite"] {
            let error = sandbox.fail(&train(&format!("--out {folder} {flag}")));
            assert_mentions(&error, &format!("{path}: compsem did not write this file"));
            assert!(!error.contains("--overwrite"), "{error}");
        }
        assert!(contents(&sandbox, folder) == before, "{folder} has changed");
    }
}

#[test]
fn a_run_repeats_from_its_own_settings_and_clears_what_a_kill_left() {
    let sandbox = with_reviews();
    sandbox.write("model/job.toml", "dim = 9\n");
    sandbox.succeed(&train("--out model"));
    let first = contents(&sandbox, "model");
    let left = ["model/.checkpoint.safetensors.x7GqL2", "model/.vocab.json.compsem-partial-41"];
    for name in left.into_iter().chain(["model/.config.json.backup"]) {
        sandbox.write(name, "half");
    }
    sandbox.succeed("compsem train --config model/settings.toml --overwrite");
    let second = contents(&sandbox, "model");
    assert!(MODEL_FILES.iter().all(|&name| first[name] == second[name]));
    assert!(left.iter().all(|name| !sandbox.path(name).exists()));
    assert_eq!(sandbox.read("model/.config.json.backup"), "half");

    // A run that is killed before its first checkpoint leaves only its settings.
    sandbox.write("early/settings.toml", &first["settings.toml"]);
    sandbox.succeed(&train("--out early"));
}

#[test]
fn an_output_that_is_an_input_or_cannot_be_made_is_refused_before_the_data_is_read() {
    let sandbox = with_reviews();
    sandbox.succeed(&train("--out model"));
    let error = sandbox.fail(&train("--dev model/result.json --out model --overwrite"));
    assert_mentions(&error, "it would overwrite the input model/result.json");
    let error = sandbox.fail("compsem train --train absent.csv --out reviews.csv/model");
    assert_mentions(&error, "reviews.csv/model: it cannot be written");
    let error = sandbox.fail(&train("--out reviews.csv"));
    assert_mentions(&error, "a model needs a folder, and this is a file");
    sandbox.succeed(&train("--out new/deep/model/"));
}

#[test]
fn a_replacement_that_diverges_leaves_the_old_model() {
    let sandbox = with_reviews();
    sandbox.write("scores.csv", "text,score\na,1\nb,2\nc,5\n");
    sandbox.succeed(&train("--out model"));
    let before = contents(&sandbox, "model");
    let flags = "--optimiser sgd --learning-rate 8000 --clip 1e30 --out model --overwrite";
    let error = sandbox.fail(&format!("compsem train --train scores.csv {flags}"));
    assert_mentions(&error, "not a number");
    let after = contents(&sandbox, "model");
    assert!(before.iter().all(|(name, bytes)| after[name] == *bytes));
    assert_mentions(&sandbox.succeed(&train("--out model --seed 1")).1, "already finished");
}

/// Kills a run as soon as it has written the file `sign`.
fn kill_after(sandbox: &Sandbox, line: &str, sign: &str) {
    let mut run = sandbox.command(line).stderr(Stdio::null()).spawn().unwrap();
    while !sandbox.path(sign).exists() {
        assert!(run.try_wait().unwrap().is_none(), "the run has ended without writing {sign}");
        thread::sleep(Duration::from_millis(1));
    }
    run.kill().unwrap();
    run.wait().unwrap();
}

#[test]
fn a_killed_run_is_called_unfinished_and_a_killed_replacement_leaves_the_old_model() {
    let sandbox = with_pairs(300);
    let line = format!(
        "compsem train --train train.jsonl --dev dev.jsonl {SMALL} --encoder bow --batch 1 \
         --check-every 20 --epochs 2 --patience 9 --threads 1"
    );
    let evaluate = "compsem evaluate model dev.jsonl";
    kill_after(&sandbox, &format!("{line} --out model"), "model/model.safetensors");
    assert_eq!(sandbox.json(evaluate)["unfinished"], true);
    assert_mentions(&sandbox.succeed(evaluate).0, "unfinished");
    sandbox.succeed(&format!("{line} --out model"));
    assert!(!sandbox.succeed(evaluate).0.contains("unfinished"));

    let old = contents(&sandbox, "model");
    let other = format!("{line} --seed 2 --out");
    let sign = "model/replacement.partial/model.safetensors";
    kill_after(&sandbox, &format!("{other} model --overwrite"), sign);
    let now = contents(&sandbox, "model");
    assert!(old.iter().all(|(name, bytes)| now[name] == *bytes));
    assert_eq!(sandbox.json(evaluate)["unfinished"], false);

    assert_mentions(&sandbox.succeed(&format!("{other} model")).1, "resuming at epoch");
    sandbox.succeed(&format!("{other} whole"));
    let resumed = contents(&sandbox, "model");
    let whole = contents(&sandbox, "whole");
    assert!(resumed.keys().eq(whole.keys()));
    assert!(MODEL_FILES.iter().all(|&name| resumed[name] == whole[name]));
}

#[test]
fn a_replacement_killed_between_any_two_moves_loads_and_is_completed() {
    let sandbox = with_reviews();
    sandbox.succeed(&train("--out old --encoder bow"));
    sandbox.succeed(&train("--out new"));
    let answers = sandbox.succeed("compsem predict new reviews.csv").0;
    let order = MODEL_FILES.iter().chain(&["checkpoint.safetensors", "settings.toml"]);
    let old = contents(&sandbox, "old");
    let new = contents(&sandbox, "new");
    for moved in 0..=order.clone().count() {
        let folder = format!("killed-{moved}");
        // The old files go before the first move.
        for (name, bytes) in old.iter().filter(|_| moved == 0) {
            sandbox.write(&format!("{folder}/{name}"), bytes);
        }
        for (at, &name) in order.clone().enumerate() {
            let place = if at < moved { "" } else { "replacement.whole/" };
            sandbox.write(&format!("{folder}/{place}{name}"), &new[name]);
        }
        assert_eq!(sandbox.succeed(&format!("compsem predict {folder} reviews.csv")).0, answers);
        assert_mentions(&sandbox.succeed(&train(&format!("--out {folder}"))).1, "already finished");
        assert!(contents(&sandbox, &folder).keys().eq(new.keys()));
    }
}

#[test]
fn work_that_cannot_fit_under_a_limit_on_address_space_is_refused() {
    let sandbox = with_reviews();
    sandbox.write("long.txt", "good ".repeat(10_000));
    let refusal = |line: &str| {
        let mut limited = Command::new("sh");
        limited.args(["-c", "ulimit -v 4000000; exec \"$@\"", "sh"]).arg(binary("compsem"));
        limited.args(line.split_whitespace().skip(1)).current_dir(sandbox.path(""));
        let error =
            String::from_utf8(limited.assert().code(1).get_output().stderr.clone()).unwrap();
        assert_mentions(&error, "MB of memory");
        error
    };
    for encoder in ["cky", "beam-tree"] {
        sandbox.succeed(&train(&format!("--encoder {encoder} --out {encoder}")));
        let error =
            refusal(&format!("compsem predict {encoder} long.txt --max-tokens 10000 --threads 1"));
        assert_mentions(&error, "a sentence of 10000 tokens would take");
    }
    let error = refusal("compsem train --train reviews.csv --dim 4096 --threads 1 --out large");
    assert_mentions(&error, "--dim");
    assert!(!sandbox.path("large").exists());
}

/// The fixture was written once and must never be written again.
#[test]
fn a_folder_of_format_version_2_still_gives_its_answers_and_resumes() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("model-v2", "model");
    let scores = |rows: &str| -> Vec<f64> {
        let row = |row| serde_json::from_str::<Value>(row).unwrap()["score"].as_f64().unwrap();
        rows.lines().map(row).collect()
    };
    let found = scores(&sandbox.succeed("compsem predict model model/new.csv --json").0);
    let expected = scores(&sandbox.read("model/expected.jsonl"));
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-4));

    let flags = "--vectors model/words.txt --encoder lstm --head manhattan --dim 3 --epochs 4";
    let (_, log) =
        sandbox.succeed(&format!("compsem train --train model/pairs.csv --out model {flags}"));
    assert_mentions(&log, "resuming at epoch 3.00");
    let config: Value = serde_json::from_str(&sandbox.read("model/config.json")).unwrap();
    assert_eq!(config["untrained_words"], json!(2));
}
