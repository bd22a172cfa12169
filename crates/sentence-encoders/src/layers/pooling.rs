//! Ways to make one vector of the states of a text's tokens.

use compsem_tensor::{Ragged, Tensor, rows_of};

use super::{Padding, column, starts};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Pooling {
    First,
    Last,
    Max,
    Mean,
    /// The sum, divided by the square root of the number of tokens.
    SumOverRoot,
    /// The mean in which the nth token has weight n.
    WeightedMean,
}

impl Pooling {
    /// Maps the states of texts that lie end to end, `[tokens, size]`, to `[texts, size]`.
    pub(crate) fn forward(self, states: &Tensor, lengths: &[usize]) -> Tensor {
        let device = states.device();
        let sum = |rows: &Tensor| Ragged::new(lengths, device).sum(rows);
        let counts = lengths.iter().map(|&length| length as f32);
        match self {
            Self::First => rows_of(states, starts(lengths)),
            Self::Last => rows_of(states, starts(lengths).zip(lengths).map(|(at, n)| at + n - 1)),
            Self::Max => {
                Padding::new(lengths, device).pad(states, f64::NEG_INFINITY).max_dim(1, false).0
            }
            Self::Mean => sum(states) / column(counts, device),
            Self::SumOverRoot => sum(states) / column(counts.map(f32::sqrt), device),
            Self::WeightedMean => {
                let places = lengths.iter().flat_map(|&length| 1..=length);
                let weights = column(places.map(|place| place as f32), device);
                sum(&(states * &weights)) / sum(&weights)
            }
        }
    }
}
