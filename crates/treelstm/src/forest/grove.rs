//! The part of a forest that one thread searches.

use super::graph::{Graph, NodeId};

/// Computes the graph's new nodes, and returns the outputs of the given ones end to end.
pub(super) type Compute<'a> = dyn FnMut(&Graph, &[NodeId]) -> Vec<f32> + 'a;

/// Some sentences of a [`Forest`](super::Forest), during a [search](super::Forest::search). The
/// nodes that are added here stay in the forest.
pub struct Grove<'a> {
    pub(super) graph: &'a mut Graph,
    pub(super) sentences: Vec<usize>,
    pub(super) compute: &'a mut Compute<'a>,
}

impl Grove<'_> {
    /// The places in the batch of this grove's sentences.
    pub fn sentences(&self) -> &[usize] {
        &self.sentences
    }

    /// The leaves of a sentence of this grove, in order.
    pub fn leaves(&self, sentence: usize) -> Vec<NodeId> {
        let positions = 0..self.graph.length(sentence);
        positions.map(|position| self.graph.leaf(sentence, position)).collect()
    }

    /// Adds the parent of two nodes.
    ///
    /// # Panics
    /// Unless they are two different nodes of one sentence of this grove.
    pub fn join(&mut self, left: NodeId, right: NodeId) -> NodeId {
        self.graph.join(left, right)
    }

    /// The outputs of `nodes`, end to end. Add as many nodes as you can before you ask.
    pub fn outputs(&mut self, nodes: &[NodeId]) -> Vec<f32> {
        let outputs = (self.compute)(self.graph, nodes);
        self.graph.settle();
        outputs
    }
}
