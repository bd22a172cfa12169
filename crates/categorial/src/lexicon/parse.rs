//! From written English to a [`Phrase`]: the corpus's readings give each word its possible
//! categories, and the likeliest derivation chooses among them.

use compsem_corpora::{PhraseKind, WordClass};

use super::{Lexicon, Reading};
use crate::ccg::{Category, Entry, find_derivations};
use crate::{Error, Phrase};

const DETERMINERS: [&str; 9] = ["a", "an", "the", "some", "its", "their", "his", "her", "these"];
const PRONOUNS: [&str; 4] = ["that", "which", "who", "whom"];
/// The extra cost that makes a noun before a noun, or a verb without an object, less likely.
const UNUSUAL: f32 = 1.5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Tag {
    Noun,
    Modifier(PhraseKind),
    Verb,
    Pronoun,
    Determiner,
}

/// One way to read a word.
pub(crate) struct Choice<'a> {
    pub(crate) tag: Tag,
    pub(crate) lemma: &'a str,
    pub(crate) entry: Entry,
}

impl Lexicon {
    /// Reads a noun phrase or a sentence of nouns, adjectives, verbs, articles and relative
    /// pronouns, or a verb with its object. Any other word is refused by name.
    pub fn parse(&self, text: &str) -> Result<Phrase, Error> {
        let derivation = find_derivations(text, |word| self.entries(word), 1)?.remove(0);
        let tagged = derivation.leaves().into_iter().filter_map(|(word, category)| {
            let choice =
                self.choice(word, category).filter(|choice| choice.tag != Tag::Determiner)?;
            Some((choice.tag, choice.lemma))
        });
        let tagged: Vec<_> = tagged.collect();
        let words = &mut tagged.as_slice();
        let is_noun_phrase = derivation.category().is_nominal();
        let phrase = if is_noun_phrase { noun_phrase(words, true) } else { clause(words) };
        let problem = "is not a noun phrase or a sentence that the models compose";
        phrase
            .filter(|_| words.is_empty())
            .ok_or_else(|| Error::Grammar(format!("`{text}` {problem}")))
    }

    /// The categories that a parser may give a word: at least one, or the reason for none.
    pub(crate) fn entries(&self, word: &str) -> Result<Vec<Entry>, Error> {
        let choices = match grammatical_choices(word) {
            Some(choices) => choices,
            None => content_choices(&self.likely_readings(word)?),
        };
        Ok(choices.into_iter().map(|choice| choice.entry).collect())
    }

    /// The likeliest reading of a word that has this category.
    pub(crate) fn choice(&self, word: &str, category: &Category) -> Option<Choice<'_>> {
        let choices =
            grammatical_choices(word).unwrap_or_else(|| content_choices(&self.readings_of(word)));
        let fitting = choices.into_iter().filter(|choice| choice.entry.0.matches(category));
        fitting.min_by(|a, b| a.entry.1.total_cmp(&b.entry.1))
    }
}

impl<'a> Choice<'a> {
    fn new(tag: Tag, lemma: &'a str, category: &str, cost: f32) -> Self {
        Self { tag, lemma, entry: (category.parse().expect("it is valid"), cost) }
    }
}

/// The choices for an article or a relative pronoun, which have no lemma.
fn grammatical_choices(word: &str) -> Option<Vec<Choice<'static>>> {
    let word = word.to_lowercase();
    if DETERMINERS.contains(&word.as_str()) {
        return Some(vec![Choice::new(Tag::Determiner, "", "NP/NP", 0.0)]);
    }
    let relative = |category| Choice::new(Tag::Pronoun, "", category, 0.0);
    PRONOUNS
        .contains(&word.as_str())
        .then(|| vec![relative(r"(NP\NP)/(S\NP)"), relative(r"(NP\NP)/(S/NP)")])
}

/// The choices for a noun, an adjective or a verb. A rarer reading costs more.
fn content_choices<'a>(readings: &[&'a Reading]) -> Vec<Choice<'a>> {
    let total: f32 = readings.iter().map(|reading| reading.3 as f32).sum();
    let mut choices = Vec::new();
    for &Reading(_, lemma, class, count) in readings {
        let cost = (total / *count as f32).ln();
        let mut add = |tag, category, cost| choices.push(Choice::new(tag, lemma, category, cost));
        match class {
            WordClass::Adjective => add(Tag::Modifier(PhraseKind::AdjectiveNoun), "NP/NP", cost),
            WordClass::Verb => {
                add(Tag::Verb, r"(S\NP)/NP", cost);
                add(Tag::Verb, r"S\NP", cost + UNUSUAL);
            }
            _ => {
                add(Tag::Noun, "NP", cost);
                add(Tag::Modifier(PhraseKind::NounNoun), "NP/NP", cost + UNUSUAL);
            }
        }
    }
    choices
}

type Words<'a, 'b> = &'a mut &'b [(Tag, &'b str)];

fn take<'b>(words: Words<'_, 'b>, tag: Tag) -> Option<&'b str> {
    let (&(found, lemma), rest) = words.split_first()?;
    (found == tag).then(|| {
        *words = rest;
        lemma
    })
}

fn clause(words: Words) -> Option<Phrase> {
    if let Some(verb) = take(words, Tag::Verb) {
        return Some(match noun_phrase(words, true) {
            Some(object) => Phrase::new(PhraseKind::VerbObject, verb, vec![object]),
            None => Phrase::word(verb),
        });
    }
    let subject = noun_phrase(words, true)?;
    let verb = take(words, Tag::Verb)?;
    Some(match noun_phrase(words, true) {
        Some(object) => Phrase::new(PhraseKind::SubjectVerbObject, verb, vec![subject, object]),
        None => Phrase::new(PhraseKind::SubjectVerb, verb, vec![subject]),
    })
}

/// Modifiers bind more tightly than a relative clause, which goes with the nearest noun.
fn noun_phrase(words: Words, with_relative: bool) -> Option<Phrase> {
    let head = match *words.first()? {
        (tag @ Tag::Modifier(kind), _) => {
            Phrase::new(kind, take(words, tag)?, vec![noun_phrase(words, false)?])
        }
        _ => Phrase::word(take(words, Tag::Noun)?),
    };
    if !with_relative || take(words, Tag::Pronoun).is_none() {
        return Some(head);
    }
    let Some(verb) = take(words, Tag::Verb) else {
        let subject = noun_phrase(words, true)?;
        let verb = take(words, Tag::Verb)?;
        return Some(Phrase::new(PhraseKind::ObjectRelative, verb, vec![head, subject]));
    };
    Some(match noun_phrase(words, true) {
        Some(object) => Phrase::new(PhraseKind::SubjectRelative, verb, vec![head, object]),
        None => Phrase::new(PhraseKind::SubjectVerb, verb, vec![head]),
    })
}
