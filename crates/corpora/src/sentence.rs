//! A tokenised sentence.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use crate::tokeniser::sentence_spans;
use crate::tree::{Brackets, MAX_DEPTH, has_labels, places_among_kept};
use crate::{Dependencies, Tokeniser, Tree, TreeError, written_forms};

/// Tokens, and the tree over them where there is one.
#[derive(Debug, Clone)]
pub struct Sentence {
    /// The tokens, in their original letter case.
    pub tokens: Vec<String>,
    /// The parse that came with the text.
    pub tree: Option<Tree>,
    /// The dependency parse that came with the text.
    pub dependencies: Option<Dependencies>,
    /// The raw text that the tokens were cut from, and the tokeniser. Equality ignores them.
    pub(crate) text: Option<(String, Tokeniser)>,
    /// The labels of a treebank's brackets, children before parents. Equality ignores them.
    pub(crate) labels: Vec<(String, Range<usize>)>,
}

impl PartialEq for Sentence {
    fn eq(&self, other: &Self) -> bool {
        self.tokens == other.tokens
            && self.tree == other.tree
            && self.dependencies == other.dependencies
    }
}

impl Eq for Sentence {}

impl Hash for Sentence {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.tokens, &self.tree, &self.dependencies).hash(hasher);
    }
}

impl Sentence {
    /// Tokenises raw text with the rules of [`tokenise`](crate::tokenise), which follow SNLI's.
    pub fn from_text(text: &str) -> Self {
        Self::cut(text, Tokeniser::Current)
    }

    /// Cuts raw text into tokens with `tokeniser`.
    pub fn cut(text: &str, tokeniser: Tokeniser) -> Self {
        Self { text: Some((text.to_owned(), tokeniser)), ..Self::from_tokens(tokeniser.cut(text)) }
    }

    /// The raw text, for a model that cuts text in its own way. `None` if the sentence came as
    /// tokens or has been truncated.
    pub fn text(&self) -> Option<&str> {
        self.text.as_ref().map(|(text, _)| text.as_str())
    }

    /// The sentence as it was written or, if it came as tokens, those with spaces between them.
    pub fn raw_text(&self) -> String {
        let written =
            |token: &String| written_forms(token).first().copied().unwrap_or(token).to_owned();
        match self.text() {
            Some(text) => text.trim().to_owned(),
            None => self.tokens.iter().map(written).collect::<Vec<_>>().join(" "),
        }
    }

    /// The raw text, if [`from_text`](Self::from_text) made this sentence and nothing has changed it.
    pub fn untouched_text(&self) -> Option<&str> {
        let (text, tokeniser) = self.text.as_ref()?;
        (*tokeniser == Tokeniser::default() && *self == Self::from_text(text)).then_some(text)
    }

    /// Takes tokens as they are.
    pub fn from_tokens(tokens: Vec<String>) -> Self {
        Self { tokens, tree: None, dependencies: None, text: None, labels: Vec::new() }
    }

    /// Keeps the first `tokens`, and at least one, with what is left of its parses.
    pub fn truncate(&mut self, tokens: usize) {
        if tokens < self.tokens.len() {
            self.text = None;
            self.labels.clear();
        }
        self.tokens.truncate(tokens.max(1));
        self.tree = self.tree.as_ref().map(|tree| tree.truncated(tokens));
        self.dependencies = self.dependencies.as_ref().map(|tree| tree.truncated(tokens));
    }

    /// The tokens that `is_kept` marks, with what is left of the parses and of their labels.
    ///
    /// # Panics
    /// If there is not one mark for each token.
    pub fn keeping(&self, is_kept: &[bool]) -> Self {
        assert_eq!(is_kept.len(), self.tokens.len(), "one mark for each token");
        let tokens = self.tokens.iter().zip(is_kept).filter(|(_, is_kept)| **is_kept);
        let places = places_among_kept(is_kept);
        let labels = self.labels.iter().filter_map(|(label, span)| {
            let span = *places.get(span.start)?..*places.get(span.end)?;
            (!span.is_empty()).then(|| (label.clone(), span))
        });
        Self {
            tokens: tokens.map(|(token, _)| token.clone()).collect(),
            tree: self.tree.as_ref().and_then(|tree| tree.keeping(is_kept)),
            dependencies: self.dependencies.as_ref().and_then(|tree| tree.keeping(is_kept)),
            text: None,
            labels: labels.collect(),
        }
    }

