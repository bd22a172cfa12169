//! `compsem sentences`, the commands that make vectors for it, and the leaderboard.

use compsem_corpora::synthetic::ToyInference;
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_mentions, snli_like};
use crate::vectors::toy_text;

/// Every task in its set's own layout. A rating is the share of words that two sentences have in
/// common, and a label says whether the first has a dog in it.
pub(crate) fn sandbox_with_tasks() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("text", toy_text());
    let files = [
        "sts-dev/sts-dev.csv",
        "sts-test/sts-test.csv",
        "sick-train/SICK_train.txt",
        "sick-dev/SICK_trial.txt",
        "sick-test/SICK_test_annotated.txt",
        "msrp-train/msr-para-train.tsv",
        "msrp-test/msr-para-test.tsv",
        "sst/train.txt",
        "sst/dev.txt",
        "sst/test.txt",
    ];
    for (seed, file) in (1..).zip(files) {
        let mut text = match &file[..3] {
            "sic" => "pair_ID\tsentence_A\tsentence_B\trelatedness_score\tentailment_judgment\r\n",
            "msr" => "\u{feff}Quality\t#1 ID\t#2 ID\t#1 String\t#2 String\r\n",
            _ => "",
        }
        .to_owned();
        for pair in ToyInference::new(seed).take(if file.contains("train") { 200 } else { 40 }) {
            let [a, b] = [pair.premise.tokens, pair.hypothesis.tokens];
            let shared = a.iter().filter(|word| b.contains(word)).count();
            let rating = shared as f64 / a.len().max(b.len()) as f64;
            let dog = u8::from(a.contains(&"dog".to_owned()));
            let leaves: String = a.iter().map(|word| format!(" (2 {word})")).collect();
            let [a, b] = [a.join(" "), b.join(" ")];
            text += &match &file[..3] {
                "sts" => format!("main-captions\tf\t2012\t1\t{rating}\t{a}\t{b}\n"),
                "sic" => format!("1\t{a}\t{b}\t{rating}\t{}\r\n", pair.label.name()),
                "msr" => format!("{dog}\t1\t2\t{a}\t{b}\r\n"),
                _ => format!("({}{leaves})\n", 4 * dog),
            };
        }
        sandbox.write(&format!("mirror/{file}"), text);
    }
    sandbox
}

const TRAIN: &str = "compsem vectors train text --dim 16 --window 2 --sample 0 --out";

#[test]
fn word_vectors_a_matrix_from_elsewhere_and_a_model_go_through_one_harness() {
    let sandbox = sandbox_with_tasks();
    sandbox.succeed(&format!("{TRAIN} words.vectors"));
    let scores = |line: &str| {
        sandbox.json(&format!("compsem sentences evaluate --offline {line}"))["tasks"].take()
    };
    let all = scores("words.vectors");
    assert_eq!(all.as_object().unwrap().len(), 8);
    assert!(all["sts"]["value"].as_f64().unwrap() > 0.4 && all["sts"]["items"] == 40, "{all}");
    assert_eq!(scores("words.vectors --tasks content")["content"], all["content"]);
    assert_ne!(scores("words.vectors --tasks sts --method gem")["sts"], all["sts"]);

    sandbox.write("list", sandbox.succeed("compsem sentences list --offline").0);
    sandbox.succeed("compsem sentences encode words.vectors list --out stored.npy");
    assert_eq!(scores("stored.npy"), all);
    let error = sandbox.fail("compsem sentences evaluate stored.npy --tasks sts --offline");
    assert_mentions(&error, "list them for the same tasks");

    sandbox.write("pairs.jsonl", snli_like(1, 40));
    sandbox.succeed("compsem train --train pairs.jsonl --encoder lstm --epochs 1 --out model");
    assert!(scores("model --tasks sick-r")["sick-r"]["pearson"].as_f64().unwrap() > 0.0);
}

#[test]
fn paragraphs_are_written_and_inferred_and_blank_lines_keep_their_rows() {
    let sandbox = Sandbox::new();
    sandbox.write("text", toy_text());
    sandbox.write("new", "The dog.\r\n\r\nA cat.\r\n");
    let summary =
        sandbox.json(&format!("{TRAIN} dm.vectors --model dm --epochs 2 --paragraphs own.npy"));
    assert_eq!(summary["paragraphs"], 3000);
    let (rows, log) = sandbox.succeed("compsem sentences encode dm.vectors new");
    let is_zero = |row: &str| row.split(' ').all(|value| value == "0");
    assert_eq!(rows.lines().map(is_zero).collect::<Vec<_>>(), [false, true, false]);
    assert_mentions(&log, "no known word: 1");
    assert_ne!(sandbox.succeed("compsem sentences encode dm.vectors new --method mean").0, rows);
    assert_mentions(
        &sandbox.fail(&format!("{TRAIN} dm.vec --model dm --epochs 1")),
        "only the word vectors",
    );
}

