//! Means, standard deviations, and significance tests of the difference between two systems.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use statrs::distribution::{ContinuousCDF, StudentsT};

const PERMUTATIONS: usize = 100_000;
/// With more degrees of freedom than this, a quantile changes by less than a thousandth.
const MOST_FREEDOM: f64 = 10_000.0;

/// The mean of a sample.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mean {
    value: f64,
    /// The square of the standard error.
    variance: f64,
    /// The degrees of freedom.
    freedom: f64,
}

impl Mean {
    /// Averages a sample. Returns `None` if it is empty.
    pub fn of(sample: &[f64]) -> Option<Self> {
        let items = sample.len() as f64;
        let freedom = sample.len().checked_sub(1)? as f64;
        let value = sample.iter().sum::<f64>() / items;
        let squares: f64 = sample.iter().map(|item| (item - value).powi(2)).sum();
        Some(Self { value, variance: squares / freedom / items, freedom })
    }

    /// The mean.
    pub fn value(self) -> f64 {
        self.value
    }

    /// A statistic whose standard error is one, such as a t from many items.
    pub fn standard_normal(value: f64) -> Self {
        Self { value, variance: 1.0, freedom: f64::INFINITY }
    }

    /// Whether the sample's items differ.
    pub fn varies(self) -> bool {
        self.variance > 0.0
    }

    /// Student's 95% interval, if the sample has two items or more.
    pub fn interval(self) -> Option<[f64; 2]> {
        self.interval_at(0.95)
    }

    /// Student's interval at a `confidence` between 0 and 1.
    pub fn interval_at(self, confidence: f64) -> Option<[f64; 2]> {
        let distribution = StudentsT::new(0.0, 1.0, self.freedom.min(MOST_FREEDOM)).ok()?;
        let quantile = distribution.inverse_cdf(confidence.midpoint(1.0));
        let interval = [-quantile, quantile].map(|steps| self.value + steps * self.variance.sqrt());
        self.variance.is_finite().then_some(interval)
    }

    /// The difference from the mean of an independent sample.
    pub fn minus(self, other: Self) -> Self {
        Self { value: self.value - other.value, ..self.with_error_of(other) }
    }

    /// This mean, with an independent error added to its own. The degrees of freedom are Welch and
    /// Satterthwaite's.
    pub fn with_error_of(self, other: Self) -> Self {
        let variance = self.variance + other.variance;
        let shares = self.variance.powi(2) / self.freedom + other.variance.powi(2) / other.freedom;
        Self { value: self.value, variance, freedom: variance.powi(2) / shares }
    }
}

/// How a score varies over runs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spread {
    /// The mean.
    pub mean: f64,
    /// The sample standard deviation, if there are at least two runs.
    pub deviation: Option<f64>,
    /// The highest score.
    pub max: f64,
}

impl Spread {
    /// Summarises the runs' scores. Returns `None` if there are none.
    pub fn of(scores: &[f64]) -> Option<Self> {
        let max = scores.iter().copied().reduce(f64::max)?;
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        let squares: f64 = scores.iter().map(|score| (score - mean).powi(2)).sum();
        let deviation = (scores.len() > 1).then(|| (squares / (scores.len() - 1) as f64).sqrt());
        Some(Self { mean, deviation, max })
    }
}

/// Welch's test of whether two samples, whose variances may differ, have the same mean.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Welch {
    /// The t statistic, which is positive if the first mean is the higher.
    pub t: f64,
    /// The two-tailed p-value.
    pub p: f64,
}

impl Welch {
    /// Runs the test. Returns `None` if a sample has fewer than two items, or neither varies.
    pub fn of(first: &[f64], second: &[f64]) -> Option<Self> {
        let Mean { value, variance, freedom } = Mean::of(first)?.minus(Mean::of(second)?);
        let t = value / variance.sqrt();
        Some(Self { t, p: 2.0 * StudentsT::new(0.0, 1.0, freedom).ok()?.sf(t.abs()) })
    }
}

/// The two-sided p-value of a difference between two systems' scores on the same items, from
/// 100,000 random swaps of the scores within items.
pub fn paired_permutation(pairs: impl IntoIterator<Item = (f64, f64)>, seed: u64) -> f64 {
    let differences: Vec<f64> = pairs.into_iter().map(|(first, second)| first - second).collect();
    // Sums that are equal but for rounding count as equal.
    let observed = differences.iter().sum::<f64>().abs() * (1.0 - 1e-9);
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut swapped_sum = || {
        let mut sum = 0.0;
        for differences in differences.chunks(64) {
            let swaps: u64 = random.random();
            for (bit, difference) in differences.iter().enumerate() {
                sum += f64::from_bits(difference.to_bits() ^ ((swaps >> bit) << 63));
            }
        }
        sum
    };
    let as_large = (0..PERMUTATIONS).filter(|_| swapped_sum().abs() >= observed).count();
    (as_large + 1) as f64 / (PERMUTATIONS + 1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spread_has_the_sample_deviation() {
        let spread = Spread::of(&[1.0, 5.0, 3.0]).unwrap();
        assert_eq!((spread.mean, spread.deviation, spread.max), (3.0, Some(2.0), 5.0));
        assert_eq!(Spread::of(&[1.0]).unwrap().deviation, None);
        assert_eq!(Spread::of(&[]), None);
    }
}