    /// Reads brackets with or without labels. They have labels if the first word touches its
    /// bracket, as in the Penn Treebank's `(NP (DT a) (NN cat))`. Traces are dropped.
    pub fn from_any_brackets(parse: &str) -> Result<Self, TreeError> {
        if parse.contains("(\u{a0}") || parse.contains("\u{a0})") {
            return Err(TreeError::NoBreakSpace);
        }
        if has_labels(parse) != Some(true) {
            return Self::from_brackets(parse);
        }
        let Brackets { tokens, constituents } = Brackets::read(parse)?;
        let labels = constituents.into_iter().map(|node| (node.label.to_owned(), node.span));
        Self::with_labels(tokens, labels.collect())
    }

    /// Takes tokens with their labelled brackets, tags included, children before parents.
    pub fn with_labels(
        tokens: Vec<String>,
        labels: Vec<(String, Range<usize>)>,
    ) -> Result<Self, TreeError> {
        let sentence = Self::with_spans(tokens, labels.iter().map(|(_, span)| span.clone()))?;
        Ok(Self { labels, ..sentence })
    }

    /// The labelled brackets that came from a treebank, children before parents.
    pub fn labels(&self) -> &[(String, Range<usize>)] {
        &self.labels
    }

    /// Cuts raw text, which may be a paragraph, into its sentences. Tokens or a parse stay whole.
    pub fn split_paragraph(self) -> Vec<Self> {
        if self.text.is_none() {
            return vec![self];
        }
        let spans = sentence_spans(&self.tokens).into_iter();
        spans.map(|span| Self::from_tokens(self.tokens[span].to_vec())).collect()
    }

    /// A table's sentence. Its tokens come from the parse, if that cell is filled.
    pub(crate) fn from_cells(
        role: &str,
        text: &str,
        parse: &str,
        tokeniser: Tokeniser,
    ) -> Result<Self, String> {
        if parse.is_empty() {
            return Ok(Self::cut(text, tokeniser));
        }
        Self::from_any_brackets(parse)
            .map_err(|error| format!("the {role}'s parse is not a tree: {error}"))
    }

    /// Takes tokens with the spans of their tree.
    pub fn with_spans(
        tokens: Vec<String>,
        spans: impl IntoIterator<Item = Range<usize>>,
    ) -> Result<Self, TreeError> {
        Ok(Self { tree: Some(Tree::from_spans(tokens.len(), spans)?), ..Self::from_tokens(tokens) })
    }

    /// Reads unlabelled brackets with spaces around them: `( cats ( eat fish ) )`.
    pub fn from_brackets(parse: &str) -> Result<Self, TreeError> {
        let mut tokens = Vec::new();
        let mut spans = Vec::new();
        let mut open = Vec::new();
        // Not `split_whitespace`: a token may hold a no-break space.
        for piece in parse.split_ascii_whitespace() {
            match piece {
                "(" if open.len() == MAX_DEPTH => return Err(TreeError::TooDeep),
                "(" => open.push(tokens.len()),
                ")" => spans.push(open.pop().ok_or(TreeError::Unbalanced)?..tokens.len()),
                word => tokens.push(word.to_owned()),
            }
        }
        if !open.is_empty() {
            return Err(TreeError::Unbalanced);
        }
        Self::with_spans(tokens, spans)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_round_trip() {
        for parse in ["Hello", "( ( a b ) ( 2\u{a0}1/2 ( d e f ) ) )"] {
            let sentence = Sentence::from_brackets(parse).unwrap();
            assert_eq!(sentence.tree.unwrap().to_brackets(&sentence.tokens), parse);
        }
    }

    #[test]
    fn bad_brackets_are_refused() {
        assert_eq!(Sentence::from_brackets("( a b"), Err(TreeError::Unbalanced));
        assert_eq!(Sentence::from_brackets("a b )"), Err(TreeError::Unbalanced));
        assert_eq!(Sentence::from_brackets("( a ( ) )"), Err(TreeError::Empty));
        assert_eq!(Sentence::from_brackets("( a b ) c"), Err(TreeError::NoRoot));
    }

    #[test]
    fn depth_is_limited_and_does_not_overflow_the_stack() {
        let nested = |open: &str, depth| format!("{}a{}", open.repeat(depth), " )".repeat(depth));
        for open in ["( a ", "(X a "] {
            assert!(
                Sentence::from_any_brackets(&nested(open, MAX_DEPTH))
                    .unwrap()
                    .tree
                    .unwrap()
                    .is_binary()
            );
            assert_eq!(
                Sentence::from_any_brackets(&nested(open, MAX_DEPTH + 1)),
                Err(TreeError::TooDeep)
            );
        }
    }
}
