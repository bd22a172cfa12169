//! `compsem generate`.

use crate::sandbox::{Sandbox, assert_mentions};

const SMALL: &str =
    "--dim 32 --word-dim 16 --head-dim 32 --learning-rate 0.02 --holdout 0 --threads 1";
const ANIMALS: [(&str, &str); 3] = [("cat", "chat"), ("dog", "chien"), ("wolf", "loup")];
const VERBS: [(&str, &str); 3] = [("sleeps", "dort"), ("eats", "mange"), ("runs", "court")];

/// Each of nine sentences in English and in French.
fn sentences() -> impl Iterator<Item = [String; 2]> {
    ANIMALS.into_iter().flat_map(|(animal, french)| {
        VERBS.map(|(verb, verbe)| {
            [format!("the {animal} {verb}"), format!("le {french} {verbe} ici")]
        })
    })
}

fn lines(line: impl Fn([String; 2]) -> String) -> String {
    sentences().map(|pair| line(pair) + "\n").collect()
}

fn with_sentences() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("english.txt", lines(|[english, _]| english));
    sandbox
}

#[test]
fn sequence_to_sequence_translates_what_it_has_learned_with_any_beam() {
    let sandbox = with_sentences();
    sandbox.write("pairs.txt", lines(|pair| pair.join("\t")));
    let train = format!("compsem train --encoder gru --objective seq2seq {SMALL} --epochs 80");
    sandbox.succeed(&format!("{train} --text pairs.txt --out model"));
    for beam in [1, 5, 100] {
        let (written, _) =
            sandbox.succeed(&format!("compsem generate model english.txt --beam {beam}"));
        assert_eq!(written, lines(|[_, french]| french));
    }
    let (short, _) = sandbox.succeed("compsem generate model english.txt --max-words 2");
    assert!(short.lines().all(|line| (1..=2).contains(&line.split(' ').count())), "{short}");
    assert!(sandbox.json("compsem evaluate model pairs.txt")["loss"].as_f64().unwrap() < 0.1);

    assert_mentions(
        &sandbox.fail(&format!("{train} --text english.txt --out other")),
        "english.txt:1",
    );
    assert_mentions(
        &sandbox.fail("compsem generate model english.txt --like english.txt"),
        "only ADNet",
    );
    assert_mentions(&sandbox.fail("compsem generate model english.txt --beam 0"), "beam");
}

#[test]
fn the_autoencoder_writes_a_sentence_again_and_skip_thought_its_neighbours() {
    let sandbox = with_sentences();
    let train = format!("compsem train --encoder gru --text english.txt {SMALL} --epochs 120");
    sandbox.succeed(&format!("{train} --objective autoencoder --out auto"));
    assert_eq!(sandbox.succeed("compsem generate auto english.txt").0, sandbox.read("english.txt"));

    sandbox.succeed(&format!("{train} --objective skip-thought --out thought"));
    let second = &sandbox.json_lines("compsem generate thought english.txt")[1];
    assert_eq!([&second["previous"], &second["next"]], ["the cat sleeps", "the cat runs"]);

    sandbox.succeed("compsem train --encoder gru --text english.txt --objective quick-thoughts --epochs 1 --out quick");
    assert_mentions(&sandbox.fail("compsem generate quick english.txt"), "no decoder");
}

#[test]
fn adnet_rewrites_a_sentence_in_the_form_of_its_examples() {
    let sandbox = with_sentences();
    let rows = lines(|[english, _]| format!("{english},plain\nindeed {english} !,loud"));
    sandbox.write("forms.csv", format!("text,label\n{rows}"));
    sandbox.write("loud.txt", lines(|[english, _]| format!("indeed {english} !")));
    let train = format!("compsem train --encoder adnet --train forms.csv {SMALL} --batch 18");
    sandbox.succeed(&format!("{train} --epochs 200 --half-life 60 --out model"));
    let (written, _) = sandbox.succeed("compsem generate model english.txt --like loud.txt");
    assert!(written.lines().all(|line| line.starts_with("indeed the")), "{written}");
    assert_eq!(
        sandbox.succeed("compsem generate model english.txt").0,
        sandbox.read("english.txt")
    );
}
