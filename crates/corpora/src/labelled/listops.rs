//! ListOps files: on each line the answer, and the expression with its parse in round brackets.

use compsem_files::{Error, Header, Lines, excerpt};

use super::{Labelled, Source};
use crate::{Columns, Sentence, Tokeniser};

pub(super) struct ListOpsFile(pub(super) Lines);

/// The answer and the expression. Long Range Arena's copy has them the other way round.
fn answer_and_expression(line: &str) -> Option<[String; 2]> {
    Header::cuts(line).find_map(|mut cells| {
        cells.retain(|cell| !cell.is_empty());
        let mut cells: [String; 2] = cells.try_into().ok()?;
        let answer = cells.iter().position(|cell| is_digit(cell))?;
        cells.swap(0, answer);
        Some(cells)
    })
}

fn is_digit(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0'..=b'9'])
}

fn is_header(line: &str) -> bool {
    line.trim().eq_ignore_ascii_case("source\ttarget")
}

/// Whether a file's first line is ListOps. A lone digit is an expression only where data is expected.
pub(crate) fn is_listops(line: &str, columns: &Columns, is_data: bool) -> bool {
    let Some([_, expression]) = answer_and_expression(line) else {
        // A user's own table may have the same header as Long Range Arena's.
        return is_header(line) && !columns.names_text("source") && !columns.names_text("target");
    };
    let expression = expression.to_ascii_uppercase();
    let operator = expression.trim_start_matches(['(', ' ', '\u{a0}']);
    let has_operator =
        ["[MAX", "[MIN", "[MED", "[SM"].iter().any(|name| operator.starts_with(name));
    has_operator || (is_data && is_digit(&expression))
}

fn example(line: &str, number: usize) -> Result<Labelled, String> {
    let [answer, text] = answer_and_expression(line).ok_or_else(|| {
        format!("expected a digit, a tab and an expression, not `{}`", excerpt(line))
    })?;
    let text = text.to_ascii_uppercase().replace('\u{a0}', " ");
    let expression = if text.starts_with('[') {
        Sentence::from_tokens(Tokeniser::Spaces.cut(&text))
    } else {
        let expression = Sentence::from_brackets(&text);
        expression.map_err(|error| format!("the expression is not a tree: {error}"))?
    };
    let is_known = |token: &str| token.starts_with('[') || token == "]" || is_digit(token);
    match expression.tokens.iter().find(|token| !is_known(token)) {
        Some(token) => Err(format!("`{}` is no operator, digit or bracket", excerpt(token))),
        None => Ok(Labelled::single(expression, &answer, number)),
    }
}

impl Source for ListOpsFile {
    fn read(&mut self) -> Result<Option<Labelled>, Error> {
        let lines = &mut self.0;
        while lines.advance()? {
            if !is_header(lines.text()) {
                let example = example(lines.text(), lines.number());
                return example.map(Some).map_err(|problem| lines.error(problem));
            }
        }
        Ok(None)
    }

    fn labels(&self) -> Vec<String> {
        (0..10).map(|digit| digit.to_string()).collect()
    }
}
