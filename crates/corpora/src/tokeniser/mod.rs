//! Cutting text into tokens.

mod treebank;

use serde::{Deserialize, Serialize};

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
            Self::Current | Self::FirstRelease => treebank::tokenise(text),
            Self::Spaces => text.split_ascii_whitespace().map(str::to_owned).collect(),
        }
    }

    /// A token in lower case.
    pub fn lowercase(self, token: &str) -> String {
        token.to_lowercase()
    }
}

/// Splits one sentence into tokens as SNLI's were, keeping letter case.
///
/// Punctuation and clitics stand alone, brackets become `-LRB-` and the like, and double quotes
/// become two backticks or two apostrophes. Text that is already so tokenised stays as it is.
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
