//! Parts that several models share.

mod block;
mod padding;
mod pooling;
mod rnn;

pub(crate) use block::{Block, BlockShape, Masks, Norm, Weights, Workspace};
use compsem_tensor::{Device, Tensor, rows_of};
pub(crate) use padding::Padding;
pub(crate) use pooling::Pooling;
pub(crate) use rnn::{Direction, Gates, Rnn};

/// A tensor `[rows, 1]` with one value in each row.
pub(crate) fn column(values: impl IntoIterator<Item = f32>, device: Device) -> Tensor {
    Tensor::from_slice(&values.into_iter().collect::<Vec<_>>()).unsqueeze(1).to_device(device)
}

/// The first row of each group, when groups of these lengths lie end to end.
pub(crate) fn starts(lengths: &[usize]) -> impl Iterator<Item = usize> {
    lengths.iter().scan(0, |end, length| Some(std::mem::replace(end, *end + length)))
}

/// Stacks the rows of `parts`, and moves the nth row to row `places[n]`.
pub(crate) fn reordered(parts: &[Tensor], places: &[usize]) -> Tensor {
    let mut rows = vec![0; places.len()];
    places.iter().enumerate().for_each(|(row, &place)| rows[place] = row);
    rows_of(&Tensor::cat(parts, 0), rows)
}

/// The two halves of a tensor along `dimension`.
pub(crate) fn halves(whole: &Tensor, dimension: i64) -> [Tensor; 2] {
    whole.chunk(2, dimension).try_into().expect("the size is even")
}
