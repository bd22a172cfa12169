//! The words that a trained model knows.

use std::fs;

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_mentions};

const REVIEWS: &str = "text,label\ngood film,pos\nbad film,neg\ngood plot,pos\nbad plot,neg\n";
const VECTORS: &str = "film 0 1\nplot 0.1 1\ngood 1 0\nbad -1 0\nSuperb 1 0.1\ndire -1 0.1\n\
    ( 0.3 0.3\ndo 0 0.5\ndon't -0.5 0.5\ncafe\u{301} 0.2 0.9\n❤ 0.9 0\n";
const TRAIN: &str = "compsem train --train reviews.csv --vectors words.txt --dim 6 --head-dim 6 \
    --threads 1 --epochs 30 --learning-rate 0.03";

fn with_vectors() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("reviews.csv", REVIEWS);
    sandbox.write("words.txt", VECTORS);
    sandbox
}

fn predict(sandbox: &Sandbox, model: &str, text: &str) -> Vec<Value> {
    sandbox.write("new.txt", text);
    let rows = sandbox.succeed(&format!("compsem predict {model} new.txt --json")).0;
    rows.lines().map(|row| serde_json::from_str(row).unwrap()).collect()
}

#[test]
fn every_word_of_the_vector_file_is_known_in_any_spelling_and_no_checkpoint_holds_them() {
    let sandbox = with_vectors();
    let run = sandbox.json(&format!("{TRAIN} --encoder bow --out model"));
    assert_eq!([&run["words"], &run["untrained_words"]], [4, 8]);
    let rows = predict(&sandbox, "model", "superb film\nDire film\n( café ❤\u{fe0f} don't\nxqzt\n");
    assert_eq!([&rows[0]["label"], &rows[1]["label"]], ["pos", "neg"]);
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["unknown_words"])), [0, 0, 0, 1]);

    let bytes = fs::read(sandbox.path("model/checkpoint.safetensors")).unwrap();
    let length = u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize;
    let header: Value = serde_json::from_slice(&bytes[8..8 + length]).unwrap();
    assert_eq!(header["words"]["shape"][0], 5);

    sandbox.succeed(&format!("{TRAIN} --encoder bow --keep-words 5 --out small"));
    let rows = predict(&sandbox, "small", "superb film\ndire film\n");
    assert_eq!([&rows[0]["unknown_words"], &rows[1]["unknown_words"]], [0, 1]);
}

#[test]
fn a_test_file_does_not_change_the_saved_model() {
    let sandbox = with_vectors();
    sandbox.write("test.csv", "text,label\nsuperb plot,pos\ndire plot,neg\n");
    // Its words have values of their own, which are drawn before the other weights.
    let line = format!("{TRAIN} --encoder dan");
    sandbox.succeed(&format!("{line} --out without"));
    let run = sandbox.json(&format!("{line} --test test.csv --out with"));
    for name in ["config.json", "vocab.json", "model.safetensors"] {
        let [with, without] = ["with", "without"]
            .map(|folder| fs::read(sandbox.path(&format!("{folder}/{name}"))).unwrap());
        assert!(with == without, "{name} differs");
    }
    assert_eq!(run["accuracy"], sandbox.json("compsem evaluate without test.csv")["accuracy"]);
}

#[test]
fn a_model_with_a_decoder_keeps_the_other_words_too() {
    let sandbox = with_vectors();
    sandbox.write("text.txt", "good film\nbad plot\n");
    let flags = "--objective autoencoder --encoder gru --dim 4 --head-dim 4 --epochs 1";
    sandbox
        .succeed(&format!("compsem train --text text.txt --vectors words.txt {flags} --out model"));
    sandbox.write("new.txt", "superb\ndire\n");
    let vectors = sandbox.succeed("compsem encode model new.txt").0;
    assert_ne!(vectors.lines().next(), vectors.lines().nth(1));
    assert_mentions(&sandbox.succeed("compsem evaluate model new.txt").0, "loss");
}
