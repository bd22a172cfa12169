//! The tutorial's neural models, from training to use.

use serde_json::Value;

use crate::bert::copy_tiny_bert;
use crate::sandbox::{Sandbox, assert_mentions, snli_like};

const TRAIN: &str = "compsem train --dim 16 --word-dim 12 --learning-rate 0.02 --threads 1";
const TOPICS: [[&str; 3]; 4] = [
    ["cats", "dogs", "mice"],
    ["ships", "boats", "rafts"],
    ["oaks", "elms", "ferns"],
    ["kings", "dukes", "earls"],
];

/// A sentence on each line. The topic changes after every eight.
fn running_text(sentences: usize) -> String {
    let sentence = |at: usize| {
        let word = |stride: usize| TOPICS[at / 8 % 4][at / stride % 3];
        format!("The {} follow {} and {}.\n", word(1), word(3), word(7))
    };
    (0..sentences).map(sentence).collect()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn each_supervised_model_fits_its_pairs_and_loads_again() {
    let sandbox = Sandbox::new();
    sandbox.write("pairs.jsonl", snli_like(1, 32));
    sandbox.write("text.txt", running_text(32));
    for model in [
        "rae",
        "mv-rnn",
        "arc-i",
        "arc-ii",
        "bilstm-max",
        "transformer",
        "dan --text text.txt --objective quick-thoughts",
        "bow --modules 3 --picks 2",
    ] {
        let flags = "--head-dim 16 --train pairs.jsonl --dev pairs.jsonl --epochs 12 --patience 12 --batch 8 --out model --overwrite";
        let run =
            sandbox.json(&format!("{} {flags} --encoder {model}", TRAIN.replace("0.02", "0.008")));
        assert!(number(&run["dev_accuracy"]) > 0.7, "{model}: {run}");
        assert_eq!(
            sandbox.json("compsem evaluate model pairs.jsonl --threads 1")["accuracy"],
            run["dev_accuracy"]
        );
        if model == "arc-ii" {
            assert_mentions(
                &sandbox.fail("compsem encode model text.txt"),
                "no vector for one sentence",
            );
        }
    }
}

#[test]
fn the_manhattan_head_gives_a_sentence_and_itself_the_top_score_and_frozen_words_stay() {
    let sandbox = Sandbox::new();
    sandbox.write("pairs.csv", "text1,text2,score\ncats,dogs,4\ncats,ships,1\nships,ships,5\n");
    sandbox.write("words.txt", "cats 1 0\ndogs 1 0.2\nships 0 1\nmice 1 0\n");
    sandbox.write("new.txt", "mice\tcats\ncats\tships\n");
    let predict = |flags: &str| {
        sandbox.succeed(&format!(
            "compsem train --train pairs.csv --encoder lstm --head manhattan --dim 8 --vectors words.txt \
             --keep-words 4 --threads 1 --learning-rate 0.05 --out model --overwrite {flags}"
        ));
        let rows = sandbox.succeed("compsem predict model new.txt --json").0;
        Vec::from_iter(
            rows.lines().map(|row| number(&serde_json::from_str::<Value>(row).unwrap()["score"])),
        )
    };
    let frozen = predict("--freeze-words");
    assert!(frozen[0] > 4.9999 && (1.0..2.0).contains(&frozen[1]), "{frozen:?}");
    assert!(predict("")[0] < 4.99, "`cats` should have moved away from `mice`");
}

#[test]
fn running_text_teaches_vectors_that_tell_something() {
    let sandbox = Sandbox::new();
    sandbox.write("text.txt", running_text(320));
    sandbox.write("short.txt", running_text(32));
    for model in [
        "gru --objective autoencoder --head-dim 16",
        "gru --objective skip-thought --head-dim 16",
        "twin-gru --objective quick-thoughts",
        "lstm --objective quick-thoughts",
    ] {
        let flags = "--text text.txt --test short.txt --epochs 6 --batch 4 --out model --overwrite";
        let run = sandbox.json(&format!("{TRAIN} {flags} --encoder {model}"));
        assert!(number(&run["loss"]) + 0.2 < number(&run["mismatched_loss"]), "{model}: {run}");
        assert_eq!(
            sandbox.json("compsem evaluate model short.txt --threads 1")["loss"],
            run["loss"]
        );
    }
    assert_eq!(
        sandbox.succeed("compsem encode model short.txt").0.split_whitespace().count(),
        32 * 16
    );
    assert_mentions(&sandbox.fail("compsem predict model short.txt"), "only sentence vectors");
}

fn forms() -> String {
    let text = running_text(600);
    let rows = text.lines().enumerate().map(|(at, line)| match at / 2 % 2 {
        0 => format!("{line},plain\n"),
        _ => format!("{},old\n", line.replace('.', " forsooth.")),
    });
    "text,label\n".to_owned() + &rows.collect::<String>()
}

#[test]
fn adnet_s_adversary_takes_the_form_out_of_the_meaning_vector() {
    let sandbox = Sandbox::new();
    sandbox.write("forms.csv", forms());
    let probes = |flags: &str| {
        sandbox.succeed(&format!(
            "{TRAIN} --head-dim 16 --train forms.csv --encoder adnet --batch 32 --epochs 6 --half-life 1.5 --holdout 0 --out model --overwrite {flags}"
        ));
        let score = sandbox.json("compsem evaluate model forms.csv --threads 1");
        ["meaning", "form"].map(|half| number(&score[half]["logistic"]))
    };
    let ([meaning, form], [unopposed, _]) = (probes(""), probes("--adversary-weight 0"));
    assert!(form > 0.95 && meaning + 0.15 < unopposed, "{meaning}, {form}, {unopposed}");
}

#[test]
fn compositions_critics_and_the_second_task_resume_exactly() {
    let sandbox = Sandbox::new();
    sandbox.write("forms.csv", forms());
    sandbox.write("text.txt", running_text(32));
    for model in ["adnet", "dan --modules 3 --text text.txt --objective skip-thought"] {
        let run = |flags| {
            sandbox.json(&format!(
                "{TRAIN} --head-dim 16 --train forms.csv --limit 60 --encoder {model} --out model {flags}"
            ))
        };
        let whole = run("--epochs 2 --overwrite");
        run("--epochs 1 --overwrite");
        assert_eq!(run("--epochs 2")["checks"], whole["checks"]);
    }
}

#[test]
fn what_cannot_go_together_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("pairs.jsonl", snli_like(1, 8));
    sandbox.write("one.csv", "text,label\ncats,a\ndogs,a\n");
    sandbox.write("long.csv", format!("text,label\n{},a\n", "cats ".repeat(63)));
    sandbox.write("lone.txt", "One sentence.\n");
    for (flags, expected) in [
        ("--text lone.txt", "--text and --objective go together"),
        (
            "--text lone.txt --objective skip-thought",
            "1 left out as too long or without a neighbour",
        ),
        (
            "--text lone.txt --objective autoencoder --encoder mv-rnn",
            "--objective would have no effect: the encoder is mv-rnn",
        ),
        ("--train pairs.jsonl --head manhattan", "needs scores"),
        (
            "--train pairs.jsonl --encoder gru --attention",
            "--attention would have no effect: the encoder is gru",
        ),
        ("--train pairs.jsonl --picks 2", "the number of modules must be from 1 to 64, not 0"),
        ("--train pairs.jsonl --keep-words 5", "no word vectors to keep"),
        ("--train pairs.jsonl --encoder adnet", "does not take pairs"),
        ("--train one.csv --encoder adnet", "at least two forms"),
        ("--train one.csv --encoder arc-ii", "needs pairs"),
        ("--train long.csv --encoder arc-i", "long.csv:2: a sentence has 63 tokens"),
    ] {
        assert_mentions(&sandbox.fail(&format!("{TRAIN} --out model {flags}")), expected);
    }
}

