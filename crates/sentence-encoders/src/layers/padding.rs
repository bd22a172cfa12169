//! Converting between rows that lie end to end and a padded block with a line for each sentence.

use compsem_tensor::{Device, Kind, Tensor, indices};

#[derive(Debug)]
pub(crate) struct Padding {
    /// Each token's place in the block.
    places: Tensor,
    sentences: i64,
    longest: i64,
}

impl Padding {
    /// Pads to the length of the longest sentence.
    pub(crate) fn new(lengths: &[usize], device: Device) -> Self {
        Self::to_length(lengths, lengths.iter().copied().max().unwrap_or(0), device)
    }

    /// Pads to `longest`, which no sentence may exceed.
    pub(crate) fn to_length(lengths: &[usize], longest: usize, device: Device) -> Self {
        let line = |(sentence, &length)| sentence * longest..sentence * longest + length;
        let places = indices(lengths.iter().enumerate().flat_map(line), device);
        Self { places, sentences: lengths.len() as i64, longest: longest as i64 }
    }

    /// Maps `[tokens, width]` to `[sentences, longest, width]`, with `gap` in the gaps.
    pub(crate) fn pad(&self, rows: &Tensor, gap: f64) -> Tensor {
        let size = [self.sentences * self.longest, rows.size()[1]];
        let gaps = Tensor::full(size, gap, (rows.kind(), rows.device()));
        gaps.index_copy(0, &self.places, rows).view([self.sentences, self.longest, -1])
    }

    /// Undoes [`pad`](Self::pad), and flattens each token's values into one row.
    pub(crate) fn unpad(&self, block: &Tensor) -> Tensor {
        block.reshape([self.sentences * self.longest, -1]).index_select(0, &self.places)
    }

    /// Each token's place in its sentence, `[tokens]`.
    pub(crate) fn positions(&self) -> Tensor {
        self.places.remainder(self.longest)
    }

    /// A mask with zero at each token and `gap` elsewhere, `[sentences, 1, 1, longest]`.
    pub(crate) fn key_mask(&self, gap: f64) -> Tensor {
        let zeros = self.places.zeros_like().to_kind(Kind::Float).unsqueeze(1);
        self.pad(&zeros, gap).view([self.sentences, 1, 1, self.longest])
    }
}
