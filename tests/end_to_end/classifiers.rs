//! Unbalanced labels, calibration, documents, kept columns, and going on from a model.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_mentions};

pub(crate) const SMALL: &str = "--dim 8 --word-dim 8 --head-dim 8 --learning-rate 0.03 --threads 1";

/// A table with this many rows of each text and label, well mixed.
pub(crate) fn table(rows: &[(&str, &str, usize)]) -> String {
    let mut lines = Vec::new();
    for (text, label, count) in rows {
        lines
            .extend((0..*count).map(|at| (at as f64 / *count as f64, format!("{text},{label}\n"))));
    }
    lines.sort_by(|a, b| a.0.total_cmp(&b.0));
    lines.into_iter().fold("text,label\n".to_owned(), |table, (_, line)| table + &line)
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_small_class_is_predicted_unless_every_example_is_to_count_the_same() {
    let sandbox = Sandbox::new();
    // Even the best cue for spam is ham more often than not.
    let rows = [("hello", "ham", 170), ("offer", "ham", 18), ("offer", "spam", 12)];
    sandbox.write("t.csv", table(&rows));
    let train = |flags: &str| {
        let data = "--train t.csv --dev t.csv --test t.csv --encoder bow --epochs 4";
        sandbox.json(&format!("compsem train {data} {SMALL} --out model --overwrite {flags}"))
    };
    let equal = train("--class-weights equal");
    assert_eq!(equal["confusion"]["matrix"], json!([[188, 0], [12, 0]]));
    assert_eq!(
        [&equal["dev_metric"], &equal["labels"][1]["precision"]],
        [&json!("accuracy"), &json!(null)]
    );
    assert!((number(&equal["macro_f1"]) - 188.0 / 388.0).abs() < 1e-9);

    for (flags, metric) in [("", "auc"), ("--class-weights spam=9", "macro_f1")] {
        let weighed = train(flags);
        assert_eq!(weighed["confusion"]["matrix"], json!([[170, 18], [0, 12]]), "{flags}");
        assert_eq!(weighed["dev_score"], weighed[metric]);
        assert_eq!(weighed["dev_accuracy"], weighed["accuracy"]);
    }
    let text = sandbox.succeed("compsem evaluate model t.csv").0;
    assert_mentions(&text, "| spam  | 12       | 40.00     | 100.00 | 57.14 |");
    assert_mentions(&text, "| ham              | 170 | 18   |");
    let error = sandbox.fail("compsem train --train t.csv --out other --class-weights eggs=2");
    assert_mentions(&error, "`eggs` has a weight, and the labels are `ham`, `spam`");
}

#[test]
fn probabilities_follow_dev_and_not_the_training_set() {
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", table(&[("good", "yes", 40), ("bad", "no", 40)]));
    let noisy = [("good", "yes", 35), ("good", "no", 15), ("bad", "no", 35), ("bad", "yes", 15)];
    sandbox.write("dev.csv", table(&noisy));
    let train = format!("compsem train --train train.csv --encoder bow --epochs 3 {SMALL}");
    let (_, log) = sandbox.succeed(&format!("{train} --holdout 0 --out plain"));
    assert_mentions(&log, "an epoch takes about");
    sandbox.succeed(&format!("{train} --dev dev.csv --out calibrated"));
    let error = |model| {
        number(&sandbox.json(&format!("compsem evaluate {model} dev.csv"))["calibration_error"])
    };
    assert!(error("plain") > 0.25 && error("calibrated") < 0.1);
    let confidence = |text: &str, label: &str| {
        sandbox.write("new.txt", text);
        number(&sandbox.json("compsem predict calibrated new.txt")["probabilities"][label])
    };
    assert!((confidence("good", "yes").midpoint(confidence("bad", "no")) - 0.7).abs() < 0.05);
}

#[test]
fn a_document_is_the_mean_of_its_sentences() {
    let sandbox = Sandbox::new();
    let [cats, dogs] = ["The cat sat on a mat. ", "A dog ran in the park! "];
    let rows = [(&*cats.repeat(50), "cats", 4), (&*dogs.repeat(9), "dogs", 4)];
    sandbox.write("t.csv", table(&rows));
    let train = format!("compsem train --train t.csv --epochs 3 {SMALL} --overwrite --out model");
    assert_mentions(
        &sandbox.fail(&format!("{train} --too-long refuse")),
        "t.csv:2: a sentence has 350 tokens",
    );
    sandbox.write("new.txt", format!("{cats}\n{dogs}\n{}\n", [cats, dogs].concat().repeat(20)));
    // A model of sentences cuts only the texts that are past its limit.
    for (flags, are_documents) in [("", true), ("--documents no", false)] {
        let (_, log) = sandbox.succeed(&format!("{train} {flags}"));
        assert_eq!(log.contains("these are documents"), are_documents);
        let vectors = sandbox.succeed("compsem encode model new.txt --json").0;
        let vectors: Vec<Vec<f64>> =
            vectors.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(
            (0..8)
                .all(|at| (vectors[0][at].midpoint(vectors[1][at]) - vectors[2][at]).abs() < 1e-5)
        );
        let trees = sandbox.succeed("compsem parse model new.txt").0;
        let trees: Vec<&str> = trees.lines().collect();
        assert_eq!(trees[2], format!("( {})", format!("{} {} ", trees[0], trees[1]).repeat(20)));
    }
    sandbox.write("endless.txt", "word ".repeat(300));
    assert_mentions(
        &sandbox.fail("compsem predict model endless.txt"),
        "this sentence has 300 tokens",
    );
}

#[test]
fn predict_carries_columns_through() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table(&[("good", "yes", 1), ("bad", "no", 1)]));
    sandbox.succeed(&format!("compsem train --train t.csv {SMALL} --out model"));
    sandbox.write("new.csv", "ID;text;label\r\n007;good;no\r\n;;\r\n=8;;yes\r\n9;bad;no\r\n");
    let (answers, _) = sandbox.succeed("compsem predict model new.csv --keep id --keep label");
    let starts = answers.lines().map(|row| Vec::from_iter(row.split(',').take(3)).join(","));
    assert!(
        starts.eq(["id,input_label,label", "007,no,yes", ",,", "'=8,yes,", "9,no,no"]),
        "{answers}"
    );
    let (objects, _) = sandbox.succeed("compsem predict model new.csv --keep text --json");
    assert_mentions(objects.lines().last().unwrap(), r#""text":"bad""#);
    assert_mentions(
        &sandbox.fail("compsem predict model new.csv --keep date"),
        "no field is named `date`",
    );
    sandbox.write("new.txt", "good\n");
    assert_mentions(&sandbox.fail("compsem predict model new.txt --keep id"), "no column `id`");
}

