//! `compsem questions`, `compsem train --encoder multi-hop` and `compsem answer`.

use std::fs;

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_mentions};

const TRAIN: &str = "compsem train --encoder multi-hop --dim 8 --batch 8 --holdout 0 --threads 1";

fn with_questions() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("train.jsonl", sandbox.succeed("compsem questions 24").0);
    sandbox
}

#[test]
fn an_array_trains_as_lines_do_and_a_run_resumes() {
    let sandbox = with_questions();
    let items = Vec::from_iter(sandbox.read("train.jsonl").lines().map(str::to_owned));
    sandbox.write("train.json", format!("\u{feff}[{}]\r\n", items.join(",\r\n")));
    sandbox.succeed(&format!("{TRAIN} --train train.json --epochs 3 --out whole"));
    for epochs in [2, 3] {
        sandbox.succeed(&format!("{TRAIN} --train train.jsonl --epochs {epochs} --out model"));
    }
    let weights = |model: &str| fs::read(sandbox.path(model).join("model.safetensors")).unwrap();
    assert!(weights("model") == weights("whole"));
    assert_eq!(sandbox.json("compsem evaluate model train.json")["types"]["bridge"]["total"], 12);
    sandbox.write("none.json", "[]");
    assert_mentions(
        &sandbox.fail("compsem answer model none.json"),
        "none.json: it has no questions",
    );
}

#[test]
fn a_question_needs_an_answer_to_train_on_and_none_to_be_answered() {
    let sandbox = with_questions();
    let bare = r#"{"question": "Who?", "context": [["T", ["Ann <b>did</b>."]]]}"#;
    sandbox.write("bare.jsonl", format!("{}{bare}\n", sandbox.read("train.jsonl")));
    let train = format!("{TRAIN} --train bare.jsonl --epochs 1 --out model");
    assert_mentions(&sandbox.fail(&train), "bare.jsonl:25: this example's answer is missing");
    sandbox.succeed(&format!("{train} --skip-empty"));
    assert_eq!(sandbox.json_lines("compsem answer model bare.jsonl").len(), 25);

    sandbox.write("empty.jsonl", r#"{"question": "Who?", "context": []}"#);
    assert_mentions(&sandbox.fail("compsem answer model empty.jsonl"), "empty.jsonl:1");
    sandbox.write("pairs.txt", "a\tb\n");
    assert_mentions(&sandbox.fail("compsem predict model pairs.txt"), "answers questions");
}

#[test]
fn a_stored_network_answers_as_it_did_and_shows_its_steps() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("model-multi-hop", "model");
    let answers = sandbox.json_lines("compsem answer model model/new.jsonl");
    let questions = sandbox.read("model/new.jsonl");
    assert_eq!(answers.len(), 6);
    for (found, question) in answers.iter().zip(questions.lines()) {
        let question: Value = serde_json::from_str(question).unwrap();
        assert_eq!(found["answer"], question["answer"]);
        let second = if question["type"] == "bridge" { "Relocate" } else { "Find" };
        assert_eq!(found["steps"][1]["module"], second);
        let weights = found["steps"][0]["passage"].as_array().unwrap();
        assert!(
            (weights.iter().map(|weight| weight.as_f64().unwrap()).sum::<f64>() - 1.0).abs() < 1e-4
        );
    }
    assert_mentions(&sandbox.succeed("compsem answer model model/new.jsonl").0, "  Compare ");
}
