//! Inference pairs from a small English-like grammar.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{NliLabel, NliPair, Sentence};

/// Each noun with its hypernym.
const NOUNS: [[&str; 2]; 8] = [
    ["dog", "animal"],
    ["cat", "animal"],
    ["horse", "animal"],
    ["goat", "animal"],
    ["girl", "person"],
    ["boy", "person"],
    ["farmer", "person"],
    ["dancer", "person"],
];
/// Pairs of opposites.
const QUALITIES: [[&str; 2]; 3] = [["big", "small"], ["young", "old"], ["happy", "sad"]];
const VERBS: [&str; 5] = ["sees", "follows", "chases", "greets", "watches"];
const PLACES: [&str; 4] = ["park", "barn", "street", "garden"];

/// Draws pairs such as *the old dog sees the sad boy in the park* and *the young animal sees the
/// boy*. The label depends on which noun each adjective modifies, so it needs some structure.
#[derive(Debug, Clone)]
pub struct ToyInference(ChaCha8Rng);

#[derive(Clone, Copy)]
struct NounPhrase {
    noun: &'static str,
    /// For each quality, which of the opposites is stated.
    qualities: [Option<bool>; QUALITIES.len()],
}

impl NounPhrase {
    fn brackets(&self) -> String {
        let adjectives = QUALITIES.iter().zip(self.qualities);
        let adjectives = adjectives.filter_map(|(pair, stated)| Some(pair[usize::from(stated?)]));
        let nominal = adjectives
            .rfold(self.noun.to_owned(), |inner, adjective| format!("( {adjective} {inner} )"));
        format!("( the {nominal} )")
    }
}

impl ToyInference {
    /// Starts a generator. The same seed gives the same pairs.
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        *options.choose(&mut self.0).expect("there are options")
    }

    /// A noun phrase for the premise, and a vaguer one that follows from it.
    fn participant(&mut self) -> [NounPhrase; 2] {
        let nouns = self.pick(&NOUNS);
        let qualities = QUALITIES.map(|_| self.pick(&[None, None, Some(false), Some(true)]));
        let kept = qualities.map(|stated| self.pick(&[stated, None]));
        [
            NounPhrase { noun: nouns[0], qualities },
            NounPhrase { noun: self.pick(&nouns), qualities: kept },
        ]
    }
}

impl Iterator for ToyInference {
    type Item = NliPair;

    fn next(&mut self) -> Option<NliPair> {
        let mut participants = [self.participant(), self.participant()];
        let verb = self.pick(&VERBS);
        let place = self.pick(&PLACES);
        let label = self.pick(&NliLabel::ALL);

        // One quality of one participant settles the label.
        let [in_premise, in_hypothesis] = &mut participants[self.0.random_range(0..2)];
        let quality = self.0.random_range(0..QUALITIES.len());
        let claimed: bool = self.0.random();
        in_hypothesis.qualities[quality] = Some(claimed);
        in_premise.qualities[quality] = match label {
            NliLabel::Entailment => Some(claimed),
            NliLabel::Neutral => None,
            NliLabel::Contradiction => Some(!claimed),
        };

        let has_place = [true, self.0.random()];
        let [premise, hypothesis] = [0, 1].map(|side| {
            let [subject, object] = participants.map(|phrases| phrases[side].brackets());
            let mut predicate = format!("( {verb} {object} )");
            if has_place[side] {
                predicate = format!("( {predicate} ( in ( the {place} ) ) )");
            }
            Sentence::from_brackets(&format!("( {subject} {predicate} )"))
                .expect("the brackets balance")
        });
        Some(NliPair { premise, hypothesis, label })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each adjective, with whether it comes after the verb.
    fn claims(sentence: &Sentence) -> Vec<(bool, &str)> {
        let verb =
            sentence.tokens.iter().position(|token| VERBS.contains(&token.as_str())).unwrap();
        let words = sentence.tokens.iter().enumerate().map(|(at, word)| (at > verb, word.as_str()));
        words.filter(|(_, word)| QUALITIES.as_flattened().contains(word)).collect()
    }

    #[test]
    fn labels_follow_from_the_words() {
        for pair in ToyInference::new(1).take(300) {
            let (known, claimed) = (claims(&pair.premise), claims(&pair.hypothesis));
            let clash = |&(role, word): &(bool, &str)| {
                let opposed = |other| {
                    QUALITIES.contains(&[word, other]) || QUALITIES.contains(&[other, word])
                };
                known.iter().any(|&(other_role, other)| role == other_role && opposed(other))
            };
            let expected = if claimed.iter().any(clash) {
                NliLabel::Contradiction
            } else if claimed.iter().all(|claim| known.contains(claim)) {
                NliLabel::Entailment
            } else {
                NliLabel::Neutral
            };
            assert_eq!(pair.label, expected);
            assert!(pair.premise.tree.unwrap().is_binary());
        }
    }
}
