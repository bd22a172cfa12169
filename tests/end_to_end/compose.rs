//! `compsem compose`, and the tables that stand on it.

use std::fs;

use serde_json::{Value, json};

use crate::distilled::{assert_stored_vectors, distance, vectors};
use crate::sandbox::{Sandbox, assert_mentions};

/// Two topics that share no word: each has nouns, verbs and adjectives.
const TOPICS: [[[&str; 3]; 3]; 2] = [
    [["cat", "dog", "fox"], ["chase", "bite", "lick"], ["furry", "tame", "wild"]],
    [["star", "planet", "moon"], ["orbit", "pull", "warm"], ["bright", "far", "huge"]],
];
const TRAIN: &str =
    "compsem compose train corpus.conllu --out lexicon --dim 8 --sample 0 --threads 1";

/// Sentences with every construction, in turn.
fn parsed_text() -> String {
    let mut state = 1_u64;
    let mut text = String::new();
    for at in 0..1200 {
        let mut word = |class: usize, rest: &str| {
            state = state * 48_271 % 2_147_483_647;
            let lemma = TOPICS[at % 2][class][state as usize % 3];
            let ending = if class < 2 && at % 3 == 0 { "s" } else { "" };
            format!("{lemma}{ending}\t{lemma}\t{}\t_\t_\t{rest}", ["NOUN", "VERB", "ADJ"][class])
        };
        let that = |rest: &str| format!("that\tthat\tPRON\t_\t_\t{rest}");
        let mut rows = vec![
            word(2, "2\tamod"),
            word(0, "3\tnsubj"),
            word(1, "0\troot"),
            word(0, "5\tcompound"),
            word(0, "3\tobj"),
        ];
        rows.extend(match at % 4 {
            0 | 1 => [that("7\tnsubj"), word(1, "5\tacl:relcl"), word(0, "7\tobj")],
            _ => [that("8\tobj"), word(0, "8\tnsubj"), word(1, "5\tacl:relcl")],
        });
        text.extend(rows.iter().zip(1..).map(|(row, id)| format!("{id}\t{row}\t_\t_\n")));
        text.push('\n');
    }
    text
}

const RELPRON: &str = "SBJ cat_N: dog_N that chase_V fox_N \nOBJ cat_N: dog_N that fox_N bite_V\n\
                       SBJ moon_N: planet_N that orbit_V star_N\nOBJ moon_N: planet_N that star_N unheard_V\n";

fn rated_phrases() -> String {
    let mut text = "participant type ver s1lemma1 s1lemma2 s2lemma1 s2lemma2 rating\n".to_owned();
    for (kind, classes) in
        [("adjectivenouns", [2, 0]), ("compoundnouns", [0, 0]), ("verbobjects", [0, 1])]
    {
        for at in 0..6 {
            let phrase = |topic: usize, pick: usize| {
                classes.map(|class| TOPICS[topic][class][pick % 3]).join(" ")
            };
            let rating = if at < 3 { 7 } else { 1 };
            text += &format!("p1 {kind} 0 {} {} {rating}\n", phrase(0, at), phrase(at / 3, at + 1));
        }
    }
    text
}

/// A mirror with a small stand-in for each set.
fn with_data() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("corpus.conllu", parsed_text());
    let anvan = "adj_subj subj verb landmark adj_obj obj annotator_score\n\
                 tame cat chase bite wild fox 7\ntame cat chase orbit wild fox 1\nfar star pull warm huge moon 6\n";
    let men = "cat-n dog-n 40\ncat-n star-n 2\nmoon-n star-n 41\nfurry-j tame-j 30\nfurry-j far-j 1\nfar-j huge-j 31\n";
    for (name, text) in [
        ("relpron/relpron.dev", RELPRON),
        ("relpron/relpron.test", RELPRON),
        ("mitchell-lapata-2010/mitchell-lapata.txt", &rated_phrases()),
        ("ks2013/KS2013data.txt", anvan),
        ("gs2012/GS2012data.txt", anvan),
        (
            "gs2011/GS2011data.txt",
            "verb subject object landmark input\nchase cat fox bite 7\nchase cat fox pull 1\n",
        ),
        (
            "vecchi-2017/scores.csv",
            "phrase,score\ntame cat,1\nwild fox,1\nfar star,1\nfar cat,0\ntame moon,0\nhuge dog,0\n",
        ),
        ("men/MEN_dataset_lemma_form_full", men),
        ("men/MEN_dataset_lemma_form.test", men),
    ] {
        sandbox.write(&format!("mirror/{name}"), text);
    }
    sandbox
}

