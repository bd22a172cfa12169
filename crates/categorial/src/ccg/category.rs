//! Categories, and the shapes of their tensors.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::Error;

/// This is far longer than any category in CCGbank, and it bounds the depth of recursion.
const MAX_LENGTH: usize = 400;
const PUNCTUATION: [&str; 8] = [",", ".", ";", ":", "LRB", "RRB", "LQU", "RQU"];

/// The side on which a function takes its argument.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Slash {
    Forward,
    Backward,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Node {
    /// A name, and a feature or "".
    Atom(String, String),
    Function(Category, Slash, Category),
}

/// A CCG category, such as `(S[dcl]\NP)/NP`. Slashes without brackets group from the left.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Category(Arc<Node>);

/// The dimensions of the space of sentences, for `S`, and of that of nouns, for any other atom.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Spaces {
    noun: usize,
    sentence: usize,
}

impl Spaces {
    /// Takes the dimensions of the space of nouns and of the space of sentences.
    pub fn new(noun: usize, sentence: usize) -> Self {
        Self { noun, sentence }
    }
}

impl Category {
    /// The shape of the category's tensor. It has one axis for each atom, from left to right, so a
    /// function's result comes before its argument.
    pub fn shape(&self, spaces: Spaces) -> Vec<usize> {
        match &*self.0 {
            Node::Atom(name, _) => vec![if name == "S" { spaces.sentence } else { spaces.noun }],
            Node::Function(result, _, argument) => {
                [result.shape(spaces), argument.shape(spaces)].concat()
            }
        }
    }

    pub(crate) fn function(result: &Self, slash: Slash, argument: &Self) -> Self {
        Self(Arc::new(Node::Function(result.clone(), slash, argument.clone())))
    }

    pub(crate) fn parts(&self) -> Option<(&Self, Slash, &Self)> {
        match &*self.0 {
            Node::Atom(..) => None,
            Node::Function(result, slash, argument) => Some((result, *slash, argument)),
        }
    }

    /// The number of atoms.
    pub(crate) fn order(&self) -> usize {
        self.parts().map_or(1, |(result, _, argument)| result.order() + argument.order())
    }

    fn is_named(&self, names: &[&str]) -> bool {
        matches!(&*self.0, Node::Atom(name, _) if names.contains(&name.as_str()))
    }

    pub(crate) fn is_nominal(&self) -> bool {
        self.is_named(&["N", "NP"])
    }

    pub(crate) fn is_punctuation(&self) -> bool {
        self.is_named(&PUNCTUATION)
    }

    pub(crate) fn is_conjunction(&self) -> bool {
        self.is_named(&["conj"])
    }

    /// Whether one can stand for the other: N is NP, as in the thesis, and only two features that
    /// are both given can clash.
    pub(crate) fn matches(&self, other: &Self) -> bool {
        match (&*self.0, &*other.0) {
            (Node::Atom(name, feature), Node::Atom(other_name, other_feature)) => {
                let is_open = |feature: &str| ["", "X", "nb"].contains(&feature);
                (name == other_name || self.is_nominal() && other.is_nominal())
                    && (feature == other_feature || is_open(feature) || is_open(other_feature))
            }
            (Node::Function(a, slash, b), Node::Function(c, other_slash, d)) => {
                slash == other_slash && a.matches(c) && b.matches(d)
            }
            _ => false,
        }
    }
}

impl FromStr for Category {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.len() > MAX_LENGTH {
            let problem = format!("a category may have at most {MAX_LENGTH} characters");
            return Err(Error::Grammar(problem));
        }
        let rest = &mut &*text;
        expression(rest)
            .filter(|_| rest.trim().is_empty())
            .ok_or_else(|| Error::Grammar(format!(r"`{text}` is not a category such as (S\NP)/NP")))
    }
}

fn skip(rest: &mut &str, mark: char) -> bool {
    rest.trim_start().strip_prefix(mark).map(|after| *rest = after).is_some()
}

fn expression(rest: &mut &str) -> Option<Category> {
    let mut category = operand(rest)?;
    loop {
        let slashes = [('/', Slash::Forward), ('\\', Slash::Backward)];
        let Some((_, slash)) = slashes.into_iter().find(|&(mark, _)| skip(rest, mark)) else {
            return Some(category);
        };
        category = Category::function(&category, slash, &operand(rest)?);
    }
}

fn operand(rest: &mut &str) -> Option<Category> {
    if skip(rest, '(') {
        return expression(rest).filter(|_| skip(rest, ')'));
    }
    let name = name(rest)?;
    let feature = if skip(rest, '[') { self::name(rest).filter(|_| skip(rest, ']'))? } else { "" };
    Some(Category(Arc::new(Node::Atom(name.to_owned(), feature.to_owned()))))
}

fn name<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let text = rest.trim_start();
    let end = text.find(|letter: char| !letter.is_alphanumeric() && !",.;:=_".contains(letter));
    let name;
    (name, *rest) = text.split_at(end.unwrap_or(text.len()));
    (!name.is_empty()).then_some(name)
}

impl fmt::Display for Category {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Node::Atom(name, feature) if feature.is_empty() => write!(formatter, "{name}"),
            Node::Atom(name, feature) => write!(formatter, "{name}[{feature}]"),
            Node::Function(result, slash, argument) => {
                let [result, argument] = [result, argument].map(|part| {
                    if part.order() > 1 { format!("({part})") } else { part.to_string() }
                });
                let slash = if *slash == Slash::Forward { '/' } else { '\\' };
                write!(formatter, "{result}{slash}{argument}")
            }
        }
    }
}
