//! Which nodes a forest has and what each is made of, apart from any numbers.
//!
//! Each sentence numbers its own nodes, so threads can add to different sentences at once.

use std::mem;
use std::ops::Range;

use crate::mixing::Site;

/// A node of a [`Forest`](super::Forest). It means nothing to another forest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeId {
    sentence: u32,
    index: u32,
}

impl NodeId {
    const ABSENT: Self = Self { sentence: u32::MAX, index: u32::MAX };

    fn new(sentence: usize, index: usize) -> Self {
        let narrow = |number| u32::try_from(number).expect("fewer than 2³² nodes");
        Self { sentence: narrow(sentence), index: narrow(index) }
    }

    #[inline(always)]
    pub(super) fn sentence(self) -> usize {
        self.sentence as usize
    }

    /// The node's number in its sentence. Leaves come first.
    #[inline(always)]
    pub(super) fn index(self) -> usize {
        self.index as usize
    }
}

#[derive(Clone, Copy)]
enum Recipe {
    Leaf,
    Join([NodeId; 2]),
    /// The splits are looked up in the chart: listing them would take O(n³) memory.
    Mix {
        start: usize,
        end: usize,
    },
}

#[derive(Clone, Copy)]
struct Node {
    /// Zero for a leaf, and otherwise above that of every child that is computed along with it.
    level: usize,
    recipe: Recipe,
}

#[derive(Default)]
struct Sentence {
    /// The place of the sentence's first token in the batch.
    first_token: usize,
    length: usize,
    /// The widest right child: the length, unless the chart is pruned.
    band: usize,
    /// The spans within the band by start and width, and then the wider prefixes by their end.
    /// Empty until a span is mixed.
    chart: Vec<NodeId>,
    nodes: Vec<Node>,
    /// How many of the nodes have been computed.
    settled: usize,
}

impl Sentence {
    #[inline]
    fn cell(&self, start: usize, end: usize) -> usize {
        if end - start <= self.band {
            start * self.band + end - start - 1
        } else {
            self.length * self.band + end - 1
        }
    }

    /// Where the span may be split.
    #[inline]
    fn middles(&self, start: usize, end: usize) -> Range<usize> {
        end.saturating_sub(self.band).max(start + 1)..end
    }
}

pub(super) struct Graph {
    sentences: Vec<Sentence>,
    has_new_nodes: bool,
    is_closed: bool,
}

impl Graph {
    pub(super) fn new(lengths: &[usize]) -> Self {
        let mut sentences = Vec::new();
        let mut first_token = 0;
        for &length in lengths {
            let nodes = vec![Node { level: 0, recipe: Recipe::Leaf }; length];
            let empty = Sentence::default();
            sentences.push(Sentence { first_token, length, band: length, nodes, ..empty });
            first_token += length;
        }
        Self { sentences, has_new_nodes: true, is_closed: false }
    }

    /// Moves `sentences` into a graph of their own, where they keep their numbers.
    pub(super) fn lend(&mut self, sentences: &[usize]) -> Self {
        let mut part = Vec::from_iter(self.sentences.iter().map(|_| Sentence::default()));
        for &sentence in sentences {
            part[sentence] = mem::take(&mut self.sentences[sentence]);
        }
        Self { sentences: part, ..*self }
    }

    /// Undoes [`lend`](Self::lend).
    pub(super) fn take_back(&mut self, part: Self) {
        self.has_new_nodes |= part.has_new_nodes;
        for (own, lent) in self.sentences.iter_mut().zip(part.sentences) {
            if lent.length > 0 {
                *own = lent;
            }
        }
    }

    pub(super) fn prune(&mut self, band: usize) {
        assert!(band > 0, "prune to a token or more");
        for sentence in &mut self.sentences {
            assert!(sentence.chart.is_empty(), "prune before mixing");
            sentence.band = band.min(sentence.length);
        }
    }

    pub(super) fn close(&mut self) {
        self.is_closed = true;
    }

    /// Whether any node may be waiting to be computed.
    pub(super) fn has_new_nodes(&self) -> bool {
        self.has_new_nodes
    }

    /// Notes that every node so far has been computed, so that their parents can share a step.
    pub(super) fn settle(&mut self) {
        self.has_new_nodes = false;
        for sentence in &mut self.sentences {
            sentence.settled = sentence.nodes.len();
        }
    }

    pub(super) fn leaf(&self, sentence: usize, position: usize) -> NodeId {
        assert!(position < self.length(sentence), "the sentence has no such token");
        NodeId::new(sentence, position)
    }