pub(crate) fn named<'a>(rows: &'a Value, key: &str, name: &str) -> &'a Value {
    rows.as_array()
        .unwrap()
        .iter()
        .find(|row| row[key] == name)
        .unwrap_or_else(|| panic!("no {name} in {rows}"))
}

#[test]
fn a_lexicon_is_trained_queried_and_scored() {
    let sandbox = with_data();
    let trained = sandbox.json(&format!("{TRAIN} --dev relpron-dev"));
    assert_eq!(
        (&trained["tokens"], &trained["phrases"]["object-relative"]),
        (&json!(9600), &json!(600))
    );

    for model in ["addition", "splf", "plf", "fplf", "rptensor"] {
        let found = sandbox.json(&format!(
            "compsem compose query lexicon The tame dogs that chases foxs --model {model}"
        ));
        assert_eq!(found["phrase"], "(tame dog) that chase fox");
        assert_eq!(found["nearest"][0]["word"], "cat", "{model}");
    }
    for (text, phrase) in [
        ("moon that stars pulled", "moon that star pull"),
        ("orbit a far moon", "orbit (far moon)"),
    ] {
        assert_eq!(
            sandbox.json(&format!("compsem compose query lexicon {text}"))["phrase"],
            phrase
        );
    }

    let models = &sandbox.json("compsem compose evaluate lexicon relpron-test")["models"];
    let splf = named(models, "model", "splf");
    assert_eq!(
        [&splf["map"], &splf["covered"], &splf["backed_off"]],
        [&json!(1.0), &json!(3), &json!(1)]
    );
    assert_mentions(
        named(models, "model", "rptensor")["trained_on"].as_str().unwrap(),
        "600 object-relative",
    );
    for (set, model) in
        [("mitchell-lapata-2010", "plf"), ("anvan1", "multi-step"), ("gs2011", "low-rank")]
    {
        let scores = sandbox.json(&format!("compsem compose evaluate lexicon {set}"));
        assert!(
            named(&scores["models"], "model", model)["spearman"].as_f64() > Some(0.4),
            "{scores}"
        );
    }
    let anomaly = sandbox.json("compsem compose evaluate lexicon vecchi-2017");
    assert!(named(&anomaly["models"], "model", "plf")["cosine_t"].as_f64() > Some(2.0));
    assert!(
        sandbox.json("compsem compose evaluate lexicon men-lemma")["measures"][2]["spearman"]
            .as_f64()
            > Some(0.4)
    );
}

#[test]
fn a_trained_lexicons_derivations_give_plfs_vector() {
    let sandbox = with_data();
    for learner in ["ridge", "shrunk-skipgram"] {
        sandbox.succeed(&format!("{TRAIN} --learner {learner} --verb-tensors 0"));
        for text in
            ["tame cats chase the wild fox", "dog that cats bite", "dog that bites fox cats"]
        {
            let expected = sandbox
                .json(&format!("compsem compose query lexicon {text} --model plf"))["vector"]
                .clone();
            let (lines, _) = sandbox.succeed(&format!(
                "compsem compose derive {text} --lexicon lexicon --svg a.svg --json"
            ));
            let found: Value = serde_json::from_str(&lines).unwrap();
            assert_eq!(found["shape"], json!([8]));
            for at in 0..8 {
                assert!(
                    (found["values"][at].as_f64().unwrap() - expected[at].as_f64().unwrap()).abs()
                        < 1e-4,
                    "{text}"
                );
            }
        }
    }
    assert_mentions(&sandbox.read("a.svg"), ">bites</text>");
}

