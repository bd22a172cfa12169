//! CoNLL-U as rows of sentences, where labels or heads are missing.

use compsem_corpora::{LabelledOptions, LabelledReader};

/// Each row as its line, label and sentences, up to the first error.
fn rows_without_labels(text: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.conllu");
    std::fs::write(&path, text).unwrap();
    let options = LabelledOptions { text_only: true, ..LabelledOptions::default() };
    let mut rows = Vec::new();
    for row in LabelledReader::open(&path, &options).unwrap() {
        let Ok(row) = row else { return [rows, vec!["error".to_owned()]].concat() };
        let sentences: Vec<_> =
            row.sentences.iter().map(|sentence| sentence.tokens.join(" ")).collect();
        rows.push(format!("{} {}: {}", row.line, row.label, sentences.join(" + ")));
    }
    rows
}

fn sentence(word: &str) -> String {
    format!("1\t{word}\t_\t_\t_\t_\t0\troot\t_\t_\n\n")
}

#[test]
fn an_unlabelled_sentence_is_a_row_and_a_labelled_pair_stays_a_pair() {
    let [a, b] = ["a", "b"].map(sentence);
    assert_eq!(rows_without_labels(&format!("# sent_id = 1\n{a}{b}")), ["1 : a", "4 : b"]);
    assert_eq!(rows_without_labels(&format!("# label = x\n{a}{b}{a}")), ["1 x: a + b", "6 : a"]);
}

#[test]
fn the_row_before_a_bad_one_is_given() {
    let good = sentence("a");
    let text = format!("# label = x\n{good}# label = y\n1\tshort\n");
    assert_eq!(rows_without_labels(&text), ["1 x: a", "error"]);
}
