//! A user's own table, from training to predictions and vectors.

use std::fs;

use crate::sandbox::{Sandbox, assert_mentions};

const TRAIN: &str =
    "compsem train --dim 9 --word-dim 6 --head-dim 8 --learning-rate 0.03 --out model --overwrite";

fn with_model(table: &str, flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", table);
    sandbox.succeed(&format!("{TRAIN} --train train.csv {flags}"));
    sandbox
}

#[test]
fn every_input_row_gets_one_output_row() {
    let sandbox = with_model("Text,Label\ngood,=1+1\nbad,no\n", "");
    sandbox.write("new.txt", "good\n\nzebra\nbad\n\n");
    sandbox.write("new.csv", "id;TEXT\n1;good\n2;\n3;zebra\n4;bad\n");
    sandbox.write("lone.csv", "text\n\"good\"\n\"\"\nzebra\nbad\n");
    let (table, log) = sandbox.succeed("compsem predict model new.txt");
    let rows: Vec<&str> = table.lines().skip(1).collect();
    assert!(
        rows.len() == 4
            && rows[0].starts_with("'=1+1,")
            && rows[1] == ",,,"
            && rows[2].ends_with(",1"),
        "{table}"
    );
    assert_mentions(&log, "only unknown words: 1");
    for command in ["predict", "encode", "parse", "predict --json"] {
        let [text, table, lone] = ["new.txt", "new.csv", "lone.csv"]
            .map(|file| sandbox.succeed(&format!("compsem {command} model {file}")).0);
        assert_eq!([&table, &lone], [&text; 2]);
        assert_eq!(text.lines().count(), 4 + usize::from(command == "predict"));
    }
    let piped = sandbox
        .command("compsem predict model")
        .stdin(fs::File::open(sandbox.path("new.txt")).unwrap())
        .output();
    assert_eq!(piped.unwrap().stdout, table.as_bytes());

    sandbox.write("test.csv", "text,label\nbad,NO\ngood,maybe\n");
    let score = sandbox.json("compsem evaluate model test.csv");
    assert_eq!((&score["accuracy"], &score["unseen_labels"]), (&0.5.into(), &1.into()));
}

#[test]
fn scores_are_learned_on_their_own_scale_from_named_columns() {
    let table = "a;b;mark\nx;x;105\nx;y;100,5\ny;y;110\n";
    let sandbox =
        with_model(table, "--text-column a --second-column b --score-column mark --epochs 100");
    let score = sandbox.json("compsem evaluate model train.csv");
    assert!(
        score["spearman"] == 1.0 && score["mean_squared_error"].as_f64().unwrap() < 0.5,
        "{score}"
    );
    sandbox.write("pair.txt", "y\ty");
    assert!(
        (sandbox.json("compsem predict model pair.txt")["score"].as_f64().unwrap() - 110.0).abs()
            < 1.0
    );
    assert_mentions(
        &sandbox.fail("compsem encode model train.csv"),
        "choose a sentence with --text-column",
    );
}

#[test]
fn faults_in_a_table_are_named() {
    let sandbox = Sandbox::new();
    for (table, expected) in [
        ("Comment,Stars\na,1\n", "there are `Comment`, `Stars`"),
        ("text,label\na,x\n,y\n", "t.csv:3: this example's sentence is missing"),
        ("text,label\na,0.5\n", "--score-column"),
        ("text,score\na,high\n", "t.csv:2: the score `high` is not a number"),
        (&format!("text,label\n\"{}", "word\n".repeat(300_000)), "within the limit of 1 MiB"),
    ] {
        sandbox.write("t.csv", table);
        assert_mentions(&sandbox.fail(&format!("{TRAIN} --train t.csv")), expected);
    }
    sandbox.write("t.tsv", "text\tlabel\n\"open\tx\n\ty\nshut\"\ty\n");
    let run = sandbox.json(&format!("{TRAIN} --train t.tsv --skip-empty"));
    assert_eq!((&run["sentences"], &run["omissions"]["empty"]), (&2.into(), &1.into()));
}

#[test]
fn saved_settings_repeat_a_run_and_flags_win_over_them() {
    let sandbox = Sandbox::new();
    sandbox.write("data/t.csv", "true,2024\na,x\nb,y\n");
    sandbox.write("data/run.toml", "\u{feff}train = 't.csv'\r\ndim = 4\r\nepochs = 9\r\ntext_column = 'true'\r\nlabel-column = 2024\r\n");
    let first = sandbox.json("compsem train --config data/run.toml --epochs 2 --seed 5 --out one");
    let again = sandbox.json("compsem train --config one/settings.toml --out two");
    assert_eq!(
        (first["checks"].as_array().unwrap().len(), &again["checks"]),
        (2, &first["checks"])
    );
    sandbox.write("bad.toml", "dimm = 4");
    assert_mentions(
        &sandbox.fail("compsem train --config bad.toml"),
        "bad.toml: `dimm` is not a setting",
    );
    assert_mentions(&sandbox.succeed("compsem completions bash").0, "--label-column");

    sandbox.write(
        "one/config.json",
        sandbox.read("one/config.json").replace("\"hidden_size\": 4", "\"hidden_size\": 4096"),
    );
    assert_mentions(
        &sandbox.fail("compsem predict one data/t.csv"),
        "one/config.json: it is damaged",
    );
}
