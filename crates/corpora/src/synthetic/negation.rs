//! Negation against antonyms: *the soup is warm* is nearer to *the soup is not cool* than to *the
//! soup is cool* or *the soup is not warm*.

use std::collections::{BTreeSet, HashSet};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Adjectives, as_sentence, one_of};
use crate::{Choice, plain_words};

const OPENINGS: &str = "|||||||||honestly,|i suppose|she said|maybe|of course|well, i hear|and so|\
    but we all know|yes, and|look,|they tell me|because|i wonder if";
/// Each subject with its verb and then, after a slash, the same negated.
const SUBJECTS: &str = "it's/it's not|it is/it is not|it was/it wasn't|that's/that's not|\
    this is/this isn't|this is/this is not|he's/he's not|she's/she's not|she was/she was not|\
    you're/you're not|i'm/i'm not|i am/i am not|we're/we're not|they're/they're not|\
    they are/they aren't|the plan is/the plan is not|the room's/the room's not|\
    my brother is/my brother isn't|the results were/the results were not|the man is/the man is not|\
    your answer's/your answer's not|the story seems/the story does not seem|\
    the children are/the children are not|our work will be/our work won't be|\
    the food looks/the food doesn't look|things have been/things have not been";
/// What follows the verb. The adjective is `_`.
const PREDICATES: &str = "_|_|_|_|_|_|_|_ today|_ at the moment|_ these days|_ after all|_ in the end|\
    _ for them|_ to look at|_ this time|_, my friend|_ in winter|very _|so _|really _|quite _ yet|\
    a _ place|a _ person|a _ example|a _ choice for us|the _ kind|the _ one there";

const ENDINGS: &str = ".|.|.|.|!|?|";

/// What a sentence of real text must have to serve as a template: one of these verbs, any of
/// these modifiers, and then an adjective.
const COPULAS: [&str; 12] = [
    "is", "are", "was", "were", "am", "it's", "that's", "he's", "she's", "i'm", "you're", "they're",
];
const MODIFIERS: [&str; 10] =
    ["a", "an", "very", "so", "too", "really", "always", "quite", "that", "actually"];
const NEGATIVES: [&str; 6] = ["not", "n't", "no", "never", "nothing", "nobody"];
const MAX_WORDS: usize = 9;
/// One in this many of those templates is kept for dev.
const DEV_SHARE: usize = 8;

/// A plain sentence and its negation, with `_` for the adjective.
type Template = [String; 2];

/// Puts adjectives into plain and negated sentences.
///
/// Half of the templates come from real text. With only the made-up ones, a student learns to tell
/// them by their style, and ignores negation elsewhere.
#[derive(Debug, Clone)]
pub struct Negations {
    /// The templates from real text: to train on, and for dev.
    found: [Vec<Template>; 2],
    barred_templates: HashSet<Vec<String>>,
    random: ChaCha8Rng,
}

impl Negations {
    /// A generator that has no template of the questions in `test`.
    pub fn new<'a>(
        text: impl Iterator<Item = &'a str>,
        adjectives: &Adjectives,
        test: &[Choice],
        seed: u64,
    ) -> Self {
        let barred_templates = test.iter().map(|choice| shared_words(choice.sentences())).collect();
        let random = ChaCha8Rng::seed_from_u64(seed);
        let mut negations = Self { found: Default::default(), barred_templates, random };
        let templates =
            BTreeSet::from_iter(text.filter_map(|sentence| template_of(sentence, adjectives)));
        for (at, template) in templates.into_iter().enumerate() {
            if negations.allows(&template) {
                negations.found[usize::from(at.is_multiple_of(DEV_SHARE))].push(template);
            }
        }
        negations
    }

    /// A sentence that says `adjective` of something, and the same negated.
    pub fn statement(&mut self, adjective: &str) -> [String; 2] {
        let found =
            self.found[0].choose(&mut self.random).filter(|_| self.random.random()).cloned();
        found.unwrap_or_else(|| self.make_up()).map(|template| template.replace('_', adjective))
    }

    /// A question whose antonyms and template were both kept for dev, unless there are none.
    pub fn dev_question(&mut self, adjectives: &Adjectives) -> Option<Choice> {
        let pair = adjectives.dev_pairs.choose(&mut self.random)?;
        let mut pair = pair.map(|word| adjectives.words.word_at(word));
        let mut templates = self.found[1].choose(&mut self.random)?.clone();
        pair.rotate_left(self.random.random_range(0..2));
        templates.rotate_left(self.random.random_range(0..2));
        let [[text, antonym], [negated, both]] =
            templates.map(|template| pair.map(|word| template.replace('_', word)));
        Some(Choice { text, options: vec![both, negated, antonym], answer: 0 })
    }

    fn make_up(&mut self) -> Template {
        loop {
            let [opening, subjects, predicate, ending] = [OPENINGS, SUBJECTS, PREDICATES, ENDINGS]
                .map(|list| one_of(list, &mut self.random));
            let subjects: [&str; 2] = subjects.split_once('/').expect("each has both forms").into();
            let template = subjects.map(|subject| {
                as_sentence(&format!("{opening} {subject} {predicate}")).replace('.', ending)
            });
            if self.allows(&template) {
                return template;
            }
        }
    }

    fn allows(&self, template: &Template) -> bool {
        !self.barred_templates.contains(&shared_words(template.iter().map(String::as_str)))
    }
}

