//! `compsem bert`, on a tiny random checkpoint.

use std::fs;

use serde_json::json;

use crate::sandbox::{Sandbox, assert_mentions, in_checkout};

pub(crate) const TINY_BERT: [&str; 4] =
    ["config.json", "vocab.txt", "tokenizer_config.json", "model.safetensors"];

pub(crate) fn fixture(name: &str) -> Vec<u8> {
    fs::read(in_checkout("tests/fixtures/tiny-bert").join(name)).unwrap()
}

pub(crate) fn copy_tiny_bert(sandbox: &Sandbox, folder: &str) {
    for name in TINY_BERT {
        sandbox.write(&format!("{folder}/{name}"), fixture(name));
    }
}

#[test]
fn heads_are_drawn_sorted_compared_and_switched_off() {
    let sandbox = Sandbox::new();
    copy_tiny_bert(&sandbox, "tiny");
    let picture = sandbox.succeed("compsem bert attention tiny Cat mat").0;
    assert!(
        picture.starts_with("<svg") && picture.contains(">2.2 ") && picture.contains(">[SEP]<")
    );
    let off = sandbox.json("compsem bert attention tiny cat,  --heads 2.1 --off 2");
    assert_eq!(off["pieces"], json!(["[CLS]", "cat", ",", "[SEP]"]));
    assert_eq!(off["heads"][0]["weights"], json!(vec![[0.25; 4]; 4]));

    sandbox.write("texts.txt", "\u{feff}The cat sat.\r\n\r\nA man\tsat on it\r\n");
    let patterns = sandbox.json("compsem bert patterns tiny texts.txt --off 1,2");
    assert_eq!(
        (&patterns["texts"], &patterns["shares"]["heterogeneous"]),
        (&json!(2), &json!(1.0))
    );
    assert_eq!(patterns["heads"][1][1]["heterogeneous"], 1.0);
    let cosines =
        sandbox.json("compsem bert compare tiny tiny texts.txt --off 2.2")["cosines"].take();
    assert!(cosines[1][0].as_f64().unwrap() > 0.9999 && cosines[1][1].as_f64().unwrap() < 0.9999);
    copy_tiny_bert(&sandbox, "other");
    sandbox.write("other/vocab.txt", sandbox.read("tiny/vocab.txt").replace("man\n", "boy\n"));
    let compare = "compsem bert compare tiny other texts.txt";
    assert_mentions(&sandbox.fail(compare), "texts.txt:3: the models cut this text");
    let config = sandbox.read("tiny/config.json");
    sandbox.write("other/config.json", config.replace(r#"_heads": 2"#, r#"_heads": 3"#));
    assert_mentions(&sandbox.fail(compare), "the same layers and heads");
    let vectors = sandbox.succeed("compsem bert encode tiny texts.txt").0;
    assert_eq!(
        Vec::from_iter(vectors.lines().map(|row| row == "0 0 0 0 0 0")),
        [false, true, false]
    );

    sandbox.write("long.txt", format!("cat\n{}", "cat ".repeat(70)));
    sandbox.succeed("compsem bert encode tiny long.txt --truncate --out long.npy");
    assert_mentions(
        &sandbox.fail("compsem bert encode tiny long.txt"),
        "long.txt:2: the text has 72",
    );
    assert_mentions(&sandbox.fail("compsem bert attention tiny cat --off 3"), "only 2 layers");
    assert_mentions(&sandbox.fail("compsem bert attention ../missing cat"), "there is no folder");
    assert_mentions(
        &sandbox.fail("compsem bert attention some/model cat --offline"),
        "downloads are off",
    );
}

#[test]
fn a_flag_that_would_have_no_effect_is_refused() {
    let sandbox = Sandbox::new();
    copy_tiny_bert(&sandbox, "tiny");
    sandbox.write("cat", "cat\n");
    for command in ["attention tiny", "patterns tiny", "compare tiny tiny", "encode tiny"] {
        for (flag, value) in [("--backend", "fused"), ("--catalogue", "cat")] {
            let error = sandbox.fail(&format!("compsem bert {command} cat {flag} {value}"));
            assert_mentions(&error, &format!("leave out {flag}"));
        }
    }
    assert_mentions(&sandbox.fail("compsem bert attention tiny cat --states"), "needs --json");
}
