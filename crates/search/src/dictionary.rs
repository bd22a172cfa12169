//! A reverse dictionary that needs no training: a search over definitions.
//!
//! Its index holds the words, with empty notes, and then each distinct gloss. A gloss's note is its
//! part of speech and the rows of the words that it defines, with spaces between them.

use std::collections::HashMap;
use std::path::Path;

use compsem_corpora::{LabelledOptions, LabelledReader, SynsetReader, Vocab, plain_words};
use compsem_embeddings::SentenceEncoder;
use compsem_files::Error as FileError;

use crate::index::best;
use crate::{Entry, Error, Index};

/// A word's score gains this much times the logarithm of its number of meanings, since the word that
/// people have in mind is usually a common one.
const SENSES_WEIGHT: f32 = 0.06;

/// One meaning of a word.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Definition {
    /// The word or phrase, in lower case and with spaces.
    pub word: String,
    /// What it means.
    pub gloss: String,
    /// `noun`, `verb`, `adjective` or `adverb`. Only WordNet gives it, and it is otherwise empty.
    pub part_of_speech: &'static str,
}

impl Definition {
    /// Reads WordNet's folder or one of its data files, or any other file of definitions.
    pub fn read(path: &Path) -> Result<Vec<Self>, FileError> {
        let spelt = |word: &str| word.to_lowercase().replace('_', " ");
        let mut definitions = Vec::new();
        if path.is_dir() || SynsetReader::is_data(path) {
            for synset in SynsetReader::open(path)? {
                let synset = synset?;
                definitions.extend(synset.words.iter().map(|word| Self {
                    word: spelt(word),
                    gloss: synset.definition.clone(),
                    part_of_speech: synset.part_of_speech,
                }));
            }
            return Ok(definitions);
        }
        let options = LabelledOptions { ignores_parses: true, ..LabelledOptions::default() };
        for row in LabelledReader::open(path, &options)? {
            let row = row?;
            let gloss = match &row.sentences[..] {
                [gloss] if !gloss.tokens.is_empty() && !row.label.is_empty() => gloss,
                _ => {
                    return Err(FileError::line(
                        path,
                        row.line,
                        "expected a word and one definition",
                    ));
                }
            };
            let gloss =
                gloss.text().map_or_else(|| gloss.tokens.join(" "), |text| text.trim().to_owned());
            definitions.push(Self { word: spelt(&row.label), gloss, part_of_speech: "" });
        }
        Ok(definitions)
    }
}

/// Which words may be answers.
#[derive(Debug, Clone, Default)]
pub struct WordFilter {
    /// Only the meanings with this [part of speech](Definition::part_of_speech) count.
    pub part_of_speech: Option<String>,
    /// The word's letters, in which `?` is any one and `*` is any number.
    pub pattern: Option<String>,
    /// Whether an answer may be several words, such as `sea cow`.
    pub phrases: bool,
}

impl WordFilter {
    /// Whether the filter allows a word of this spelling.
    pub fn allows(&self, word: &str) -> bool {
        match &self.pattern {
            Some(pattern) if pattern.contains(' ') || self.phrases || !word.contains(' ') => {
                matches(&pattern.to_lowercase(), word)
            }
            _ => self.phrases || !word.contains(' '),
        }
    }
}

fn matches(pattern: &str, word: &str) -> bool {
    let letters: Vec<char> = word.chars().collect();
    // For each number of letters, whether the pattern so far can cover that many.
    let mut covers = vec![false; letters.len() + 1];
    covers[0] = true;
    for mark in pattern.chars() {
        if mark == '*' {
            (0..letters.len()).for_each(|at| covers[at + 1] |= covers[at]);
        } else {
            for (at, &letter) in letters.iter().enumerate().rev() {
                covers[at + 1] = covers[at] && (mark == '?' || mark == letter);
            }
            covers[0] = false;
        }
    }
    covers[letters.len()]
}