/// The template of a short, plain sentence that says an adjective of something.
fn template_of(sentence: &str, adjectives: &Adjectives) -> Option<Template> {
    let words = Vec::from_iter(sentence.split(' '));
    let is_in = |list: &[&str], word: &str| list.iter().any(|item| item.eq_ignore_ascii_case(word));
    let copula = words.iter().take(MAX_WORDS).position(|word| is_in(&COPULAS, word))?;
    let place = (copula + 1..words.len()).find(|&at| !is_in(&MODIFIERS, words[at]))?;
    let adjective = words[place].trim_end_matches(['.', ',', '!', '?']);
    // WordNet counts `on` and `sitting` as adjectives too.
    let is_adjective = adjectives.words.id(adjective).is_some()
        && !adjective.ends_with("ing")
        && (place > copula + 1 || place + 1 == words.len());
    let is_negated = || plain_words(sentence).iter().any(|word| is_in(&NEGATIVES, word));
    if words.len() > MAX_WORDS || !is_adjective || sentence.contains('_') || is_negated() {
        return None;
    }
    let slot = words[place].replacen(adjective, "_", 1);
    let start = words[..=copula].join(" ");
    let rest = [&words[copula + 1..place], &[&*slot], &words[place + 1..]].concat().join(" ");
    Some([format!("{start} {rest}"), format!("{start} not {rest}")])
}

/// The words that all of the sentences have, but for `a` and `an`.
fn shared_words<'a>(sentences: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut sentences = sentences.map(plain_words);
    let mut words = sentences.next().unwrap_or_default();
    for other in sentences {
        words.retain(|word| other.contains(word) && word != "a" && word != "an");
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synthetic::adjectives::tests::example;

    #[test]
    fn no_template_is_the_tests() {
        let (adjectives, test) = example();
        let has_template = |test: &[Choice]| {
            let mut negations =
                Negations::new(["So, that is it.", "It's fair."].into_iter(), &adjectives, test, 1);
            (0..2000).any(|_| negations.statement("wet") == ["It's wet.", "It's not wet."])
        };
        assert!(has_template(&[]) && !has_template(&test));
    }

    #[test]
    fn the_answer_changes_both_the_adjective_and_the_negation() {
        let (adjectives, test) = example();
        let text = ["The cat is sitting.", "No, he is fair.", "The deal was a fair one!"];
        let mut negations = Negations::new(text.into_iter(), &adjectives, &test, 1);
        assert_eq!(
            negations.found.concat(),
            [["The deal was a _ one!", "The deal was not a _ one!"]]
        );
        let traits =
            |text: &str| [text.contains("wet"), text.contains("not") || text.contains("n't")];
        for _ in 0..50 {
            let Choice { text, options, answer } = negations.dev_question(&adjectives).unwrap();
            let opposite = traits(&text).map(|has| !has);
            assert_eq!(
                Vec::from_iter((0..3).filter(|&at| traits(&options[at]) == opposite)),
                [answer]
            );
        }
    }
}
