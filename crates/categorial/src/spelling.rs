//! How a typed word may be spelt in a stored vocabulary.

use compsem_corpora::Tokeniser;
use unicode_normalization::UnicodeNormalization;

/// A word in lower case: with its accents as typed, composed as a corpus's are, and decomposed.
/// A stored file may keep whichever form its corpus had, so try these in order.
pub(crate) fn spellings(word: &str) -> Vec<String> {
    let as_typed = Tokeniser::FirstRelease.lowercase(word);
    let composed = Tokeniser::Current.lowercase(word);
    let decomposed = composed.nfd().collect();
    let mut spellings = vec![as_typed, composed, decomposed];
    spellings.dedup();
    spellings
}
