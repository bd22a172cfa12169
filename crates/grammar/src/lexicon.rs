//! From a sentence's tokens to the words that a grammar emits.

use std::cmp::Reverse;
use std::collections::HashMap;

use compsem_corpora::{Sentence, Tokeniser, Vocab};

/// A rare word is known by the first of these that it ends in.
const SUFFIXES: [&str; 15] =
    ["ing", "ed", "ly", "ion", "ity", "ous", "ive", "al", "ic", "er", "est", "ss", "s", "e", "y"];
/// The classes of rare words: one for each suffix and one for none, and then those with a digit,
/// in capitals, and with a first capital.
pub(crate) const CLASSES: usize = SUFFIXES.len() + 4;

/// A sentence without its punctuation.
#[derive(Debug, Clone, Default)]
pub(crate) struct Words {
    /// Each word's row in the lexicon.
    pub(crate) rows: Vec<usize>,
    /// The row that each word would have if it were rare.
    pub(crate) classes: Vec<usize>,
    /// Each word's place among the sentence's tokens.
    pub(crate) places: Vec<usize>,
    /// The words that follow punctuation.
    pub(crate) breaks: Vec<usize>,
}

/// The common words, whose rows follow those of the classes of rare ones.
#[derive(Debug, Clone)]
pub(crate) struct Lexicon(pub(crate) Vocab);

/// A word in lower case, with `N` for each number in it.
fn spelling(token: &str) -> String {
    let mut word = String::new();
    let lower = Tokeniser::Current.lowercase(token);
    for (at, letter) in lower.char_indices() {
        let is_within_number = matches!(letter, '.' | ',')
            && word.ends_with('N')
            && lower[at + 1..].starts_with(char::is_numeric);
        if !(letter.is_numeric() || is_within_number) {
            word.push(if letter == '’' { '\'' } else { letter });
        } else if !word.ends_with('N') {
            word.push('N');
        }
    }
    word
}

fn class_of(token: &str, is_first: bool) -> usize {
    if token.contains(char::is_numeric) {
        CLASSES - 3
    } else if token.chars().skip(1).any(char::is_uppercase) {
        CLASSES - 2
    } else if token.starts_with(char::is_uppercase) && !is_first {
        CLASSES - 1
    } else {
        SUFFIXES.iter().position(|suffix| token.ends_with(suffix)).unwrap_or(SUFFIXES.len())
    }
}

impl Lexicon {
    /// Takes the `most` commonest words that occur twice or more.
    pub(crate) fn of<'a>(sentences: impl Iterator<Item = &'a Sentence>, most: usize) -> Self {
        let mut counts: HashMap<String, usize> = HashMap::new();
        for sentence in sentences {
            for (token, is_word) in sentence.tokens.iter().zip(sentence.are_words()) {
                *counts.entry(spelling(token)).or_default() += usize::from(is_word);
            }
        }
        let mut words = Vec::from_iter(counts.into_iter().filter(|(_, count)| *count > 1));
        words.sort_by(|a, b| (Reverse(a.1), &a.0).cmp(&(Reverse(b.1), &b.0)));
        Self(words.iter().take(most).map(|(word, _)| word.as_str()).collect())
    }

    /// The number of things that a grammar can emit.
    pub(crate) fn rows(&self) -> usize {
        CLASSES + self.0.len()
    }

    /// Each common word, with its row.
    pub(crate) fn words(&self) -> impl Iterator<Item = (usize, &str)> {
        (CLASSES..).zip(self.0.words())
    }

    pub(crate) fn read(&self, sentence: &Sentence) -> Words {
        let mut words = Words { breaks: sentence.punctuation_breaks(), ..Words::default() };
        let tokens = sentence.tokens.iter().enumerate().zip(sentence.are_words());
        for ((place, token), _) in tokens.filter(|(_, is_word)| *is_word) {
            let is_first = words.rows.is_empty();
            let common = self.0.id(&spelling(token)).map(|word| CLASSES + word.index());
            let class = class_of(token, is_first);
            words.rows.push(common.unwrap_or(class));
            words.classes.push(class);
            words.places.push(place);
        }
        words
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_one_word_and_rare_words_go_by_their_shape() {
        let text = [Sentence::from_text("In 1,000.5 and in 7")];
        let lexicon = Lexicon::of(text.iter(), 10);
        assert_eq!(Vec::from_iter(lexicon.0.words()), ["N", "in"]);
        let words = lexicon.read(&Sentence::from_text("(Walking, in 12 Rome) - singing DNA"));
        assert_eq!(words.rows, [0, CLASSES + 1, CLASSES, CLASSES - 1, 0, CLASSES - 2]);
        assert_eq!(words.places, [1, 3, 4, 5, 8, 9]);
        assert_eq!(words.breaks, [1, 4]);
    }
}
