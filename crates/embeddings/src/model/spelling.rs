//! Finding a word under the spelling that the vectors have for it.

use std::borrow::Cow;

use compsem_corpora::{Tokeniser, Vocab, written_forms};
use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::WordVectors;

const SOFT_HYPHEN: char = '\u{ad}';
/// Asks for a symbol to be drawn as an emoji. Keyboards differ on whether they add it.
const EMOJI_STYLE: char = '\u{fe0f}';

/// For each spelling that the vocabulary has only in another form, the row of that form.
#[derive(Debug, Clone)]
pub(crate) struct OtherSpellings(HashMap<String, usize>);

impl OtherSpellings {
    fn of(vocab: &Vocab, tokeniser: Tokeniser) -> Self {
        let mut rows = HashMap::default();
        let mut add = |spelling: &str, word: &str, row: usize| {
            if spelling != word && vocab.id(spelling).is_none() {
                rows.entry(spelling.to_owned()).or_insert(row);
            }
        };
        for (row, word) in vocab.words().enumerate() {
            add(&plain(word), word, row);
            written_forms(word).iter().for_each(|form| add(form, word, row));
        }
        // A match in another case is the last resort.
        for (row, word) in vocab.words().enumerate() {
            add(&tokeniser.lowercase(&plain(word)), word, row);
        }
        Self(rows)
    }
}

/// `text` as tokenisers rewrite it: in NFC, with straight apostrophes and no soft hyphens.
pub(crate) fn normalised_text(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let letters = text.nfc().filter(|&letter| letter != SOFT_HYPHEN);
    letters.map(|letter| if letter == '’' { '\'' } else { letter }).collect()
}

/// One spelling for all those that look alike.
fn plain(word: &str) -> Cow<'_, str> {
    match normalised_text(word) {
        text if text.contains(EMOJI_STYLE) => text.replace(EMOJI_STYLE, "").into(),
        text => text,
    }
}

impl WordVectors {
    /// The vocabulary's own spelling of `word`: as it is written, in another Unicode form, with or
    /// without the Treebank's respelling (`(` and `-LRB-`), in lower case, or in any other case.
    ///
    /// Vectors from [`Tokeniser::FirstRelease`] keep their answers: they try only lower case.
    pub fn spelling(&self, word: &str) -> Option<&str> {
        self.row_of(word).map(|row| self.vocab.word_at(row))
    }

    /// An unknown word in the Unicode form that training would have seen, for its pieces to match.
    pub(crate) fn as_trained<'a>(&self, word: &'a str) -> Cow<'a, str> {
        if self.tokeniser == Tokeniser::Current { normalised_text(word) } else { word.into() }
    }

    /// The row of [`spelling`](Self::spelling).
    pub(crate) fn row_of(&self, word: &str) -> Option<usize> {
        let exact = |spelling: &str| self.vocab.id(spelling).map(|id| id.index());
        if let Some(row) = exact(word) {
            return Some(row);
        }
        if self.tokeniser == Tokeniser::FirstRelease {
            return exact(&self.tokeniser.lowercase(word));
        }
        let others =
            self.other_spellings.get_or_init(|| OtherSpellings::of(&self.vocab, self.tokeniser));
        let find = |spelling: &str| exact(spelling).or_else(|| others.0.get(spelling).copied());
        let word = plain(word);
        find(&word)
            .or_else(|| find(&self.tokeniser.lowercase(&word)))
            .or_else(|| written_forms(&word).iter().find_map(|form| exact(form)))
    }
}
