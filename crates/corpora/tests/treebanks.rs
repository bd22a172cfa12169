//! Files of trees, in the forms that treebanks and parsers write.

use std::io::{self, Cursor, Read};

use compsem_corpora::TreeReader;
use compsem_files::{Input, Lines};

fn reader(bytes: impl Read + Send + 'static) -> TreeReader {
    TreeReader::new(Lines::new(Input::from_reader("t".as_ref(), bytes)))
}

/// Each tree as its first line and its plain brackets.
fn read(text: &str) -> Result<Vec<String>, String> {
    let mut trees = reader(Cursor::new(text.to_owned()));
    let mut found = Vec::new();
    while let Some(sentence) = trees.next().transpose().map_err(|error| error.to_string())? {
        found.push(format!(
            "{}: {}",
            trees.line(),
            sentence.tree.unwrap().to_brackets(&sentence.tokens)
        ));
    }
    Ok(found)
}

#[test]
fn a_tree_ends_where_its_brackets_balance() {
    for text in [
        "(S (NP (D a) (N dog)) (V ran))",
        "(S\n(NP (D a)\n(N dog))\n(V ran)\n)\n",
        "(\n(S (NP (D\na) (N dog))\n\n\t(V ran))\r\n)",
        "((S(NP(D a)(N dog))(V ran)))",
        "(S (NP a\ndog)\nran)",
        "( ( a\ndog )\nran )",
    ] {
        assert_eq!(read(text).unwrap(), ["1: ( ( a dog ) ran )"], "{text}");
    }
}

#[test]
fn trees_may_share_a_line_and_follow_a_banner() {
    let text = "*x*x*x*x*x*\n*x*  Notice (C)  *x*\n\n# id 1\n(S a b) (S c\nd)(S e f)\n\nalone\n";
    assert_eq!(read(text).unwrap(), ["5: ( a b )", "5: ( c d )", "6: ( e f )", "8: alone"]);
}

#[test]
fn a_backslash_escapes_a_bracket_unless_the_tree_needs_that_bracket() {
    assert_eq!(read(r"(S (E ;\)) (N f\(x\)))").unwrap(), ["1: ( ;-RRB- f-LRB-x-RRB- )"]);
    assert_eq!(read("(S (E ;\\))\n  (N x))").unwrap(), ["1: ( ;-RRB- x )"]);
    let literal = "(S (N a)\n  (SYM \\))\n(S (SYM \\) (N b))";
    assert_eq!(read(literal).unwrap(), [r"1: ( a \ )", r"3: ( \ b )"]);
}

#[test]
fn what_is_no_tree_is_refused_at_its_first_line() {
    for (text, problem) in [
        ("(())", "it has no words"),
        ("( () )", "it has no words"),
        ("(ROOT ())", "it has no words"),
        ("( (S (-NONE- *)) )", "it has no words"),
        ("(TOP)", "the node `(TOP)` has no words"),
        ("(S (N dog(s))\n (V ran))", "the node `(s)` has no words"),
        ("(S (N dogs)\n (V ran)\n(S (N c))", "its brackets do not balance"),
        ("(S (N dogs)))", "its brackets do not balance"),
        ("(S (N dogs)) ran", "no pair of brackets covers"),
        ("( a b ) ( c d )", "no pair of brackets covers"),
    ] {
        let error = read(&format!("(S (N a))\n{text}\n")).unwrap_err();
        assert!(error.starts_with("t:2: ") && error.contains(problem), "{error}");
    }
    let endless = "(S (N a)\n".to_owned() + &"(S (N a) (N b))\n".repeat(70_000);
    assert!(read(&endless).unwrap_err().starts_with("t:1: this tree's brackets do not balance"));
}

/// A stream on which nothing more has arrived.
struct Silence;

impl Read for Silence {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        panic!("the reader waited for more");
    }
}

#[test]
fn a_tree_is_given_without_waiting_for_the_next() {
    for text in ["(S (N a)\n (V b))\n", "( a b )\n", "a\n"] {
        assert!(reader(Cursor::new(text).chain(Silence)).next().unwrap().is_ok());
    }
}
