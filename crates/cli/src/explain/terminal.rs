//! An explanation as an outline: each phrase on a line, below the phrase that holds it.

use comfy_table::{CellAlignment, Table, presets};
use compsem_files::printable;
use compsem_training::{ExplainedText, Explanation};

/// A longer phrase is shown by its two ends.
const MAX_CHARACTERS: usize = 60;
/// Deeper phrases are not indented further, so that a long chain stays on the screen.
const MAX_INDENT: usize = 20;

pub(super) fn outline(Explanation { texts, .. }: &Explanation) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(["alone", "effect", "phrase"]);
    table.add_rows(texts.iter().flat_map(rows));
    table
        .column_iter_mut()
        .take(2)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.trim_fmt() + "\n"
}

fn rows(text: &ExplainedText) -> Vec<[String; 3]> {
    let children = text.tree.children();
    let mut rows = Vec::new();
    let mut open = vec![(text.phrases.len() - 1, 0)];
    while let Some((node, depth)) = open.pop() {
        let phrase = &text.phrases[node];
        let effect = phrase.effect.map(|effect| format!("{effect:+.2}")).unwrap_or_default();
        let words = "· ".repeat(depth.min(MAX_INDENT)) + &shortened(&text.words_of(phrase));
        rows.push([printable(&phrase.alone.to_string()), effect, printable(&words)]);
        if let Some(branch) = node.checked_sub(text.tree.leaves()) {
            open.extend(children[branch].iter().rev().map(|&child| (child, depth + 1)));
        }
    }
    rows
}

fn shortened(words: &str) -> String {
    let letters: Vec<char> = words.chars().collect();
    if letters.len() <= MAX_CHARACTERS {
        return words.to_owned();
    }
    let half = MAX_CHARACTERS / 2;
    let start = String::from_iter(&letters[..half]);
    let end = String::from_iter(&letters[letters.len() - half..]);
    format!("{start}…{end}")
}
