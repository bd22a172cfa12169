//! The files of each task, as users save them.

use compsem_corpora::{Columns, Labelled, LabelledOptions, LabelledReader};

fn read_with(name: &str, text: &str, options: LabelledOptions) -> Result<Vec<Labelled>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    LabelledReader::open(&folder.path().join(name), &options)
        .and_then(Iterator::collect)
        .map_err(|error| error.to_string())
}

fn read(name: &str, text: &str) -> Result<Vec<Labelled>, String> {
    read_with(name, text, LabelledOptions::default())
}

/// Each example's label and first tree.
fn shown(examples: Result<Vec<Labelled>, String>) -> Vec<String> {
    let show = |Labelled { sentences, label, .. }| {
        format!(
            "{label}: {}",
            sentences[0].tree.as_ref().unwrap().to_brackets(&sentences[0].tokens)
        )
    };
    examples.unwrap().into_iter().map(show).collect()
}

#[test]
fn listops_brackets_are_the_tree_and_never_tokens() {
    let expected = ["3: ( ( ( [MAX 2 ) 3 ) ] )", "7: 7"];
    for text in [
        "3\t( ( ( [MAX 2 ) 3 ) ] )\n7\t7\n",
        "\u{feff}\"3\",\"( ( ( [max 2 ) 3 ) ] )\"\r\n\r\n7,7",
        "Source\tTarget\n( ( ( [MAX 2 ) 3 ) ] )\t3\n7\t7\n",
    ] {
        assert_eq!(shown(read("a", text)), expected);
    }
    assert_eq!(read("a", "3\t[MAX 2 3 ]").unwrap()[0].sentences[0].tokens, ["[MAX", "2", "3", "]"]);
    assert!(read("a", "7\t7\n12\t( 1 2 )").unwrap_err().contains("a:2: expected a digit"));
    assert!(read("a", "7\t7\n1\t( 1 2").unwrap_err().contains("a:2: the expression is not a tree"));
}

#[test]
fn sentiment_comes_as_sentences_or_phrases_in_five_classes_or_two() {
    let text = "(4 (2 a) (3 (3 fine) (2 film)))\n(2 (2 a) (1 dull))\n";
    let with = |binary_sentiment, phrases| {
        let options = LabelledOptions { binary_sentiment, phrases, ..LabelledOptions::default() };
        shown(read_with("a", text, options))
    };
    assert_eq!(with(false, false), ["very positive: ( a ( fine film ) )", "neutral: ( a dull )"]);
    assert_eq!(with(true, false), ["positive: ( a ( fine film ) )"]);
    assert_eq!(
        with(true, true),
        [
            "positive: ( a ( fine film ) )",
            "positive: ( fine film )",
            "positive: fine",
            "negative: dull"
        ]
    );
    assert_eq!(with(false, true).len(), 7, "`a` comes once");
    assert!(read("a", "(2 a)\n(2 (5 b) (1 c))").unwrap_err().contains("a:2: a rating is `5`"));
    assert!(read("a", "(2 (2 a)\n(2 b)").unwrap_err().contains("a:1: `(2 (2 a)` is not a tree"));
}

#[test]
fn snli_gives_the_parsers_own_tree_when_asked() {
    let text = "label\tsentence1\tsentence2\tsentence1_binary_parse\tsentence1_parse\n\
                neutral\ta big cat\tx\t( a ( big cat ) )\t(ROOT (NP (DT a) (JJ big) (NN cat)))\n";
    let options = LabelledOptions { full_parses: true, ..LabelledOptions::default() };
    assert_eq!(shown(read_with("a", text, options)), ["neutral: ( a big cat )"]);
    assert_eq!(shown(read("a", text)), ["neutral: ( a ( big cat ) )"]);
}

#[test]
fn conllu_gives_heads_and_pairs() {
    let word =
        |id: &str, form: &str, head: &str| format!("{id}\t{form}\t_\t_\t_\t_\t{head}\t_\t_\t_\n");
    let first = [
        word("1-2", "it's", "_"),
        word("1", "it", "2"),
        word("2", "'s", "0"),
        word("2.1", "x", "_"),
    ]
    .concat();
    let second = word("1", "no", "0");
    let text = format!("# sent_id = 1\n# Label = yes\n{first}\n{second}\n# label = no\n{second}");
    let examples = read("a.conllu", &text).unwrap();
    let shapes: Vec<_> = examples
        .iter()
        .map(|example| (&*example.label, example.sentences.len(), example.line))
        .collect();
    assert_eq!(shapes, [("yes", 2, 1), ("no", 1, 10)]);
    assert_eq!(examples[0].sentences[0].tokens, ["it", "'s"]);
    assert_eq!(examples[0].sentences[0].dependencies.as_ref().unwrap().heads(), [Some(1), None]);

    let error = |text: String| read("a.conllu", &text).unwrap_err();
    assert!(error(second.clone()).contains("a.conllu:1: this sentence begins an example"));
    assert!(
        error(format!("# label = a\n{}", word("1", "x", "1")))
            .contains("a.conllu:1: this sentence is not a tree")
    );
    let error = error(format!("# label = a\n{}", word("1", "x", "root")));
    assert!(error.contains("a.conllu:2: expected the number of this word's head, not `root`"));
    let headless = read("a.conllu", &format!("# label = a\n{}", word("1", "x", "_"))).unwrap();
    assert_eq!(headless[0].sentences[0].dependencies, None);
}

#[test]
fn a_table_with_the_header_of_listops_is_read_by_its_named_columns() {
    let columns = Columns { text: Some("source".to_owned()), ..Columns::default() };
    let options = LabelledOptions { columns, ..LabelledOptions::default() };
    let examples = read_with("a.tsv", "source\ttarget\na cat\tcalm\n", options).unwrap();
    assert_eq!(examples[0].sentences[0].tokens, ["a", "cat"]);
    assert_eq!(examples[0].label, "calm");
}

#[test]
fn a_second_sentence_is_kept_though_the_first_object_has_none() {
    let text = r#"{"text": "a", "label": "x"}
{"text": "b", "text_pair": "c", "label": "y"}"#;
    let examples = read("a.jsonl", text).unwrap();
    assert_eq!(examples.iter().map(|example| example.sentences.len()).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn a_file_named_json_is_refused_as_json_and_not_as_a_table() {
    let error = read("a.jsonl", "// reviews\n{\"text\": \"a\", \"label\": \"x\"}").unwrap_err();
    assert!(error.contains("a.jsonl:1: expected one JSON object"), "{error}");
}
