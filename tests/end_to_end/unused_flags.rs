//! A flag of `compsem train` that would have no effect is refused, unless a stored file holds it.

use crate::sandbox::{Sandbox, assert_mentions};

const TRAIN: &str = "compsem train --train scores.csv --out model --dim 4 --word-dim 4 --epochs 1";

fn with_scores() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("scores.csv", "text1,text2,score\na dog,a dog,5\na dog,the cat,1\n");
    sandbox
}

#[test]
fn a_flag_that_the_run_would_not_use_is_refused_even_at_its_default() {
    let sandbox = with_scores();
    for (flags, expected) in [
        (
            "--beam 5",
            "--beam would have no effect: the encoder is cky, and it is only for shift-reduce, beam-tree",
        ),
        ("--encoder lstm --cell tree-lstm", "--cell would have no effect"),
        ("--encoder dan --leaf-lstm", "not for mv-rnn, dan"),
        ("--head manhattan --head-dim 200", "neither a classifier nor a decoder"),
        ("--dev scores.csv --holdout 0.1", "--holdout would have no effect"),
        ("--binary", "only for the Sentiment Treebank"),
    ] {
        assert_mentions(&sandbox.fail(&format!("{TRAIN} {flags}")), expected);
    }
    sandbox.write("run.toml", "beam = 3");
    assert_mentions(&sandbox.fail(&format!("{TRAIN} --config run.toml")), "--beam would have");
    assert!(!sandbox.path("model").exists());
    let help = sandbox.succeed("compsem train --help").0;
    assert_mentions(
        &help.split_whitespace().collect::<Vec<_>>().join(" "),
        "[only for cky, cky-st]",
    );
}

#[test]
fn a_stored_file_may_hold_such_a_setting_but_a_flag_beside_it_may_not() {
    let sandbox = with_scores();
    sandbox.write(
        "stored.toml",
        "format_version = 1\nbeam = 5\nhead = 'manhattan'\nhead-dim = 9\nbinary = true",
    );
    let line = format!("{TRAIN} --config stored.toml");
    assert_mentions(&sandbox.fail(&format!("{line} --beam 5")), "--beam would have no effect");
    sandbox.succeed(&line);
    sandbox.succeed("compsem train --config model/settings.toml --out again");
    assert_eq!(sandbox.read("model/config.json"), sandbox.read("again/config.json"));
}

#[test]
fn a_sweep_may_give_a_setting_that_some_of_its_models_use() {
    let sandbox = with_scores();
    let grid = |encoders| {
        format!(
            "[settings]\ntrain = 'scores.csv'\ndim = 4\nepochs = 1\nbeam = 2\n[grid]\nencoder = {encoders}"
        )
    };
    sandbox.write("grid.toml", grid("['bow', 'cky']"));
    assert_mentions(
        &sandbox.fail("compsem sweep grid.toml"),
        "`beam` would have no effect on any job",
    );

    sandbox.write("grid.toml", grid("['bow', 'shift-reduce']"));
    sandbox.succeed("compsem sweep grid.toml");
    let runs = std::fs::read_dir(sandbox.path("grid.runs")).unwrap();
    let configs = runs
        .filter_map(|run| std::fs::read_to_string(run.unwrap().path().join("config.json")).ok());
    let mut has_beam: Vec<_> = configs
        .map(|config| (config.contains("\"bow\""), config.contains("\"beam\": 2")))
        .collect();
    has_beam.sort_unstable();
    assert_eq!(has_beam, [(false, true), (true, false)]);
}

#[test]
fn both_encode_commands_take_a_model_or_word_vectors() {
    let sandbox = with_scores();
    sandbox.succeed(TRAIN);
    sandbox.write("words.txt", "a 1 2\ndog 3 6\n");
    sandbox.write("new.txt", "a dog\n");
    let encode = |command: &str, encoder: &str| {
        sandbox.succeed(&format!("compsem {command} {encoder} new.txt")).0
    };
    assert_eq!(encode("encode", "words.txt"), "2 4\n");
    assert_eq!(encode("sentences encode", "model"), encode("encode", "model"));
    assert_mentions(&sandbox.fail("compsem encode model new.txt --method sif"), "for word vectors");
    assert_mentions(
        &sandbox.fail("compsem encode words.txt new.txt --max-tokens 9"),
        "take any length",
    );
}
