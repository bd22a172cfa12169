//! Unlabelled constituency trees.

mod brackets;
mod dependencies;
mod file;
mod labels;
mod shapes;

use std::cmp::Reverse;
use std::ops::Range;

pub(crate) use brackets::{Brackets, Constituent, has_labels};
pub use dependencies::Dependencies;
pub use file::TreeReader;
pub use labels::is_same_token;

/// How deep brackets may nest in a file.
pub(crate) const MAX_DEPTH: usize = 10_000;

/// Why some brackets or spans are not a tree.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TreeError {
    /// There are no tokens, or a pair of brackets holds none.
    #[error("it has no words, or brackets with no words inside")]
    Empty,
    /// A labelled pair of brackets holds nothing, as when a word has a bracket in it.
    #[error("the node `({0})` has no words: in a word, write a bracket as -LRB- or -RRB-")]
    Wordless(String),
    /// A bracket has no partner.
    #[error("its brackets do not balance")]
    Unbalanced,
    /// Nothing covers the whole sentence.
    #[error("no pair of brackets covers all its words")]
    NoRoot,
    /// Two spans overlap and neither holds the other, or one lies outside the sentence.
    #[error("its spans cross each other or leave the sentence")]
    Crossing,
    /// Some brackets have a label and some have none.
    #[error(
        "only some of its brackets have labels: write `(NP (D a) (N cat))`, or `( a cat )` with spaces"
    )]
    MixedLabels,
    /// Brackets nest too deeply.
    #[error("its brackets nest deeper than the limit of {MAX_DEPTH}")]
    TooDeep,
    /// A no-break space is part of a token, so it cannot separate one from a bracket.
    #[error("a no-break space stands beside a bracket: use ordinary spaces")]
    NoBreakSpace,
    /// The heads of the words do not lead to one root.
    #[error("its heads must lead from every word to one root")]
    Heads,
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

    /// The children of each of the [`spans`](Self::spans), from left to right. Nodes are numbered
    /// with the leaves first, and then the spans.
    pub fn children(&self) -> Vec<Vec<usize>> {
        // The finished subtrees, each as its first token and its node.
        let mut finished = Vec::new();
        let mut next_leaf = 0;
        let mut children = Vec::with_capacity(self.spans.len());
        for (span, node) in self.spans.iter().zip(self.leaves..) {
            finished.extend((next_leaf..span.end).map(|leaf| (leaf, leaf)));
            next_leaf = span.end;
            let first = finished.partition_point(|&(start, _)| start < span.start);
            children.push(finished.drain(first..).map(|(_, child)| child).collect());
            finished.push((span.start, node));
        }
        children
    }

    /// The tokens under a node, numbered as in [`children`](Self::children).
    pub fn span_of(&self, node: usize) -> Range<usize> {
        node.checked_sub(self.leaves).map_or(node..node + 1, |span| self.spans[span].clone())
    }

    /// The mean number of branches above a leaf.
    pub fn mean_depth(&self) -> f64 {
        self.spans.iter().map(Range::len).sum::<usize>() as f64 / self.leaves as f64
    }

    /// The binary tree that joins each branch's children from left to right.
    pub fn binarised(&self) -> Self {
        let branches = self.spans.iter().zip(self.children());
        let spans = branches.flat_map(|(span, children)| {
            children.into_iter().skip(1).map(|child| span.start..self.span_of(child).end)
        });
        Self::from_spans(self.leaves, spans).expect("the new spans lie inside the old")
    }

    /// The tree over at most the first `leaves` tokens, and at least one.
    pub fn truncated(&self, leaves: usize) -> Self {
        let leaves = leaves.clamp(1, self.leaves);
        let kept = self.spans.iter().filter(|span| span.start < leaves);
        Self::from_spans(leaves, kept.map(|span| span.start..span.end.min(leaves)))
            .expect("clipped spans still nest")
    }

    /// The tree over the tokens that `is_kept` marks, or `None` if it marks none.
    ///
    /// # Panics
    /// If there is not one mark for each leaf.
    pub fn keeping(&self, is_kept: &[bool]) -> Option<Self> {
        assert_eq!(is_kept.len(), self.leaves, "one mark for each leaf");
        let places = places_among_kept(is_kept);
        let spans = self.spans.iter().map(|span| places[span.start]..places[span.end]);
        Self::from_spans(places[self.leaves], spans.filter(|span| !span.is_empty())).ok()
    }

    /// The tree whose root has `trees` as its children, or `None` if there are none.
    pub fn joining<'a>(trees: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        let mut spans = Vec::new();
        let mut leaves = 0;
        for tree in trees {
            spans.extend(tree.spans.iter().map(|span| leaves + span.start..leaves + span.end));
            leaves += tree.leaves;
        }
        spans.push(0..leaves);
        Self::from_spans(leaves, spans).ok()
    }

    /// Writes the tree as SNLI does: `( cats ( eat fish ) )`. Tokens are made [`bracket_safe`].
    ///
    /// # Panics
    /// If there is not one token for each leaf.
    pub fn to_brackets(&self, tokens: &[impl AsRef<str>]) -> String {
        self.write(tokens, ["( ", " )"], ["", ""])
    }

    /// Writes the tree with placeholder labels, which evalb and NLTK need: `(X (T cats) (T purr))`.
    ///
    /// # Panics
    /// If there is not one token for each leaf.
    pub fn to_labelled_brackets(&self, tokens: &[impl AsRef<str>]) -> String {
        let leaf = if self.leaves == 1 { ["(X (T ", "))"] } else { ["(T ", ")"] };
        self.write(tokens, ["(X ", ")"], leaf)
    }

    fn write(
        &self,
        tokens: &[impl AsRef<str>],
        [open, close]: [&str; 2],
        leaf: [&str; 2],
    ) -> String {
        assert_eq!(tokens.len(), self.leaves, "one token for each leaf");
        let mut brackets = vec![(0, 0); self.leaves];
        for span in &self.spans {
            brackets[span.start].0 += 1;
            brackets[span.end - 1].1 += 1;
        }
        let pieces = tokens.iter().zip(brackets).map(|(token, (opened, closed))| {
            let mut word = bracket_safe(token.as_ref());
            // A backslash would escape the bracket, and a no-break space beside one is refused.
            if !leaf[1].is_empty() && word.ends_with(['\\', '\u{a0}']) {
                word.push(' ');
            }
            [&open.repeat(opened), leaf[0], &word, leaf[1], &close.repeat(closed)].concat()
        });
        pieces.collect::<Vec<_>>().join(" ")
    }
}