#[test]
fn a_users_own_tensors_compose_an_auto_file() {
    let sandbox = Sandbox::new();
    let header = json!({
        "cats NP": { "dtype": "F32", "shape": [2], "data_offsets": [0, 8] },
        r"purr S\NP": { "dtype": "F32", "shape": [1, 2], "data_offsets": [8, 16] },
    });
    let header = header.to_string();
    let values = [1_f32, 2.0, 3.0, 4.0].map(f32::to_le_bytes).concat();
    sandbox.write(
        "own",
        [&(header.len() as u64).to_le_bytes()[..], header.as_bytes(), &values].concat(),
    );
    sandbox.write("a.auto", "ID=1\n(<T S 1 2> (<L NP X X Cats NP>) (<L S\\NP X X purr S\\NP>) )\n");
    assert_eq!(
        sandbox.json("compsem compose derive --auto a.auto --lexicon own")["values"],
        json!([11.0])
    );
    assert_mentions(&sandbox.fail("compsem compose query own cats"), "not a lexicon from");
}

#[test]
fn mistakes_are_named() {
    let sandbox = with_data();
    sandbox.succeed(&format!("{TRAIN} --verb-tensors 0"));
    let bytes = fs::read(sandbox.path("lexicon")).unwrap();
    sandbox.write("short", &bytes[..bytes.len() - 1]);
    let version = b"compsem_lexicon_version\":\"2";
    let at = bytes.windows(version.len()).position(|window| window == version).unwrap()
        + version.len()
        - 1;
    sandbox.write("later", [&bytes[..at], b"3", &bytes[at + 1..]].concat());
    sandbox.write("text.txt", "Cats chase foxes.\n");
    sandbox.write("swapped", RELPRON.replace("OBJ moon", "SBJ moon"));
    sandbox.write("gap", rated_phrases().replacen(" 7\n", "\n", 1));
    for (line, problem) in [
        ("train text.txt --out x", "parse the text first"),
        ("train corpus.conllu --out corpus.conllu", "would overwrite"),
        ("train corpus.conllu --out x --learner ridge --penalty 0", "must be above 0, not 0"),
        ("train corpus.conllu --out x --min-count 9999", "Lower --min-count"),
        ("query lexicon cat that purrs", "`purrs`"),
        ("query lexicon tame cat --model rptensor", "does not compose adjective-noun"),
        ("query lexicon cats chase dogs --model kronecker", "not in the space of nouns"),
        ("query short cat", "damaged"),
        ("query later cat", "format version 3"),
        ("evaluate lexicon swapped", "swapped:4: expected `SBJ"),
        ("evaluate lexicon gap", "gap:2: this row has 7 cells"),
        ("evaluate lexicon text.txt", "expected RELPRON"),
    ] {
        assert_mentions(&sandbox.fail(&format!("compsem compose {line}")), problem);
    }

    // As a spreadsheet saves them.
    for (name, clean) in
        [("relpron-dev", RELPRON.to_owned()), ("mitchell-lapata-2010", rated_phrases())]
    {
        let saved = clean.to_uppercase().replace(' ', ";").replace('\n', "\r\n");
        sandbox.write("saved.csv", format!("\u{feff}My ratings\r\n;;\r\n{saved};;;\r\n"));
        let scores = |set| {
            sandbox.json(&format!("compsem compose evaluate lexicon {set} --model plf"))["models"]
                .clone()
        };
        assert_eq!(scores("saved.csv"), scores(name));
    }
}

#[test]
fn a_flag_that_would_not_be_used_is_refused_by_name() {
    let sandbox = with_data();
    sandbox.succeed(&format!("{TRAIN} --learner ridge --penalty 2 --window 3 --rank 2"));
    let train = "train corpus.conllu --out x";
    for (command, flag, needs) in [
        (train, "--penalty 3", "--learner ridge or shrunk-ridge"),
        (&format!("{train} --learner ridge"), "--learning-rate 1", "skipgram or shrunk-skipgram"),
        (&format!("{train} --learner ridge --vectors v"), "--window 3", "no --vectors"),
        (&format!("{train} --verb-tensors 0"), "--rank 2", "--verb-tensors above 0"),
        (&format!("{train} --verb-tensors 0"), "--verb-penalty 2", "--verb-tensors above 0"),
        (&format!("{train} --dev men-lemma"), "--learning-rate 1", "--dev, which tunes it"),
        (&format!("{train} --dev relpron-dev"), "--pronoun-penalty 1", "--dev, which tunes it"),
        (&format!("{train} --dev gs2011"), "--verb-penalty 1", "--dev, which tunes it"),
        ("query lexicon tame cat", "--weight 0.3", "--model weighted-addition"),
        ("query lexicon tame cat --model weighted-addition", "--stretch 3", "--model dilation"),
        ("evaluate lexicon gs2011", "--recall-at 3", "a RELPRON set"),
        ("evaluate lexicon vecchi-2017", "--against plf", "rated pairs of phrases"),
        ("evaluate lexicon men-lemma", "--model plf", "a set of phrases"),
    ] {
        let error = sandbox.fail(&format!("compsem compose {command} {flag}"));
        assert_mentions(&error, &format!("{} is not used", flag.split_once(' ').unwrap().0));
        assert_mentions(&error, needs);
    }

    sandbox.succeed(&format!("{TRAIN} --dev relpron-dev --verb-penalty 1 --shared-penalty 1"));
    for line in [
        "query lexicon tame cat --model weighted-addition --weight 0.3",
        "query lexicon tame cat --model dilation --stretch 3",
        "evaluate lexicon men-lemma relpron-dev --model splf --against plf --recall-at 3",
    ] {
        sandbox.succeed(&format!("compsem compose {line}"));
    }
}

