//! The sentences that a thread takes at once, cut into blocks that stay in its caches.

use compsem_tensor::kernels::{Rows, add};

use super::block::{Block, Context, Scratch, Seed};
use super::weights::Weights;
use crate::forest::Choice;
use crate::forest::graph::NodeId;
use crate::forest::layout::Places;

/// A block takes sentences until it has this many floats of projections, about half a megabyte.
/// Smaller blocks make matrix products too short; larger ones are read back from main memory.
const BLOCK_FLOATS: usize = 128 << 10;

#[derive(Default)]
pub(super) struct Shard {
    places: Places,
    /// The blocks past `used` only keep their memory for later batches.
    blocks: Vec<Block>,
    used: usize,
    /// How many more floats the last block can take.
    room: usize,
    scratch: Scratch,
}

impl Shard {
    pub(super) fn reset(&mut self) {
        self.places = Places::default();
        self.used = 0;
        self.room = 0;
    }

    /// Finds a block for a sentence that needs this number of `projections`.
    pub(super) fn admit(&mut self, projections: usize, weights: &[Weights; 3]) -> usize {
        if self.room == 0 {
            self.used += 1;
            self.room = BLOCK_FLOATS;
            self.blocks.resize_with(self.blocks.len().max(self.used), Block::default);
            self.blocks[self.used - 1].reset(weights);
        }
        self.room = self.room.saturating_sub(projections * weights[1].width());
        self.used - 1
    }

    /// The number of blocks in use, which is zero if the shard got no sentence.
    pub(super) fn blocks(&self) -> usize {
        self.used
    }

    pub(super) fn state(&self, block: usize, node: NodeId) -> &[f32] {
        self.blocks[block].states.row(self.places.row(node))
    }

    pub(super) fn choice(&self, block: usize, node: NodeId) -> Choice {
        self.blocks[block].choices[self.places.row(node)]
    }

    /// Computes those of the graph's new nodes that have a block here.
    pub(super) fn forward(
        &mut self,
        context: Context,
        inputs: &[f32],
        block_of: impl Fn(NodeId) -> Option<usize>,
    ) {
        let mut fresh = vec![Vec::new(); self.used];
        for node in self.places.new_nodes(context.graph) {
            if let Some(block) = block_of(node) {
                fresh[block].push(node);
            }
        }
        for (block, fresh) in self.blocks.iter_mut().zip(fresh) {
            block.forward(context, &mut self.places, &mut self.scratch, inputs, fresh);
        }
    }

    /// Sweeps each block back from its `seeds`, starting with the one most likely to be cached.
    pub(super) fn backward(&mut self, context: Context, seeds: &[Vec<Seed>]) {
        self.scratch.zero_totals(context.weights);
        for (block, seeds) in self.blocks.iter_mut().zip(seeds).rev() {
            block.backward(context, &self.places, &mut self.scratch, seeds);
        }
    }

    /// The gradient of W, U or V, in the kernels' layout.
    pub(super) fn weight_gradient(&self, role: usize) -> &Rows {
        &self.scratch.projections[role].weights
    }

    /// `total` is `[tokens of the batch, input size]`.
    pub(super) fn add_input_gradient(&self, total: &mut [f32]) {
        self.blocks[..self.used].iter().for_each(|block| block.add_input_gradient(total));
    }

    pub(super) fn add_query_gradient(&self, total: &mut [f32]) {
        add(total, self.scratch.query.all());
    }
}
