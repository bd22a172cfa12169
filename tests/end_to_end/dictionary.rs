//! The reverse dictionary.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_mentions};
use crate::vectors::toy_text;

const WORDNET: &str = "  1 The licence comes first.\n\
    01 05 n 02 valve 0 Tap(a) 1 000 | a device for fluid; \"open the zebra\"\n\
    02 05 n 01 cat 0 000 | a furry pet\n\
    03 05 n 01 kitten 0 000 | a young furry pet\n\
    04 05 n 01 sea_cow 0 000 | a large swimmer\n";
const VECTORS: &str =
    "valve 1 0 0.1\ntap 1 0.1 0\ncat 0 1 0.1\nkitten 0.1 1 0\nfluid 1 0 1\npet 0 1 1\n";

#[test]
fn it_trains_on_wordnet_without_the_unseen_words_and_still_ranks_them() {
    let sandbox = Sandbox::new();
    sandbox.write("wordnet/data.noun", WORDNET);
    sandbox.write("words.txt", VECTORS);
    sandbox.write(
        "unseen.json",
        format!("{:#}", json!([{ "word": "kitten", "definitions": "a young furry pet" }])),
    );
    let flags = "--targets words.txt --loss cosine --unseen unseen.json --dim 8 --word-dim 2 --epochs 50 --learning-rate 0.3";
    let run = sandbox.json(&format!("compsem train --train wordnet {flags} --out dictionary"));
    assert_eq!([&run["sentences"], &run["without_target"], &run["words_ranked"]], [3, 1, 4]);
    assert!(!sandbox.read("dictionary/vocab.json").contains("zebra"));

    sandbox.write("test.tok", "cat a furry pet\nkitten a furry pet\nwhale a large swimmer\n");
    let score = sandbox.json("compsem evaluate dictionary test.tok");
    assert_eq!((&score["median_rank"], &score["unranked"]), (&1.5.into(), &1.into()));
    let mut lookup = sandbox.command("compsem lookup --top 1");
    assert_mentions(
        &String::from_utf8(lookup.arg("A furry pet").output().unwrap().stdout).unwrap(),
        "| cat ",
    );
    assert_mentions(&sandbox.fail("compsem lookup dictionary xyzzy"), "knows none of these words");
}

#[test]
fn an_unseen_definition_is_not_trained_on_under_a_synonym() {
    let sandbox = Sandbox::new();
    sandbox.write("wordnet/data.noun", WORDNET);
    sandbox.write("words.txt", VECTORS);
    sandbox.write("unseen.tok", "valve A device, for fluid\n");
    let flags = "--targets words.txt --unseen unseen.tok --dim 2 --epochs 1";
    let run = sandbox.json(&format!("compsem train --train wordnet {flags} --out dictionary"));
    assert_eq!([&run["sentences"], &run["words_ranked"]], [2, 4]);
}

#[test]
fn by_default_it_starts_as_the_average_and_the_softmax_tells_near_words_apart() {
    let sandbox = Sandbox::new();
    sandbox.write("words.txt", VECTORS);
    sandbox.write(
        "train.tok",
        "cat a furry pet\nkitten a young pet\nvalve it stops fluid\ntap it gives fluid\n",
    );
    let train = "compsem train --train train.tok --targets words.txt --dim 4";
    sandbox.succeed(&format!("{train} --epochs 1 --learning-rate 1e-9 --out start"));
    // No definition has the word `tap`, so only the start can lead from it to itself.
    sandbox.write("own.tok", "tap tap\nkitten kitten\n");
    assert_eq!(sandbox.json("compsem evaluate start own.tok")["median_rank"], 1.0);

    let more = "--epochs 60 --half-life 100 --learning-rate 0.03 --out trained";
    sandbox.succeed(&format!("{train} {more}"));
    let rank = |model| {
        sandbox.json(&format!("compsem evaluate {model} train.tok"))["median_rank"]
            .as_f64()
            .unwrap()
    };
    assert!(rank("start") > 1.0 && rank("trained") == 1.0);
    assert_mentions(&sandbox.read("trained/config.json"), r#""batch_size": 128"#);

    let other_inputs = format!("{train} --vectors words.txt --epochs 1");
    sandbox.succeed(&format!("{other_inputs} --out own-inputs"));
    let other_inputs = sandbox.fail(&format!("{other_inputs} --from-average --out other"));
    assert_mentions(&other_inputs, "takes no others");
    let classifier = sandbox.fail("compsem train --train train.tok --loss softmax --out other");
    assert_mentions(&classifier, "only for a reverse dictionary");
}

#[test]
fn a_stored_dictionary_that_starts_from_the_average_gives_its_old_answers() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("dictionary-average", "model");
    let answers = |rows: &str| -> Vec<Value> {
        rows.lines().map(|row| serde_json::from_str(row).unwrap()).collect()
    };
    let found = answers(&sandbox.succeed("compsem predict model model/new.txt --json").0);
    let expected = answers(&sandbox.read("model/expected.jsonl"));
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(&expected) {
        assert_eq!(found["word"], expected["word"]);
        let [found, expected] = [found, expected].map(|answer| answer["cosine"].as_f64().unwrap());
        assert!((found - expected).abs() < 1e-4);
    }
}

#[test]
fn the_table_has_the_untrained_row_and_shares_no_gloss_with_the_unseen_set() {
    let sandbox = Sandbox::new();
    sandbox.write("text", toy_text());
    let words = ["dog", "cat", "park", "big", "small", "sees"];
    let line = |at: usize| format!("{} the {} number {}\n", words[at % 6], words[at % 5], at / 2);
    // Each of these 20 definitions is also the unseen set's, under another word.
    let copies = "dog a young thing\n".repeat(20);
    sandbox.write(
        "mirror/hill-definitions/definitions.tok",
        (0..60).map(line).collect::<String>() + &copies,
    );
    for (file, word, definition) in [
        ("data_test_500_rand1_seen.json", "dog", "the big cat"),
        ("data_test_500_rand1_unseen.json", "young", "a young thing"),
        ("data_desc_c.json", "cat", "the small dog"),
    ] {
        let set = json!([{ "word": word, "definitions": definition }]);
        sandbox.write(&format!("mirror/reverse-dictionary/{file}"), set.to_string());
    }
    let report = sandbox.json(
        "compsem reproduce --offline --only reverse-dictionary --corpus text --epochs 1 --runs 1",
    );
    let rows = report["tables"][0]["rows"].as_array().unwrap();
    assert_eq!(rows[1]["system"], "Untrained average: unseen");
    assert!(rows[1]["ours"]["value"].as_f64().unwrap() >= 1.0);
    // Of the 60 others 6 are held out, and the seen set is added.
    assert_eq!(rows[3]["ours"]["details"][0], json!(["Definitions trained on", "55"]));
    assert_eq!(report["claims"][0]["verdict"], "undecided");
    assert_mentions(&sandbox.read("results/report.html"), "Trees: CKY tree-LSTM");
}
