//! The order in which nodes are computed, and the row where each result lies.

use std::ops::Range;

use super::graph::{Graph, NodeId};

const UNPLACED: u32 = u32::MAX;

/// A batch of work: project some children, then compute nodes that have equally many splits.
#[derive(Clone)]
pub(super) struct Step {
    /// The new rows of the left and right projection tables.
    pub(super) projections: [Range<usize>; 2],
    /// The new rows of the state table.
    pub(super) nodes: Range<usize>,
    /// The number of splits of each node, which is zero for leaves.
    pub(super) splits: usize,
}

/// Where a child's state is, and its projection for the side that it is on.
#[derive(Clone, Copy)]
pub(super) struct Child {
    pub(super) state: usize,
    pub(super) projection: usize,
}

#[derive(Clone, Copy)]
struct Place {
    state: u32,
    projections: [u32; 2],
}

/// The rows of each sentence's nodes, in whichever [`Layout`] holds them.
#[derive(Default)]
pub(super) struct Places(Vec<Vec<Place>>);

impl Places {
    /// The sentence's nodes that were added since the last call.
    fn new_nodes(
        &mut self,
        graph: &Graph,
        sentence: usize,
    ) -> impl Iterator<Item = NodeId> + use<> {
        self.0.resize_with(graph.sentences(), Vec::new);
        let places = &mut self.0[sentence];
        let nodes = graph.nodes_from(sentence, places.len());
        let unplaced = Place { state: UNPLACED, projections: [UNPLACED; 2] };
        places.resize(places.len() + nodes.len(), unplaced);
        nodes
    }

    fn of(&mut self, node: NodeId) -> &mut Place {
        &mut self.0[node.sentence()][node.index()]
    }

    /// The node's row in the state table.
    pub(super) fn row(&self, node: NodeId) -> usize {
        self.0[node.sentence()][node.index()].state as usize
    }

    /// The children in one of the node's splits.
    #[inline(always)]
    pub(super) fn children(&self, graph: &Graph, node: NodeId, split: usize) -> [Child; 2] {
        let [left, right] = graph.children(node, split);
        let places = &self.0[node.sentence()];
        let (left, right) = (places[left.index()], places[right.index()]);
        [
            Child { state: left.state as usize, projection: left.projections[0] as usize },
            Child { state: right.state as usize, projection: right.projections[1] as usize },
        ]
    }
}

/// The tables of some whole sentences, and the steps that fill them.
#[derive(Default)]
pub(super) struct Layout {
    /// The node in each row of the state table. Leaves come first.
    pub(super) nodes: Vec<NodeId>,
    /// The state row behind each row of the left and right projection tables.
    pub(super) projected: [Vec<usize>; 2],
    pub(super) steps: Vec<Step>,
}

impl Layout {
    /// Gives rows to the new nodes of `sentences`, and returns the new steps.
    pub(super) fn extend(
        &mut self,
        graph: &Graph,
        places: &mut Places,
        sentences: impl Iterator<Item = usize>,
    ) -> Vec<Step> {
        let nodes = sentences.flat_map(|sentence| places.new_nodes(graph, sentence));
        let with_kind = |node| ((graph.level(node), graph.splits(node)), node);
        let mut fresh: Vec<_> = nodes.map(with_kind).collect();
        fresh.sort_by_key(|&(kind, _)| kind);
        let first_step = self.steps.len();
        for group in fresh.chunk_by(|a, b| a.0 == b.0) {
            let first_node = self.nodes.len();
            let first_projection = self.projected.each_ref().map(Vec::len);
            let (_, splits) = group[0].0;
            for &(_, node) in group {
                places.of(node).state = self.nodes.len() as u32;
                self.nodes.push(node);
                if splits > 0 {
                    self.project(places, graph.newest_children(node));
                }
            }
            let projections = [0, 1].map(|side| first_projection[side]..self.projected[side].len());
            self.steps.push(Step { projections, nodes: first_node..self.nodes.len(), splits });
        }
        self.steps[first_step..].to_vec()
    }

    fn project(&mut self, places: &mut Places, children: [NodeId; 2]) {
        for (side, child) in children.into_iter().enumerate() {
            let place = places.of(child);
            if place.projections[side] == UNPLACED {
                place.projections[side] = self.projected[side].len() as u32;
                self.projected[side].push(place.state as usize);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chart_projects_each_span_once_and_only_for_the_sides_it_can_be_on() {
        let mut graph = Graph::new(&[5]);
        for width in 2..=5 {
            for start in 0..=5 - width {
                graph.mix(0, start..start + width);
            }
        }
        let (mut layout, mut places) = (Layout::default(), Places::default());
        assert_eq!(layout.extend(&graph, &mut places, 0..1).len(), 5);
        // Of 15 spans, the 5 that end the sentence are never a left child, and likewise on the right.
        assert_eq!(layout.projected.each_ref().map(Vec::len), [10, 10]);
        assert!(layout.extend(&graph, &mut places, 0..1).is_empty());
    }
}
