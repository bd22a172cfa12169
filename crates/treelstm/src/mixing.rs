//! From the energies of a span's candidates to their weights (eq. 7.2).

use std::ops::Range;

use compsem_tensor::check_range;
use serde::{Deserialize, Serialize};

use crate::Error;

/// A shape of tree to favour.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TreePrior {
    /// Left-branching: a split gains by the share of the span's tokens in its left child.
    Left,
    /// Right-branching: a split gains by the share in its right child.
    Right,
    /// Balanced: a split gains by twice the share in its smaller child.
    Balanced,
}

/// A span of a chart, and where it may be split.
#[derive(Clone)]
pub(crate) struct Site {
    pub(crate) sentence: usize,
    pub(crate) start: usize,
    /// The positions at which the span may be split. This range ends where the span does.
    pub(crate) middles: Range<usize>,
}

/// How energies become the weights of a span's candidates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mixing {
    pub(crate) temperature: f64,
    /// Whether the forward pass takes only the best candidate, and the backward pass the softmax (§8.1.2).
    pub straight_through: bool,
    /// Whether a candidate's energy adds the totals of its children, where a span's total is the
    /// weighted sum of its energies (Drozdov et al. 2019). At a low temperature, this is Viterbi's
    /// choice among whole trees.
    pub is_additive: bool,
    /// A shape to favour, and the most that it adds to the energy of a split.
    pub prior: Option<(TreePrior, f32)>,
    /// The scale and the seed of Gumbel noise, which is added after the division by the temperature.
    /// At a scale of one, the best candidate is a sample from the softmax.
    pub noise: Option<(f32, u64)>,
}

impl Mixing {
    /// The softmax of eq. 7.2. The temperature must be finite and at least 1e-6.
    pub fn soft(temperature: f64) -> Result<Self, Error> {
        check_range("the temperature", temperature, 1e-6..f64::INFINITY)?;
        Ok(Self {
            temperature,
            straight_through: false,
            is_additive: false,
            prior: None,
            noise: None,
        })
    }

    #[inline]
    pub(crate) fn has_offsets(&self) -> bool {
        self.prior.is_some() || self.noise.is_some()
    }

    /// The prior and the noise of one candidate.
    pub(crate) fn offsets(&self, site: &Site, split: usize) -> [f32; 2] {
        let (start, end) = (site.start, site.middles.end);
        let middle = site.middles.start + split;
        let left = (middle - start) as f32 / (end - start) as f32;
        let prior = |(prior, weight): (TreePrior, f32)| match prior {
            TreePrior::Left => weight * left,
            TreePrior::Right => weight * (1.0 - left),
            TreePrior::Balanced => weight * 2.0 * left.min(1.0 - left),
        };
        let noise = |(scale, seed)| scale * gumbel(seed, [site.sentence, start, middle, end]);
        [self.prior.map_or(0.0, prior), self.noise.map_or(0.0, noise)]
    }
}

/// The noise is a hash and not a stream, so that the reverse sweep and both back ends get the same.
fn gumbel(seed: u64, key: [usize; 4]) -> f32 {
    let bits = key.into_iter().fold(seed, |state, part| {
        // SplitMix64's output function.
        let mixed = (state ^ part as u64).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    });
    let uniform = ((bits >> 41) as f32 + 0.5) / (1 << 23) as f32;
    -(-uniform.ln()).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_noisy_candidate_is_a_sample_from_the_softmax() {
        let wins =
            |seed: &u64| gumbel(*seed, [0, 0, 1, 3]) + 3_f32.ln() > gumbel(*seed, [0, 0, 2, 3]);
        let share = (0..20_000).filter(wins).count() as f32 / 20_000.0;
        assert!((share - 0.75).abs() < 0.01, "{share}");
    }
}
