//! Unlabelled dependency trees.

use super::{TreeError, places_among_kept};

/// The head of each word of a sentence. Arcs may cross.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Dependencies {
    heads: Vec<Option<usize>>,
}

impl Dependencies {
    /// Takes each word's head, counted from zero. The one root has none.
    pub fn new(heads: Vec<Option<usize>>) -> Result<Self, TreeError> {
        let mut dependents = vec![Vec::new(); heads.len()];
        let mut open = Vec::new();
        for (word, head) in heads.iter().enumerate() {
            match head {
                Some(head) => dependents.get_mut(*head).ok_or(TreeError::Heads)?.push(word),
                None => open.push(word),
            }
        }
        let roots = open.len();
        let mut reached = 0;
        while let Some(word) = open.pop() {
            reached += 1;
            open.append(&mut dependents[word]);
        }
        if roots == 1 && reached == heads.len() {
            Ok(Self { heads })
        } else {
            Err(TreeError::Heads)
        }
    }

    /// Each word's head.
    pub fn heads(&self) -> &[Option<usize>] {
        &self.heads
    }

    /// The tree over at most the first `words`, and at least one.
    pub fn truncated(&self, words: usize) -> Self {
        let is_kept = Vec::from_iter((0..self.heads.len()).map(|word| word < words.max(1)));
        self.keeping(&is_kept).expect("the first word is kept")
    }

    /// The tree over the words that `is_kept` marks, or `None` if it marks none. A word that loses
    /// its head depends on the root, and the first such word replaces a root that is lost.
    pub fn keeping(&self, is_kept: &[bool]) -> Option<Self> {
        let places = places_among_kept(is_kept);
        let heads = self.heads.iter().zip(is_kept).filter(|(_, is_kept)| **is_kept);
        let heads: Vec<Option<usize>> = heads.map(|(&head, _)| head).collect();
        let kept = |head: &Option<usize>| head.filter(|&at| is_kept[at]).map(|at| places[at]);
        let root = heads.iter().position(Option::is_none);
        let root = root.or_else(|| heads.iter().position(|head| kept(head).is_none()))?;
        let head = |(word, head)| kept(head).or((root != word).then_some(root));
        Some(Self { heads: heads.iter().enumerate().map(head).collect() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cycles_second_roots_and_absent_heads_are_refused() {
        for heads in [vec![None, Some(2), Some(1)], vec![None, None], vec![None, Some(5)], vec![]] {
            assert_eq!(Dependencies::new(heads), Err(TreeError::Heads));
        }
    }

    #[test]
    fn a_truncated_tree_keeps_one_root() {
        let tree = Dependencies::new(vec![Some(1), Some(3), Some(3), None]).unwrap();
        assert_eq!(tree.truncated(3).heads(), [Some(1), None, Some(1)]);
        assert_eq!(
            tree.keeping(&[true, false, true, true]).unwrap().heads(),
            [Some(2), Some(2), None]
        );
    }
}