#[test]
fn the_tables_give_untrained_scores_and_pretrained_rows_and_say_what_is_missing() {
    let sandbox = Sandbox::new();
    sandbox.write("text.txt", running_text(80));
    sandbox.write("mirror/glove-6b/glove.6B.100d.txt", "cats 0.1 0.2\nships 0.3 0.1\n");
    let report = sandbox.json("compsem reproduce --offline --only neural-labels,neural-text --corpus text.txt --threads 1");
    let rows = |table: usize| report["tables"][table]["rows"].as_array().unwrap();
    assert_mentions(&rows(0)[0]["data"].to_string(), "cargo xtask data fetch sst");
    assert!(number(&rows(0).last().unwrap()["ours"]["value"]) > 0.99);
    let autoencoder = &rows(1)[0]["ours"];
    assert_eq!(autoencoder["details"][0][0], "Untrained");
    assert!(
        number(&autoencoder["value"])
            < autoencoder["details"][0][1].as_str().unwrap().parse().unwrap()
    );

    copy_tiny_bert(&sandbox, "mirror/models/google-bert/bert-base-uncased");
    for split in ["dev", "test"] {
        let properties = "SBJ cat_N: man_N that sit_V mat_N\nOBJ mat_N: it_N that cat_N sit_V\n";
        sandbox.write(&format!("mirror/relpron-{split}/relpron.{split}"), properties);
    }
    let report = sandbox.json("compsem reproduce --offline --only relpron");
    let rows = report["tables"][1]["rows"].as_array().unwrap();
    assert!(number(&rows[rows.len() - 2]["ours"]["value"]) >= 0.5, "{rows:?}");
    assert_mentions(
        &rows[rows.len() - 1]["data"].to_string(),
        "downloads sentence-transformers/all-MiniLM",
    );
}