/// For each boundary between tokens, with both ends, how many kept tokens stand before it.
pub(crate) fn places_among_kept(is_kept: &[bool]) -> Vec<usize> {
    let mut places = vec![0];
    for &is_kept in is_kept {
        places.push(places[places.len() - 1] + usize::from(is_kept));
    }
    places
}

/// A token as a file of trees must spell it: with `-LRB-`, `-RRB-` and `_` for round brackets and
/// spaces.
pub fn bracket_safe(token: &str) -> String {
    let without_brackets = token.replace('(', "-LRB-").replace(')', "-RRB-");
    without_brackets.replace(|letter: char| letter.is_ascii_whitespace(), "_")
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
    fn a_flat_branch_has_all_its_children_and_binarises_leftwards() {
        let tree = Tree::from_spans(5, [1..4, 0..5]).unwrap();
        assert_eq!(tree.children(), [vec![1, 2, 3], vec![0, 5, 4]]);
        assert_eq!(tree.mean_depth(), 1.6);
        assert_eq!(tree.binarised().spans(), [1..3, 1..4, 0..4, 0..5]);
        assert_eq!(tree.truncated(3).spans(), [1..3, 0..3]);
    }

    #[test]
    fn a_tree_loses_tokens_and_joins_others() {
        let tree = Tree::from_spans(5, [0..2, 2..4, 2..5, 0..5]).unwrap();
        let kept = tree.keeping(&[false, true, true, true, false]).unwrap();
        assert_eq!(kept.spans(), [1..3, 0..3]);
        assert_eq!(tree.keeping(&[false; 5]), None);
        let joined = Tree::joining([&kept, &Tree::balanced(1), &Tree::balanced(2)]).unwrap();
        assert_eq!(joined.spans(), [1..3, 0..3, 4..6, 0..6]);
    }

    #[test]
    fn what_is_not_a_tree_is_refused() {
        assert_eq!(Tree::from_spans(3, [0..2, 1..3, 0..3]), Err(TreeError::Crossing));
        assert_eq!(Tree::from_spans(3, [0..2, 0..4]), Err(TreeError::Crossing));
        assert_eq!(Tree::from_spans(4, [0..2, 2..4]), Err(TreeError::NoRoot));
        assert_eq!(Tree::from_spans(0, []), Err(TreeError::Empty));
    }
}
