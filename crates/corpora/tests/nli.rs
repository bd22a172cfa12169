//! Inference files as the corpora ship them and as users save them.

use compsem_corpora::{LabelledOptions, LabelledReader};

type Pair = (String, String, String);

fn read(text: &str) -> Result<(Vec<Pair>, usize), String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pairs.txt");
    std::fs::write(&path, text).unwrap();
    let mut reader = LabelledReader::open(&path, &LabelledOptions::default())
        .map_err(|error| error.to_string())?;
    let pairs: Result<Vec<_>, _> = reader.by_ref().collect();
    let pairs = pairs.map_err(|error| error.to_string())?.into_iter();
    let pairs = pairs.map(|pair| {
        (
            pair.label.to_lowercase(),
            pair.sentences[0].tokens.join(" "),
            pair.sentences[1].tokens.join(" "),
        )
    });
    Ok((pairs.collect(), reader.unlabelled()))
}

#[test]
fn every_form_gives_the_same_pairs() {
    let forms = [
        // The official forms: tokens come from the parses, and quotes are plain text.
        r#"{"gold_label": "-", "sentence1": "x", "sentence2": "y"}
{"annotator_labels": ["neutral"], "gold_label": "neutral", "sentence1": "unused", "sentence1_binary_parse": "( ( `` ( Hi '' ) ) ( , Bo ) )", "sentence2": "Rain.", "sentence2_binary_parse": "( Rain . )"}"#,
        "gold_label\tsentence1_binary_parse\tsentence2_binary_parse\tsentence1\tsentence2\tlabel1\tlabel2\n\
         -\tx\ty\t\"x\ty\tneutral\t\n\
         neutral\t( ( `` ( Hi '' ) ) ( , Bo ) )\t( Rain . )\tunused\tRain.\tneutral",
        "gold_label\tsentence1\tsentence2\n-\tx\ty\nneutral\t\"Hi\", Bo\tRain.\n",
        // What spreadsheets make of them.
        "gold_label\tsentence1\tsentence2\n-\tx\ty\nneutral\t\"\"\"Hi\"\", Bo\"\tRain.\n",
        "\u{feff}My pairs;;\r\n\r\nPremise;Hypothesis;Gold Label\r\nx;y;-\r\n;;\r\n\"\"\"Hi\"\", Bo\"; Rain. ;NEUTRAL\r\n",
        "id,sentence1,sentence2,label\n1,x,y,-\n2,\"\"\"Hi\"\",\nBo\",Rain.,neutral\n",
    ];
    let expected =
        (vec![("neutral".to_owned(), "`` Hi '' , Bo".to_owned(), "Rain .".to_owned())], 1);
    for form in forms {
        assert_eq!(read(form).as_ref(), Ok(&expected), "{form}");
    }
}

#[test]
fn bad_input_names_its_line_and_cause() {
    let cases = [
        ("", "pairs.txt: the file is empty"),
        ("label,premise,premise,hypothesis\n", "two fields are named `premise`"),
        ("label,premise,hypothesis\nneutral,a\n", ":2: this row has 2 cells"),
        ("label,premise,hypothesis\nneutral,a,b,c\n", ":2: this row has 4 cells"),
        ("label,premise,hypothesis\nneutral,\"a,b\nneutral,c,d\n", ":2: a quoted cell"),
        ("label,premise,hypothesis\nneutral,\"a,b\nneutral,\"c\",d\n", ":2: a quoted cell"),
        (
            "label,premise,hypothesis,sentence2_binary_parse\nneutral,a,b,( b\n",
            ":2: the second sentence's parse",
        ),
        ("\n{\"label\": \"neutral\", \"prem", ":2: expected one JSON object"),
    ];
    for (text, expected) in cases {
        let error = read(text).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
