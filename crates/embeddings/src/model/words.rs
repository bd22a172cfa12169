//! Cutting a sentence into the words that some vectors have.

use std::ops::Range;
use std::sync::LazyLock;

use compsem_corpora::{Tokeniser, is_punctuation};
use regex::Regex;

use super::{WordVectors, normalised_text};

/// The most tokens that may be joined into one word.
const LONGEST_JOIN: usize = 8;

static EMOJI: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[\p{Extended_Pictographic}\p{Regional_Indicator}--[©®™]]")
        .expect("the pattern is valid")
});

/// The words of `text` without its punctuation, spelt as the vocabulary has them. A word that it
/// lacks is cut at hyphens, and comes in lower case.
pub(crate) fn sentence_words(vectors: &WordVectors, text: &str) -> Vec<String> {
    let mut words = Words { vectors, found: Vec::new() };
    match vectors.tokeniser {
        Tokeniser::FirstRelease => {
            let tokens = Tokeniser::FirstRelease.cut(text);
            tokens.iter().filter(|token| !is_punctuation(token)).for_each(|token| words.add(token));
        }
        Tokeniser::Current => words.add_text(text),
        // Sentences often come raw even though the corpus did not, so unknown pieces are cut.
        Tokeniser::Spaces => {
            for piece in Tokeniser::Spaces.cut(text) {
                if !(is_word(&piece) && words.add_if_known(&piece)) {
                    words.add_text(&piece);
                }
            }
        }
    }
    words.found
}

/// An emoji has no letter, but it carries meaning as punctuation does not.
fn is_word(token: &str) -> bool {
    !is_punctuation(token) || (!token.is_ascii() && EMOJI.is_match(token))
}

struct Words<'a> {
    vectors: &'a WordVectors,
    found: Vec<String>,
}

impl Words<'_> {
    /// Tokens with no space between them are one word if the vocabulary has them so. That is how
    /// `don't`, or a Chinese word of several ideographs, finds its vector.
    fn add_text(&mut self, text: &str) {
        let text = normalised_text(text);
        let mut tokens = Tokeniser::Current.cut(&text);
        tokens.retain(|token| is_word(token));
        let places = locate(&text, &tokens);
        let mut at = 0;
        while at < tokens.len() {
            let joins = joins(&text, &places[at..]);
            match joins.iter().rposition(|word| self.add_if_known(word)) {
                Some(join) => at += join + 2,
                None => {
                    self.add(&tokens[at]);
                    at += 1;
                }
            }
        }
    }

    fn add(&mut self, token: &str) {
        if self.add_if_known(token) {
            return;
        }
        let lower = self.vectors.tokeniser.lowercase(token);
        for part in lower.split('-').filter(|part| !part.is_empty()) {
            // An emoji that the vocabulary lacks has no letters to make a vector from.
            let is_lost_emoji = part == lower && is_punctuation(part);
            if !self.add_if_known(part) && !is_lost_emoji {
                self.found.push(part.to_owned());
            }
        }
    }

    fn add_if_known(&mut self, word: &str) -> bool {
        let spelling = self.vectors.spelling(word);
        self.found.extend(spelling.map(str::to_owned));
        spelling.is_some()
    }
}

/// Where each token is in `text`. `None` for a token that the tokeniser has respelt.
fn locate(text: &str, tokens: &[String]) -> Vec<Option<Range<usize>>> {
    let mut end = 0;
    let place = |token: &String| {
        let start = end + text[end..].find(token.as_str())?;
        end = start + token.len();
        Some(start..end)
    };
    tokens.iter().map(place).collect()
}

/// The text of the first two tokens, of the first three, and so on, as far as it holds no space.
fn joins<'a>(text: &'a str, places: &[Option<Range<usize>>]) -> Vec<&'a str> {
    let Some((Some(first), later)) = places.split_first() else { return Vec::new() };
    let later = later.iter().take(LONGEST_JOIN - 1);
    later
        .map_while(|place| Some(&text[first.start..place.as_ref()?.end]))
        .take_while(|join| !join.contains(char::is_whitespace))
        .collect()
}