#[test]
fn a_model_goes_on_from_another_with_its_words_and_labels() {
    let sandbox = Sandbox::new();
    sandbox.write("old.csv", table(&[("very good", "yes", 20), ("very bad", "no", 20)]));
    sandbox.write(
        "new.csv",
        table(&[("fine", "yes", 2), ("very so-so", "maybe", 2), ("poor", "no", 2)]),
    );
    sandbox.succeed(&format!(
        "compsem train --train old.csv {SMALL} --holdout 0 --epochs 8 --out old"
    ));
    let next = "compsem train --train new.csv --from-model old";
    let run =
        sandbox.json(&format!("{next} --epochs 1 --learning-rate 1e-6 --test old.csv --out next"));
    assert_eq!(run["confusion"]["labels"], json!(["maybe", "no", "yes"]));
    assert_eq!([&run["accuracy"], &run["untrained_words"]], [&json!(1.0), &json!(2)]);
    assert_mentions(
        &sandbox.fail(&format!("{next} --dim 9 --out x")),
        "--from-model gives the model its shape",
    );
    sandbox.succeed("compsem train --config next/settings.toml --out again");
    sandbox.fail(&format!("{next} --out old --overwrite"));
    assert_eq!(sandbox.json("compsem evaluate old old.csv")["accuracy"], 1.0);
}
