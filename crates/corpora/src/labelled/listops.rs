//! ListOps files: on each line the answer, and the expression with its parse in round brackets.

use compsem_files::{Error, Lines, excerpt};

use super::{Labelled, Source};
use crate::Sentence;

pub(super) struct ListOpsFile(pub(super) Lines);

/// The answer and the expression. Long Range Arena's copy has them the other way round.
fn cells(line: &str) -> Option<[&str; 2]> {
    let cells = line.split(['\t', ',', ';']).map(|cell| cell.trim().trim_matches('"'));
    let cells: Vec<&str> = cells.filter(|cell| !cell.is_empty()).collect();
    let is_digit = |cell: &str| matches!(cell.as_bytes(), [b'0'..=b'9']);
    match cells[..] {
        [answer, expression] | [expression, answer] if is_digit(answer) => {
            Some([answer, expression])
        }
        _ => None,
    }
}

fn is_header(line: &str) -> bool {
    line.trim().eq_ignore_ascii_case("source\ttarget")
}

/// Whether a file's first line is ListOps. A lone digit is an expression only where data is expected.
pub(crate) fn is_listops(line: &str, is_data: bool) -> bool {
    let Some([_, expression]) = cells(line) else { return is_header(line) };
    let expression = expression.to_ascii_uppercase();
    let operator = expression.trim_start_matches(['(', ' ', '\u{a0}']);
    let has_operator =
        ["[MAX", "[MIN", "[MED", "[SM"].iter().any(|name| operator.starts_with(name));
    has_operator || (is_data && matches!(expression.as_bytes(), [b'0'..=b'9']))
}

impl Source for ListOpsFile {
    fn read(&mut self) -> Result<Option<Labelled>, Error> {
        let lines = &mut self.0;
        while lines.advance()? {
            if is_header(lines.text()) {
                continue;
            }
            let Some([answer, text]) = cells(lines.text()) else {
                let line = excerpt(lines.text());
                return Err(
                    lines.error(format!("expected a digit, a tab and an expression, not `{line}`"))
                );
            };
            let text = text.to_ascii_uppercase().replace('\u{a0}', " ");
            let expression = if text.starts_with('[') {
                Sentence::from_tokens(text.split_ascii_whitespace().map(str::to_owned).collect())
            } else {
                Sentence::from_brackets(&text).map_err(|error| {
                    lines.error(format!("the expression is not a tree: {error}"))
                })?
            };
            let is_known = |token: &&String| {
                token.starts_with('[') || matches!(token.as_bytes(), [b'0'..=b'9' | b']'])
            };
            if let Some(token) = expression.tokens.iter().find(|token| !is_known(token)) {
                return Err(
                    lines.error(format!("`{}` is no operator, digit or bracket", excerpt(token)))
                );
            }
            let (label, line) = (answer.to_owned(), lines.number());
            return Ok(Some(Labelled { sentences: vec![expression], label, line }));
        }
        Ok(None)
    }

    fn labels(&self) -> Vec<String> {
        (0..10).map(|digit| digit.to_string()).collect()
    }
}
