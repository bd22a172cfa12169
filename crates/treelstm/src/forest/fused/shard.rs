//! The sentences that a thread takes at once, cut into blocks that stay in its caches.

use super::block::{Block, Context, Gradients, Scratch, Seed, Shared};
use crate::forest::Choice;
use crate::forest::graph::{Graph, NodeId};
use crate::forest::layout::Places;

/// A block takes sentences until it has this many floats of projections, about half a megabyte.
/// Smaller blocks make matrix products too short; larger ones are read back from main memory.
const BLOCK_FLOATS: usize = 128 << 10;

#[derive(Default)]
pub(super) struct Shard {
    places: Places,
    /// The sentences of each block that is in use.
    members: Vec<Vec<usize>>,
    /// The blocks past those only keep their memory for later batches.
    blocks: Vec<Block>,
    /// How many more floats the last block can take.
    room: usize,
    scratch: Scratch,
}

impl Shard {
    pub(super) fn reset(&mut self) {
        self.places = Places::default();
        self.members.clear();
        self.room = 0;
    }

    /// Finds a block for a `sentence` that needs this number of `projections`.
    pub(super) fn admit(&mut self, sentence: usize, projections: usize, shared: &Shared) -> usize {
        if self.room == 0 {
            // Each step of a block reads all the weights, so large ones call for larger blocks.
            let weights = shared.layers.iter().map(|layer| layer.depth() * layer.width()).sum();
            self.room = BLOCK_FLOATS.max(weights);
            self.members.push(Vec::new());
            self.blocks.resize_with(self.blocks.len().max(self.blocks()), Block::default);
            self.blocks[self.members.len() - 1].reset(shared);
        }
        self.room = self.room.saturating_sub(projections * shared.layers[1].width());
        let block = self.blocks() - 1;
        self.members[block].push(sentence);
        block
    }

    /// The number of blocks in use, which is zero if the shard got no sentence.
    pub(super) fn blocks(&self) -> usize {
        self.members.len()
    }

    pub(super) fn sentences(&self) -> Vec<usize> {
        self.members.concat()
    }

    pub(super) fn state(&self, block: usize, node: NodeId) -> &[f32] {
        self.blocks[block].states.row(self.places.row(node))
    }

    pub(super) fn choice(&self, block: usize, node: NodeId) -> Choice {
        self.blocks[block].choices.get(self.places.row(node))
    }

    /// Computes the new nodes of this shard's sentences.
    pub(super) fn forward(&mut self, shared: &Shared, graph: &Graph) {
        for (block, sentences) in self.blocks.iter_mut().zip(&self.members) {
            let steps = block.layout.extend(graph, &mut self.places, sentences.iter().copied());
            let context = Context { shared, graph, places: &self.places };
            block.forward(context, &mut self.scratch, &steps);
        }
    }

    /// Sweeps each block back from its `seeds`, starting with the one most likely to be cached.
    pub(super) fn backward(&mut self, shared: &Shared, graph: &Graph, seeds: &[Vec<Seed>]) {
        self.scratch.gradients.zero_totals(shared);
        let context = Context { shared, graph, places: &self.places };
        for (block, seeds) in self.blocks.iter_mut().zip(seeds).rev() {
            block.backward(context, &mut self.scratch, seeds);
        }
    }

    pub(super) fn gradients(&self) -> &Gradients {
        &self.scratch.gradients
    }

    /// `total` is `[tokens of the batch, size]`.
    pub(super) fn add_word_gradients(&self, graph: &Graph, size: usize, total: &mut [f32]) {
        for block in &self.blocks[..self.blocks()] {
            block.add_word_gradients(graph, size, total);
        }
    }
}