/// A word that fits a description.
#[derive(Debug, Clone, PartialEq)]
pub struct Answer<'a> {
    /// The word.
    pub word: &'a str,
    /// How well the word fits. It is a sum of cosines, and so may be above one.
    pub score: f32,
    /// The word's gloss that is nearest to the description.
    pub gloss: &'a str,
    /// That gloss's part of speech, or nothing.
    pub part_of_speech: &'a str,
}

/// Words and their glosses, with the vectors of both.
#[derive(Debug)]
pub struct Dictionary(Index);

/// What a word's glosses say of a description.
#[derive(Clone, Copy, Default)]
struct Senses {
    count: usize,
    /// The row of the nearest.
    nearest: usize,
}

impl Dictionary {
    /// Opens what [`build`](Self::build) wrote, as [`Index::open`] does.
    pub fn open(path: &Path, source: &str) -> Result<Option<Self>, Error> {
        Ok(Index::open(path, source)?.map(Self))
    }

    /// Encodes the words and their glosses, as [`Index::build`] does.
    pub fn build(
        path: &Path,
        source: &str,
        encoder: &dyn SentenceEncoder,
        definitions: &[Definition],
    ) -> Result<Self, Error> {
        let mut words = Vocab::default();
        let mut glosses: Vec<Entry> = Vec::new();
        let mut places = HashMap::new();
        for Definition { word, gloss, part_of_speech } in definitions {
            let place = *places.entry((gloss, part_of_speech)).or_insert_with(|| {
                glosses.push(Entry { text: gloss.clone(), note: part_of_speech.to_string() });
                glosses.len() - 1
            });
            glosses[place].note += &format!(" {}", words.add(word).index());
        }
        let words = words.words().map(|word| Entry { text: word.to_owned(), note: String::new() });
        Ok(Self(Index::build(path, source, encoder, words.chain(glosses).map(Ok))?))
    }

    /// Whether the definitions have parts of speech.
    pub fn has_parts_of_speech(&self) -> bool {
        !self.0.note(self.0.rows() - 1).starts_with(' ')
    }

    /// The `count` words that best fit a description, which has the given `vector`. A word of the
    /// description is no answer.
    pub fn lookup(
        &self,
        description: &str,
        vector: &[f32],
        filter: &WordFilter,
        count: usize,
    ) -> Result<Vec<Answer<'_>>, Error> {
        let index = &self.0;
        let cosines = index.cosines(vector)?;
        let words = (0..index.rows()).take_while(|&row| index.note(row).is_empty()).count();
        let mut senses = vec![Senses::default(); words];
        for gloss in words..index.rows() {
            let mut fields = index.note(gloss).split(' ');
            let part_of_speech = fields.next();
            if filter.part_of_speech.is_some() && filter.part_of_speech.as_deref() != part_of_speech
            {
                continue;
            }
            for word in
                fields.filter_map(|field| field.parse().ok()).filter(|&word: &usize| word < words)
            {
                let Senses { count, nearest } = &mut senses[word];
                if *count == 0 || cosines[gloss] > cosines[*nearest] {
                    *nearest = gloss;
                }
                *count += 1;
            }
        }

        let own_words = plain_words(description);
        let is_allowed = |&word: &usize| {
            let text = index.text(word);
            senses[word].count > 0 && filter.allows(text) && own_words.iter().all(|own| own != text)
        };
        let score = |word: usize| {
            let Senses { count, nearest } = senses[word];
            (word, cosines[nearest] + cosines[word] + SENSES_WEIGHT * (count as f32).ln())
        };
        let answer = |(word, score): (usize, f32)| {
            let gloss = senses[word].nearest;
            let part_of_speech = index.note(gloss).split(' ').next().unwrap_or_default();
            Answer { word: index.text(word), score, gloss: index.text(gloss), part_of_speech }
        };
        let scores = (0..words).filter(is_allowed).map(score).collect();
        Ok(best(scores, count).into_iter().map(answer).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_covers_the_whole_word() {
        for (pattern, expected) in [
            ("v?lv?", true),
            ("*", true),
            ("*l*e", true),
            ("valve*", true),
            ("val", false),
            ("?valve", false),
        ] {
            assert_eq!(matches(pattern, "valve"), expected, "{pattern}");
        }
        assert!(matches("caf?", "café"));
    }
}
