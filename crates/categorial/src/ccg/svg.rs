//! Derivations drawn as in the literature: words on top, and a line under each span that combines.

use std::fmt::Write;

use compsem_corpora::drawing::{Svg, escaped};
use unicode_width::UnicodeWidthStr;

use super::derivation::{Derivation, Step};

/// A monospaced letter's width, and the height of a row.
const LETTER: usize = 9;
const ROW: usize = 24;
/// The gap between two spans, in letters. It leaves room for a rule's name.
const GAP: usize = 4;

/// One picture with the derivations under one another.
pub fn draw(derivations: &[Derivation]) -> String {
    let mut body = String::new();
    let mut rows = 0;
    for derivation in derivations {
        rows = place(derivation, [1, width(derivation)], rows + 1, &mut body) + 1;
    }
    let width = LETTER * (derivations.iter().map(width).max().unwrap_or(0) + 1 + GAP);
    let mut picture = Svg::new(width as f32, (rows * ROW) as f32);
    picture.add(format!("\n<g font-family=\"monospace\" font-size=\"15\">\n{body}</g>"));
    format!("{picture}\n")
}

/// The width in monospaced columns, where a Chinese letter takes two and an accent none.
fn width(derivation: &Derivation) -> usize {
    let content = match &derivation.step {
        Step::Word(word) => word.width(),
        Step::Rule(_, children) => {
            children.iter().map(|child| width(child) + GAP).sum::<usize>() - GAP
        }
    };
    content.max(derivation.label().width())
}

/// Draws a derivation whose words go in row `top`. Returns the row of its category.
fn place(
    derivation: &Derivation,
    [left, room]: [usize; 2],
    top: usize,
    body: &mut String,
) -> usize {
    let (start, end) = (left * LETTER, (left + room) * LETTER);
    let (row, rule) = match &derivation.step {
        Step::Word(word) => {
            text(body, [(start + end) / 2, top * ROW], " font-weight=\"bold\"", word);
            (top + 1, String::new())
        }
        Step::Rule(rule, children) => {
            let first = if children.len() == 1 { room } else { width(&children[0]) };
            let spans = [[left, first], [left + first + GAP, room.saturating_sub(first + GAP)]];
            let rows =
                children.iter().zip(spans).map(|(child, span)| place(child, span, top, body));
            (rows.max().unwrap_or(top) + 1, rule.to_string())
        }
    };
    let line = row * ROW - 17;
    let _ = writeln!(body, "<path d=\"M{start} {line}H{end}\" stroke=\"black\"/>");
    if !rule.is_empty() {
        text(body, [end + 2, line + 4], " font-size=\"12\" text-anchor=\"start\"", &rule);
    }
    text(body, [(start + end) / 2, row * ROW], "", &derivation.label());
    row
}

fn text(body: &mut String, [x, y]: [usize; 2], style: &str, content: &str) {
    let _ = writeln!(body, "<text x=\"{x}\" y=\"{y}\"{style}>{}</text>", escaped(content));
}
