//! Which nodes a forest has and what each is made of, apart from any numbers.

use std::ops::Range;

use crate::mixing::Site;

/// A node of a [`Forest`](super::Forest). It means nothing to another forest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeId(u32);

impl NodeId {
    const ABSENT: Self = Self(u32::MAX);

    /// Leaves come first, so a leaf's index is that of its token in the batch.
    #[inline]
    pub(super) fn index(self) -> usize {
        self.0 as usize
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

struct Node {
    sentence: usize,
    /// Zero for a leaf, and otherwise above that of every child that is computed along with it.
    level: usize,
    recipe: Recipe,
}

struct Sentence {
    first_leaf: usize,
    length: usize,
    /// The widest right child: the length, unless the chart is pruned.
    band: usize,
    /// The spans within the band by start and width, and then the wider prefixes by their end.
    /// Empty until a span is mixed.
    chart: Vec<NodeId>,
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
    nodes: Vec<Node>,
    sentences: Vec<Sentence>,
    /// How many nodes have been computed.
    settled: usize,
}

impl Graph {
    pub(super) fn new(lengths: &[usize]) -> Self {
        let mut graph = Self { nodes: Vec::new(), sentences: Vec::new(), settled: 0 };
        for (sentence, &length) in lengths.iter().enumerate() {
            let first_leaf = graph.len();
            graph.sentences.push(Sentence { first_leaf, length, band: length, chart: Vec::new() });
            for _ in 0..length {
                graph.push(sentence, 0, Recipe::Leaf);
            }
        }
        graph
    }

    pub(super) fn prune(&mut self, band: usize) {
        assert!(band > 0, "prune to a token or more");
        for sentence in &mut self.sentences {
            assert!(sentence.chart.is_empty(), "prune before mixing");
            sentence.band = band.min(sentence.length);
        }
    }

    /// Notes that every node so far has been computed, so that their parents can share a step.
    pub(super) fn settle(&mut self) {
        self.settled = self.len();
    }

    pub(super) fn leaf(&self, sentence: usize, position: usize) -> NodeId {
        let sentence = &self.sentences[sentence];
        assert!(position < sentence.length, "the sentence has no such token");
        NodeId((sentence.first_leaf + position) as u32)
    }

    pub(super) fn join(&mut self, left: NodeId, right: NodeId) -> NodeId {
        let sentence = self.sentence(left);
        let are_siblings = left != right && sentence == self.sentence(right);
        assert!(are_siblings, "join two nodes of one sentence");
        let level =
            |child: NodeId| if child.index() < self.settled { 0 } else { self.level(child) };
        self.push(sentence, 1 + level(left).max(level(right)), Recipe::Join([left, right]))
    }

    pub(super) fn mix(&mut self, sentence: usize, Range { start, end }: Range<usize>) -> NodeId {
        let Sentence { first_leaf, length, band, ref mut chart } = self.sentences[sentence];
        assert!(start < end && end <= length, "the sentence has no such span");
        assert!(start == 0 || end - start <= band, "the span has been pruned");
        if chart.is_empty() {
            chart.resize(length * (band + 1), NodeId::ABSENT);
            for position in 0..length {
                chart[position * band] = NodeId((first_leaf + position) as u32);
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
        let id = NodeId(self.len().try_into().expect("fewer than 2³² nodes"));
        self.nodes.push(Node { sentence, level, recipe });
        id
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn sentences(&self) -> usize {
        self.sentences.len()
    }

    /// The nodes from the `first` on, in the order in which they were added.
    pub(super) fn nodes_from(&self, first: usize) -> impl Iterator<Item = NodeId> + use<> {
        (first as u32..self.len() as u32).map(NodeId)
    }

    pub(super) fn sentence(&self, node: NodeId) -> usize {
        self.nodes[node.index()].sentence
    }

    pub(super) fn level(&self, node: NodeId) -> usize {
        self.nodes[node.index()].level
    }

    /// The span and its splits, if the node was mixed.
    #[inline]
    pub(super) fn site(&self, node: NodeId) -> Option<Site> {
        let Node { sentence, recipe: Recipe::Mix { start, end }, .. } = self.nodes[node.index()]
        else {
            return None;
        };
        Some(Site { sentence, start, middles: self.sentences[sentence].middles(start, end) })
    }

    /// In how many ways the node is made: none for a leaf, one for a join.
    pub(super) fn splits(&self, node: NodeId) -> usize {
        match self.nodes[node.index()].recipe {
            Recipe::Leaf => 0,
            Recipe::Join(_) => 1,
            Recipe::Mix { start, end } => {
                self.sentences[self.sentence(node)].middles(start, end).len()
            }
        }
    }

    /// The left and right child in one of the node's splits.
    #[inline(always)]
    pub(super) fn children(&self, node: NodeId, split: usize) -> [NodeId; 2] {
        let node = &self.nodes[node.index()];
        match node.recipe {
            Recipe::Leaf => unreachable!("a leaf has no splits"),
            Recipe::Join(children) => children,
            Recipe::Mix { start, end } => {
                let sentence = &self.sentences[node.sentence];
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