    pub(super) fn join(&mut self, left: NodeId, right: NodeId) -> NodeId {
        let sentence = left.sentence();
        let are_siblings = left != right && sentence == right.sentence();
        assert!(are_siblings, "join two nodes of one sentence");
        let settled = self.sentences[sentence].settled;
        let level = |child: NodeId| if child.index() < settled { 0 } else { self.level(child) };
        self.push(sentence, 1 + level(left).max(level(right)), Recipe::Join([left, right]))
    }

    pub(super) fn mix(&mut self, sentence: usize, Range { start, end }: Range<usize>) -> NodeId {
        let Sentence { length, band, ref mut chart, .. } = self.sentences[sentence];
        assert!(start < end && end <= length, "the sentence has no such span");
        assert!(start == 0 || end - start <= band, "the span has been pruned");
        if chart.is_empty() {
            chart.resize(length * (band + 1), NodeId::ABSENT);
            for position in 0..length {
                chart[position * band] = NodeId::new(sentence, position);
            }
        }
        let cell = self.sentences[sentence].cell(start, end);
        if self.sentences[sentence].chart[cell] == NodeId::ABSENT {
            let node = self.push(sentence, end - start - 1, Recipe::Mix { start, end });
            let children = self.newest_children(node);
            assert!(!children.contains(&NodeId::ABSENT), "mix narrower spans first");
            self.sentences[sentence].chart[cell] = node;
        }
        self.sentences[sentence].chart[cell]
    }

    fn push(&mut self, sentence: usize, level: usize, recipe: Recipe) -> NodeId {
        assert!(!self.is_closed, "the forest is closed");
        self.has_new_nodes = true;
        let nodes = &mut self.sentences[sentence].nodes;
        nodes.push(Node { level, recipe });
        NodeId::new(sentence, nodes.len() - 1)
    }

    pub(super) fn sentences(&self) -> usize {
        self.sentences.len()
    }

    /// The number of tokens in a sentence.
    pub(super) fn length(&self, sentence: usize) -> usize {
        self.sentences[sentence].length
    }

    /// A sentence's nodes from the `first` on, in the order in which they were added.
    pub(super) fn nodes_from(
        &self,
        sentence: usize,
        first: usize,
    ) -> impl ExactSizeIterator<Item = NodeId> + use<> {
        (first..self.sentences[sentence].nodes.len()).map(move |index| NodeId::new(sentence, index))
    }

    /// The place of a leaf's token in the batch.
    pub(super) fn token(&self, leaf: NodeId) -> usize {
        self.sentences[leaf.sentence()].first_token + leaf.index()
    }

    #[inline(always)]
    fn find(&self, node: NodeId) -> (&Sentence, &Node) {
        let sentence = &self.sentences[node.sentence()];
        (sentence, &sentence.nodes[node.index()])
    }

    pub(super) fn level(&self, node: NodeId) -> usize {
        self.find(node).1.level
    }

    /// The span and its splits, if the node was mixed.
    #[inline]
    pub(super) fn site(&self, node: NodeId) -> Option<Site> {
        let (sentence, &Node { recipe: Recipe::Mix { start, end }, .. }) = self.find(node) else {
            return None;
        };
        Some(Site { sentence: node.sentence(), start, middles: sentence.middles(start, end) })
    }

    /// In how many ways the node is made: none for a leaf, one for a join.
    pub(super) fn splits(&self, node: NodeId) -> usize {
        let (sentence, node) = self.find(node);
        match node.recipe {
            Recipe::Leaf => 0,
            Recipe::Join(_) => 1,
            Recipe::Mix { start, end } => sentence.middles(start, end).len(),
        }
    }

    /// The left and right child in one of the node's splits.
    #[inline(always)]
    pub(super) fn children(&self, node: NodeId, split: usize) -> [NodeId; 2] {
        let (sentence, node) = self.find(node);
        match node.recipe {
            Recipe::Leaf => unreachable!("a leaf has no splits"),
            Recipe::Join(children) => children,
            Recipe::Mix { start, end } => {
                let middle = sentence.middles(start, end).start + split;
                let left = sentence.chart[sentence.cell(start, middle)];
                let right = sentence.chart[sentence.cell(middle, end)];
                [left, right]
            }
        }
    }

    /// The widest left and right child. Any other child already serves a narrower span on its side.
    pub(super) fn newest_children(&self, node: NodeId) -> [NodeId; 2] {
        [self.children(node, self.splits(node) - 1)[0], self.children(node, 0)[1]]
    }
}
