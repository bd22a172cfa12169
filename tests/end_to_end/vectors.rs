//! `compsem vectors`.

use compsem_corpora::synthetic::ToyInference;
use compsem_embeddings::{MODELS, Setting};
use serde_json::json;

use crate::sandbox::{Sandbox, assert_mentions};

pub(crate) fn toy_text() -> String {
    ToyInference::new(1).take(3000).map(|pair| pair.premise.tokens.join(" ") + " .\n").collect()
}

#[test]
fn from_text_to_neighbours_analogies_and_scores_in_any_format() {
    let sandbox = Sandbox::new();
    sandbox.write("corpus/part", toy_text());
    let train =
        "compsem vectors train corpus --dim 12 --window 2 --sample 0 --ids corpus.ids --out";
    assert_mentions(&sandbox.succeed(&format!("{train} words.vectors")).1, "parsing corpus");
    let (summary, log) = sandbox.succeed(&format!("{train} other.vec.gz --model cbow"));
    assert!(!log.contains("parsing"));
    assert_mentions(&summary, "other.context.vec.gz");

    let nearest = sandbox.json("compsem vectors neighbours words.vectors Park dog -n 3");
    assert!(
        ["barn", "street", "garden"]
            .contains(&nearest["results"][0]["neighbour"].as_str().unwrap())
    );
    for name in ["w.txt", "w.bin", "w.npy", "w.glove.zst"] {
        sandbox.succeed(&format!("compsem vectors convert words.vectors {name}"));
        assert_eq!(
            sandbox.json(&format!("compsem vectors neighbours {name} Park dog -n 3")),
            nearest
        );
    }
    sandbox.succeed("compsem vectors convert words.vectors context --context --to glove");
    assert_ne!(sandbox.json("compsem vectors neighbours context Park dog -n 3"), nearest);

    let answers =
        sandbox.json("compsem vectors analogy w.txt dog park cat barn goat --method lrcos -n 2");
    assert_eq!(answers["results"].as_array().unwrap().len(), 2);
    sandbox.write("mirror/men/men.txt", "dog cat 9\ndog park 1\ndog unicorn 5\n");
    let score = sandbox.json("compsem vectors evaluate w.bin men --offline");
    assert_eq!(
        (&score["spearman"], &score["covered"], &score["total"]),
        (&1.0.into(), &2.into(), &3.into())
    );
    sandbox.write("pairs.txt", "dog\tcat\npark\tbarn\nunicorn\tdragon\n");
    assert_mentions(
        &sandbox.succeed("compsem vectors evaluate w.bin pairs.txt --relations").0,
        "2 of 6",
    );
}

#[test]
fn an_unknown_word_keeps_its_place_among_the_others_neighbours() {
    let sandbox = Sandbox::new();
    sandbox.write("v.txt", "up 1 0\nby 0 1\nred\u{1b}[31m 1 0.1\n");
    let line = "compsem vectors neighbours v.txt up absent by -n 1";
    let results = sandbox.json(line)["results"].take();
    assert_eq!(results[0]["neighbour"], "red\u{1b}[31m");
    assert_eq!(results[1], json!({ "word": "absent", "neighbour": null, "score": null }));
    assert_eq!(results[2]["word"], "by");
    let (table, log) = sandbox.succeed(line);
    assert_mentions(&log, "no vector for `absent`");
    assert!(table.contains("red\u{fffd}[31m") && !table.contains('\u{1b}'), "{table}");
}

#[test]
fn the_epochs_that_were_chosen_are_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("text.txt", "the cat sees the dog\n".repeat(20));
    let train = "compsem vectors train text.txt --dim 4 --out v.vectors";
    let chosen = sandbox.json(train);
    assert_eq!((&chosen["epochs"], &chosen["settings"]["epochs"]), (&json!(38), &json!(38)));
    let given = sandbox.succeed(&format!("{train} --model glove --epochs 2 --x-max 7")).0;
    assert_mentions(&given, "2, with x-max 7");
}

