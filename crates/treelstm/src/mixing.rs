//! From the energies of a span's candidates to their weights (eq. 7.2).

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Error;

/// A shape of tree to favour.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TreePrior {
    /// By the share of a span's tokens that its left child has.
    Left,
    /// By the share that its right child has.
    Right,
    /// By twice the share that its smaller child has.
    Balanced,
}

/// A span of a chart, and where it may be split.
#[derive(Clone)]
pub(crate) struct Site {
    pub(crate) sentence: usize,
    pub(crate) start: usize,
    /// Its end is the span's.
    pub(crate) middles: Range<usize>,
}

/// How energies become the weights of a span's candidates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mixing {
    pub(crate) temperature: f64,
    pub(crate) straight_through: bool,
    pub(crate) is_additive: bool,
    prior: Option<(TreePrior, f32)>,
    /// Its scale and its seed.
    noise: Option<(f32, u64)>,
}

impl Mixing {
    /// The softmax of eq. 7.2. The temperature must be finite and at least 1e-6.
    pub fn soft(temperature: f64) -> Result<Self, Error> {
        if !(1e-6..f64::INFINITY).contains(&temperature) {
            return Err(Error::Setting(format!(
                "the temperature must be at least 1e-6, not {temperature}"
            )));
        }
        Ok(Self {
            temperature,
            straight_through: false,
            is_additive: false,
            prior: None,
            noise: None,
        })
    }

    /// The best candidate alone going forward, and the softmax going back (§8.1.2).
    pub fn straight_through(temperature: f64) -> Result<Self, Error> {
        Ok(Self { straight_through: true, ..Self::soft(temperature)? })
    }

    /// Adds to a candidate's energy the totals of its children, where a span's total is the
    /// weighted sum of its energies (Drozdov et al. 2019). When cold, this is Viterbi's choice
    /// among whole trees.
    pub fn additive(self) -> Self {
        Self { is_additive: true, ..self }
    }

    /// Adds up to `weight` to the energy of a split that has the favoured shape.
    pub fn with_prior(self, prior: TreePrior, weight: f32) -> Self {
        Self { prior: Some((prior, weight)), ..self }
    }

    /// Adds Gumbel noise once the energies are divided by the temperature. At a `scale` of one,
    /// the best candidate is then a sample from the softmax.
    pub fn with_noise(self, scale: f32, seed: u64) -> Self {
        Self { noise: Some((scale, seed)), ..self }
    }

    #[inline]
    pub(crate) fn has_offsets(&self) -> bool {
        self.prior.is_some() || self.noise.is_some()
    }

    /// The prior and the noise of one candidate.
    pub(crate) fn offsets(&self, site: &Site, split: usize) -> [f32; 2] {
        let (start, middle, end) = (site.start, site.middles.start + split, site.middles.end);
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

/// A hash and not a stream, so that the reverse sweep and both back ends meet the same noise.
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
