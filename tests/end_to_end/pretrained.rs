//! `compsem train --pretrained`.

use std::fs;

use serde_json::Value;

use crate::bert::copy_tiny_bert;
use crate::classifiers::table;
use crate::sandbox::{Sandbox, assert_mentions};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");
const TRAIN: &str = "compsem train --train t.csv --dim 8 --head-dim 8 --threads 1 --holdout 0";

fn with_data() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table(&[("the cat sat", "cat", 8), ("she isn't a man", "man", 8)]));
    sandbox.write("new.txt", "the zebra\nthe quail\n");
    sandbox
}

fn assert_knows_every_word(sandbox: &Sandbox) {
    let answers = sandbox.json_lines("compsem predict model new.txt");
    assert_eq!(answers[0]["unknown_words"], 0);
    assert_ne!(answers[0]["probabilities"], answers[1]["probabilities"]);
}

#[test]
fn a_model_carries_its_bert_and_resumes_from_the_cached_leaves() {
    let sandbox = with_data();
    copy_tiny_bert(&sandbox, "tiny");
    let train = format!("{TRAIN} --pretrained tiny --learning-rate 0.03 --half-life 100 --batch 4");
    sandbox.succeed(&format!("{train} --epochs 6 --out whole"));
    assert_eq!(fs::read_dir(sandbox.path("cache/computed/leaves")).unwrap().count(), 1);
    sandbox.succeed(&format!("{train} --epochs 2 --out model"));
    assert_mentions(
        &sandbox.succeed("compsem train --config model/settings.toml --epochs 6").1,
        "resuming",
    );
    let weights = |model: &str| fs::read(sandbox.path(model).join("model.safetensors")).unwrap();
    assert!(weights("model") == weights("whole"));

    fs::remove_dir_all(sandbox.path("tiny")).unwrap();
    assert_eq!(sandbox.json("compsem evaluate model t.csv")["accuracy"], 1.0);
    assert_knows_every_word(&sandbox);
    let next = sandbox
        .json("compsem train --train t.csv --from-model model --epochs 1 --test t.csv --out next");
    assert_eq!(next["accuracy"], 1.0);

    let copy = sandbox.path("model/pretrained.safetensors");
    let mut bytes = fs::read(&copy).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(copy, bytes).unwrap();
    assert_mentions(
        &sandbox.fail("compsem predict model new.txt"),
        "pretrained.safetensors: it is damaged",
    );
}

#[test]
fn a_distilled_model_gives_every_word_a_leaf() {
    let sandbox = with_data();
    sandbox.write(
        "tree.distilled",
        fs::read(format!("{FIXTURES}/distilled-v1/tree.distilled")).unwrap(),
    );
    sandbox.succeed(&format!(
        "{TRAIN} --pretrained tree.distilled --encoder dan --epochs 1 --out model"
    ));
    fs::remove_file(sandbox.path("tree.distilled")).unwrap();
    assert_knows_every_word(&sandbox);
}

#[test]
fn a_stored_model_of_documents_over_a_bert_answers_as_it_did() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("model-pretrained", "model");
    let expected = sandbox.read("model/expected.jsonl");
    let answers = sandbox.json_lines("compsem predict model model/new.txt");
    assert_eq!(answers.len(), expected.lines().count());
    for (found, expected) in answers.iter().zip(expected.lines()) {
        let expected: Value = serde_json::from_str(expected).unwrap();
        let [found, expected] =
            [found, &expected].map(|row| row["probabilities"]["cat"].as_f64().unwrap());
        assert!((found - expected).abs() < 1e-4);
    }
}
