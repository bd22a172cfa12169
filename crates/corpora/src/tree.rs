//! Unlabelled constituency trees.

use std::cmp::Reverse;
use std::ops::Range;

/// Why some brackets or spans are not a tree.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TreeError {
    /// There are no tokens, or a pair of brackets holds none.
    #[error("it has no words, or brackets with no words inside")]
    Empty,
    /// A bracket has no partner.
    #[error("its brackets do not balance")]
    Unbalanced,
    /// Nothing covers the whole sentence.
    #[error("no pair of brackets covers all its words")]
    NoRoot,
    /// Two spans overlap and neither holds the other, or one lies outside the sentence.
    #[error("its spans cross each other or leave the sentence")]
    Crossing,
}

/// An unlabelled tree over the tokens of a sentence, stored as the token ranges of its branches.
///
/// Nothing here recurses, so a tree may be as deep as its sentence is long.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Tree {
    leaves: usize,
    spans: Vec<Range<usize>>,
}

impl Tree {
    /// Builds a tree from spans in any order. Repeats and single tokens, being unary, are ignored.
    pub fn from_spans(
        leaves: usize,
        spans: impl IntoIterator<Item = Range<usize>>,
    ) -> Result<Self, TreeError> {
        let mut spans: Vec<_> = spans.into_iter().collect();
        if leaves == 0 || spans.iter().any(Range::is_empty) {
            return Err(TreeError::Empty);
        }
        if spans.iter().any(|span| span.end > leaves) {
            return Err(TreeError::Crossing);
        }
        spans.retain(|span| span.len() > 1);
        spans.sort_by_key(|span| (span.end, Reverse(span.start)));
        spans.dedup();

        let mut finished: Vec<&Range<usize>> = Vec::new();
        for span in &spans {
            while finished.pop_if(|child| child.start >= span.start).is_some() {}
            if finished.last().is_some_and(|sibling| sibling.end > span.start) {
                return Err(TreeError::Crossing);
            }
            finished.push(span);
        }
        if leaves > 1 && spans.last() != Some(&(0..leaves)) {
            return Err(TreeError::NoRoot);
        }
        Ok(Self { leaves, spans })
    }

    /// The number of tokens.
    pub fn leaves(&self) -> usize {
        self.leaves
    }

    /// The token range of every branch: children before parents, left before right, the root last.
    pub fn spans(&self) -> &[Range<usize>] {
        &self.spans
    }

    /// Whether every branch has exactly two children.
    pub fn is_binary(&self) -> bool {
        self.spans.len() + 1 == self.leaves
    }

    /// Writes the tree as SNLI does: `( cats ( eat fish ) )`. A round bracket that is a token
    /// becomes `-LRB-` or `-RRB-`.
    ///
    /// # Panics
    /// If there is not one token for each leaf.
    pub fn to_brackets(&self, tokens: &[impl AsRef<str>]) -> String {
        assert_eq!(tokens.len(), self.leaves, "one token for each leaf");
        let mut brackets = vec![(0, 0); self.leaves];
        for span in &self.spans {
            brackets[span.start].0 += 1;
            brackets[span.end - 1].1 += 1;
        }
        let pieces = tokens.iter().zip(brackets).map(|(token, (opened, closed))| {
            let token = match token.as_ref() {
                "(" => "-LRB-",
                ")" => "-RRB-",
                word => word,
            };
            format!("{}{token}{}", "( ".repeat(opened), " )".repeat(closed))
        });
        pieces.collect::<Vec<_>>().join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_are_put_in_post_order() {
        let tree = Tree::from_spans(4, [0..4, 2..4, 3..4, 0..2, 0..4]).unwrap();
        assert_eq!(tree.spans(), [0..2, 2..4, 0..4]);
        assert!(tree.is_binary());
        assert_eq!(tree.to_brackets(&["a", "b", "(", "d"]), "( ( a b ) ( -LRB- d ) )");
    }

    #[test]
    fn what_is_not_a_tree_is_refused() {
        assert_eq!(Tree::from_spans(3, [0..2, 1..3, 0..3]), Err(TreeError::Crossing));
        assert_eq!(Tree::from_spans(3, [0..2, 0..4]), Err(TreeError::Crossing));
        assert_eq!(Tree::from_spans(4, [0..2, 2..4]), Err(TreeError::NoRoot));
        assert_eq!(Tree::from_spans(0, []), Err(TreeError::Empty));
    }
}
