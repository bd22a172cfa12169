//! Penn Treebank tokenisation, as the Stanford parser applied it to SNLI and MultiNLI.
//!
//! Saved models depend on these rules, so what they give must never change.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Abbreviations that keep their full stop and never end a sentence.
const TITLES: &str =
    "Mrs?|Ms|Drs?|Prof|Sen|Rep|Gov|Gen|Lt|Col|Sgt|Capt|Rev|St|Mt|Ft|Ave|vs|Vs|cf|e\\.g|i\\.e";
/// Abbreviations that keep their full stop and may end a sentence.
const ABBREVIATIONS: &str =
    "Jr|Sr|Inc|Co|Corp|Ltd|Bros|Blvd|Rd|Dept|etc|al|Ph\\.D|Jan|Feb|Aug|Sept?|Oct|Nov|Dec";

/// One alternative for each kind of token. The first that matches wins.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let letters = r"[\p{L}\p{M}\p{N}]+";
    let kinds = [
        r#"(?:https?://|www\.)[^\s"<>()]*[^\s"<>().,;:!?']"#,
        &format!(r"\b(?:{TITLES}|{ABBREVIATIONS})\."),
        &format!(r"\p{{L}}(?:\.\p{{L}})+(?:\.(?:-{letters})*|\b)"),
        // An initial, with the space that shows that more follows.
        r"\p{Lu}\. ",
        r"\p{Lu}+&\p{Lu}+\b",
        &format!(r"\d+(?:[.,:]\d+)+(?:-{letters})*"),
        r"-(?:LRB|RRB|LSB|RSB|LCB|RCB)-",
        r"(?i:n't|'n'|'(?:s|m|d|re|ve|ll|em|til|cause|[2-9]0s))(?:\b|$)",
        r"(?i:'n')",
        r"(?i:o'clock|ma'am|[odl]'\p{L}{3,})",
        &format!(r"{letters}(?:[-_/]{letters})*(?:[.!?]\p{{L}}{letters})*(?i:'t\b)?"),
        r"\.{3,}|-{2,}|[?!]+|``|''|\S",
    ];
    Regex::new(&kinds.join("|")).expect("the pattern is valid")
});

static ENDS_SENTENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"^(?:{ABBREVIATIONS}|\p{{L}}(?:\.\p{{L}})+)\.$"))
        .expect("the pattern is valid")
});

const SOFT_HYPHEN: char = '\u{ad}';

/// Words that the Treebank writes as two, and where they divide.
const FUSED_WORDS: [(&str, usize); 6] =
    [("cannot", 3), ("gonna", 3), ("wanna", 3), ("gotta", 3), ("lemme", 3), ("gimme", 3)];

/// Splits one sentence into tokens by these rules alone, whatever its language.
pub(super) fn tokenise(text: &str) -> Vec<String> {
    let text = text.trim().replace('’', "'").replace(SOFT_HYPHEN, "");
    let mut tokens = Vec::new();
    for span in spans(&text) {
        push(&text[span.clone()], &text[span.end..], &mut tokens);
    }
    add_full_stop(&mut tokens);
    tokens
}

/// Where each word or mark lies in `text`.
pub(super) fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    TOKEN.find_iter(text).map(|found| found.range())
}

/// Adds a word or mark as the Treebank divides and spells it. `after` is the text that follows it.
pub(super) fn push(word: &str, after: &str, tokens: &mut Vec<String>) {
    let word = word.trim_end();
    match division(word) {
        Some(at) => tokens.extend([&word[..at], &word[at..]].map(str::to_owned)),
        None => tokens.push(treebank_spelling(word, after).to_owned()),
    }
}

/// Adds a full stop after a final abbreviation, since the Treebank writes the shared one twice.
pub(super) fn add_full_stop(tokens: &mut Vec<String>) {
    if tokens.last().is_some_and(|last| ENDS_SENTENCE.is_match(last)) {
        tokens.push(".".to_owned());
    }
}

/// Where a word divides, as `ca|n't` and `can|not` do.
fn division(word: &str) -> Option<usize> {
    let stem = word.len().checked_sub(3).filter(|&stem| stem > 0)?;
    if word.get(stem..)?.eq_ignore_ascii_case("n't") {
        return Some(stem);
    }
    FUSED_WORDS.iter().find(|(fused, _)| fused.eq_ignore_ascii_case(word)).map(|&(_, at)| at)
}

fn treebank_spelling<'a>(token: &'a str, after: &str) -> &'a str {
    let opens = after.starts_with(|next: char| next.is_alphanumeric() || next == '$');
    match token {
        "(" => "-LRB-",
        ")" => "-RRB-",
        "[" => "-LSB-",
        "]" => "-RSB-",
        "{" => "-LCB-",
        "}" => "-RCB-",
        "“" => "``",
        "\"" if opens => "``",
        "\"" | "”" => "''",
        "‘" => "`",
        "'" if opens => "`",
        "–" | "—" => "--",
        "…" => "...",
        dots if dots.starts_with("...") => "...",
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CASES: [(&str, &str); 9] = [
        ("A dog runs, fast.", "A dog runs , fast ."),
        ("She can't and won’t; he cannot.", "She ca n't and wo n't ; he can not ."),
        ("The girls' coach's t-shirt", "The girls ' coach 's t-shirt"),
        ("A sign says \"Stop\" (twice)!", "A sign says `` Stop '' -LRB- twice -RRB- !"),
        ("It costs $1,200.50 at 5:30, 10% off", "It costs $ 1,200.50 at 5:30 , 10 % off"),
        ("Mr. J. Li left St. Paul for the U.S.", "Mr. J. Li left St. Paul for the U.S. ."),
        ("Wait.... rock'n'roll at one o'clock", "Wait ... rock 'n' roll at one o'clock"),
        ("A café\u{a0}in red/white", "A café in red/white"),
        (" \t", ""),
    ];

    #[test]
    fn follows_the_treebank() {
        for (text, expected) in CASES {
            assert_eq!(tokenise(text).join(" "), expected);
        }
    }

    #[test]
    fn leaves_tokenised_text_alone() {
        for (_, tokenised) in CASES {
            assert_eq!(tokenise(tokenised).join(" "), tokenised);
        }
    }
}
