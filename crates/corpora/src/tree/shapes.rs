//! Trees that depend on nothing but the length of the sentence (§7.1.1).

use std::ops::Range;

use super::Tree;

impl Tree {
    /// The tree that adds each token to all those before it: `( ( a b ) c )`.
    ///
    /// # Panics
    /// If `leaves` is zero, as do the other shapes.
    pub fn left_branching(leaves: usize) -> Self {
        Self::shaped(leaves, (1..=leaves).map(|end| 0..end))
    }

    /// The tree that adds each token to all those after it: `( a ( b c ) )`.
    pub fn right_branching(leaves: usize) -> Self {
        Self::shaped(leaves, (0..leaves).map(|start| start..leaves))
    }

    /// The tree whose one branch has every token.
    pub fn flat(leaves: usize) -> Self {
        Self::shaped(leaves, std::iter::once(0..leaves))
    }

    /// The tree that halves each span. The left half of an odd span gets the extra token.
    pub fn balanced(leaves: usize) -> Self {
        let mut spans: Vec<_> = std::iter::once(0..leaves).collect();
        let mut next = 0;
        while let Some(Range { start, end }) = spans.get(next).cloned() {
            if end - start > 2 {
                let middle = (start + end).div_ceil(2);
                spans.extend([start..middle, middle..end]);
            }
            next += 1;
        }
        Self::shaped(leaves, spans)
    }

    /// The tree that cuts before each of `breaks`, which rise, and branches to the right within and
    /// between the pieces.
    pub fn right_branching_pieces(leaves: usize, breaks: &[usize]) -> Self {
        let mut spans = Vec::new();
        let mut start = 0;
        for &end in breaks.iter().chain([&leaves]) {
            spans.extend((start..end).map(|first| first..end));
            spans.push(start..leaves);
            start = end;
        }
        Self::shaped(leaves, spans)
    }

    /// Merges neighbours until one node is left. Given the number of adjacent pairs, `choose` says
    /// which to merge; a uniform choice gives the random trees of Williams et al. (2018).
    pub fn by_merging(leaves: usize, mut choose: impl FnMut(usize) -> usize) -> Self {
        let mut bounds: Vec<usize> = (0..=leaves).collect();
        let merge = |pairs| {
            let pair = choose(pairs);
            bounds.remove(pair + 1);
            bounds[pair]..bounds[pair + 1]
        };
        Self::shaped(leaves, (1..leaves).rev().map(merge))
    }

    fn shaped(leaves: usize, spans: impl IntoIterator<Item = Range<usize>>) -> Self {
        Self::from_spans(leaves, spans).expect("a tree needs a leaf")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shape_is_what_its_name_says() {
        let show = |tree: Tree| tree.to_brackets(&["a", "b", "c", "d", "e"]);
        assert_eq!(show(Tree::left_branching(5)), "( ( ( ( a b ) c ) d ) e )");
        assert_eq!(show(Tree::right_branching(5)), "( a ( b ( c ( d e ) ) ) )");
        assert_eq!(show(Tree::balanced(5)), "( ( ( a b ) c ) ( d e ) )");
        assert_eq!(show(Tree::by_merging(5, |pairs| pairs / 2)), "( a ( ( b ( c d ) ) e ) )");
        assert_eq!(show(Tree::right_branching_pieces(5, &[3])), "( ( a ( b c ) ) ( d e ) )");
        for shape in [Tree::left_branching, Tree::right_branching, Tree::balanced] {
            assert!((1..20).all(|leaves| shape(leaves).is_binary()));
        }
    }
}
