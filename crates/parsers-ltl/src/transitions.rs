//! The actions of a shift-reduce parser, and the trees that they build.

use compsem_corpora::Tree;
use compsem_treelstm::WeightedTree;

/// The discriminant is the action's column among a parser's scores.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Action {
    #[default]
    Shift,
    Reduce,
}

impl Action {
    /// The legal actions, given the number of nodes on the stack and of words in the queue.
    pub(crate) fn legal(stacked: usize, queued: usize) -> &'static [Self] {
        match (stacked >= 2, queued > 0) {
            (true, true) => &[Self::Shift, Self::Reduce],
            (true, false) => &[Self::Reduce],
            (false, true) => &[Self::Shift],
            (false, false) => &[],
        }
    }
}

/// The 2n − 1 actions that build a binary tree.
pub(crate) fn actions_of(tree: &Tree) -> Vec<Action> {
    let mut reductions = tree.spans().iter().peekable();
    let mut actions = Vec::new();
    for end in 1..=tree.leaves() {
        actions.push(Action::Shift);
        while reductions.next_if(|span| span.end == end).is_some() {
            actions.push(Action::Reduce);
        }
    }
    actions
}

/// The tree that some actions build. Each span has the weight that came with its reduction.
pub(crate) fn tree_of(actions: impl IntoIterator<Item = (Action, f32)>) -> WeightedTree {
    let mut starts = Vec::new();
    let mut end = 0;
    let (mut spans, mut weights) = (Vec::new(), Vec::new());
    for (action, weight) in actions {
        if action == Action::Shift {
            starts.push(end);
            end += 1;
        } else {
            starts.pop();
            spans.push(starts[starts.len() - 1]..end);
            weights.push(weight);
        }
    }
    WeightedTree::new(Tree::from_spans(end, spans).expect("the actions are legal"), weights)
}

#[cfg(test)]
mod tests {
    use compsem_tensor::Random;

    use super::*;

    #[test]
    fn a_tree_comes_back_from_its_actions() {
        let mut random = Random::new(1);
        for leaves in 1..12 {
            let tree = Tree::by_merging(leaves, |pairs| random.below(pairs));
            let actions = actions_of(&tree).into_iter().map(|action| (action, 1.0));
            assert_eq!(tree_of(actions), WeightedTree::certain(tree));
        }
    }
}
