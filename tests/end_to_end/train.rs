//! `compsem train` and `compsem evaluate`.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_mentions, snli_like};

pub(crate) const SMALL: &str = "--dim 9 --word-dim 6 --head-dim 8";

pub(crate) fn with_pairs(train: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("train.jsonl", snli_like(1, train));
    sandbox.write("dev.jsonl", snli_like(2, 50));
    sandbox
}

#[test]
fn a_trained_model_scores_the_same_when_loaded_on_either_back_end() {
    let sandbox = with_pairs(200);
    let run =
        sandbox.json("compsem train --train train.jsonl --dev dev.jsonl --out model --epochs 2");
    assert_eq!(
        (&run["parameters"], &run["pairs"], &run["backend"]),
        (&231_403.into(), &200.into(), &"fused".into())
    );
    for backend in ["fused", "libtorch"] {
        let score = sandbox.json(&format!("compsem evaluate model dev.jsonl --backend {backend}"));
        assert_eq!(score["accuracy"], run["dev_accuracy"].as_f64().unwrap());
        assert_eq!((&score["total"], &score["omissions"]["unlabelled"]), (&50.into(), &1.into()));
    }
}

#[test]
fn the_seed_and_the_thread_count_fix_the_result() {
    let sandbox = with_pairs(100);
    let run = |seed| {
        let flags =
            format!("{SMALL} --encoder cky-st --epochs 2 --threads 3 --overwrite --seed {seed}");
        sandbox.json(&format!("compsem train --train train.jsonl --out model {flags}"))["checks"]
            .clone()
    };
    assert_eq!(run(5), run(5));
    assert_ne!(run(5), run(6));
}

#[test]
fn a_long_sentence_is_refused_before_training_or_cut_or_skipped() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "pairs.tsv",
        format!(
            "label\tpremise\thypothesis\nneutral\ta b\tc\n\nneutral\t{}\tc\n",
            "word ".repeat(400)
        ),
    );
    let line =
        format!("compsem train --train pairs.tsv --out model --epochs 1 --overwrite {SMALL}");
    let error = sandbox.fail(&line);
    assert_mentions(&error, "pairs.tsv:4: a sentence has 400 tokens, and the limit is 256");
    assert_mentions(&error, "--max-span 5");
    let pruned = sandbox.fail(&format!("{line} --max-span 5 --max-tokens 256"));
    assert_mentions(&pruned, "--too-long truncate or --too-long skip");
    assert!(!sandbox.path("model").exists());

    let skipped = sandbox.json(&format!("{line} --too-long skip"));
    assert_eq!((&skipped["pairs"], &skipped["omissions"]["skipped"]), (&1.into(), &1.into()));
    let cut = sandbox.json(&format!("{line} --too-long truncate --max-tokens 20"));
    assert_eq!((&cut["pairs"], &cut["omissions"]["truncated"]), (&2.into(), &1.into()));
}

#[test]
fn word_vectors_come_from_glove_and_word2vec_files_alike() {
    let sandbox = with_pairs(40);
    let vectors = "dog 0.1 0.2 0.3\ncat -0.3 0.1 0\nunused 1 1 1\n";
    sandbox.write("glove.txt", vectors);
    sandbox.write("word2vec.txt", format!("3 3\n{vectors}"));
    let [glove, word2vec] = ["glove", "word2vec"].map(|name| {
        sandbox.json(&format!(
            "compsem train --train train.jsonl --out {name} --epochs 2 --dim 7 --vectors {name}.txt"
        ))
    });
    assert_eq!(glove["pretrained_words"], 2);
    assert_eq!(glove["checks"].as_array().unwrap(), word2vec["checks"].as_array().unwrap());
    assert_mentions(&sandbox.read("glove/config.json"), "\"word_size\": 3");
}

#[test]
fn mistakes_get_a_clear_error() {
    let sandbox = with_pairs(8);
    sandbox.write("broken.jsonl", snli_like(1, 2) + "{\"gold_label\": ");
    sandbox.write("unlabelled.jsonl", snli_like(1, 0));
    sandbox.write("ragged.txt", "dog 1 2\ncat 1\n");
    let cases = [
        ("--train absent.jsonl", "absent.jsonl: "),
        ("--train broken.jsonl", "broken.jsonl:4: expected one JSON object"),
        ("--train unlabelled.jsonl", "0 pairs, 1 skipped for the label -"),
        ("--train train.jsonl --vectors ragged.txt", "ragged.txt:2: "),
        ("--train train.jsonl --device cuda:99", "device `cuda:99` is not available"),
        ("--train train.jsonl --learning-rate 1e40", "the learning rate must be"),
        ("--train train.jsonl --batch 0", "the batch size must be"),
        ("--train train.jsonl --dim 100000", "the hidden size must be"),
    ];
    for (flags, expected) in cases {
        assert_mentions(&sandbox.fail(&format!("compsem train --out model {flags}")), expected);
    }
    assert_mentions(&sandbox.fail("compsem evaluate model dev.jsonl"), "config.json");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = with_pairs(8);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox
        .command("compsem train --train train.jsonl --out model --epochs 1")
        .stdout(writer)
        .output()
        .unwrap();
    assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("error"));
}