#[test]
fn the_tables_are_measured_once_or_say_what_is_missing() {
    let sandbox = with_data();
    let line = "compsem reproduce --offline --only relpron,adjective-noun";
    assert_mentions(&sandbox.json(line).to_string(), "Missing: a parsed corpus");
    assert_mentions(&Sandbox::new().json(line).to_string(), "cargo xtask data fetch relpron-test");

    let short: String = parsed_text().split_inclusive("\n\n").take(40).collect();
    sandbox.write("corpus.conllu", short);
    sandbox.write(
        "mirror/google-news/GoogleNews-vectors-negative300.bin",
        [b"2 1\ncat ", &1_f32.to_le_bytes()[..], b"far ", &2_f32.to_le_bytes()].concat(),
    );
    let line = "compsem reproduce --offline --only relpron,adjective-noun,adjectives,anomaly,mitchell-lapata,corpus-size,transitive \
                --corpus corpus.conllu --profile standard";
    let report = sandbox.json(line);
    let row =
        |table, system| named(&named(&report["tables"], "name", table)["rows"], "system", system);
    assert_eq!(row("relpron-test", "RPTensor")["published"], 0.354);
    assert_eq!(row("relpron-test", "RPTensor")["data"], "320 words of corpus.conllu");
    assert_eq!(
        row("adjective-noun", "Baseline skip-gram, addition")["data"],
        "GoogleNews's vectors"
    );
    assert!(row("mitchell-lapata", "verb-object: dilation")["ours"]["value"].is_f64());
    assert!(row("adjective-noun", "People")["ours"].is_null());
    assert!(row("transitive", "GS2011: Kronecker, count vectors")["ours"]["value"].is_f64());
    assert_eq!(row("corpus-size", "Addition")["data"], "Only the first 40 words of corpus.conllu");
    assert_eq!(sandbox.read("results/report.html").matches("<svg").count(), 2);
    let (again, log) = sandbox.succeed(&format!("{line} --json"));
    assert_eq!(serde_json::from_str::<Value>(&again).unwrap()["tables"], report["tables"]);
    assert_eq!(
        named(&report["claims"], "id", "splf-keeps-up-with-addition")["verdict"],
        "undecided"
    );
    assert!(!log.contains("reading"), "{log}");
}

