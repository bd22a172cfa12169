//! Labelled brackets, as in the Penn Treebank and the Sentiment Treebank.

use std::ops::Range;

use compsem_files::excerpt;

use super::{MAX_DEPTH, TreeError};

/// The Penn Treebank's tag for a word that was never written.
const TRACE: &str = "-NONE-";

pub(crate) struct Constituent<'a> {
    pub(crate) label: &'a str,
    pub(crate) span: Range<usize>,
}

pub(crate) struct Brackets<'a> {
    pub(crate) tokens: Vec<String>,
    /// The constituents, children before parents. One that holds only traces is left out.
    pub(crate) constituents: Vec<Constituent<'a>>,
}

impl<'a> Brackets<'a> {
    /// Parses one tree. Only the outermost pair may lack a label, and then it holds one tree.
    ///
    /// `\(` and `\)` are brackets within a word, as in NLTK, if the tree balances when they are read
    /// so. Otherwise the backslash is a word's last character, as in MultiNLI's `(NNP \)`.
    pub(crate) fn read(mut text: &'a str) -> Result<Self, TreeError> {
        let has_escapes = text.contains('\\')
            && steps(text).filter(|step| !step.is_escaped).map(|step| step.change).sum::<isize>()
                == 0;
        let mut tokens = Vec::new();
        let mut constituents = Vec::<Constituent>::new();
        let mut open: Vec<(&str, usize)> = Vec::new();
        loop {
            // ASCII only: a token may hold a no-break space.
            text = text.trim_ascii_start();
            if let Some(rest) = text.strip_prefix('(') {
                let label;
                (label, text) = split_word(rest, has_escapes);
                if text.trim_ascii_start().starts_with(')') {
                    return Err(match label {
                        "" => TreeError::Empty,
                        _ => TreeError::Wordless(excerpt(label)),
                    });
                }
                if label.is_empty() && !open.is_empty() {
                    return Err(TreeError::MixedLabels);
                }
                if open.len() == MAX_DEPTH {
                    return Err(TreeError::TooDeep);
                }
                open.push((label, tokens.len()));
            } else if let Some(rest) = text.strip_prefix(')') {
                text = rest;
                let (label, start) = open.pop().ok_or(TreeError::Unbalanced)?;
                let span = start..tokens.len();
                if span.is_empty() {
                    continue;
                }
                if !label.is_empty() {
                    constituents.push(Constituent { label, span });
                } else if constituents.last().is_none_or(|last| last.span != span) {
                    return Err(TreeError::MixedLabels);
                }
            } else if text.is_empty() {
                let brackets = Self { tokens, constituents };
                return if open.is_empty() { Ok(brackets) } else { Err(TreeError::Unbalanced) };
            } else {
                let word;
                (word, text) = split_word(text, has_escapes);
                if open.last().is_none_or(|&(label, _)| label != TRACE) {
                    tokens.push(if has_escapes { unescaped(word) } else { word.to_owned() });
                }
            }
        }
    }
}

/// Whether the brackets that `text` starts with have labels, as they do if the first word touches
/// its bracket. `None` if nothing but opening brackets has come.
pub(crate) fn has_labels(text: &str) -> Option<bool> {
    let (spaced_brackets, word) =
        text.split_ascii_whitespace().enumerate().find(|&(_, piece)| piece != "(")?;
    // A token such as `(a)` among spaced brackets is a word.
    let is_word = spaced_brackets > 0
        && word.ends_with(')')
        && word.contains(|letter| !matches!(letter, '(' | ')'));
    Some(word.starts_with('(') && !is_word)
}

/// A round bracket.
pub(super) struct Step {
    /// Where the text after the bracket starts.
    pub(super) end: usize,
    /// What the bracket adds to the depth.
    pub(super) change: isize,
    /// Whether the bracket follows a backslash.
    pub(super) is_escaped: bool,
}

/// Every round bracket of `text`.
pub(super) fn steps(text: &str) -> impl Iterator<Item = Step> {
    text.match_indices(['(', ')']).map(|(at, bracket)| Step {
        end: at + 1,
        change: if bracket == "(" { 1 } else { -1 },
        is_escaped: text[..at].ends_with('\\'),
    })
}

fn split_word(text: &str, has_escapes: bool) -> (&str, &str) {
    let ends_word = |&(at, letter): &(usize, char)| match letter {
        '(' | ')' => !(has_escapes && text[..at].ends_with('\\')),
        _ => letter.is_ascii_whitespace(),
    };
    text.split_at(text.char_indices().find(ends_word).map_or(text.len(), |(at, _)| at))
}

fn unescaped(word: &str) -> String {
    word.replace(r"\(", "(").replace(r"\)", ")")
}

#[cfg(test)]
mod tests {
    use crate::{Sentence, TreeError};

    fn read(parse: &str) -> Result<String, TreeError> {
        let sentence = Sentence::from_any_brackets(parse)?;
        Ok(sentence.tree.unwrap().to_brackets(&sentence.tokens))
    }

    #[test]
    fn labels_unary_branches_and_traces_are_dropped() {
        let plain = "( ( a big cat ) 8\u{a0}1/2 )";
        for parse in [
            plain,
            "(ROOT (S (NP (DT a) (JJ big) (NN cat)) (VP (CD 8\u{a0}1/2))))",
            "( (S (NP (DT a) (JJ big) (NN cat) ) (NP (-NONE- *T*-1)) (CD 8\u{a0}1/2) ) )",
            "( (S (NP (DT a) (JJ big) (NN cat) ) (CD 8\u{a0}1/2) ) )",
            "(X (X a big cat) 8\u{a0}1/2)",
        ] {
            assert_eq!(read(parse).unwrap(), plain, "{parse}");
        }
        assert_eq!(read("( (a) b )").unwrap(), "( -LRB-a-RRB- b )");
    }

    #[test]
    fn words_that_could_pass_for_labels_are_refused() {
        assert_eq!(read("((a cat) sleeps)"), Err(TreeError::MixedLabels));
        assert_eq!(read("(cats ((eat fish) daily))"), Err(TreeError::MixedLabels));
        assert_eq!(read("(S (NP cats)"), Err(TreeError::Unbalanced));
        assert_eq!(read("(A a) (B b)"), Err(TreeError::NoRoot));
    }
}