#[test]
fn a_flag_that_the_model_does_not_use_is_refused_even_at_its_default() {
    let sandbox = Sandbox::new();
    let flags = [
        ("--window", "10", Setting::Window),
        ("--epochs", "3", Setting::Epochs),
        ("--learning-rate", "0.05", Setting::LearningRate),
        ("--negative", "10", Setting::Negatives),
        ("--sample", "0.0001", Setting::Sample),
        ("--min-n", "3", Setting::NgramLengths),
        ("--max-n", "6", Setting::NgramLengths),
        ("--buckets", "2000000", Setting::Buckets),
        ("--x-max", "100", Setting::FullWeightCount),
        ("--weighting", "ppmi", Setting::Weighting),
        ("--contexts", "10000", Setting::Contexts),
        ("--top-contexts", "5", Setting::TopContexts),
        ("--no-svd", "", Setting::Reduce),
        ("--singular-power", "0.5", Setting::SingularPower),
        ("--per-sentence", "", Setting::PerSentence),
        ("--penalty", "0", Setting::Penalty),
    ];
    for (flag, value, setting) in flags {
        let [user, other] = [true, false]
            .map(|takes| MODELS.iter().find(|spec| spec.takes(setting) == takes).unwrap().name);
        let line =
            format!("compsem vectors train absent --out v.vectors --model {other} {flag} {value}");
        let log = sandbox.fail(line.trim_end());
        assert_mentions(&log, &format!("{flag} needs --model {user}"));
        assert_mentions(&log, &format!("{other} does not use it"));
    }
    for flag in ["--min-count 3", "--ngrams 1", "--underscores"] {
        let line = format!("compsem vectors induce v.txt text --context dog {flag}");
        let refusal = sandbox.command(&line).output().unwrap();
        assert_eq!(refusal.status.code(), Some(2));
        assert_mentions(&String::from_utf8_lossy(&refusal.stderr), "--out");
    }
}

#[test]
fn the_help_names_the_models_that_take_a_flag_and_their_defaults() {
    let help = Sandbox::new().succeed("compsem vectors train --help").0;
    let help = Vec::from_iter(help.split_whitespace()).join(" ");
    assert_mentions(&help, "For fasttext or sent2vec [default: 2000000; 500000 for sent2vec]");
    assert_mentions(&help, "Not for lsa, dbow or sent2vec [default: 10; 5 for count]");
    assert_mentions(&help, "Leave out rarer words [default: 10]");
    MODELS.iter().for_each(|spec| assert_mentions(&help, spec.summary));
}

#[test]
fn tokens_shows_what_a_trainer_sees() {
    let sandbox = Sandbox::new();
    sandbox.write("text", "It's here. Good!\r\n");
    assert_eq!(
        sandbox.succeed("compsem vectors tokens text --no-punctuation").0,
        "it 's here\ngood\n"
    );
}

#[test]
fn mistakes_get_a_clear_error_and_write_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("text.txt", toy_text());
    sandbox.write("v.txt", "a 1 0\nb 0 1\n");
    let cases = [
        ("train text.txt --out out.vec --min-count 1000000", "Lower --min-count"),
        ("train text.txt --out out.vec --learning-rate 1e30", "diverged"),
        ("train text.txt --out out.vec --dim 0", "the dimensions must be"),
        ("train text.txt --out out.model", "name the file .vectors"),
        ("train text.txt --out absent/out.vec", "it cannot be written"),
        ("train text.txt --out text.txt", "would overwrite the input"),
        ("train absent --out out.vec", "absent"),
        ("convert v.txt out.vec --context", "has no context vectors"),
        ("neighbours v.txt c", "there is no vector for `c`"),
        ("neighbours v.txt a --device cuda", "only on the CPU"),
        ("train text.txt --out out.vec --model count --contexts 1", "every vector zero"),
        ("analogy v.txt a b", "example pairs and then one more word"),
        ("evaluate v.txt nonsense --offline", "there is no file nonsense"),
    ];
    for (line, expected) in cases {
        assert_mentions(&sandbox.fail(&format!("compsem vectors {line}")), expected);
    }
    assert!(!sandbox.path("out.vec").exists());
    let refusal =
        sandbox.command("compsem vectors explain v.txt a --top-dimensions 0").output().unwrap();
    assert_eq!(refusal.status.code(), Some(2));
}

