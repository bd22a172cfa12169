//! Every kind of file is read as that kind, by every command that reads sentences.

use std::io::Write;
use std::process::{Output, Stdio};

use crate::bert::copy_tiny_bert;
use crate::sandbox::{Sandbox, assert_mentions};

pub(crate) const TRAIN: &str = "compsem train --dim 4 --word-dim 4 --head-dim 4 --epochs 1 --holdout 0 --threads 1 --overwrite";

pub(crate) fn with_model() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", "text,label\nthe cat sat,calm\na dog ran,wild\n");
    sandbox.succeed(&format!("{TRAIN} --train train.csv --out model"));
    sandbox
}

pub(crate) fn run_on_pipe(sandbox: &Sandbox, line: &str, input: impl AsRef<[u8]>) -> Output {
    let mut command = sandbox.command(line);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
    child.wait_with_output().unwrap()
}

fn conll(sentence: &str) -> String {
    let word = |(word, id)| format!("{id}\t{word}\t_\t_\t_\t_\t_\t_\t_\t_\n");
    sentence.split(' ').zip(1..).map(word).collect::<String>() + "\n"
}

/// The same two sentences in each kind of file.
fn kinds() -> [(&'static str, String); 9] {
    [
        ("a.csv", "id;Text;label\r\n1;the cat sat;calm\r\n2;a dog ran;wild\r\n".into()),
        ("table.txt", "label\tsentence\ncalm\tthe cat sat\nwild\ta dog ran\n".into()),
        ("a.jsonl", "{\"review\": \"the cat sat\"}\n{\"review\": \"a dog ran\"}\n".into()),
        ("a.json", "[\n {\"text\": \"the cat sat\"},\n {\"text\": \"a dog ran\"}\n]".into()),
        ("fasttext.txt", "__label__calm the cat sat\n__label__wild a dog ran\n".into()),
        (
            "a.mrg",
            "(S (NP (DT the) (NN cat)) (VBD sat))\n(S (NP (DT a) (NN dog)) (VBD ran))\n".into(),
        ),
        ("rated.txt", "(3 (2 (2 the) (2 cat)) (2 sat))\n(1 (2 (2 a) (2 dog)) (2 ran))\n".into()),
        ("brackets.txt", "( ( the cat ) sat )\n( ( a dog ) ran )\n".into()),
        ("a.conllu", conll("the cat sat") + &conll("a dog ran")),
    ]
}

#[test]
fn every_command_finds_the_same_sentences_in_every_kind_of_file() {
    let sandbox = with_model();
    copy_tiny_bert(&sandbox, "bert");
    sandbox.write("words.txt", "cat 1 0\ndog 0 1\ncalm 9 9\nlabel 7 7\nnp 5 5\n");
    sandbox.write("plain.txt", "the cat sat\na dog ran\n");
    kinds().iter().for_each(|(name, text)| sandbox.write(name, text));
    let commands = [
        "predict model",
        "trees make left",
        "sentences encode words.txt",
        "bert encode bert",
        "vectors tokens",
    ];
    for command in commands {
        let answer = |file: &str| sandbox.succeed(&format!("compsem {command} {file}")).0;
        let expected = answer("plain.txt");
        assert!(expected.lines().count() >= 2);
        for (name, _) in kinds() {
            assert_eq!(answer(name), expected, "{command} {name}");
        }
    }
}

#[test]
fn a_pipe_is_read_as_its_kind_or_refused() {
    let sandbox = Sandbox::new();
    let trees = |flags: &str, text: &str| {
        let output = run_on_pipe(&sandbox, &format!("compsem trees make left {flags}"), text);
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    };
    for (name, text) in kinds() {
        assert_eq!(trees("", &text).unwrap(), "( ( the cat ) sat )\n( ( a dog ) ran )\n", "{name}");
    }
    for text in ["Tweet,Mood\nhi,calm\n", "text\nhi\n", "My reviews\nid,text\n1,hi\n"] {
        assert_mentions(&trees("", text).unwrap_err(), "--input");
    }
    assert_eq!(trees("--text-column tweet", "Tweet,Mood\nhi,calm\n").unwrap(), "hi\n");
    assert_eq!(trees("--input text", "text\nhi\n").unwrap(), "text\nhi\n");
    for sentence in
        ["Review, then send", "(1 cup) of rice", "( aside ) and more", "# 1 hit", "1,000 cats"]
    {
        assert_eq!(trees("", sentence).unwrap().lines().count(), 1, "{sentence}");
        assert_eq!(trees("", sentence), trees("--input text", sentence));
    }
}

#[test]
fn ordinary_files_of_examples_train_the_same_model() {
    let sandbox = with_model();
    let expected = sandbox.succeed("compsem predict model train.csv").0;
    let array =
        r#"[{"text": "the cat sat", "label": ["calm"]}, {"text": "a dog ran", "label": ["wild"]}]"#;
    for (name, text, flags) in [
        ("a.txt", "__label__calm the cat sat\n__label__wild a dog ran\n", ""),
        ("a.json", array, ""),
        ("a.tsv", "text\tlabel\n\"the cat\nsat\"\tcalm\na dog ran\twild\n", ""),
        (
            "a.csv",
            "calm,x,the cat sat\nwild,y,a dog ran\n",
            "--no-header --label-column 1 --text-column 3",
        ),
    ] {
        sandbox.write(name, text);
        sandbox.succeed(&format!("{TRAIN} --train {name} --out other {flags}"));
        assert_eq!(
            sandbox.succeed("compsem predict other train.csv --text-column text").0,
            expected,
            "{name}"
        );
    }
    sandbox.write(
        "sts.csv",
        "main-news\tf\t2012\t1\t2.5\tA cat, too\tA dog\tx\ty\nmain-news\tf\t2012\t2\t4\t\"Hi\tHo\n",
    );
    assert_eq!(sandbox.json(&format!("{TRAIN} --train sts.csv --out other"))["pairs"], 2);
}

#[test]
fn a_model_trained_on_tokens_cuts_no_token_again() {
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", "text,label\nann@example.org -0700,mail\nhello there,talk\n");
    sandbox.write("new.txt", "ann@example.org -0700\n");
    for flag in ["--tokenised", "--input tokens"] {
        sandbox.succeed(&format!("{TRAIN} --train train.csv --out model {flag}"));
        assert_eq!(sandbox.succeed("compsem parse model new.txt").0, "( ann@example.org -0700 )\n");
        assert_eq!(sandbox.json("compsem predict model new.txt")["unknown_words"], 0);
    }
}

#[test]
fn labels_mean_what_their_authors_meant() {
    let sandbox = Sandbox::new();
    let classes = |table: &str, flags: &str| {
        sandbox.write("t.csv", table);
        sandbox.succeed(&format!("{TRAIN} --train t.csv --out model --encoder bow {flags}"));
        let header = sandbox.succeed("compsem predict model t.csv").0;
        header.lines().next().unwrap().replace("label,", "").replace(",unknown_words", "")
    };
    let pairs = "premise,hypothesis,label\na,b,0\na,c,1\nb,c,-1\n";
    assert_eq!(classes(&format!("{pairs}c,d,2\n"), ""), "p(0),p(1),p(2)");
    assert_eq!(classes(pairs, ""), "p(-1),p(0),p(1)");
    assert_eq!(classes("text,label\na,3.1\nb,3.10\n", "--label-column label"), "p(3.1),p(3.10)");
    assert_eq!(
        classes("text,label\na,caf\u{e9}\nb,cafe\u{301}\nc,tea\n", ""),
        "p(caf\u{e9}),p(tea)"
    );
    assert_eq!(
        classes("text,label\na,\"arts, crafts\"\nb,arts\n", ""),
        "p(arts),\"p(arts, crafts)\""
    );
}

#[test]
fn a_refusal_names_the_cause_and_the_flag() {
    let sandbox = Sandbox::new();
    let long = format!("text,label\nshort,a\n{},b\n", "word ".repeat(300));
    for (name, text, expected) in [
        (
            "t.csv",
            "text,label\na,cost\nb,speed\nc,speed;cost\n",
            "t.csv:4: an example takes one label",
        ),
        ("t.csv", "text,label\n", "no rows"),
        ("t.csv", "tweet,mood\nhi,calm\n", "--text-column and --label-column"),
        ("t.csv", "calm,hi\nwild,ho\n", "--no-header"),
        ("t.csv", &long, "--max-span 5"),
        ("t.txt", "__label__a __label__b hi\n", "t.txt:1: this line has 2 labels"),
        ("t.txt", "(S (NP (DT a) (NN cat)) (VBD sat))\n", "this is a treebank"),
    ] {
        sandbox.write(name, text);
        let error = sandbox.fail(&format!("{TRAIN} --train {name} --out model"));
        assert_mentions(&error, expected);
        assert!(!error.contains("truncate"), "{error}");
    }
}

#[test]
fn a_similarity_file_is_read_by_its_header() {
    let sandbox = Sandbox::new();
    sandbox.write("words.txt", "a 1 0\nb 1 1\nc 0 1\nd -1 0\n");
    for table in [
        "word1,word2,raters,score\na,b,1,9\na,c,2,5\na,d,3,1\n",
        "Similarity;Word 2;Word 1\n9,5;b;a\n5;c;a\n1;d;a\n",
        "id\tleft\tright\trating\n1\ta\tb\t9\n2\ta\tc\t5\n3\ta\td\t1\n",
    ] {
        let output =
            run_on_pipe(&sandbox, "compsem vectors evaluate words.txt /dev/stdin --offline", table);
        assert_mentions(&String::from_utf8_lossy(&output.stdout), " 1.000");
    }
    sandbox.write("set.csv", "word1,word2,x,y\na,b,1,9\n");
    assert_mentions(
        &sandbox.fail("compsem vectors evaluate words.txt set.csv --offline"),
        "several columns hold numbers",
    );
}
