//! `compsem trees`, `compsem parse` and `compsem attend`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_mentions, snli_like};

#[test]
fn a_treebank_is_compared_with_plain_brackets() {
    let sandbox = Sandbox::new();
    let penn = "\u{feff}( (S (NP (DT The) (NN cat))\r\n    (VP (VB eats) (NN fish))) )\r\n\r\n(S (UH Hi))\r\n";
    sandbox.write("gold.mrg", penn);
    sandbox.write("text", "the cat eats fish\nhi\n");
    for shape in ["left", "balanced"] {
        sandbox.write(shape, sandbox.succeed(&format!("compsem trees make {shape} text")).0);
    }
    let score = sandbox.json("compsem trees compare gold.mrg left");
    assert_eq!((&score["sentences"], &score["f1"]), (&2.into(), &json!((2.0 / 3.0 + 1.0) / 2.0)));
    assert_eq!(
        (&score["files"][0]["mean_depth"], &score["files"][1]["f1_left"]),
        (&1.0.into(), &1.0.into())
    );
    let three =
        sandbox.json("compsem trees compare gold.mrg left balanced")["f1"].as_f64().unwrap();
    assert!((three - 8.0 / 9.0).abs() < 1e-12);

    sandbox.write("penn", sandbox.succeed("compsem trees show gold.mrg --format penn").0);
    assert_eq!(sandbox.read("penn"), "(X (X (T The) (T cat)) (X (T eats) (T fish)))\n(X (T Hi))\n");
    assert_eq!(sandbox.json("compsem trees compare penn balanced")["f1"], 1.0);
}

#[test]
fn files_over_other_sentences_are_refused_at_the_line() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "( a b )\n( c d )\n");
    for (text, expected) in [
        ("( a b )\n", "b ends after 1 trees, and there is another at a:2"),
        ("( a b )\n\n( c d e )\n", "a:2 and b:3 are different sentences: they have 2 and 3 tokens"),
        ("( a b )\n( c e )\n", "one has `d` where the other has `e`"),
        ("( a b\n( c d )\n", "b:1: `( a b` is not a tree"),
    ] {
        sandbox.write("b", text);
        assert_mentions(&sandbox.fail("compsem trees compare a b"), expected);
    }
    sandbox.write("b", "( a b )\n( c e )\n");
    assert_eq!(sandbox.json("compsem trees compare a b --ignore-words")["f1"], 1.0);
    sandbox.write("deep", format!("{}a{}", "( a ".repeat(100_000), " )".repeat(100_000)));
    assert_mentions(
        &sandbox.fail("compsem trees show deep"),
        "nest deeper than the limit of 10000",
    );
}

#[test]
fn a_model_shows_its_trees_and_its_attention() {
    let sandbox = Sandbox::new();
    sandbox.write("train.jsonl", snli_like(1, 20));
    sandbox.succeed("compsem train --train train.jsonl --out model --dim 8 --epochs 1 --attention");
    sandbox.write("text", "the <script> f(x) sleeps\n");
    let parse = "compsem parse model text --input tokens";
    let tree = sandbox.json(parse);
    assert_eq!((&tree["tokens"][1], &tree["spans"][2]), (&"<script>".into(), &json!([0, 4])));
    let weight = format!("{:.2}", tree["weights"][2].as_f64().unwrap());
    assert!(sandbox.succeed(&format!("{parse} --format text")).0.starts_with(&weight));
    assert_mentions(&sandbox.succeed(parse).0, "f-LRB-x-RRB-");
    let svg = sandbox.succeed(&format!("{parse} --format svg")).0;
    assert!(
        svg.contains(&format!(">{weight}<"))
            && svg.contains("&lt;script&gt;")
            && !svg.contains("<script")
    );
    assert_mentions(
        &sandbox.fail(&format!("{parse} --max-tokens 3")),
        "text:1: this sentence has 4 tokens",
    );

    let attended: Value = sandbox.json("compsem attend model dogs,cats dogs");
    assert_eq!(attended["sentences"][0]["spans"].as_array().unwrap().len(), 6);
    assert_eq!(attended["sentences"][1]["weights"], json!([1.0]));
    assert_eq!(
        sandbox.succeed("compsem attend model dogs,cats dogs").0.matches("<title>").count(),
        7
    );
}

#[test]
fn a_flag_that_would_have_no_effect_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "( a b )\n");
    for (command, flag) in [
        ("trees make left a --input text", "--text-column x"),
        ("trees show a", "--backend fused"),
        ("trees show a", "--tokenised"),
        ("trees compare a a", "--device cuda"),
        ("listops 1", "--device cuda"),
    ] {
        sandbox.succeed(&format!("compsem {command}"));
        let error = sandbox.fail(&format!("compsem {command} {flag}"));
        assert_mentions(&error, flag.split(' ').next().unwrap());
    }
    sandbox.succeed("compsem trees make left a --seed 2 --threads 1");
    let output = sandbox.command("compsem trees show a --format svg --json").output().unwrap();
    assert_mentions(&String::from_utf8_lossy(&output.stderr), "cannot be used with");
}

#[test]
fn both_takes_a_line_with_a_tab_as_a_pair() {
    let sandbox = Sandbox::new();
    sandbox.write("pairs", "a b\tc d\n");
    assert_eq!(sandbox.succeed("compsem trees make left pairs --both").0, "( a b )\n( c d )\n");
}

#[test]
fn listops_with_repeats_keeps_out_only_the_excluded_expressions() {
    let sandbox = Sandbox::new();
    let excluded = sandbox.succeed("compsem listops 100 --max-tokens 4").0;
    sandbox.write("test.tsv", &excluded);
    let drawn =
        sandbox.succeed("compsem listops 1000 --max-tokens 4 --repeats --exclude test.tsv").0;
    assert_eq!(drawn.lines().count(), 1000);
    assert!(drawn.lines().all(|line| !excluded.contains(line)));
}
