//! The AUTO format of CCGbank, C&C, EasyCCG and depccg: a header line, then a derivation on one line.

use std::iter::Peekable;
use std::path::Path;
use std::str::{FromStr, SplitAsciiWhitespace};

use compsem_files::{Error as FileError, Lines, excerpt};

use super::category::Category;
use super::derivation::{CONJUNCT_MARK, Derivation, Step};
use super::inference::infer;
use crate::Error;

const MAX_DEPTH: usize = 250;
/// CCGbank's wsj_0595 has this category, whose last slash takes nothing.
const MISPRINT: &str = r"((S[b]\NP)/NP)/";

/// Reads every derivation of a file. The format names no rules, so they are inferred.
pub fn read_auto(path: &Path) -> Result<Vec<Derivation>, Error> {
    let mut lines = Lines::open(path)?;
    let mut derivations = Vec::new();
    while lines.advance()? {
        let line = lines.text().trim_ascii();
        let is_header = line.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("ID="));
        if !is_header && !line.starts_with('#') {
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
    /// How many closing brackets came joined to the last field.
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
        let label = self.rest.next().unwrap_or_default();
        let is_marked = label.ends_with(CONJUNCT_MARK);
        let category = parse_category(label.trim_end_matches(CONJUNCT_MARK))?;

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
            return Ok(Derivation { category, is_marked, step: Step::Word(word.into()) });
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
        let rule = infer(&category, is_marked, &children).ok_or_else(|| {
            let [left, right] = [&children[0], &children[count - 1]];
            let words = excerpt(&format!("{} {}", left.text(), right.text()));
            let [left, right] = [left, right].map(Derivation::label);
            let problem = format!("no rule makes {category} from {left} and {right}, in `{words}`");
            Error::Grammar(problem)
        })?;
        Ok(Derivation { category, is_marked, step: Step::Rule(rule, children.into()) })
    }
}

fn parse_category(name: &str) -> Result<Category, Error> {
    if name == MISPRINT { name.trim_end_matches('/') } else { name }.parse()
}
