//! `compsem grammar`, scoring against a treebank, and training on other people's trees.

use std::fs;

use serde_json::{Value, json};

use crate::classifiers::{SMALL, table};
use crate::sandbox::{Sandbox, assert_mentions, snli_like};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/grammar-v1");
const GOLD: &str = "\
(ROOT (S (NP-SBJ (DT The) (NN cat)) (, ,) (VP (VBZ eats) (NP (JJ raw) (NN fish))) (. .)))
(ROOT (NP (NN Title) (: :)))
(ROOT (S (NP (NNS Dogs)) (VP (VBP bark) (-NONE- *))))
";
const INDUCE: &str = "compsem grammar train --nonterminals 16 --dim 16 --epochs 2 --threads 1";

#[test]
fn each_file_is_scored_against_a_treebank_with_or_without_its_punctuation() {
    let sandbox = Sandbox::new();
    sandbox.write("gold.mrg", GOLD);
    sandbox.write(
        "whole",
        "( ( ( The ( cat ( , eats ) ) ) ( raw fish ) ) . )\n( Title : )\n( Dogs bark )\n",
    );
    sandbox.write("bare", "( ( the ( cat eats ) ) ( raw fish ) )\n( dogs bark )\n");
    let result = sandbox.json("compsem trees compare --gold gold.mrg whole bare");
    for file in result["files"].as_array().unwrap() {
        assert_eq!(file["sentence_f1"], (1.0 / 3.0 + 1.0) / 2.0);
        assert_eq!([&file["corpus_f1"], &file["scored_sentences"]], [&json!(1.0 / 3.0), &json!(2)]);
        assert_eq!(file["recall_by_label"]["NP"], json!({ "recall": 0.5, "total": 2 }));
    }
    assert!(result["files"][0]["f1"].is_number() && result["files"][1]["f1"].is_null());
    let baseline = |at: usize| result["baselines"][at]["corpus_f1"].as_f64().unwrap();
    assert_eq!([0, 1, 3, 4].map(baseline), [1.0 / 3.0, 2.0 / 3.0, 1.0, 1.0]);
    assert_eq!(
        sandbox.json("compsem trees compare --gold gold.mrg bare --max-words 2")["sentence_f1"],
        1.0
    );

    let (text, _) = sandbox.succeed("compsem trees compare bare gold.mrg");
    assert!(text.lines().nth(1).unwrap().starts_with("sentence F1 66.67"), "{text}");
    assert!(
        sandbox
            .succeed("compsem trees compare whole whole")
            .0
            .lines()
            .nth(1)
            .unwrap()
            .starts_with("F1 ")
    );
}

#[test]
fn a_short_text_gets_more_epochs_unless_they_are_given() {
    let sandbox = Sandbox::new();
    sandbox.write("gold.mrg", GOLD.repeat(8));
    let induce = "compsem grammar train gold.mrg --nonterminals 16 --dim 16 --members 1 --out g";
    let epochs =
        |flags| sandbox.succeed(&format!("{induce} {flags}")).1.matches(", epoch ").count();
    assert_eq!([epochs(""), epochs("--epochs 3")], [40, 3]);
}

#[test]
fn a_grammar_learns_from_words_alone_and_lends_its_trees() {
    let sandbox = Sandbox::new();
    sandbox.write("gold.mrg", GOLD.repeat(8));
    sandbox.write("text.txt", "The cat, eats raw fish. Title. Dogs bark\n".repeat(8));
    sandbox.succeed(&format!("{INDUCE} gold.mrg --out a.grammar"));
    sandbox.succeed(&format!("{INDUCE} text.txt --out b.grammar"));
    assert!(
        fs::read(sandbox.path("a.grammar")).unwrap()
            == fs::read(sandbox.path("b.grammar")).unwrap()
    );
    assert!(!sandbox.path("a.grammar.checkpoint").exists());
    sandbox.write("induced", sandbox.succeed("compsem parse a.grammar gold.mrg").0);
    assert_eq!(
        sandbox.json("compsem trees compare --gold gold.mrg induced")["scored_sentences"],
        16
    );
    sandbox.fail(&format!("{INDUCE} text.txt --out text.txt"));

    sandbox.write("t.csv", table(&[("the cat eats raw fish", "cat", 4), ("dogs bark", "dog", 4)]));
    let train = format!("compsem train --train t.csv {SMALL} --epochs 2 --trees-from a.grammar");
    sandbox.succeed(&format!("{train} --encoder supervised --out model"));
    sandbox.succeed(&format!("{train} --tree-loss 1 --out taught"));
    assert_mentions(&sandbox.fail(&format!("{train} --out other")), "leave out --trees-from");
    let parse = |command: &str| sandbox.succeed(&format!("compsem parse {command} t.csv")).0;
    assert_eq!(parse("model"), parse("a.grammar"));
    assert_eq!(parse("model --trees-from taught"), parse("taught"));
    sandbox.succeed("compsem evaluate model t.csv");
    sandbox.succeed(&format!("{INDUCE} text.txt --seed 2 --out a.grammar"));
    assert_mentions(&sandbox.fail("compsem predict model t.csv"), "the parser has changed");
}

