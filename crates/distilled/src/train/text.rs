//! The text that a student learns from.

use std::collections::HashSet;

use compsem_corpora::synthetic::Adjectives;
use compsem_corpora::{Choice, NliLabel, Vocab};

/// A longer text is learned from in parts, so that the teacher reads all that the student does.
const MAX_BYTES: usize = 256;

/// One sentence, or two that belong together. The numbers are places among the sentences.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Example {
    Single(usize),
    Pair([usize; 2], Option<NliLabel>),
}

impl Example {
    pub(super) fn sentences(&self) -> &[usize] {
        match self {
            Self::Single(sentence) => std::slice::from_ref(sentence),
            Self::Pair(sentences, _) => sentences,
        }
    }
}

/// Sentences for the teacher to encode, and lessons that need no teacher.
#[derive(Debug, Default)]
pub struct Text {
    pub(super) sentences: Vocab,
    pub(super) examples: Vec<Example>,
    pub(super) lessons: Vec<Choice>,
    pub(super) adjectives: Adjectives,
    pub(super) statements: Vec<(usize, [String; 2])>,
    barred: HashSet<String>,
    dropped: HashSet<String>,
}

/// Two sentences count as the same if their letters and digits are, in any letter case.
fn key(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Text {
    /// An empty text, which will never take a sentence of `barred`.
    pub fn without<'a>(barred: impl IntoIterator<Item = &'a str>) -> Self {
        Self { barred: barred.into_iter().map(key).collect(), ..Self::default() }
    }

    /// Adds a text of any length.
    pub fn add(&mut self, text: &str) {
        let mut rest = text.trim();
        if !self.admits(rest) {
            return;
        }
        while !rest.is_empty() {
            let mut end = rest.floor_char_boundary(MAX_BYTES);
            if end < rest.len() {
                let sentence_end = rest[..end].rfind(". ").map(|at| at + 1);
                end = sentence_end.or(rest[..end].rfind(' ')).unwrap_or(end);
            }
            if self.admits(&rest[..end]) {
                self.examples.push(Example::Single(self.sentences.add(&rest[..end]).index()));
            }
            rest = rest[end..].trim_start();
        }
    }

    /// Adds two texts whose cosine is to be learned too. An entailment is brought nearer than the
    /// teacher has it, and a contradiction further.
    pub fn add_pair(&mut self, texts: [&str; 2], label: Option<NliLabel>) {
        let texts = texts.map(str::trim);
        if texts.iter().all(|text| text.len() <= MAX_BYTES && self.admits(text)) {
            let sentences = texts.map(|text| self.sentences.add(text).index());
            self.examples.push(Example::Pair(sentences, label));
        } else {
            texts.into_iter().for_each(|text| self.add(text));
        }
    }

    /// Adds a question that the student is to answer by its cosines. A sum takes no lessons.
    pub fn add_lesson(&mut self, lesson: Choice) {
        if lesson.sentences().all(|sentence| !self.barred.contains(&key(sentence))) {
            self.lessons.push(lesson);
        }
    }

    /// Sets the lessons on negation. Each statement is the place of an adjective, with a sentence that
    /// says it and one that denies it. The student learns to put their polarity in its last number.
    pub fn set_negations(
        &mut self,
        adjectives: Adjectives,
        mut statements: Vec<(usize, [String; 2])>,
    ) {
        statements.retain(|(adjective, texts)| {
            *adjective < adjectives.words.len()
                && texts.iter().all(|text| !self.barred.contains(&key(text)))
        });
        self.adjectives = adjectives;
        self.statements = statements;
    }

    fn admits(&mut self, text: &str) -> bool {
        let key = key(text);
        if key.is_empty() {
            return false;
        }
        let is_barred = self.barred.contains(&key);
        if is_barred {
            self.dropped.insert(key);
        }
        !is_barred
    }

    /// The different sentences, without those of the lessons.
    pub fn sentences(&self) -> &Vocab {
        &self.sentences
    }

    /// How many different sentences were left out for being barred.
    pub fn dropped(&self) -> usize {
        self.dropped.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_barred_sentence_is_left_out_however_it_is_written() {
        let mut text = Text::without(["A man isn't here."]);
        text.add("a man is n't here");
        text.add_pair(["A MAN ISN’T HERE!", "A cat is."], Some(NliLabel::Neutral));
        text.add("  ");
        assert_eq!(Vec::from_iter(text.sentences().words()), ["A cat is."]);
        assert_eq!(text.examples, [Example::Single(0)]);
        assert_eq!(text.dropped(), 1);
    }

    #[test]
    fn a_long_text_is_kept_whole_in_parts() {
        let words = Vec::from_iter((0..200).map(|number| format!("w{number}")));
        for long in [words.join(" "), words.join(". "), words.join("é")] {
            let mut text = Text::default();
            text.add(&long);
            assert!(text.sentences().words().all(|part| part.len() <= MAX_BYTES));
            assert_eq!(key(&String::from_iter(text.sentences().words())), key(&long));
        }
    }
}
