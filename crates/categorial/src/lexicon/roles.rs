//! The lemmas and parts of speech that a written word can have.

use compsem_corpora::WordClass;

use super::{Lexicon, Reading, function_words};
use crate::Error;
use crate::spelling::spellings;

/// Each English ending, with what takes its place in the stem.
const ENDINGS: [(&str, &str); 7] =
    [("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("ed", "e"), ("ed", ""), ("ied", "y")];
/// A word that is a noun, an adjective or a verb less often than this is taken for a function word.
/// A tagger's slips give even `of` some readings, and `near` is an adjective a seventh of the time.
const MIN_CONTENT_SHARE: f64 = 0.2;
/// A function word that is a verb this often still counts as one. In Wikipedia, `like` and `is` are
/// main verbs about 3% of the time.
const MIN_VERB_SHARE: f64 = 0.02;
const COMPOSED: &str =
    "the models compose only nouns, adjectives, verbs, articles and relative pronouns";

/// Each spelling of a word, and then each of those without an ending.
fn stems(word: &str) -> Vec<String> {
    let spellings = spellings(word);
    let mut stems = Vec::new();
    for (ending, replacement) in ENDINGS {
        let stripped = spellings.iter().filter_map(|spelling| spelling.strip_suffix(ending));
        stems.extend(stripped.map(|stem| format!("{stem}{replacement}")));
    }
    stems
}

impl Lexicon {
    /// The readings of a word whose lemmas have vectors. A form that the corpus lacks loses an
    /// English ending and, failing that, is taken for a lemma.
    pub(super) fn readings_of(&self, word: &str) -> Vec<&Reading> {
        let stems = stems(word);
        let has_vector = |reading: &&Reading| self.vectors.vocab().id(&reading.1).is_some();
        let as_form = stems.iter().map(|stem| self.readings.of(stem).iter().filter(has_vector));
        let as_lemma = stems.iter().map(|stem| self.readings.of_lemma(stem).filter(has_vector));
        let mut found = as_form.map(Vec::from_iter).chain(as_lemma.map(Vec::from_iter));
        found.find(|readings| !readings.is_empty()).unwrap_or_default()
    }

    /// The readings that a parser may choose among. A function word is refused by name, and so is
    /// a word with no reading.
    pub(super) fn likely_readings(&self, word: &str) -> Result<Vec<&Reading>, Error> {
        let mut readings = self.readings_of(word);
        let spellings = spellings(word);
        let class = function_words::class_of(&spellings[0]);
        let mut shares = spellings.iter().filter_map(|form| self.readings.shares(form));
        let (is_function_word, is_also_verb) = match shares.next() {
            Some(shares) => (shares.content < MIN_CONTENT_SHARE, shares.verb >= MIN_VERB_SHARE),
            None => (class.is_some(), false),
        };
        if is_function_word {
            readings.retain(|reading| is_also_verb && reading.2 == WordClass::Verb);
        }
        if !readings.is_empty() {
            return Ok(readings);
        }
        Err(Error::Grammar(match class {
            Some(class) => format!("`{word}` is {class}, and {COMPOSED}"),
            None if is_function_word => {
                format!("the corpus mostly has `{word}` as another part of speech, and {COMPOSED}")
            }
            None => format!(
                "the lexicon has no category for `{word}`: it does not know it as a noun, an \
                 adjective or a verb"
            ),
        }))
    }

    /// The lemma that has a word's vector, whatever its part of speech.
    pub(crate) fn known_lemma(&self, word: &str) -> Option<&str> {
        let row = stems(word).iter().find_map(|stem| self.row(stem))?;
        Some(self.vectors.vocab().word_at(row))
    }
}
