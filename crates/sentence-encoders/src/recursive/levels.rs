//! Composing a batch of binary trees, all nodes of one height at a time.

use compsem_corpora::Tree;
use compsem_tensor::{Tensor, rows_of};

use crate::layers::reordered;

#[derive(Default)]
struct Level {
    /// The number of words under each node's two children.
    words: Vec<[usize; 2]>,
    /// The level and the slot at which each node is needed. Level zero collects the roots.
    destinations: Vec<(usize, usize)>,
}

fn levels_of(trees: &[Tree]) -> Vec<Level> {
    let mut levels = vec![Level::default()];
    for (sentence, tree) in trees.iter().enumerate() {
        let first = levels[0].destinations.len();
        let mut places: Vec<_> = (first..first + tree.leaves()).map(|row| (0, row)).collect();
        levels[0].destinations.resize(first + tree.leaves(), (0, sentence));
        for children in tree.children() {
            let children = [children[0], children[1]];
            let height = 1 + places[children[0]].0.max(places[children[1]].0);
            levels.resize_with(levels.len().max(height + 1), Level::default);
            let row = levels[height].words.len();
            for (side, child) in children.into_iter().enumerate() {
                let (level, node) = places[child];
                levels[level].destinations[node] = (height, 2 * row + side);
            }
            levels[height].words.push(children.map(|child| tree.span_of(child).len()));
            levels[height].destinations.push((0, sentence));
            places.push((height, row));
        }
    }
    levels
}

/// Computes the roots' states `[trees, width]` from the leaves' `[tokens, width]`. `join` makes
/// parents from their children `[nodes, 2, width]` and the number of words under each.
///
/// A state is handed straight to the level of its parent, so none is copied more than a few times.
pub(super) fn compose(
    trees: &[Tree],
    leaves: Tensor,
    mut join: impl FnMut(&Tensor, &[[usize; 2]]) -> Tensor,
) -> Tensor {
    let levels = levels_of(trees);
    // For each level, the states that have been computed for it, and the slot of each.
    let mut pending: Vec<_> = levels.iter().map(|_| (Vec::new(), Vec::new())).collect();
    let mut states = leaves;
    for (height, Level { words, destinations }) in levels.iter().enumerate() {
        if height > 0 {
            let (parts, slots) = std::mem::take(&mut pending[height]);
            states = join(&reordered(&parts, &slots).view([words.len() as i64, 2, -1]), words);
        }
        let mut order: Vec<usize> = (0..destinations.len()).collect();
        order.sort_by_key(|&node| destinations[node]);
        let groups = || order.chunk_by(|&a, &b| destinations[a].0 == destinations[b].0);
        let sizes: Vec<i64> = groups().map(|group| group.len() as i64).collect();
        let parts = rows_of(&states, order.iter().copied()).split_with_sizes(sizes, 0);
        for (group, part) in groups().zip(parts) {
            let (parts, slots) = &mut pending[destinations[group[0]].0];
            parts.push(part);
            slots.extend(group.iter().map(|&node| destinations[node].1));
        }
    }
    let (roots, slots) = &pending[0];
    reordered(roots, slots)
}