/// The fixture was written once and must never be written again.
#[test]
fn a_folder_of_format_version_1_still_scores_and_resumes() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("model-v1", "model");
    // With no checksum to go by, an absurd size is refused before memory is taken for it.
    let config = sandbox.read("model/config.json");
    sandbox
        .write("model/config.json", config.replace("\"hidden_size\": 5", "\"hidden_size\": 4096"));
    let refusal = sandbox.fail("compsem evaluate model model/pairs.tsv");
    assert_mentions(&refusal, "the shapes in config.json need at least");
    sandbox.write("model/config.json", config);

    assert_eq!(sandbox.json("compsem evaluate model model/pairs.tsv")["correct"], 4);
    let flags = "--dim 5 --word-dim 4 --head-dim 6 --learning-rate 0.05 --batch 2 --epochs 31";
    let (_, log) =
        sandbox.succeed(&format!("compsem train --train model/pairs.tsv --out model {flags}"));
    assert_mentions(&log, "resuming at epoch 30.00");
}

#[test]
fn a_dev_or_test_file_for_another_task_is_refused_by_name_before_the_first_step() {
    let sandbox = with_pairs(8);
    sandbox.write("single.csv", "text,label\na dog,neutral\n");
    sandbox.write("other.csv", "text1,text2,label\na dog,a cat,yes\n");
    for (flag, file, problem) in [
        ("test", "single.csv", "it does not take sentences"),
        ("test", "other.csv", "the data's are `yes`"),
        ("dev", "other.csv", "the data's are `yes`"),
    ] {
        let error =
            sandbox.fail(&format!("compsem train --train train.jsonl --{flag} {file} --out model"));
        assert_mentions(&error, &format!("{file}: the {flag} set cannot be scored"));
        assert_mentions(&error, problem);
        assert!(!sandbox.path("model").exists());
    }
}

#[test]
fn a_model_that_only_gives_the_commonest_label_is_shown_up() {
    let sandbox = Sandbox::new();
    sandbox.write("mail.csv", format!("text,label\n{}hello,spam\n", "hello,ham\n".repeat(9)));
    sandbox.succeed(&format!(
        "compsem train --train mail.csv --holdout 0 --class-weights equal --learning-rate 0.05 {SMALL} --out model"
    ));
    let score = sandbox.json("compsem evaluate model mail.csv");
    assert_eq!([&score["accuracy"], &score["majority_share"]], [0.9, 0.9]);
    assert_eq!(
        score["recalls"],
        json!([
            { "label": "ham", "recall": 1.0, "correct": 9, "total": 9 },
            { "label": "spam", "recall": 0.0, "correct": 0, "total": 1 },
        ])
    );
    let (text, _) = sandbox.succeed("compsem evaluate model mail.csv");
    assert_mentions(&text, "90.00% have the commonest label, `ham`");
    assert_mentions(&text, "| spam  | 1        | -         | 0.00   | 0.00  |");
}

#[test]
fn the_manhattan_head_learns_scores_from_0_to_5_with_the_default_settings() {
    // A pair's score is the number of its five words that the two sentences share.
    let pairs = |rows: std::ops::Range<usize>| {
        let row = |row: usize| {
            let word = |at: usize| format!("w{}", (row * 7 + at * 3) % 31);
            let shared = row % 6;
            let first = Vec::from_iter((0..5).map(word)).join(" ");
            let second = Vec::from_iter((5 - shared..10 - shared).map(word)).join(" ");
            format!("{first},{second},{shared}\n")
        };
        format!("text1,text2,score\n{}", String::from_iter(rows.map(row)))
    };
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", pairs(0..150));
    sandbox.write("test.csv", pairs(150..186));
    let flags = "--encoder bow --head manhattan --threads 1";
    let run = sandbox
        .json(&format!("compsem train --train train.csv --test test.csv {flags} --out model"));
    // Always giving the mean has an error of 35/12.
    let error = run["mean_squared_error"].as_f64().unwrap();
    assert!(error < 35.0 / 12.0 / 2.0, "{error}");
}
