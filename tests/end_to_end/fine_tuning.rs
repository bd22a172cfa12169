//! `compsem train --encoder bert`.

use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use serde_json::Value;

use crate::classifiers::table;
use crate::sandbox::{Sandbox, assert_mentions};

const TRAIN: &str = "compsem train --encoder bert --pretrained tiny --learning-rate 0.01 --batch 4";

fn with_tiny_bert() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("tiny-bert", "tiny");
    sandbox.write("t.csv", table(&[("the cat sat", "cat", 20), ("she isn't a man", "man", 20)]));
    sandbox.write("new.txt", "the cat\nThat man!\n");
    sandbox
}

#[test]
fn a_fine_tuned_folder_opens_in_every_command_without_its_start() {
    let sandbox = with_tiny_bert();
    let result = sandbox.json(&format!(
        "{TRAIN} --train t.csv --dev t.csv --test t.csv --dropout 0 --epochs 8 --out model"
    ));
    assert_eq!(result["accuracy"], 1.0);
    let moved = sandbox.json("compsem bert compare model tiny new.txt");
    assert!(moved["mean_cosine"].as_f64().unwrap() < 0.9999);

    fs::remove_dir_all(sandbox.path("tiny")).unwrap();
    let config: Value = serde_json::from_str(&sandbox.read("model/config.json")).unwrap();
    assert_eq!(config["id2label"]["1"], "man");
    assert_eq!(sandbox.json_lines("compsem predict model new.txt")[1]["unknown_words"], 0);
    assert_mentions(&sandbox.succeed("compsem explain model new.txt").0, "That");
    assert_eq!(sandbox.succeed("compsem encode model new.txt").0.lines().count(), 2);
    let losses = ["", "--off 1,2"]
        .map(|off| sandbox.json(&format!("compsem evaluate model t.csv {off}"))["loss"].clone());
    assert_ne!(losses[0], losses[1]);
    let next = sandbox
        .json("compsem train --train t.csv --from-model model --test t.csv --epochs 1 --out next");
    assert_eq!(next["accuracy"], 1.0);

    sandbox
        .write("model/tokenizer.json", sandbox.read("model/tokenizer.json").replace("cat", "dog"));
    assert_mentions(
        &sandbox.fail("compsem predict model new.txt"),
        "tokenizer.json: it is damaged",
    );
}

#[test]
fn a_killed_run_resumes_to_the_same_bits_on_any_number_of_threads() {
    let sandbox = with_tiny_bert();
    let line = format!("{TRAIN} --train t.csv --holdout 0 --epochs 30");
    let mut command =
        sandbox.command(&format!("{line} --checkpoint-every 0 --threads 1 --out model"));
    let mut run = command.stderr(Stdio::null()).spawn().unwrap();
    while !sandbox.path("model/checkpoint.previous.safetensors").exists() {
        assert!(run.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(1));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    assert_mentions(&sandbox.succeed(&format!("{line} --threads 2 --out model")).1, "resuming");
    sandbox.succeed(&format!("{line} --threads 1 --out whole"));
    let weights = |model: &str| fs::read(sandbox.path(model).join("model.safetensors")).unwrap();
    assert!(weights("model") == weights("whole"));
    // The rate has fallen to zero, so more epochs are another run.
    assert_mentions(
        &sandbox.fail("compsem train --config model/settings.toml --epochs 31"),
        "--overwrite",
    );
}

#[test]
fn a_long_text_is_read_whole_and_a_long_pair_is_refused_by_its_line() {
    let sandbox = with_tiny_bert();
    let long = "the cat sat ".repeat(40);
    sandbox.succeed(&format!("{TRAIN} --train t.csv --epochs 1 --out model"));
    sandbox.write("long.txt", format!("{long}man\n{long}cat\n"));
    let answers = sandbox.json_lines("compsem predict model long.txt");
    assert_ne!(answers[0]["probabilities"], answers[1]["probabilities"]);

    sandbox.write("pairs.csv", format!("sentence1,sentence2,score\na,b,1\n{long},b,40\n"));
    let train = format!("{TRAIN} --train pairs.csv --out pairs");
    assert_mentions(&sandbox.fail(&train), "the pair on line 3 has 124 word pieces");
    sandbox.succeed(&format!("{train} --max-tokens 20 --too-long truncate"));
}

#[test]
fn what_a_bert_cannot_use_is_refused_and_other_peoples_files_are_kept() {
    let sandbox = with_tiny_bert();
    let error = sandbox.fail("compsem train --encoder bert --train t.csv --out model");
    assert_mentions(&error, "needs a pretrained BERT");
    for flag in ["--dim 8", "--leaf-lstm", "--keep-case"] {
        let error = sandbox.fail(&format!("{TRAIN} --train t.csv --out model {flag}"));
        assert_mentions(&error, "would have no effect");
    }
    let error = sandbox.fail(&format!("{TRAIN} --train t.csv --out tiny --overwrite"));
    assert_mentions(&error, "compsem did not write this file");

    let plain = "compsem train --train t.csv --encoder bow --epochs 1 --out plain --overwrite";
    sandbox.succeed(plain);
    sandbox.write("plain/tokenizer.json", "{}");
    assert_mentions(&sandbox.fail(plain), "tokenizer.json: compsem did not write");
}

#[test]
fn a_stored_fine_tuned_model_answers_as_it_did() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("model-bert", "model");
    let expected = sandbox.read("model/expected.jsonl");
    let answers = sandbox.json_lines("compsem predict model model/new.txt");
    assert_eq!(answers.len(), expected.lines().count());
    for (found, expected) in answers.iter().zip(expected.lines()) {
        let expected: Value = serde_json::from_str(expected).unwrap();
        let [found, expected] = [found, &expected].map(|row| row["score"].as_f64().unwrap());
        assert!((found - expected).abs() < 1e-3);
    }
}
