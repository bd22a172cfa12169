//! `compsem similarity`, `search`, and `lookup` over definitions.

use std::fs::File;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_mentions};

const VECTORS: &str = "cat 1 0 0\nkitten 0.9 0.1 0\npet 0.8 0 0.1\nvalve 0 1 0\nfluid 0 0.9 0.1\nflow 0 0.8 0.3\nsea 0 0.1 1\n";
const WORDNET: &str = "01 05 n 02 valve 0 Tap 1 000 | a device for fluid; \"a pet\"\n\
    02 05 n 01 cat 0 000 | a furry pet\n\
    03 05 n 01 sea_cow 0 000 | a pet of the sea\n\
    04 05 v 01 flow 0 000 | move as a fluid\n";

fn sandbox_with_vectors() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("words.txt", VECTORS);
    sandbox
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn similarity_answers_two_sentences_or_every_row() {
    let sandbox = sandbox_with_vectors();
    assert_eq!(sandbox.succeed("compsem similarity words.txt cat valve").0, "0.0000\n");
    sandbox.write(
        "pairs.csv",
        "\u{feff}sentence1;sentence2\r\nA cat.;the cat\r\n;cat\r\nzebra;cat\r\ncat;valve cat\r\n",
    );
    assert_eq!(sandbox.succeed("compsem similarity words.txt pairs.csv").0, "1.0000\n\n\n0.7071\n");
    assert_mentions(&sandbox.fail("compsem similarity words.txt cat zebra"), "knows no word");
    assert_mentions(
        &sandbox.fail("compsem similarity words.txt cat pet --method sif"),
        "needs --fit",
    );
}

#[test]
fn search_keeps_its_vectors_until_an_input_changes() {
    let sandbox = sandbox_with_vectors();
    sandbox.write("lines", "the sea\n\na valve\na kitten\nzebra\n");
    let search = || {
        let (found, log) = sandbox.succeed("compsem search words.txt lines cat --top 1 --json");
        (
            serde_json::from_str::<Value>(&found).unwrap()["results"][0].take(),
            log.contains("encoding"),
        )
    };
    let (first, is_built) = search();
    assert_eq!((&first["text"], &first["line"], is_built), (&"a kitten".into(), &4.into(), true));
    assert_eq!(search(), (first, false));
    sandbox.write("lines", "a cat\na kitten\n");
    assert_eq!(search().0["text"], "a cat");
    sandbox.write("words.txt", "cat 1 0\nkitten 2 0\na 0 1\n");
    assert_eq!(search().0["text"], "a kitten");

    let mut piped = sandbox.command("compsem search words.txt - cat --top 1");
    let output = piped.stdin(File::open(sandbox.path("lines")).unwrap()).output().unwrap();
    assert_mentions(&String::from_utf8(output.stdout).unwrap(), "a kitten");

    sandbox.succeed("compsem search words.txt lines cat --index kept");
    let whole = std::fs::read(sandbox.path("kept")).unwrap();
    sandbox.write("kept", &whole[..whole.len() - 1]);
    assert_mentions(
        &sandbox.succeed("compsem search words.txt lines cat --index kept").1,
        "encoding",
    );
    assert_mentions(
        &sandbox.fail("compsem search words.txt lines cat --index lines"),
        "is not an index",
    );
    assert_mentions(
        &sandbox.fail("compsem search words.txt lines zebra"),
        "knows none of these words",
    );
    sandbox.write("empty", "\n");
    assert_mentions(&sandbox.fail("compsem search words.txt empty cat"), "no text to search");
}

#[test]
fn lookup_searches_definitions_with_filters() {
    let sandbox = sandbox_with_vectors();
    sandbox.write("wordnet/data.noun", WORDNET);
    let lookup = |arguments: &str| {
        sandbox.json(&format!("compsem lookup words.txt --definitions wordnet {arguments}"))
    };
    let words = |arguments: &str| column(&lookup(arguments)["words"], "word");
    assert_eq!(words("fluid --top 3"), json!(["valve", "flow", "tap"]));
    assert_eq!(lookup("fluid")["words"][0]["gloss"], "a device for fluid");
    assert_eq!(words("fluid --pos verb"), json!(["flow"]));
    assert_eq!(words("fluid --pattern ?A*"), json!(["valve", "tap", "cat"]));
    assert_eq!(words("sea --top 1 --phrases"), json!(["sea cow"]));
    assert_eq!(words("valve --top 1"), json!(["flow"]), "a description's own words are no answers");

    sandbox.write("test.tok", "cat a kitten\ntap a fluid\nwhale a big pet\n");
    let score = lookup("--test test.tok");
    assert_eq!(
        [&score["median_rank"], &score["unranked"], &score["words_ranked"]],
        [&json!(2.0), &json!(1), &json!(4)]
    );

    sandbox.write("own.csv", "word,definition\nmoggy,a cat\nocean,the sea\n");
    let own = "compsem lookup words.txt kitten --definitions own.csv";
    assert_eq!(sandbox.json(own)["words"][0]["word"], "moggy");
    assert_mentions(&sandbox.fail(&format!("{own} --pos noun")), "needs WordNet's");
}
