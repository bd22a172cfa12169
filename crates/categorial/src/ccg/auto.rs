//! The AUTO format of CCGbank, C&C, EasyCCG and depccg: a header line, then a derivation on one line.

use std::iter::Peekable;
use std::path::Path;
use std::str::{FromStr, SplitAsciiWhitespace};

use compsem_files::{Error as FileError, Lines};

use super::category::{Category, Slash};
use super::derivation::{Derivation, Rule, Step, combine, raise};
use crate::Error;

const MAX_DEPTH: usize = 250;
const MAX_DEGREE: usize = 3;

/// Reads every derivation of a file. The format names no rules, so they are inferred.
pub fn read_auto(path: &Path) -> Result<Vec<Derivation>, Error> {
    let (mut lines, mut derivations) = (Lines::open(path)?, Vec::new());
    while lines.advance()? {
        let line = lines.text().trim_ascii();
        if !line.starts_with('#')
            && !line.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("ID="))
        {
            derivations.push(line.parse().map_err(|error| lines.error(error))?);
        }
    }
    if derivations.is_empty() {
        return Err(FileError::file(path, "it has no derivation").into());
    }
    Ok(derivations)
}

impl FromStr for Derivation {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self, Error> {
        let mut fields = Fields { rest: line.split_ascii_whitespace().peekable(), closed: 0 };
        let derivation = fields.node(0)?;
        if fields.closed > 0 || fields.rest.next().is_some() {
            return Err(expected("the end of the line"));
        }
        Ok(derivation)
    }
}

fn expected(what: &str) -> Error {
    Error::Grammar(format!("expected {what} in a derivation in AUTO format"))
}

struct Fields<'a> {
    rest: Peekable<SplitAsciiWhitespace<'a>>,
    /// Closing brackets that came joined to the last field.
    closed: usize,
}

impl Fields<'_> {
    fn node(&mut self, depth: usize) -> Result<Derivation, Error> {
        if depth > MAX_DEPTH {
            return Err(Error::Grammar(format!("a derivation may be at most {MAX_DEPTH} deep")));
        }
        let opening =
            self.rest.next().filter(|field| self.closed == 0 && ["(<L", "(<T"].contains(field));
        let is_leaf = opening.ok_or_else(|| expected("`(<L` or `(<T`"))? == "(<L";
        // CCGbank marks a conjunction with its right conjunct so.
        let name = self.rest.next().unwrap_or_default();
        let (category, is_conjunct) =
            (name.trim_end_matches("[conj]").parse()?, name.ends_with("[conj]"));

        if is_leaf {
            let mut cells = Vec::new();
            self.closed = loop {
                let field = self.rest.next().ok_or_else(|| expected("`>)`"))?;
                let bare = field.trim_end_matches(')');
                if cells.len() >= 3 && bare.ends_with('>') && bare != field {
                    break field.len() - bare.len() - 1;
                }
                cells.push(field);
            };
            // Two tags and then the word or, from EasyCCG, the word and then four annotations.
            let word = if cells.len() == 5 { cells[0] } else { cells[2] };
            return Ok(Derivation { category, step: Step::Word(word.into()) });
        }

        // Some parsers put the rule's name before the head and the number of children.
        let count = match self.rest.by_ref().take(3).find(|field| field.ends_with('>')) {
            Some("1>") => 1,
            Some("2>") => 2,
            _ => return Err(expected("one or two children")),
        };
        let children = (0..count).map(|_| self.node(depth + 1)).collect::<Result<Vec<_>, _>>()?;
        if self.closed == 0 {
            let brackets = self.rest.next_if(|field| field.bytes().all(|byte| byte == b')'));
            self.closed = brackets.ok_or_else(|| expected("`)`"))?.len();
        }
        self.closed -= 1;
        let rule = infer(&category, is_conjunct, &children).ok_or_else(|| {
            let [left, right] = [&children[0].category, &children[count - 1].category];
            Error::Grammar(format!("no rule makes {category} from {left} and {right}"))
        })?;
        Ok(Derivation { category, step: Step::Rule(rule, children.into()) })
    }
}

fn infer(category: &Category, is_conjunct: bool, children: &[Derivation]) -> Option<Rule> {
    let [left, right] = children else {
        let raised = category.parts().filter(|&(target, slash, _)| {
            raise(&children[0].category, slash, target).matches(category)
        });
        return Some(raised.map_or(Rule::Retype, |(_, slash, _)| Rule::Raise(slash)));
    };
    let sides = [&left.category, &right.category];
    if let Step::Rule(Rule::Conjunct, _) = right.step {
        // In `a, b, and c` the last comma only precedes the conjunction.
        return Some(if sides[0].is_punctuation() { Rule::Conjunct } else { Rule::Coordinate });
    }
    let joins =
        is_conjunct || Category::function(sides[1], Slash::Backward, sides[1]).matches(category);
    if joins && (sides[0].is_conjunction() || sides[0].is_punctuation()) {
        return Some(Rule::Conjunct);
    }
    let mut rules =
        (0..=MAX_DEGREE).flat_map(|degree| [(Slash::Forward, degree), (Slash::Backward, degree)]);
    let fits = |&(slash, degree): &_| {
        combine(sides, slash, degree).is_some_and(|made| made.matches(category))
    };
    rules.find(fits).map(|(slash, degree)| Rule::Combine { slash, degree }).or_else(|| {
        let dropped =
            sides.iter().position(|side| side.is_punctuation() || side.is_conjunction())?;
        Some(Rule::Keep(1 - dropped))
    })
}
