//! ListOps (Nangia and Bowman 2018): nested operations on digits, whose true trees are known.

use std::ops::{Range, RangeInclusive};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::Sentence;

const MAX_DEPTH: usize = 20;
const LIST_PROBABILITY: f64 = 0.25;
const MAX_ARGUMENTS: usize = 5;
/// An operator, two digits and a bracket.
const SHORTEST: usize = 4;

/// Each operator's token, and its value on sorted arguments.
type Operator = (&'static str, fn(&[u8]) -> u8);
const OPERATORS: [Operator; 4] = [
    ("[MIN", |sorted| sorted[0]),
    ("[MAX", |sorted| sorted[sorted.len() - 1]),
    ("[MED", |sorted| (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2),
    ("[SM", |sorted| sorted.iter().fold(0, |sum, digit| (sum + digit) % 10)),
];

/// An expression such as `[MAX 2 [MIN 4 7 ] 0 ]`, and its value.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ListOpsItem {
    /// The tokens and the true tree: left-branching within a list, the closing bracket last.
    pub expression: Sentence,
    /// The expression's value, from 0 to 9.
    pub answer: u8,
}

/// Draws expressions from the authors' distribution, leaving out bare digits and long ones.
#[derive(Debug, Clone)]
pub struct ListOps {
    random: ChaCha8Rng,
    max_tokens: usize,
    arguments: RangeInclusive<usize>,
}

#[derive(Default)]
struct Draft {
    tokens: Vec<String>,
    spans: Vec<Range<usize>>,
}

impl ListOps {
    /// Starts a generator of expressions with at most `max_tokens` tokens. A limit below four, the
    /// length of the shortest list, is raised to four.
    pub fn new(seed: u64, max_tokens: usize) -> Self {
        Self {
            random: ChaCha8Rng::seed_from_u64(seed),
            max_tokens: max_tokens.max(SHORTEST),
            arguments: 2..=MAX_ARGUMENTS,
        }
    }

    /// Gives a list from two to `most` arguments, where the authors' lists have up to five.
    pub fn with_arguments(self, most: usize) -> Self {
        Self { arguments: 2..=most.max(2), ..self }
    }

    /// Appends a list and returns its value, or `None` as soon as the draft is too long.
    fn list(&mut self, draft: &mut Draft, depth: usize) -> Option<u8> {
        let start = draft.tokens.len();
        let (name, apply) = OPERATORS[self.random.random_range(0..OPERATORS.len())];
        draft.tokens.push(name.to_owned());
        let mut arguments = Vec::new();
        for _ in 0..self.random.random_range(self.arguments.clone()) {
            if draft.tokens.len() > self.max_tokens {
                return None;
            }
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
    fn lists_may_have_more_arguments() {
        let is_flat = |item: &ListOpsItem| {
            item.expression.tokens.iter().filter(|token| *token == "]").count() == 1
        };
        let flat = ListOps::new(1, 100).with_arguments(8).filter(is_flat).take(200);
        assert_eq!(flat.map(|item| item.expression.tokens.len() - 2).max(), Some(8));
    }

    #[test]
    fn the_seed_fixes_the_items() {
        assert!(ListOps::new(1, 30).take(20).eq(ListOps::new(1, 30).take(20)));
        assert!(ListOps::new(1, 30).take(20).ne(ListOps::new(2, 30).take(20)));
    }
}