#[test]
fn everyday_questions_are_answered() {
    let sandbox = Sandbox::new();
    sandbox.write("v.txt", "man 1 0 0\nwoman 0 1 0\nking 1 0 1\nqueen 0 1 1\nregina -0.3 1 0.8\n");
    assert_eq!(sandbox.succeed("compsem vectors similarity v.txt King man").0, "0.7071\n");
    let best = |flags: &str| {
        sandbox.json(&format!("compsem vectors neighbours v.txt {flags}"))["results"][0]["neighbour"].take()
    };
    assert_eq!(best("--positive king woman --negative man"), "regina");
    assert_eq!(best("--positive king woman --negative man --commonest 4"), "queen");
    assert_eq!(best("regina --commonest 2"), "woman");
    assert_mentions(
        &sandbox.fail("compsem vectors neighbours v.txt --positive man --negative man"),
        "add up to nothing",
    );

    let info = sandbox.json("compsem vectors info v.txt");
    assert_eq!([&info["words"], &info["dimensions"]], [5, 3]);
    assert_eq!(
        sandbox.succeed("compsem vectors words v.txt").0,
        "man\nwoman\nking\nqueen\nregina\n"
    );
    assert_mentions(&sandbox.fail("compsem vectors words v.txt --counts"), "has no counts");
}

#[test]
fn further_training_adds_new_words_and_keeps_the_old() {
    let sandbox = Sandbox::new();
    sandbox.write("text", toy_text());
    let train = "compsem vectors train --window 2 --sample 0 --epochs 3 --threads 1";
    sandbox.succeed(&format!("{train} text --dim 16 --out old.vectors"));
    let without_parks = Vec::from_iter(
        sandbox.read("text").lines().filter(|line| !line.contains("park")).map(str::to_owned),
    );
    sandbox.write("new", without_parks.join("\n").replace("barn", "shed"));
    sandbox.succeed(&format!("{train} new --from-model old.vectors --out new.vectors"));

    sandbox.write("park", "park\n");
    let park = |file: &str| sandbox.succeed(&format!("compsem encode {file} park")).0;
    assert_eq!(park("new.vectors"), park("old.vectors"));
    // No text has both words, so only the old space can bring them together.
    let cosine = |word: &str| {
        sandbox.json(&format!("compsem vectors similarity new.vectors shed {word}"))["cosine"]
            .as_f64()
            .unwrap()
    };
    assert!(cosine("barn") > 0.8 && cosine("barn") > cosine("sees") + 0.2);

    sandbox.succeed("compsem vectors convert old.vectors old.txt");
    for (flags, expected) in [
        ("--from-model old.txt --out o.vectors", "needs context vectors"),
        ("--from-model old.vectors --out old.vectors", "would overwrite"),
        ("--from-model old.vectors --out o.vectors --model fasttext", "only skip-gram and CBOW"),
    ] {
        assert_mentions(&sandbox.fail(&format!("{train} new {flags}")), expected);
    }
}

#[test]
fn words_that_go_together_are_joined() {
    let sandbox = Sandbox::new();
    let line =
        |at: usize| format!("w{} the New York w{} the w{}, new\n", at % 20, at % 23, at % 29);
    sandbox.write("text", String::from_iter((0..100).map(line)));
    let (joined, _) = sandbox.succeed("compsem vectors phrases text --threshold 0.6");
    assert_eq!(joined.lines().next(), Some("w0 the new_york w0 the w0 , new"));
    assert_eq!(joined.lines().count(), 100);
}
