//! All of a BERT but its table of word pieces, for the frozen model and the one that learns.

use compsem_tensor::{Tensor, rows_of};

use super::config::Config;
use crate::layers::{Block, Norm, Padding, Weights};

#[derive(Debug)]
pub(super) struct Layers {
    positions: Tensor,
    segments: Tensor,
    norm: Norm,
    pub(super) blocks: Vec<Block>,
}

impl Layers {
    pub(super) fn new<E>(config: &Config, weights: Weights<E>) -> Result<Self, E> {
        let shape = config.block_shape();
        let mut table = |name, rows| {
            weights(&format!("embeddings.{name}_embeddings.weight"), &[rows, shape.size])
        };
        let positions = table("position", config.max_position_embeddings)?;
        let segments = table("token_type", config.type_vocab_size)?;
        let norm = Norm::new("embeddings", shape, weights)?;
        let block = |layer| Block::new(&format!("encoder.layer.{layer}"), shape, weights);
        let blocks = (0..config.num_hidden_layers).map(block).collect::<Result<_, _>>()?;
        Ok(Self { positions, segments, norm, blocks })
    }

    /// The first states, from each piece's vector and its segment.
    pub(super) fn embed(
        &self,
        pieces: &Tensor,
        segments: impl Iterator<Item = usize>,
        padding: &Padding,
    ) -> Tensor {
        let positions = self.positions.index_select(0, &padding.positions());
        self.norm.forward(&(pieces + rows_of(&self.segments, segments) + positions))
    }
}
