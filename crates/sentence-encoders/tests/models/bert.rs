//! Against a tiny random BERT, and what `transformers_oracle.py fixture` recorded of it.

use std::fs;
use std::path::{Path, PathBuf};

use compsem_sentence_encoders::bert::{Bert, Head};
use compsem_tensor::Tensor;
use serde::Deserialize;

use crate::assert_close;
use crate::checkpoints::Model;

#[derive(Deserialize)]
struct Case {
    text: Vec<String>,
    pieces: Vec<String>,
    states: Vec<f32>,
    attention: Vec<f32>,
}

pub(crate) fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/tiny-bert")
}

fn tiny() -> Bert {
    Model::tiny().load()
}

#[test]
fn pieces_states_and_attention_agree_with_transformers() {
    let bert = tiny();
    let lines = fs::read_to_string(folder().join("expected.jsonl")).unwrap();
    let mut texts = Vec::new();
    let mut means = Vec::new();
    for case in lines.lines().map(|line| serde_json::from_str::<Case>(line).unwrap()) {
        let pieces = bert.pieces(&case.text[0], case.text.get(1).map(String::as_str)).unwrap();
        assert_eq!(pieces.names(), case.pieces);
        let trace = bert.trace(&pieces).unwrap();
        let states = Tensor::from_slice(&case.states).view([-1, 6]);
        assert_close(&trace.states.get(-1), &states);
        assert_close(
            &trace.attention.select(2, -1).flatten(0, -1),
            &Tensor::from_slice(&case.attention),
        );
        texts.push(pieces);
        means.push(states.mean_dim(0, false, None));
    }
    assert_eq!(texts.len(), 10);
    assert_close(
        &Tensor::from_slice(&bert.encode(&texts).unwrap().concat()),
        &Tensor::cat(&means, 0),
    );
}

#[test]
fn a_head_that_is_off_attends_evenly_and_changes_only_what_lies_above_it() {
    let whole = tiny();
    let mut bert = tiny();
    bert.switch_off(&"1.2".parse().unwrap()).unwrap();
    let pieces = bert.pieces("the cat", None).unwrap();
    let trace = bert.trace(&pieces).unwrap();
    assert_eq!(trace.map(Head { layer: 0, head: 1 }), [0.25; 16]);
    let cosines = trace.similarities(&whole.trace(&pieces).unwrap()).unwrap();
    assert_eq!(
        Vec::from_iter(cosines.iter().map(|&cosine| cosine > 0.999_999)),
        [true, false, false, false]
    );
    let batch = [bert.pieces("the cat sat on the mat", None).unwrap(), pieces];
    assert_close(
        &Tensor::from_slice(&bert.encode(&batch).unwrap()[1]),
        &trace.states.get(-1).mean_dim(0, false, None),
    );
}

#[test]
fn a_long_text_is_refused_or_cut_before_its_last_separator() {
    let bert = tiny();
    let text = "cat ".repeat(70);
    assert!(bert.pieces(&text, None).unwrap_err().to_string().contains("72 word pieces"));
    assert_eq!(bert.truncated_pieces(&text).unwrap(), bert.pieces(&text[..4 * 62], None).unwrap());
    assert_eq!(bert.truncated_pieces("cat").unwrap(), bert.pieces("cat", None).unwrap());
}

#[test]
fn a_checkpoint_that_contradicts_itself_or_is_not_bert_is_refused() {
    for (file, from, to, expected) in [
        ("config.json", r#""bert""#, r#""roberta""#, "`model_type` is \"roberta\""),
        ("config.json", r#""hidden_size": 6"#, r#""hidden_size": 600000000"#, "has shape"),
        (
            "config.json",
            r#""num_attention_heads": 2"#,
            r#""num_attention_heads": 0"#,
            "do not divide",
        ),
        (
            "config.json",
            r#""num_hidden_layers": 2"#,
            r#""num_hidden_layers": 3"#,
            "no tensor `encoder.layer.2",
        ),
        ("vocab.txt", "[SEP]", "sep", "it has no [SEP]"),
        ("vocab.txt", "cat\n", "cat\ndog\n", "more pieces than"),
    ] {
        let model = Model::tiny();
        model.replace(file, from, to);
        model.assert_refused(expected);
    }
}

#[test]
fn a_token_gets_the_mean_of_the_pieces_that_overlap_it_in_a_sentence_of_any_length() {
    let bert = tiny();
    let pieces = bert.pieces("she isn't anti", None).unwrap();
    assert_eq!(pieces.names(), ["[CLS]", "she", "is", "##n", "'", "t", "anti", "[SEP]"]);
    let states = bert.trace(&pieces).unwrap().states.get(-1);
    let means = [(1, 1), (2, 1), (3, 3), (6, 1)]
        .map(|(first, count)| states.narrow(0, first, count).mean_dim(0, false, None));
    let found =
        bert.token_states(&[&["cat"; 100], &["she", "is", "n't", "anti", "\u{200b}"]]).unwrap();
    let found = Tensor::from_slice(&found).view([105, 6]);
    assert_close(&found.narrow(0, 100, 4), &Tensor::stack(&means, 0));
    assert_close(&found.get(104), &found.get(104).zeros_like());
    // The model takes 62 pieces, so the long sentence is read in two equal halves.
    let half = bert.trace(&bert.pieces(&"cat ".repeat(50), None).unwrap()).unwrap().states.get(-1);
    assert_close(&found.narrow(0, 0, 100), &half.narrow(0, 1, 50).repeat([2, 1]));
}
