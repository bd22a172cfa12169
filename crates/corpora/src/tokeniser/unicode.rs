//! Text in any language: the Treebank's rules where they apply, and Unicode's word boundaries
//! (UAX #29) for the words that they know nothing of.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::char::{canonical_combining_class, is_combining_mark};
use unicode_normalization::{UnicodeNormalization, is_nfc};
use unicode_segmentation::UnicodeSegmentation;

use super::treebank;

const INVISIBLE: &str = r"\p{Default_Ignorable_Code_Point}";
/// Latin, Greek and Cyrillic are spaced and punctuated as English is, and English text holds all three.
const OTHER_LETTER: &str =
    r"[[\p{L}\p{Nl}]--[\p{Latin}\p{Greek}\p{Cyrillic}\p{Common}\p{Default_Ignorable_Code_Point}]]";
const EMOJI: &str = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]";
const KEYCAP: char = '\u{20e3}';
const EMOJI_STYLE: char = '\u{fe0f}';
/// Invisible letters that name a region's flag.
const FLAG_TAGS: &str = r"\x{e0020}-\x{e007f}";
const ZERO_WIDTH_SPACE: char = '\u{200b}';
const NON_JOINER: char = '\u{200c}';
const JOINER: char = '\u{200d}';
/// The combining class of the mark that silences a consonant's vowel in the Indian scripts.
const VIRAMA: u8 = 9;

/// Finds what the Treebank's rules would cut wrongly. `l·l` is Catalan's double letter.
static BEYOND_TREEBANK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!("{OTHER_LETTER}|{EMOJI}|{KEYCAP}|l·l|L·L")).expect("the pattern is valid")
});

/// Finds an invisible character. Where one is part of a word's or an emoji's spelling, it is in `kept`.
static INVISIBLES: LazyLock<Regex> = LazyLock::new(|| {
    let spellings = [
        format!(r"{OTHER_LETTER}[\p{{M}}--{INVISIBLE}]*[{NON_JOINER}{JOINER}]"),
        format!("{EMOJI}[{EMOJI_STYLE}{JOINER}{FLAG_TAGS}]+"),
        format!("{EMOJI_STYLE}{KEYCAP}"),
    ];
    Regex::new(&format!("(?<kept>{})|{INVISIBLE}", spellings.join("|")))
        .expect("the pattern is valid")
});

/// `text` in NFC.
pub(super) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect() }
}

pub(super) fn tokenise(text: &str) -> Vec<String> {
    let cleaned = cleaned(text);
    let text = cleaned.trim();
    let mut tokens = Vec::new();
    let mut done = 0;
    if !text.is_ascii() && BEYOND_TREEBANK.is_match(text) {
        for (start, word) in text.split_word_bound_indices() {
            if BEYOND_TREEBANK.is_match(word) {
                push_by_treebank(text, done..start, &mut tokens);
                // Unicode attaches a stray skin tone to the space before it.
                let parts = word.split_whitespace();
                tokens.extend(parts.map(|part| without_last_joiner(part).to_owned()));
                done = start + word.len();
            }
        }
    }
    push_by_treebank(text, done..text.len(), &mut tokens);
    treebank::add_full_stop(&mut tokens);
    tokens
}

/// `text` in NFC, with one kind of apostrophe, and without the invisible characters that spell nothing.
fn cleaned(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let text = text.replace('’', "'").replace(ZERO_WIDTH_SPACE, " ");
    composed(&INVISIBLES.replace_all(&text, "$kept")).into_owned().into()
}

/// A joiner that ends a word joins nothing, but after a virama it chooses the letter's form.
fn without_last_joiner(word: &str) -> &str {
    let bare = word.trim_end_matches([NON_JOINER, JOINER]);
    if bare.ends_with(|last| canonical_combining_class(last) == VIRAMA) { word } else { bare }
}

/// Cuts one stretch of `text` by the Treebank's rules. Where they would take an apostrophe within a
/// word for an opening quote, as in `qu'il`, the word stays whole.
fn push_by_treebank(text: &str, stretch: Range<usize>, tokens: &mut Vec<String>) {
    let onwards = &text[stretch.start..];
    let stretch = &text[stretch];
    let mut spans = treebank::spans(stretch).peekable();
    while let Some(mut span) = spans.next() {
        while spans.next_if(|next| is_inner_apostrophe(stretch, next)).is_some() {
            span.end = spans.next().expect("a letter follows the apostrophe").end;
        }
        let word = &stretch[span.clone()];
        if !word.starts_with(char::is_control) {
            treebank::push(word, &onwards[span.end..], tokens);
        }
    }
}

fn is_inner_apostrophe(text: &str, span: &Range<usize>) -> bool {
    let ends_word = |last: char| last.is_alphanumeric() || is_combining_mark(last);
    &text[span.clone()] == "'"
        && text[..span.start].ends_with(ends_word)
        && text[span.end..].starts_with(char::is_alphabetic)
}
