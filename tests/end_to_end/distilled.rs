//! `compsem distil`, and the commands that take its models.

use compsem_corpora::synthetic::{RoleSwaps, Split};
use serde_json::{Value, json};

use crate::bert::copy_tiny_bert;
use crate::sandbox::{Sandbox, assert_mentions, snli_like};
use crate::sentences::sandbox_with_tasks;

const DISTIL: &str = "compsem distil tiny --dim 16 --offline";
const OWN_TEXT: &str = "--text text --unfiltered";

/// The tiny BERT, and 400 sentences of its words.
fn sandbox_with_teacher() -> Sandbox {
    let sandbox = sandbox_with_tasks();
    copy_tiny_bert(&sandbox, "tiny");
    let words = ["the", "cat", "sat", "on", "mat", "she", "man"];
    let line = |at: usize| [1, 7, 49, 343].map(|unit| words[at * 5 / unit % 7]).join(" ") + "\n";
    sandbox.write("text", String::from_iter((0..400).map(line)));
    sandbox
}

pub(crate) fn vectors(sandbox: &Sandbox, arguments: &str) -> Vec<Vec<f32>> {
    let (rows, _) = sandbox.succeed(&format!("compsem encode {arguments} --json"));
    rows.lines().map(|row| serde_json::from_str(row).unwrap()).collect()
}

pub(crate) fn distance(first: &[f32], second: &[f32]) -> f32 {
    assert_eq!(first.len(), second.len());
    first.iter().zip(second).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

#[test]
fn every_student_nears_the_teacher_and_only_the_sum_is_blind_to_order() {
    let sandbox = sandbox_with_teacher();
    sandbox.write(
        "new",
        format!("the cat sat\r\n\r\nsat cat the\r\n{}\r\n", "the cat sat ".repeat(500)),
    );
    for compose in ["sum", "window", "tree"] {
        let run = sandbox
            .json(&format!("{DISTIL} {OWN_TEXT} --compose {compose} --epochs 20 --out {compose}"));
        let [untrained, trained] =
            ["untrained", "trained"].map(|key| run["fit"][key].as_f64().unwrap());
        assert!(trained > untrained + 0.05, "{run}");
        let rows = vectors(&sandbox, &format!("{compose} new"));
        assert_eq!(distance(&rows[0], &rows[2]) < 1e-5, compose == "sum");
        assert_eq!(rows[1], [0.0; 16]);
        assert!((rows[3].iter().map(|value| value * value).sum::<f32>() - 1.0).abs() < 1e-4);
    }

    let (trees, _) = sandbox.succeed("compsem parse tree new --json");
    let trees: Vec<Value> = trees.lines().map(|tree| serde_json::from_str(tree).unwrap()).collect();
    assert_eq!(trees[0]["tokens"], json!(["the", "cat", "sat"]));
    assert_eq!(trees[0]["weights"].as_array().unwrap().len(), 2);
    assert!(trees[1].is_null());
    assert_eq!(trees[3]["spans"].as_array().unwrap().last().unwrap(), &json!([0, 1500]));
    assert_mentions(&sandbox.fail("compsem parse sum new"), "has no trees");
}

#[test]
fn a_second_run_repeats_the_first_from_the_cache_and_mends_a_damaged_file() {
    let sandbox = sandbox_with_teacher();
    let model = |name: &str| {
        sandbox.succeed(&format!("{DISTIL} {OWN_TEXT} --width 32 --epochs 1 --out {name}"));
        std::fs::read(sandbox.path(name)).unwrap()
    };
    let first = model("first");
    let cached = walkdir::WalkDir::new(sandbox.path("cache")).into_iter().map(Result::unwrap);
    let cached = Vec::from_iter(
        cached.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()),
    );
    assert_eq!(cached.len(), 2, "the pieces and the sentences");
    let written = || cached[0].metadata().unwrap().modified().unwrap();
    let before = written();
    std::fs::write(&cached[1], "damaged").unwrap();
    assert!(model("second") == first);
    assert_eq!(written(), before);

    let mut changed = first;
    *changed.last_mut().unwrap() ^= 1;
    sandbox.write("changed", changed);
    assert_mentions(&sandbox.fail("compsem encode changed text"), "it is damaged");
}