#[cfg(unix)]
#[test]
fn without_a_parsed_corpus_the_standard_profile_parses_text() {
    use std::os::unix::fs::PermissionsExt;

    use assert_cmd::assert::OutputAssertExt;

    let sandbox = with_data();
    // This stand-in for Python copies its input, which is already parsed.
    sandbox.write(
        "mirror/wikitext-103/wiki.train.raw",
        parsed_text().split_inclusive("\n\n").take(40).collect::<String>(),
    );
    let report = |python: &str| {
        sandbox.write("bin/python3", format!("#!/bin/sh\n{python}\n"));
        fs::set_permissions(sandbox.path("bin/python3"), fs::Permissions::from_mode(0o755))
            .unwrap();
        let mut command =
            sandbox.command("compsem reproduce --offline --only adjectives --profile standard");
        command
            .env("PATH", format!("{}:/usr/bin:/bin", sandbox.path("bin").display()))
            .assert()
            .success();
        sandbox.read("results/report.md")
    };
    assert_mentions(&report("exit 1"), "pip install spacy");
    assert_mentions(
        &report(r#"grep -q "import spacy" "$1" && cp "$2" "$3""#),
        "320 words of WikiText-103",
    );
    assert_mentions(&report("exit 1"), "320 words of WikiText-103");
}

#[test]
fn an_output_is_checked_before_any_input_is_read() {
    let sandbox = with_data();
    // Reading any of these would be another error.
    for name in ["bad.conllu", "bad.auto", "bad.lexicon", "bad.vectors", "only.txt"] {
        sandbox.write(name, b"\xff");
    }
    for (line, problem) in [
        ("train bad.conllu --out missing/x", "missing/x: it cannot be written"),
        ("train bad.conllu --out mirror", "mirror: it cannot be written"),
        ("train bad.conllu --only only.txt --out only.txt", "would overwrite"),
        ("train bad.conllu --vectors bad.vectors --out bad.vectors", "would overwrite"),
        ("train bad.conllu --dev relpron-dev --out mirror/relpron/relpron.dev", "would overwrite"),
        ("svo train bad.conllu --out missing/x", "missing/x: it cannot be written"),
        ("svo train bad.conllu --out ./bad.conllu", "would overwrite"),
        ("derive --auto bad.auto --svg missing/x.svg", "missing/x.svg: it cannot be written"),
        ("derive cats --lexicon bad.lexicon --svg bad.lexicon", "would overwrite"),
        ("query bad.lexicon cats --device cuda", "runs only on the CPU"),
    ] {
        assert_mentions(&sandbox.fail(&format!("compsem compose {line}")), problem);
    }
    assert_eq!(sandbox.read("mirror/relpron/relpron.dev"), RELPRON);
}

#[test]
fn equal_runs_give_equal_bytes_in_a_file_or_on_standard_output() {
    let sandbox = with_data();
    for command in ["train --dim 4 --verb-tensors 1", "svo train --factors 4"] {
        let line = format!("compsem compose {command} corpus.conllu --threads 1 --out");
        sandbox.succeed(&format!("{line} saved"));
        let printed = sandbox.command(&format!("{line} -")).output().unwrap().stdout;
        assert!(printed == fs::read(sandbox.path("saved")).unwrap(), "{command}");
    }
}

#[test]
fn a_lexicon_encodes_parsed_sentences_and_sees_who_does_what() {
    let sandbox = Sandbox::new();
    let sentence = |subject: &str, object: &str| {
        let rows = [
            format!("{subject}\t{subject}\tNOUN\t_\t_\t2\tnsubj"),
            "chases\tchase\tVERB\t_\t_\t0\troot".to_owned(),
            format!("{object}\t{object}\tNOUN\t_\t_\t2\tobj"),
            "near\tnear\tADP\t_\t_\t5\tcase".to_owned(),
            "fox\tfox\tNOUN\t_\t_\t2\tobl".to_owned(),
        ];
        String::from_iter(rows.iter().zip(1..).map(|(row, id)| format!("{id}\t{row}\t_\t_\n")))
            + "\n"
    };
    let swapped = sentence("cat", "dog") + &sentence("dog", "cat");
    sandbox.write("corpus.conllu", parsed_text() + &swapped.repeat(20));
    assert_eq!(sandbox.json(TRAIN)["phrases"]["preposition-object"], 40);

    sandbox.write("new", &swapped);
    let composed = vectors(&sandbox, "lexicon new");
    let added = vectors(&sandbox, "lexicon new --method mean");
    assert!(distance(&composed[0], &composed[1]) > 1e-3);
    assert!(distance(&added[0], &added[1]) < 1e-5);
    assert_mentions(&sandbox.fail("compsem encode lexicon new --method sif"), "or mean to add");
    sandbox.write("new", swapped.replace("0\troot", "1\tdep"));
    assert_mentions(
        &sandbox.fail("compsem encode lexicon new"),
        "new:1: this sentence is not a tree",
    );
}

#[test]
fn a_stored_lexicon_with_prepositions_gives_its_old_vectors() {
    assert_stored_vectors("lexicon-v2", "model/words.lexicon model/new.conllu");
}
