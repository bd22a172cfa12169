//! The spellings under which a token is looked up.

use std::borrow::Cow;

use compsem_corpora::{Tokeniser, written_forms};
use unicode_normalization::UnicodeNormalization;

/// The token that the Treebank cuts from `don't` and the like.
pub(crate) const NEGATION: &str = "n't";
/// Asks for the picture of the character before it. Some files' emoji have it, and some do not.
const EMOJI_SELECTOR: char = '\u{fe0f}';

/// How a model writes its words.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Spelling {
    pub(crate) tokeniser: Tokeniser,
    pub(crate) lowercase: bool,
}

impl Spelling {
    /// The model's word for a token.
    pub(crate) fn word(self, token: &str) -> Cow<'_, str> {
        let is_unchanged = token.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
        if self.lowercase && !is_unchanged {
            self.tokeniser.lowercase(token).into()
        } else {
            self.tokeniser.normalise(token)
        }
    }

    /// The model's word in the one form that all its encodings share.
    pub(crate) fn plain(self, token: &str) -> Cow<'_, str> {
        if token.is_ascii() {
            return self.word(token);
        }
        let letters = token.nfc().filter(|&letter| letter != EMOJI_SELECTOR);
        let plain: String =
            letters.map(|letter| if letter == '’' { '\'' } else { letter }).collect();
        self.word(&plain).into_owned().into()
    }

    /// The [plain](Self::plain) words whose vector may stand for a token's, the best first.
    pub(crate) fn alternatives(self, token: &str) -> Vec<Cow<'_, str>> {
        let lower = Self { lowercase: true, ..self }.plain(token);
        let negation = (lower == NEGATION).then_some("not");
        let mut alternatives = vec![self.plain(token), lower];
        alternatives.extend(written_forms(token).iter().map(|form| self.plain(form)));
        alternatives.extend(negation.map(Cow::from));
        alternatives
    }
}
