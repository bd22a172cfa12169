//! What the labels of the Penn Treebank say about a sentence.

use std::ops::Range;

use crate::{Sentence, Tokeniser, Tree, bracket_safe, is_punctuation};

/// The tags whose tokens Kim et al. (2019) keep.
const WORD_TAGS: [&str; 36] = [
    "CC", "CD", "DT", "EX", "FW", "IN", "JJ", "JJR", "JJS", "LS", "MD", "NN", "NNS", "NNP", "NNPS",
    "PDT", "POS", "PRP", "PRP$", "RB", "RBR", "RBS", "RP", "SYM", "TO", "UH", "VB", "VBD", "VBG",
    "VBN", "VBP", "VBZ", "WDT", "WP", "WP$", "WRB",
];
/// The other tags: punctuation, currency signs, loose affixes and the marks of transcripts.
const OTHER_TAGS: [&str; 17] = [
    ",", ".", ":", "``", "''", "-LRB-", "-RRB-", "-LSB-", "-RSB-", "$", "#", "HYPH", "AFX", "NFP",
    "CODE", "SU", "XX",
];

/// Whether two files of trees have the same token here, whatever its letter case and escapes.
pub fn is_same_token(first: &str, second: &str) -> bool {
    let spelling = |token| Tokeniser::Current.lowercase(&bracket_safe(token));
    first == second || spelling(first) == spelling(second)
}

impl Sentence {
    /// A `predicted` tree over all the tokens and the sentence's own, both without punctuation, as Kim
    /// et al. (2019) compare them. `None` if the sentence has no tree or no word.
    pub fn trees_over_words(&self, predicted: &Tree) -> Option<[Tree; 2]> {
        let are_words = self.are_words();
        Some([predicted.keeping(&are_words)?, self.tree.as_ref()?.keeping(&are_words)?])
    }

    /// For each token, whether it is a word and not punctuation. Its tag decides if the Penn Treebank
    /// has that tag, and otherwise its spelling does.
    pub fn are_words(&self) -> Vec<bool> {
        let mut are_words = Vec::from_iter(self.tokens.iter().map(|token| !is_punctuation(token)));
        for (tag, span) in self.labels.iter().filter(|(_, span)| span.len() == 1) {
            let is_word = WORD_TAGS.contains(&tag.as_str());
            if let Some(slot) = are_words.get_mut(span.start)
                && (is_word || OTHER_TAGS.contains(&tag.as_str()))
            {
                *slot = is_word;
            }
        }
        are_words
    }

    /// The words that follow punctuation, by their places among the words, without the first. A
    /// hyphen, a slash or a dollar sign joins what is around it, and makes no break.
    pub fn punctuation_breaks(&self) -> Vec<usize> {
        let mut breaks = Vec::new();
        let mut words = 0;
        let mut follows_mark = false;
        for (token, is_word) in self.tokens.iter().zip(self.are_words()) {
            if is_word {
                breaks.extend((follows_mark && words > 0).then_some(words));
                words += 1;
            }
            follows_mark = !is_word && (follows_mark || !matches!(token.as_str(), "-" | "/" | "$"));
        }
        breaks
    }

    /// Whether the sentence came with the Penn Treebank's tags.
    pub fn has_penn_tags(&self) -> bool {
        self.labels.iter().any(|(label, _)| WORD_TAGS.contains(&label.as_str()))
    }

    /// The labelled brackets of two tokens or more. A label has no function tags, so `NP-SBJ-1` is `NP`.
    pub fn phrases(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        let phrases = self.labels.iter().filter(|(_, span)| span.len() > 1);
        phrases.map(|(label, span)| (label.split(['-', '=']).next().unwrap_or(label), span.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_tell_words_from_punctuation_and_spelling_does_where_there_are_none() {
        let parse = "(S (NP-SBJ (AFX re) (NN x) (SYM =)) (, ,) (ZZ y) (ZZ ;))";
        let sentence = Sentence::from_any_brackets(parse).unwrap();
        assert_eq!(sentence.are_words(), [false, true, true, false, true, false]);
        let words = sentence.keeping(&sentence.are_words());
        assert_eq!(Vec::from_iter(words.phrases()), [("NP", 0..2), ("S", 0..3)]);
        assert_eq!(Sentence::from_text("re x =").are_words(), [true, true, false]);
        assert_eq!(Sentence::from_text("(a, b - c) / d.").punctuation_breaks(), [1, 3]);
    }
}
