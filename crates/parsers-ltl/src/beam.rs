//! The settings that the beam parsers share.

use compsem_tensor::{Random, check_range};
use compsem_treelstm::{CellKind, Error, NewCell, Pass};

const MAX_WIDTH: usize = 1000;
const NARROWING_EPOCHS: f64 = 2.0;

/// How many derivations the search keeps. The default is 5 throughout.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Beam {
    first: usize,
    last: usize,
}

impl Default for Beam {
    fn default() -> Self {
        Self { first: 5, last: 5 }
    }
}

impl Beam {
    /// One width, from 1 to 1000. With 1 the parser is greedy, and its scorer learns nothing.
    pub fn fixed(width: usize) -> Result<Self, Error> {
        Self::narrowing(width, width)
    }

    /// A width that goes evenly from `first` to `last` over the first two epochs.
    pub fn narrowing(first: usize, last: usize) -> Result<Self, Error> {
        check_range("a beam's width", first, 1..=MAX_WIDTH)?;
        check_range("a beam's width", last, 1..=MAX_WIDTH)?;
        Ok(Self { first, last })
    }

    pub(crate) fn widest(self) -> usize {
        self.first.max(self.last)
    }

    pub(crate) fn width(self, epochs_done: f64) -> usize {
        let progress = (epochs_done / NARROWING_EPOCHS).clamp(0.0, 1.0);
        let width = self.first as f64 + progress * (self.last as f64 - self.first as f64);
        (width.round() as usize).max(1)
    }
}

/// The settings of a [`ShiftReduce`](crate::ShiftReduce) or a [`BeamTree`](crate::BeamTree).
#[derive(Debug, Clone)]
pub struct SearchConfig {
    /// How many derivations to keep.
    pub beam: Beam,
    /// Makes the composition function. Any but the tree-LSTM or the gated cell needs libtorch.
    pub cell: NewCell,
    /// The width of the scorer's hidden layer, in place of the parser's usual one.
    pub scorer_size: Option<usize>,
    /// The scale of the Gumbel noise on the scores by which training picks the beam, in place of
    /// the parser's usual one.
    pub noise: Option<f32>,
}

impl Default for SearchConfig {
    fn default() -> Self {
        let cell = CellKind::TreeLstm.constructor();
        Self { beam: Beam::default(), cell, scorer_size: None, noise: None }
    }
}

/// The Gumbel noise of one sentence's search.
pub(crate) struct Noise(Option<(f32, Random)>);

impl Noise {
    pub(crate) fn new(scale: f32, pass: &Pass, sentence: usize) -> Self {
        let seed = pass.training.filter(|_| scale != 0.0);
        Self(seed.map(|seed| (scale, Random::with_stream(seed, sentence as u64))))
    }

    /// The next `count` values, which are zeros if there is no noise.
    pub(crate) fn draw(&mut self, count: usize) -> Vec<f32> {
        let Some((scale, random)) = &mut self.0 else { return vec![0.0; count] };
        random.gumbel(count).into_iter().map(|value| *scale * value).collect()
    }

    pub(crate) fn perturb<'a>(&mut self, keys: impl ExactSizeIterator<Item = &'a mut f32>) {
        if self.0.is_some() {
            self.draw(keys.len()).into_iter().zip(keys).for_each(|(noise, key)| *key += noise);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_beam_narrows_over_two_epochs() {
        let beam = Beam::narrowing(50, 6).unwrap();
        assert_eq!([0.0, 1.0, 2.0, 9.0].map(|epochs| beam.width(epochs)), [50, 28, 6, 6]);
        assert!(Beam::fixed(0).is_err() && Beam::narrowing(1001, 5).is_err());
    }
}
