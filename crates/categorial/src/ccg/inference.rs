//! Telling which rule made a node of a treebank, from its category and its children's.

use super::category::{Category, Slash};
use super::derivation::{Derivation, Rule, Step, combine, substitute};

/// CCGbank's highest degree of composition.
const MAX_DEGREE: usize = 4;
const SLASHES: [Slash; 2] = [Slash::Forward, Slash::Backward];

/// The rule that makes `category` from one or two children. `is_marked` says that the treebank
/// calls the node a conjunct.
pub(super) fn infer(category: &Category, is_marked: bool, children: &[Derivation]) -> Option<Rule> {
    let [left, right] = children else {
        return Some(raising(category, &children[0].category).unwrap_or(Rule::Retype));
    };
    let sides = [&left.category, &right.category];
    let is_like_left = sides[0].matches(category);
    if is_conjunct(right) && is_like_left {
        return Some(Rule::Coordinate);
    }
    let found = conjunct(category, is_marked, [left, right])
        .or_else(|| combination(category, sides))
        .or_else(|| Some(Rule::Keep(1 - sides.into_iter().position(is_dropped)?)));
    // What is left is a coordination of unlike categories, or an apposition with no comma.
    let is_apposition = is_like_left && sides[1].matches(category);
    found.or((is_conjunct(right) || is_apposition).then_some(Rule::Coordinate))
}

fn raising(category: &Category, child: &Category) -> Option<Rule> {
    let (target, slash, function) = category.parts()?;
    let (result, _, argument) = function.parts()?;
    (result.matches(target) && argument.matches(child)).then_some(Rule::Raise(slash))
}

/// Whether a node awaits a left conjunct. CCGbank marks it `X[conj]`, and parsers write `X\X`.
fn is_conjunct(node: &Derivation) -> bool {
    node.is_marked || matches!(node.step, Step::Rule(Rule::Conjunct(_), _))
}

/// Whether a category has no tensor.
fn is_dropped(category: &Category) -> bool {
    category.is_punctuation() || category.is_conjunction()
}

/// A conjunction or a comma that makes a conjunct, or that a conjunct absorbs on either side.
fn conjunct(category: &Category, is_marked: bool, children: [&Derivation; 2]) -> Option<Rule> {
    let kept = 1 - children.iter().position(|child| is_dropped(&child.category))?;
    let inner = &children[kept].category;
    let awaits_left =
        kept == 1 && Category::function(inner, Slash::Backward, inner).matches(category);
    let stays = is_conjunct(children[kept]) && inner.matches(category);
    (is_marked || awaits_left || stays).then_some(Rule::Conjunct(kept))
}

/// Application, composition or substitution.
fn combination(category: &Category, sides: [&Category; 2]) -> Option<Rule> {
    let fits = |made: Option<Category>| made.is_some_and(|made| made.matches(category));
    for degree in 0..=MAX_DEGREE {
        if let Some(slash) = SLASHES.into_iter().find(|&slash| fits(combine(sides, slash, degree)))
        {
            return Some(Rule::Combine { slash, degree });
        }
    }
    SLASHES.into_iter().find(|&slash| fits(substitute(sides, slash))).map(Rule::Substitute)
}
