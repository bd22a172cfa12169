//! A tokenised sentence.

use crate::{Tree, TreeError, tokenise};

/// Tokens, and the tree over them where there is one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sentence {
    /// The tokens, in their original letter case.
    pub tokens: Vec<String>,
    /// The parse that came with the text.
    pub tree: Option<Tree>,
}

impl Sentence {
    /// Tokenises raw text as SNLI's was.
    pub fn from_text(text: &str) -> Self {
        Self { tokens: tokenise(text), tree: None }
    }

    /// Reads unlabelled brackets with spaces around them: `( cats ( eat fish ) )`.
    pub fn from_brackets(parse: &str) -> Result<Self, TreeError> {
        let (mut tokens, mut spans, mut open) = (Vec::new(), Vec::new(), Vec::new());
        // Not `split_whitespace`: a token may hold a no-break space.
        for piece in parse.split_ascii_whitespace() {
            match piece {
                "(" => open.push(tokens.len()),
                ")" => spans.push(open.pop().ok_or(TreeError::Unbalanced)?..tokens.len()),
                word => tokens.push(word.to_owned()),
            }
        }
        if !open.is_empty() {
            return Err(TreeError::Unbalanced);
        }
        Ok(Self { tree: Some(Tree::from_spans(tokens.len(), spans)?), tokens })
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
    fn depth_does_not_overflow_the_stack() {
        let parse = format!("{}a{}", "( a ".repeat(50_000), " )".repeat(50_000));
        assert!(Sentence::from_brackets(&parse).unwrap().tree.unwrap().is_binary());
    }
}
