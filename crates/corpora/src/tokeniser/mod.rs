//! Cutting text into tokens.

mod treebank;
mod unicode;

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The marks that end a sentence in Chinese, Japanese, the Indian scripts, Arabic, Urdu, Armenian,
/// Ethiopic, Burmese and Khmer.
const OTHER_SENTENCE_ENDS: &[char] =
    &['。', '｡', '！', '？', '।', '॥', '\u{61f}', '\u{6d4}', '։', '።', '፧', '။', '។'];

/// A way of cutting text into tokens. A saved model keeps the one that it was trained with.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Tokeniser {
    /// The Penn Treebank's rules for English, and Unicode's word boundaries for other text.
    #[default]
    #[serde(rename = "unicode")]
    Current,
    /// The Penn Treebank's rules for all text. Files that name no tokeniser were made with it.
    #[serde(rename = "treebank")]
    FirstRelease,
    /// The text already has spaces between its tokens.
    #[serde(rename = "spaces")]
    Spaces,
}

impl Tokeniser {
    /// Splits one sentence into tokens, keeping letter case.
    pub fn cut(self, text: &str) -> Vec<String> {
        match self {
            Self::Current => unicode::tokenise(text),
            Self::FirstRelease => treebank::tokenise(text),
            Self::Spaces => text.split_ascii_whitespace().map(str::to_owned).collect(),
        }
    }

    /// A token as a vocabulary spells it: in NFC, unless this is the first release's tokeniser.
    ///
    /// Tokens that come ready cut (between spaces, in a tree or in CoNLL) keep their own spelling
    /// until they are looked up, because only the vocabulary's tokeniser can say whether to change it.
    pub fn normalise(self, token: &str) -> Cow<'_, str> {
        match self {
            Self::Current | Self::Spaces => unicode::composed(token),
            Self::FirstRelease => token.into(),
        }
    }

    /// A token in lower case, and [normalised](Self::normalise).
    pub fn lowercase(self, token: &str) -> String {
        if self == Self::FirstRelease || token.is_ascii() {
            return token.to_lowercase();
        }
        // Unicode's default gives Turkish `İ` a second dot, which no Turkish word has.
        let lower = self.normalise(token).replace('İ', "i").to_lowercase();
        self.normalise(&lower).into_owned()
    }

    /// Whether a sentence of running text ends with this token.
    pub(crate) fn ends_sentence(self, token: &str) -> bool {
        token == "."
            || token.starts_with(['!', '?'])
            || (self == Self::Current
                && !token.is_ascii()
                && token.starts_with(OTHER_SENTENCE_ENDS))
    }
}

/// Where the sentences of a text lie among its tokens. Closing quotes and brackets stay with the
/// sentence that they close.
pub fn sentence_spans(tokens: &[impl AsRef<str>]) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut start = 0;
    let mut has_ended = false;
    for (at, token) in tokens.iter().map(AsRef::as_ref).enumerate() {
        let is_end = Tokeniser::Current.ends_sentence(token);
        let is_closer = matches!(token, "''" | "'" | "-RRB-" | "-RSB-" | ")" | "]" | "”" | "」");
        if has_ended && !is_end && !is_closer {
            spans.push(start..at);
            start = at;
        }
        has_ended = is_end || (has_ended && is_closer);
    }
    spans.push(start..tokens.len());
    spans
}

/// Tokens as running text, with the bytes that each takes in it. A clitic such as `n't` rejoins its word.
pub fn as_written(tokens: &[impl AsRef<str>]) -> (String, Vec<Range<usize>>) {
    const CLITICS: [&str; 7] = ["n't", "'s", "'re", "'ve", "'ll", "'d", "'m"];
    let mut text = String::new();
    let mut places = Vec::new();
    for token in tokens.iter().map(AsRef::as_ref) {
        if !text.is_empty() && !CLITICS.iter().any(|clitic| clitic.eq_ignore_ascii_case(token)) {
            text.push(' ');
        }
        let start = text.len();
        text += written_forms(token).first().copied().unwrap_or(token);
        places.push(start..text.len());
    }
    (text, places)
}

/// Splits one sentence into tokens as the Stanford parser split SNLI's, keeping letter case.
///
/// Punctuation and clitics stand alone, brackets become `-LRB-` and the like, and double quotes
/// become two backticks or two apostrophes. Text that is already so tokenised stays as it is.
/// Text is put in NFC. Emoji, and scripts other than Latin, Greek and Cyrillic, are cut at Unicode's
/// word boundaries.
pub fn tokenise(text: &str) -> Vec<String> {
    Tokeniser::Current.cut(text)
}

/// How text writes a token that the Treebank respells, such as `(` for `-LRB-`, commonest first.
/// Any other token has no other forms. Letter case does not matter.
pub fn written_forms(token: &str) -> &'static [&'static str] {
    const FORMS: [(&str, &[&str]); 11] = [
        ("-LRB-", &["("]),
        ("-RRB-", &[")"]),
        ("-LSB-", &["["]),
        ("-RSB-", &["]"]),
        ("-LCB-", &["{"]),
        ("-RCB-", &["}"]),
        ("``", &["\"", "“"]),
        ("''", &["\"", "”"]),
        ("`", &["'", "‘"]),
        ("--", &["—", "–"]),
        ("...", &["…"]),
    ];
    let found = FORMS.iter().find(|(respelt, _)| respelt.eq_ignore_ascii_case(token));
    found.map_or(&[], |(_, forms)| forms)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_cut_after_its_sentences_and_their_closing_marks() {
        let tokens = tokenise("Dr. Li paid 3.5 dollars. \"Isn't it cheap?\" It is");
        let texts = sentence_spans(&tokens).into_iter().map(|span| as_written(&tokens[span]).0);
        let expected = ["Dr. Li paid 3.5 dollars .", "\" Isn't it cheap ? \"", "It is"];
        assert_eq!(Vec::from_iter(texts), expected);
    }
}
