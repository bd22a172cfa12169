//! Derivations, and the rules that build them.

use std::fmt;
use std::sync::Arc;

use super::category::{Category, Slash};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Rule {
    /// A function takes its argument. The argument may still await `degree` arguments of its own:
    /// none is application, and more is composition, crossed or not.
    Combine { slash: Slash, degree: usize },
    /// A function and its argument both await a Z, and share it: (X/Y)/Z and Y/Z make X/Z.
    Substitute(Slash),
    /// X becomes T/(T\X) or T\(T/X), or T/(T/X) as a topic.
    Raise(Slash),
    /// A treebank's change of category, such as N to NP. The tensor stays.
    Retype,
    /// Punctuation is dropped; this is the other child's place.
    Keep(usize),
    /// A right conjunct takes its conjunction or some punctuation; this is the conjunct's place.
    Conjunct(usize),
    /// Two conjuncts give their mean.
    Coordinate,
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arrow = |slash| if slash == Slash::Forward { '>' } else { '<' };
        match *self {
            Self::Combine { slash, degree: 0 } => write!(formatter, "{}", arrow(slash)),
            Self::Combine { slash, degree: 1 } => write!(formatter, "{}B", arrow(slash)),
            Self::Combine { slash, degree } => write!(formatter, "{}B{degree}", arrow(slash)),
            Self::Substitute(slash) => write!(formatter, "{}S", arrow(slash)),
            Self::Raise(slash) => write!(formatter, "{}T", arrow(slash)),
            Self::Retype => formatter.write_str("lex"),
            Self::Keep(_) => formatter.write_str("p"),
            Self::Conjunct(_) | Self::Coordinate => formatter.write_str("&"),
        }
    }
}

/// What a function on the side that `slash` names makes of its neighbour.
pub(super) fn combine(
    [left, right]: [&Category; 2],
    slash: Slash,
    degree: usize,
) -> Option<Category> {
    fn within(
        argument: &Category,
        wanted: &Category,
        result: &Category,
        degree: usize,
    ) -> Option<Category> {
        if degree == 0 {
            return argument.matches(wanted).then(|| result.clone());
        }
        let (inner, slash, last) = argument.parts()?;
        Some(Category::function(&within(inner, wanted, result, degree - 1)?, slash, last))
    }
    let (function, argument) = if slash == Slash::Forward { (left, right) } else { (right, left) };
    let (result, _, wanted) = function.parts().filter(|parts| parts.1 == slash)?;
    within(argument, wanted, result, degree)
}

/// What a function on the side that `slash` names makes of a neighbour that awaits the same thing.
pub(super) fn substitute([left, right]: [&Category; 2], slash: Slash) -> Option<Category> {
    let (left, left_slash, shared) = left.parts()?;
    let (right, right_slash, other) = right.parts()?;
    let result = combine([left, right], slash, 0)?;
    (left_slash == right_slash && shared.matches(other))
        .then(|| Category::function(&result, left_slash, shared))
}

pub(super) fn raise(category: &Category, slash: Slash, target: &Category) -> Category {
    let other = if slash == Slash::Forward { Slash::Backward } else { Slash::Forward };
    Category::function(target, slash, &Category::function(target, other, category))
}

#[derive(Debug, Clone)]
pub(super) enum Step {
    Word(Arc<str>),
    Rule(Rule, Arc<[Derivation]>),
}

/// A tree of words and rules, with a category at each node. It displays in AUTO format.
#[derive(Debug, Clone)]
pub struct Derivation {
    pub(super) category: Category,
    /// Whether the category has CCGbank's [`CONJUNCT_MARK`].
    pub(super) is_marked: bool,
    pub(super) step: Step,
}

/// Follows the category of a conjunction with its right conjunct.
pub(super) const CONJUNCT_MARK: &str = "[conj]";

impl Derivation {
    /// The category of the whole.
    pub fn category(&self) -> &Category {
        &self.category
    }

    /// The words with their categories.
    pub fn leaves(&self) -> Vec<(&str, &Category)> {
        match &self.step {
            Step::Word(word) => vec![(word, &self.category)],
            Step::Rule(_, children) => children.iter().flat_map(Self::leaves).collect(),
        }
    }

    /// The words, with spaces between them.
    pub(super) fn text(&self) -> String {
        Vec::from_iter(self.leaves().into_iter().map(|(word, _)| word)).join(" ")
    }

    /// The category as a treebank writes it.
    pub(super) fn label(&self) -> String {
        format!("{}{}", self.category, if self.is_marked { CONJUNCT_MARK } else { "" })
    }
}

impl fmt::Display for Derivation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let category = self.label();
        match &self.step {
            Step::Word(word) => write!(formatter, "(<L {category} XX XX {word} {category}>)"),
            Step::Rule(rule, children) => {
                let is_right = matches!(
                    rule,
                    Rule::Combine { slash: Slash::Backward, .. }
                        | Rule::Substitute(Slash::Backward)
                        | Rule::Keep(1)
                        | Rule::Conjunct(1)
                );
                write!(formatter, "(<T {category} {} {}> ", usize::from(is_right), children.len())?;
                children.iter().try_for_each(|child| write!(formatter, "{child} "))?;
                formatter.write_str(")")
            }
        }
    }
}