#[test]
fn a_sum_goes_through_model2vec_and_gives_word_vectors() {
    let sandbox = sandbox_with_teacher();
    sandbox.succeed(&format!("{DISTIL} {OWN_TEXT} --compose sum --out own"));
    sandbox.succeed(&format!("{DISTIL} {OWN_TEXT} --compose sum --model2vec --out folder"));
    sandbox.write("new", "The cat sat.\nThe cat ∑ sat.\n");
    let own = vectors(&sandbox, "own new");
    assert!(distance(&own[0], &vectors(&sandbox, "folder new")[0]) < 1e-5);
    assert_eq!(own[0], own[1], "the unknown piece is dropped");

    // Without `normalize`, model2vec gives the mean of the first `max_length` pieces.
    sandbox.write("folder/config.json", r#"{"max_length": 4}"#);
    sandbox.write("new", "a\nb\na b\na a a a b\n");
    let rows = vectors(&sandbox, "folder new");
    let mean = Vec::from_iter(rows[0].iter().zip(&rows[1]).map(|(a, b)| a.midpoint(*b)));
    assert!(distance(&rows[2], &mean) < 1e-5 && distance(&rows[3], &rows[0]) < 1e-5);

    sandbox.write("pairs.jsonl", snli_like(1, 20));
    let (_, log) = sandbox.succeed(
        "compsem train --train pairs.jsonl --vectors own --encoder bow --epochs 1 --out model",
    );
    assert_mentions(&log, "own: vectors for 2 of");
}

#[test]
fn the_sentences_of_the_evaluation_sets_are_kept_out() {
    let sandbox = sandbox_with_teacher();
    let pairs = "id\tsentence1\tsentence2\tlabel\n1\tthe cat sat\tsat the cat\t0\n2\tshe sat\tshe sat .\t1\n";
    sandbox.write("mirror/paws-dev/dev.tsv", pairs);
    sandbox.write("mirror/paws-test/test.tsv", pairs);
    let negation = json!({ "input": "It is.", "sentences": ["It is a cat.", "it is"], "label": 1 });
    sandbox.write("mirror/semantoneg/SemAntoNeg_v1.0.jsonl", negation.to_string());
    sandbox.write(
        "mirror/dictionary-concepts/concepts.json",
        r#"[{"word": "mat", "definitions": "a b"}]"#,
    );
    let lesson = RoleSwaps::new(Split::Test, 0).next().unwrap().text;
    sandbox.write("more", format!("THE CAT SAT!\nA, b.\n{lesson}\nthe cat is on the mat\n"));
    let run =
        sandbox.json(&format!("{DISTIL} --text text more --compose sum --epochs 1 --out model"));
    assert_eq!([&run["dropped"], &run["sentences"]], [3, 401]);

    let scores =
        sandbox.json("compsem sentences evaluate model --tasks paws,semantoneg,roles --offline");
    assert_eq!(scores["tasks"]["roles"]["value"], 0.0, "a sum ties, and a tie is wrong");
    assert_eq!(scores["rules"]["paws"]["value"], 1.0);
    assert!(scores["tasks"]["semantoneg"]["dev"].is_null());
}

/// Encodes with `arguments` beside a copy of the fixture, and compares with its `expected.jsonl`.
pub(crate) fn assert_stored_vectors(fixture: &str, arguments: &str) {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(fixture, "model");
    let expected = sandbox.read("model/expected.jsonl");
    let found = vectors(&sandbox, arguments);
    assert_eq!(found.len(), expected.lines().count());
    for (found, expected) in found.iter().zip(expected.lines()) {
        assert!(distance(found, &serde_json::from_str::<Vec<f32>>(expected).unwrap()) < 1e-4);
    }
}

#[test]
fn a_stored_model_gives_its_old_vectors() {
    assert_stored_vectors("distilled-v1", "model/tree.distilled model/new.txt");
}

#[test]
fn mistakes_get_a_clear_error() {
    let sandbox = sandbox_with_teacher();
    sandbox.write("short", "the cat sat\n");
    for (flags, expected) in [
        ("--text text --out model", "--unfiltered does without them"),
        ("--text short --unfiltered --out model", "at least 100 different sentences"),
        ("--text text --unfiltered --out text", "would overwrite"),
        ("--text text --unfiltered --out tiny/vocab.txt", "would overwrite"),
        ("--text text --compose sum --model2vec --out tiny", "holds another kind of model"),
        ("--text text --model2vec --out model", "needs --compose sum"),
        ("--text text --compose sum --width 32 --out model", "leave out --width"),
        ("--text text --width 40 --out model", "a multiple of"),
    ] {
        assert_mentions(&sandbox.fail(&format!("{DISTIL} {flags}")), expected);
    }
    assert!(!sandbox.path("model").exists());
}