#[test]
fn induced_phrases_are_coded_sparsely_and_explained() {
    let sandbox = Sandbox::new();
    sandbox.write("text", toy_text());
    sandbox.write("nonces", "# A comment\npark\tthe dog sees a cat in the ___\nunicorn\ta ___\n");
    sandbox.succeed(&format!("{TRAIN} words.vectors"));
    let induced = sandbox.json("compsem vectors induce words.vectors text --out more.vectors --nonces nonces --context dog");
    let score = &induced["nonces"]["a_la_carte"];
    assert_eq!((&score["covered"], &score["total"]), (&1.into(), &2.into()));
    assert_eq!(induced["neighbours"].as_array().unwrap().len(), 10);

    let codes = sandbox
        .json("compsem vectors sparsify more.vectors --out codes.vectors --dim 60 --phrases 20 --penalty 0.5");
    assert!(codes["zeros"].as_f64().unwrap() > 0.9);
    let explained = sandbox.json("compsem vectors explain codes.vectors Park --top 8");
    let words = explained["results"][0]["dimensions"][0]["words"].as_array().unwrap();
    assert!(words.contains(&"park".into()), "{explained}");
}

#[test]
fn the_leaderboard_has_every_method_and_names_the_missing_tasks() {
    let sandbox = sandbox_with_tasks();
    for set in ["sst", "msrp-train", "sick-train"] {
        std::fs::remove_dir_all(sandbox.path(&format!("mirror/{set}"))).unwrap();
    }
    // More words than dimensions, which à la carte needs.
    let line = |at: usize| format!("word{} word{} ", at % 120, at * 7 % 120);
    sandbox.write(
        "text",
        String::from_iter(
            toy_text().lines().take(700).enumerate().map(|(at, text)| line(at) + text + "\n"),
        ),
    );
    let line = "compsem reproduce --offline --only leaderboard --corpus text --limit 100";
    let table = sandbox.json(line)["tables"][0].take();
    assert_mentions(table["note"].as_str().unwrap(), "cargo xtask data fetch msrp-train");
    let rows = table["rows"].as_array().unwrap();
    assert!(rows[..16].iter().all(|row| row["ours"]["seconds"].as_f64().unwrap() > 0.0));
    let alone = |row: &Value| {
        let model = row["ours"]["model"].as_str().unwrap();
        sandbox.json(&format!("compsem sentences evaluate results/{model} --tasks sts --offline"))
    };
    for row in [&rows[0], &rows[4], &rows[6]] {
        assert_eq!(alone(row)["tasks"]["sts"]["value"], row["ours"]["value"]);
    }
    assert_eq!(sandbox.json(line)["tables"][0], table, "even the times come from the cache");
}

#[test]
fn mistakes_get_a_clear_error() {
    let sandbox = Sandbox::new();
    sandbox.write("text", toy_text());
    sandbox.write("v.txt", "a 1 0\nb 0 1\n");
    sandbox.write("table", "仲,亻中\n");
    let cases = [
        ("sentences evaluate v.txt --offline", "downloads are off"),
        ("sentences encode v.txt table --method sif", "Give --fit"),
        ("sentences encode v.txt text --method sif --remove 2", "fewer directions"),
        (
            "sentences encode v.txt text --method mean --smoothing 0.001",
            "--smoothing needs --method sif",
        ),
        (
            "sentences encode v.txt text --method tfidf --remove 1",
            "--remove needs --method sif or gem",
        ),
        (
            "sentences encode v.txt text --method mean --fit text",
            "--fit needs --method tfidf, sif or gem",
        ),
        ("sentences encode v.txt text --passes 50", "--passes needs paragraph vectors"),
        (
            "vectors induce v.txt text --out o.vectors --ngrams 1 --ngram-min-count 10",
            "needs --ngrams 2",
        ),
        ("vectors sparsify v.txt --out o.vectors --phrase-weight 0.5", "needs --phrases"),
        ("sentences encode v.txt text --out text", "would overwrite"),
        ("vectors train text --out o.vectors --model matrix --dim 50", "a square number"),
        ("vectors train text --out o.vectors --model kanji", "has a kanji"),
        ("vectors train text --out o.vectors --components table", "needs --model kanji"),
        ("vectors train text --out o.vectors --paragraphs p.npy", "needs --model dm or dbow"),
        (
            "vectors train text --out o.vectors --model sent2vec --buckets 9 --learning-rate 1e30",
            "diverged",
        ),
        ("vectors induce v.txt text --out o.vectors", "the corpus must hold more"),
        ("vectors induce v.txt text --nonces table", "table:1: expected a word"),
        ("vectors sparsify v.txt --out o.vectors --phrases 5", "no phrases"),
        ("vectors explain v.txt c", "there is no vector for `c`"),
    ];
    for (line, expected) in cases {
        assert_mentions(&sandbox.fail(&format!("compsem {line}")), expected);
    }
    assert!(!sandbox.path("o.vectors").exists());
}
