//! Named fields from tables and JSON.

use compsem_files::{ColumnNames, Error, Field, Records};

use crate::lines_of;

/// Each record as `line text/label`, blank ones included.
fn shown(records: Result<Records, Error>) -> Result<Vec<String>, String> {
    let mut records = records.map_err(|error| error.to_string())?;
    let mut found = Vec::new();
    while let Some(record) = records.read_any().map_err(|error| error.to_string())? {
        found.push(format!("{} {}", record.line, record.values.join("/")));
    }
    Ok(found)
}

fn fields() -> Vec<Field> {
    vec![Field::required(&["text"]), Field::optional(&["label"])]
}

fn table(name: &str, text: &str) -> Result<Vec<String>, String> {
    shown(Records::of_table(lines_of(name, text), fields(), ColumnNames::Header))
}

fn json(text: &str) -> Result<Vec<String>, String> {
    shown(Records::of_json(lines_of("a", text), fields()))
}

#[track_caller]
fn assert_refused(result: Result<Vec<String>, String>, expected: &str) {
    let error = result.unwrap_err();
    assert!(error.contains(expected), "no `{expected}` in: {error}");
}

#[test]
fn an_empty_row_keeps_its_place() {
    assert_eq!(
        table("a.csv", "text\r\nsun\r\n\r\nrain\r\n").unwrap(),
        ["2 sun/", "3 /", "4 rain/"]
    );
    assert_eq!(
        table("a.csv", "text,label\nsun,a\n,\n\nrain,b\n").unwrap(),
        ["2 sun/a", "3 /", "5 rain/b"]
    );
    assert_eq!(table("a.tsv", "text\tlabel\n\t\nrain\tb\n").unwrap(), ["2 /", "3 rain/b"]);
    assert_eq!(
        table("a.csv", "text\ntext\n").unwrap(),
        ["2 text/"],
        "one column repeats no header"
    );
}

#[test]
fn stray_quotes_swallow_no_rows() {
    let two = "label,text\na,\"Jaws is long\nb,slow\na,\"Up is short\n";
    assert_refused(table("a.csv", two), "a.csv:2: a quoted cell starts here, and text follows");
    assert_refused(
        table("a.csv", "label,text\na,ok\na,\"Jaws\nb,slow\n"),
        "a.csv:3: a quoted cell starts here and is not closed",
    );
    let tabs = "label\ttext\na\t\"Jaws is long\nb\tslow\na\tsize 12\"\n";
    assert_eq!(table("a.tsv", tabs).unwrap(), ["2 \"Jaws is long/a", "3 slow/b", "4 size 12\"/a"]);
    assert_eq!(table("a.csv", "text,label\nsize 12\",a\n").unwrap(), ["2 size 12\"/a"]);
}

#[test]
fn a_cell_is_unquoted_alike_between_commas_and_tabs() {
    let expected = ["2 warm, dry/a", "3 two  lines/b", "6 a \"fine\" day/a"];
    let text = "text|label\n\"warm, dry\"|a\n\"two\n\nlines\"|b\n\"a \"\"fine\"\" day\"|a\n";
    for separator in [",", ";", "\t", "|"] {
        assert_eq!(table("a", &text.replace('|', separator)).unwrap(), expected, "{separator}");
    }
    assert_eq!(
        table("a", "text\tlabel\n\"Hi\" and \"bye\"\ta\n").unwrap(),
        ["2 \"Hi\" and \"bye\"/a"]
    );
}

#[test]
fn a_title_is_narrower_than_its_header() {
    assert_eq!(table("a.csv", "Weather,\n\nText,LABEL\nsun,a\n").unwrap(), ["4 sun/a"]);
    assert_refused(table("a.csv", "sun\nrain\nText\nsnow\n"), "a.csv:1: there is no header");
    assert_refused(table("a.csv", "sun,a\ntext,label\nrain,b\n"), "a.csv:1: there is no header");
    let entities = "\"1\",\"Sun\"\n\"2\",\"a &lt;b&gt;wet&lt;/b&gt; day\"\n";
    assert_refused(table("a.csv", entities), "a.csv:1: there is no header, or it has other names");
}

#[test]
fn a_table_without_a_header_has_numbered_columns() {
    let numbered = |name, text| {
        let fields = vec![Field::required(&["2"]), Field::required(&["1"])];
        shown(Records::of_table(lines_of(name, text), fields, ColumnNames::Numbers))
    };
    for text in ["2.5,\"warm, dry\"\n1,wet\n", "2.5;warm, dry\n1;wet\n", "2.5\twarm, dry\n1\twet\n"]
    {
        assert_eq!(numbered("a.csv", text).unwrap(), ["1 warm, dry/2.5", "2 wet/1"], "{text}");
    }
    assert_eq!(numbered("a.csv", "2,5;dry\n1,5;wet\n").unwrap(), ["1 dry/2,5", "2 wet/1,5"]);
    assert_refused(
        numbered("a.csv", "1,dry\n2,wet\n3,wet,cold\n"),
        "a.csv:3: this row has 3 cells, but the first row has 2",
    );
}

#[test]
fn json_comes_as_lines_or_as_one_array() {
    let lines = "{\"text\": \"sun\", \"label\": [\"a\"]}\n\n{\"Text\": \"rain\", \"label\": 2}\n";
    let array =
        "[{\"text\": \"sun\",\n \"label\": \"a\"},\n {\"text\": \"rain\", \"label\": 2}\n]\n";
    for text in [lines, array] {
        assert_eq!(json(text).unwrap(), ["1 sun/a", "3 rain/2"]);
    }
    assert_eq!(json("[\"sun\", \"\"]").unwrap(), ["1 sun/", "1 /"]);
    assert_eq!(json("[ ]").unwrap(), [""; 0]);
    for (text, expected) in [
        (
            "{\"text\": \"a\"}\n{\"text\": \"a\", \"stars\": NaN}",
            "a:2: expected one JSON object on each line: JSON has no `NaN`",
        ),
        (
            "[\n{\"text\": \"a\",\n\"stars\": -Infinity}]",
            "a:3: this is not valid JSON: JSON has no `Infinity`",
        ),
        ("{\"text\": \"cut \\ud83d\"}", "half of a character"),
        ("{\"text\": \"a\", \"label\": [\"x\", \"y\"]}", "a list of 2"),
        ("[{\"text\": \"a\"}\n{\"text\": \"b\"}]", "a:2: expected `,` or `]`"),
        ("[{\"text\": \"a\"},", "not closed"),
        ("[{\"text\": \"a\"}", "not closed"),
        ("[{\"text\": \"a\"}] [", "text follows"),
    ] {
        assert_refused(json(text), expected);
    }
}

#[test]
fn joined_files_lose_their_repeated_header_even_after_a_byte_order_mark() {
    for file in ["text,label\nsun,a\n", "\"text\",\"label\"\nsun,a\n", "text\tlabel\nsun\ta\n"] {
        let joined = format!("\u{feff}{file}").repeat(2);
        assert_eq!(table("a", &joined).unwrap(), ["2 sun/a", "4 sun/a"], "{file}");
    }
}
