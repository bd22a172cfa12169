//! ListOps (Nangia and Bowman 2018): nested operations on digits, whose true trees are known.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use compsem_files::Error;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{LabelledOptions, LabelledReader, Sentence};

const MAX_DEPTH: usize = 20;
const LIST_PROBABILITY: f64 = 0.25;
/// An operator, two digits and a bracket.
const SHORTEST: usize = 4;
const MAX_REPEATS: usize = 10_000;

/// Each operator's token, and its value on sorted arguments.
type Operator = (&'static str, fn(&[u8]) -> u8);
const OPERATORS: [Operator; 4] = [
    ("[MIN", |sorted| sorted[0]),
    ("[MAX", |sorted| sorted[sorted.len() - 1]),
    ("[MED", |sorted| (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2),
    ("[SM", |sorted| sorted.iter().sum::<u8>() % 10),
];

/// An expression such as `[MAX 2 [MIN 4 7 ] 0 ]`, and its value.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ListOpsItem {
    /// The tokens and the true tree: left-branching within a list, the closing bracket last.
    pub expression: Sentence,
    /// A digit.
    pub answer: u8,
}

/// Draws expressions from the authors' distribution, leaving out bare digits and long ones.
#[derive(Debug, Clone)]
pub struct ListOps {
    random: ChaCha8Rng,
    max_tokens: usize,
}

#[derive(Default)]
struct Draft {
    tokens: Vec<String>,
    spans: Vec<Range<usize>>,
}

impl ListOps {
    /// Expressions have at most `max_tokens` tokens, or four if that is fewer than a list needs.
    pub fn new(seed: u64, max_tokens: usize) -> Self {
        Self { random: ChaCha8Rng::seed_from_u64(seed), max_tokens: max_tokens.max(SHORTEST) }
    }

    /// The same stream without repeats.
    pub fn distinct(self) -> DistinctListOps {
        DistinctListOps { all: self, seen: HashSet::new(), may_repeat: false }
    }

    /// Appends a list and returns its value, or `None` as soon as the draft is too long.
    fn list(&mut self, draft: &mut Draft, depth: usize) -> Option<u8> {
        let start = draft.tokens.len();
        let (name, apply) = OPERATORS[self.random.random_range(0..OPERATORS.len())];
        draft.tokens.push(name.to_owned());
        let mut arguments = Vec::new();
        for _ in 0..self.random.random_range(2..=5) {
            if depth + 1 < MAX_DEPTH && self.random.random_bool(LIST_PROBABILITY) {
                arguments.push(self.list(draft, depth + 1)?);
            } else {
                let digit = self.random.random_range(0..10);
                draft.tokens.push(digit.to_string());
                arguments.push(digit);
            }
            draft.spans.push(start..draft.tokens.len());
        }
        draft.tokens.push("]".to_owned());
        draft.spans.push(start..draft.tokens.len());
        arguments.sort_unstable();
        (draft.tokens.len() <= self.max_tokens).then(|| apply(&arguments))
    }
}

impl Iterator for ListOps {
    type Item = ListOpsItem;

    fn next(&mut self) -> Option<ListOpsItem> {
        loop {
            let mut draft = Draft::default();
            if let Some(answer) = self.list(&mut draft, 1) {
                let expression =
                    Sentence::with_spans(draft.tokens, draft.spans).expect("lists nest");
                return Some(ListOpsItem { expression, answer });
            }
        }
    }
}

/// Expressions that have not come before. It ends when new ones have become too rare to find.
#[derive(Debug, Clone)]
pub struct DistinctListOps {
    all: ListOps,
    seen: HashSet<String>,
    may_repeat: bool,
}

impl DistinctListOps {
    /// Keeps out only what is excluded, so that short expressions come as often as they are drawn.
    pub fn with_repeats(self) -> Self {
        Self { may_repeat: true, ..self }
    }

    /// Keeps out the expressions of a ListOps file, such as the authors' test set.
    pub fn exclude_file(&mut self, path: &Path) -> Result<(), Error> {
        for example in LabelledReader::open(path, &LabelledOptions::default())? {
            self.seen.extend(example?.sentences.iter().map(|sentence| sentence.tokens.concat()));
        }
        Ok(())
    }
}

impl Iterator for DistinctListOps {
    type Item = ListOpsItem;

    fn next(&mut self) -> Option<ListOpsItem> {
        let mut draws = self.all.by_ref().take(MAX_REPEATS);
        draws.find(|item| {
            let text = item.expression.tokens.concat();
            if self.may_repeat { !self.seen.contains(&text) } else { self.seen.insert(text) }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evaluate(tokens: &[String]) -> u8 {
        let mut stack: Vec<(&str, Vec<f64>)> = vec![("", Vec::new())];
        for token in tokens {
            let value = match token.as_str() {
                "]" => {
                    let (operator, mut values) = stack.pop().unwrap();
                    assert!((2..=5).contains(&values.len()));
                    values.sort_by(f64::total_cmp);
                    let middle = values.len() / 2;
                    match operator {
                        "[MIN" => values.into_iter().fold(9.0, f64::min),
                        "[MAX" => values.into_iter().fold(0.0, f64::max),
                        "[SM" => values.into_iter().sum::<f64>() % 10.0,
                        _ if values.len() % 2 == 1 => values[middle],
                        _ => values[middle - 1].midpoint(values[middle]).floor(),
                    }
                }
                operator if operator.starts_with('[') => {
                    stack.push((operator, Vec::new()));
                    continue;
                }
                digit => digit.parse().unwrap(),
            };
            stack.last_mut().unwrap().1.push(value);
        }
        stack[0].1[0] as u8
    }

    #[test]
    fn answers_lengths_and_trees_are_right() {
        for ListOpsItem { expression, answer } in ListOps::new(1, 40).take(500) {
            assert_eq!(answer, evaluate(&expression.tokens));
            assert!(expression.tokens.len() <= 40);
            let tree = expression.tree.unwrap();
            assert!(tree.is_binary());
            assert!(tree.spans().iter().all(|span| expression.tokens[span.start].starts_with('[')));
        }
    }

    #[test]
    fn with_repeats_only_the_excluded_items_stay_out() {
        let mut items = ListOps::new(1, 4).distinct();
        let excluded: HashSet<_> = items.by_ref().take(100).collect();
        let drawn: Vec<_> = items.with_repeats().take(1000).collect();
        assert!(drawn.len() == 1000 && drawn.iter().all(|item| !excluded.contains(item)));
    }

    #[test]
    fn the_seed_fixes_the_items() {
        assert!(ListOps::new(1, 30).take(20).eq(ListOps::new(1, 30).take(20)));
        assert!(ListOps::new(1, 30).take(20).ne(ListOps::new(2, 30).take(20)));
    }
}
