//! Training on ListOps, sentiment, CoNLL-U and several files at once.

use std::collections::HashSet;

use crate::sandbox::{Sandbox, assert_mentions, snli_like};

const TRAIN: &str =
    "compsem train --dim 9 --word-dim 6 --head-dim 8 --out model --overwrite --holdout 0";

#[test]
fn generated_listops_avoids_the_test_set_and_its_parse_is_hidden_from_latent_models() {
    let sandbox = Sandbox::new();
    sandbox.write("test.tsv", sandbox.succeed("compsem listops 200 --max-tokens 4").0);
    let train = sandbox.succeed("compsem listops 200 --max-tokens 4 --exclude test.tsv").0;
    let both = train.clone() + &sandbox.read("test.tsv");
    assert_eq!(both.lines().collect::<HashSet<_>>().len(), 400);
    assert_mentions(&sandbox.fail("compsem listops 401 --max-tokens 4"), "only 400 different");

    sandbox.write("bare.tsv", train.replace("( ", "").replace(" )", ""));
    sandbox.write("parsed.tsv", train);
    let run = |file, encoder| {
        sandbox.json(&format!("{TRAIN} --epochs 1 --train {file} --encoder {encoder}"))
    };
    let latent = run("parsed.tsv", "shift-reduce");
    assert_eq!(latent["checks"], run("bare.tsv", "shift-reduce")["checks"]);
    assert!(
        latent["nodes"]["computed"].as_u64().unwrap() < latent["nodes"]["naive"].as_u64().unwrap()
    );
    assert_eq!(run("parsed.tsv", "supervised")["sentences"], 200);
    let error = sandbox.fail(&format!("{TRAIN} --train bare.tsv --encoder supervised"));
    assert_mentions(&error, "bare.tsv:1: this encoder needs parses");
}

#[test]
fn a_binary_sentiment_model_is_scored_without_the_neutral_sentences() {
    let sandbox = Sandbox::new();
    sandbox.write("sst.txt", "(4 (3 fine) (2 film))\n(2 (2 a) (2 film))\n(0 (1 dull) (2 film))\n");
    let run = sandbox.json(&format!(
        "{TRAIN} --train sst.txt --binary --phrases --encoder lstm --learning-rate 0.05"
    ));
    assert_eq!((&run["sentences"], &run["backend"]), (&4.into(), &"libtorch".into()));
    let score = sandbox.json("compsem evaluate model sst.txt");
    assert_eq!((&score["correct"], &score["total"]), (&2.into(), &2.into()));
}

#[test]
fn conllu_labels_are_matched_by_name() {
    let sandbox = Sandbox::new();
    let example =
        |label: &str| format!("# label = {label}\n1\t{label}\t_\t_\t_\t_\t0\troot\t_\t_\n\n");
    sandbox.write("train.conllu", example("yes") + &example("no"));
    sandbox.write("dev.conllu", example("no"));
    sandbox.write("other.conllu", example("maybe"));
    sandbox
        .succeed(&format!("{TRAIN} --train train.conllu --encoder child-sum --learning-rate 0.05"));
    assert_eq!(sandbox.json("compsem evaluate model dev.conllu")["accuracy"], 1.0);
    assert_mentions(&sandbox.fail("compsem evaluate model other.conllu"), "the data's are `maybe`");
    let error = sandbox.fail(&format!("{TRAIN} --train train.conllu --encoder spinn"));
    assert_mentions(&error, "only child-sum takes dependencies");
}

#[test]
fn several_training_files_are_one_set_and_settings_that_cannot_apply_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", snli_like(1, 20));
    sandbox.write("b.jsonl", snli_like(2, 30));
    sandbox.write("both.jsonl", snli_like(1, 20) + &snli_like(2, 30));
    sandbox.write("sst.txt", "(4 fine)");
    let checks = |files| {
        sandbox.json(&format!("{TRAIN} --epochs 1 --encoder bow --train {files}"))["checks"].take()
    };
    assert_eq!(checks("a.jsonl --train b.jsonl"), checks("both.jsonl"));
    for (flags, expected) in [
        ("a.jsonl --train sst.txt", "cannot be trained on together"),
        ("sst.txt --attention", "attention needs pairs"),
        ("a.jsonl --beam 3", "only for shift-reduce, beam-tree"),
        ("a.jsonl --encoder shift-reduce --beam 0", "from 1 to 1000"),
        ("a.jsonl --encoder gumbel --backend fused", "runs only on libtorch"),
    ] {
        assert_mentions(&sandbox.fail(&format!("{TRAIN} --train {flags}")), expected);
    }
}

#[test]
fn the_beam_tree_follows_its_prior_only_until_that_has_faded() {
    let sandbox = Sandbox::new();
    sandbox.write("easy.tsv", sandbox.succeed("compsem listops 40 --max-tokens 4 --repeats").0);
    sandbox.write("hard.tsv", sandbox.succeed("compsem listops 20 --max-tokens 30").0);
    let left_f1 = |flags: &str| {
        let run = sandbox.json(&format!(
            "{TRAIN} --train easy.tsv --train hard.tsv --curriculum --epochs 1 --half-life 1 \
             --encoder beam-tree --cell gated --prior left --prior-weight 50 {flags}"
        ));
        assert_eq!(run["backend"], "fused");
        sandbox.write("found.txt", sandbox.succeed("compsem parse model hard.tsv").0);
        sandbox.write("left.txt", sandbox.succeed("compsem trees make left hard.tsv").0);
        sandbox.json("compsem trees compare found.txt left.txt")["f1"].as_f64().unwrap()
    };
    assert!(left_f1("--prior-epochs 0.5") < left_f1(""));
    let error = sandbox.fail(&format!("{TRAIN} --train easy.tsv --cell gated --backend fused"));
    assert_mentions(&error, "only on libtorch");
}

#[test]
fn a_pruned_chart_takes_a_sentence_that_a_full_one_refuses() {
    let sandbox = Sandbox::new();
    sandbox.write("long.csv", format!("text,label\n{},a\nshort,b\n", "word ".repeat(600)));
    let line = format!("{TRAIN} --train long.csv --epochs 1");
    assert_mentions(&sandbox.fail(&line), "256");
    sandbox.succeed(&format!("{line} --max-span 4"));
    assert_eq!(sandbox.succeed("compsem parse model long.csv").0.matches("word").count(), 600);
}