#[test]
fn spinn_and_cky_learn_a_treebank_that_has_no_labels() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "gold.mrg",
        "( ( the cat ) ( eats ( raw fish ) ) )\n( ( ( big dogs ) bark ) now )\n".repeat(8),
    );
    let train = "compsem train --train gold.mrg --dev gold.mrg --only-trees --dim 8 --word-dim 8 \
                 --learning-rate 0.03 --batch 2 --epochs 6 --patience 6 --threads 1";
    for encoder in ["spinn", "cky"] {
        sandbox.succeed(&format!("{train} --encoder {encoder} --out {encoder}"));
        assert_eq!(
            sandbox.json(&format!("compsem evaluate {encoder} gold.mrg"))["sentence_f1"],
            1.0
        );
    }
    assert_mentions(
        &sandbox.fail(&format!("{train} --encoder lstm --out lstm")),
        "only SPINN, and CKY",
    );
}

#[test]
fn a_stored_grammar_parses_as_it_did() {
    let sandbox = Sandbox::new();
    for name in ["toy.grammar", "new.txt", "expected.json"] {
        sandbox.write(name, fs::read(format!("{FIXTURE}/{name}")).unwrap());
    }
    let found = sandbox.json("compsem parse toy.grammar new.txt");
    let expected: Value = serde_json::from_str(&sandbox.read("expected.json")).unwrap();
    assert_eq!(found["spans"], expected["spans"]);
    let [found, expected] = [&found, &expected].map(|tree| tree["weights"].as_array().unwrap());
    assert!(
        found
            .iter()
            .zip(expected)
            .all(|(a, b)| (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 1e-4)
    );
}

#[test]
fn a_stored_checkpoint_resumes_with_its_finished_member() {
    let sandbox = Sandbox::new();
    for name in ["text.txt", "toy.grammar.checkpoint"] {
        sandbox.write(name, fs::read(format!("{FIXTURE}/stopped/{name}")).unwrap());
    }
    let line = format!("{INDUCE} text.txt --members 2 --out toy.grammar --json");
    assert_mentions(&sandbox.fail(&format!("{line} --seed 2")), "toy.grammar.checkpoint");
    let (summary, log) = sandbox.succeed(&line);
    assert_mentions(&log, "resuming after 2 epochs");
    assert!(!log.contains("grammar 1 of 2") && log.contains("grammar 2 of 2, epoch 2"), "{log}");
    let summary: Value = serde_json::from_str(&summary).unwrap();
    assert_eq!(summary["perplexities"].as_array().unwrap().len(), 2);
}

#[test]
fn word_vectors_change_where_a_grammar_starts() {
    let sandbox = Sandbox::new();
    sandbox.write("gold.mrg", GOLD.repeat(8));
    sandbox.write("own.vec", "3 2\ncat 1 0\nDogs 1 0.1\nfish -1 1\n");
    sandbox.write("other.vec", "1 2\nzebra 1 0\n");
    let train = format!("{INDUCE} gold.mrg --members 1 --out a.grammar");
    let perplexities = |flags| sandbox.json(&format!("{train} {flags}"))["perplexities"].clone();
    assert_ne!(perplexities(""), perplexities("--vectors own.vec"));
    assert_mentions(&sandbox.fail(&format!("{train} --vectors other.vec")), "none of the text's");
}

#[test]
fn the_syntax_table_scores_each_kind_of_tree_as_trees_compare_does() {
    let sandbox = Sandbox::new();
    for file in ["craft/train", "craft/dev", "craft/test", "masc/dev", "masc/test"] {
        sandbox.write(&format!("mirror/{file}.mrg"), GOLD.repeat(2));
    }
    for (seed, split) in (1..).zip(["train", "dev", "test"]) {
        sandbox.write(&format!("mirror/snli/snli_1.0_{split}.jsonl"), snli_like(seed, 12));
    }
    sandbox.write("text.txt", "The cat eats raw fish. Dogs bark.\n".repeat(20));
    let report =
        sandbox.json("compsem reproduce --offline --only syntax-snli --corpus text.txt --runs 1");
    let rows = report["tables"][0]["rows"].as_array().unwrap();
    let f1 = |row: &Value| row["ours"]["details"][0][1].as_str().unwrap().to_owned();
    assert_eq!([f1(&rows[0]), f1(&rows[1])], ["66.7", "83.3"]);

    let latent = rows[2]["ours"]["model"].as_str().unwrap();
    let gold = "mirror/masc/test.mrg";
    sandbox.write("induced", sandbox.succeed(&format!("compsem parse results/{latent} {gold}")).0);
    let scores = sandbox.json(&format!("compsem trees compare --gold {gold} induced"));
    assert_eq!(f1(&rows[2]), format!("{:.1}", 100.0 * scores["sentence_f1"].as_f64().unwrap()));
    assert!(rows.len() == 5 && rows.iter().all(|row| row["ours"]["value"].is_number()));
}
