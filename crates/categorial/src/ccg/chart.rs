//! Finding the derivations of a short phrase by CKY.

use std::collections::BTreeMap;

use compsem_tensor::check_range;

use super::category::Category;
use super::category::Slash::{Backward, Forward};
use super::derivation::{Derivation, Rule, Step, combine, raise};
use crate::Error;

const MAX_WORDS: usize = 24;
const MAX_DERIVATIONS: usize = 1000;
/// The cost of a rule other than application, so that the plainest derivation comes first.
const COST: f32 = 0.25;
/// Composition could otherwise grow categories without end.
const MAX_ORDER: usize = 6;

/// A word's category, and the cost of choosing it.
pub(crate) type Entry = (Category, f32);

/// For each category, the cheapest derivations of a span.
type Cell = BTreeMap<Category, Vec<(f32, Derivation)>>;

/// At most `most` derivations of the words as a sentence, a noun phrase or a verb phrase, cheapest
/// first, by application, composition, and type-raising of noun phrases.
pub(crate) fn find_derivations(
    text: &str,
    entries: impl Fn(&str) -> Result<Vec<Entry>, Error>,
    most: usize,
) -> Result<Vec<Derivation>, Error> {
    let is_mark = |letter| ",.;:!?\"“”".contains(letter);
    let words = text.split_whitespace().map(|word| word.trim_matches(is_mark));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    if !(1..=MAX_WORDS).contains(&words.len()) {
        return Err(Error::Grammar(format!("a phrase must have from 1 to {MAX_WORDS} words")));
    }
    check_range("the number of derivations", most, 1..=MAX_DERIVATIONS)?;
    let [sentence, verb_phrase]: [Category; 2] =
        ["S", r"S\NP"].map(|name| name.parse().expect("it is valid"));
    let raisings = [(Forward, &sentence), (Backward, &sentence), (Backward, &verb_phrase)];
    let mut chart = BTreeMap::<(usize, usize), Cell>::new();
    for length in 1..=words.len() {
        for (start, end) in (0..).zip(length..=words.len()) {
            let mut cell = Cell::new();
            if length == 1 {
                let word = words[start];
                for (category, cost) in entries(word)? {
                    offer(&mut cell, most, cost, category, || Step::Word(word.into()));
                }
                if cell.is_empty() {
                    let problem = format!("the lexicon has no category for `{word}`");
                    return Err(Error::Grammar(problem));
                }
            }
            for cut in start + 1..end {
                join(&mut cell, most, &chart[&(start, cut)], &chart[&(cut, end)]);
            }
            let nouns = cell.iter().filter(|(category, _)| category.is_nominal());
            for (cost, noun) in nouns.flat_map(|(_, found)| found.clone()).collect::<Vec<_>>() {
                for (slash, target) in raisings {
                    let step = || Step::Rule(Rule::Raise(slash), [noun.clone()].into());
                    offer(&mut cell, most, cost + COST, raise(&noun.category, slash, target), step);
                }
            }
            chart.insert((start, end), cell);
        }
    }

    let whole = chart.remove(&(0, words.len())).unwrap_or_default().into_iter();
    let whole =
        whole.filter(|(category, _)| category.order() == 1 || category.matches(&verb_phrase));
    let mut found: Vec<_> = whole.flat_map(|(_, found)| found).collect();
    if found.is_empty() {
        let problem =
            format!("`{text}` has no derivation as a sentence, a noun phrase or a verb phrase");
        return Err(Error::Grammar(problem));
    }
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(found.into_iter().take(most).map(|(_, derivation)| derivation).collect())
}

/// Adds to `cell` what application and composition make of two neighbouring spans.
fn join(cell: &mut Cell, most: usize, left: &Cell, right: &Cell) {
    for ((first, lefts), (second, rights)) in
        left.iter().flat_map(|left| right.iter().map(move |right| (left, right)))
    {
        for (slash, degree) in [(Forward, 0), (Backward, 0), (Forward, 1), (Backward, 1)] {
            let made = combine([first, second], slash, degree).filter(|made| {
                // Crossed composition would change the order of English words.
                degree == 0
                    || made.order() <= MAX_ORDER
                        && made.parts().is_some_and(|parts| parts.1 == slash)
            });
            let Some(made) = made else { continue };
            for (rank, (left_cost, left)) in lefts.iter().enumerate() {
                // Any later pair has `most` pairs that are at least as cheap.
                for (right_cost, right) in rights.iter().take(most / (rank + 1)) {
                    let rule = Rule::Combine { slash, degree };
                    let step = || Step::Rule(rule, [left.clone(), right.clone()].into());
                    let cost = left_cost + right_cost + COST * degree as f32;
                    offer(cell, most, cost, made.clone(), step);
                }
            }
        }
    }
}

/// Adds a derivation to `cell`, if it is among the `most` cheapest of its category.
fn offer(cell: &mut Cell, most: usize, cost: f32, category: Category, step: impl FnOnce() -> Step) {
    let found = cell.entry(category.clone()).or_default();
    let place = found.partition_point(|other| other.0 <= cost);
    if place < most {
        found.insert(place, (cost, Derivation { category, is_marked: false, step: step() }));
        found.truncate(most);
    }
}
