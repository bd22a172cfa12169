//! `compsem explain`.

use serde_json::{Value, json};

use crate::classifiers::{SMALL, table};
use crate::sandbox::{Sandbox, assert_mentions, snli_like};

fn with_model(flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let rows = [("good", "yes"), ("bad", "no"), ("not good", "no"), ("not bad", "yes")];
    let longer = rows.map(|(text, label)| (format!("it is {text}"), label));
    let rows = rows.into_iter().chain(longer.iter().map(|(text, label)| (text.as_str(), *label)));
    sandbox.write("t.csv", table(&Vec::from_iter(rows.map(|(text, label)| (text, label, 8)))));
    sandbox
        .succeed(&format!("compsem train --train t.csv --holdout 0 {SMALL} --out model {flags}"));
    sandbox
}

fn phrases(explanation: &Value, text: usize) -> &[Value] {
    explanation["texts"][text]["phrases"].as_array().unwrap()
}

fn assert_near(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() < 1e-4, "{found} is not {expected}");
}

#[test]
fn not_turns_a_phrase_around_whatever_its_leaves_have_seen() {
    let sandbox = with_model("--encoder right --leaf-lstm");
    sandbox.write("new.txt", "it is not good\n");
    let explanation = sandbox.json("compsem explain model new.txt");
    let find =
        |text: &str| phrases(&explanation, 0).iter().find(|phrase| phrase["text"] == text).unwrap();
    assert_eq!([&find("good")["label"], &find("not good")["label"]], ["yes", "no"]);
    assert_eq!(
        [&find("not good")["span"], &find("it is not good")["effect"]],
        [&json!([2, 4]), &Value::Null]
    );

    let probability = |text: &str| {
        sandbox.write("one.txt", text);
        sandbox.json("compsem predict model one.txt")["probabilities"]["no"].as_f64().unwrap()
    };
    assert_near(&find("is not good")["probabilities"]["no"], probability("is not good"));
    assert_near(&find("not")["effect"], probability("it is not good") - probability("it is good"));
    assert!(find("not")["effect"].as_f64().unwrap() > 0.5);
    assert_mentions(&sandbox.succeed("compsem explain model new.txt").0, "· · not good\n");
}

#[test]
fn an_encoder_with_no_tree_is_explained_by_words_and_they_stay_text() {
    let sandbox = with_model("--encoder lstm --epochs 1");
    sandbox.write("new.txt", "<script>alert(1)</script> & good\n\nbad\n");
    let explain = "compsem explain model new.txt --tokenised";
    let (lines, _) = sandbox.succeed(&format!("{explain} --json"));
    let rows: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!([phrases(&rows[0], 0).len(), phrases(&rows[2], 0).len()], [4, 1]);
    assert!(rows[1].is_null());
    let (page, _) = sandbox.succeed(&format!("{explain} --format html"));
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("src="));
    assert_eq!(page.matches("<svg").count(), 2);
}

#[test]
fn both_texts_of_a_pair_are_explained_along_their_given_trees() {
    let sandbox = Sandbox::new();
    sandbox.write("t.jsonl", snli_like(1, 10));
    sandbox.succeed(&format!(
        "compsem train --train t.jsonl --encoder supervised --epochs 1 {SMALL} --out model"
    ));
    let pair = |first: &str| {
        let row = json!({
            "sentence1": "", "sentence1_binary_parse": first,
            "sentence2": "", "sentence2_binary_parse": "( a cat )",
        });
        sandbox.write("pair.jsonl", row.to_string());
    };
    pair("( ( a ( big dog ) ) sleeps )");
    let explanation = sandbox.json("compsem explain model pair.jsonl");
    assert_eq!([phrases(&explanation, 0).len(), phrases(&explanation, 1).len()], [7, 3]);
    pair("( a ( big dog ) )");
    let alone = sandbox.json("compsem predict model pair.jsonl");
    let expected = alone["probabilities"]["neutral"].as_f64().unwrap();
    assert_near(&phrases(&explanation, 0)[5]["probabilities"]["neutral"], expected);
}
