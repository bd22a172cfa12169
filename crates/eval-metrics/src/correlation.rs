//! Linear and rank correlation.

use crate::accuracy::Z;

/// Spearman's ρ, with tied values sharing their mean rank.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spearman {
    value: f64,
    items: usize,
}

impl Spearman {
    /// Correlates the pairs. Returns `None` if either side has fewer than two distinct values.
    pub fn of(pairs: &[(f64, f64)]) -> Option<Self> {
        let value: f64 = Self::shares(pairs)?.iter().sum();
        Some(Self { value: value.clamp(-1.0, 1.0), items: pairs.len() })
    }

    /// Each pair's contribution to ρ, so that two systems can be compared pair by pair.
    pub fn shares(pairs: &[(f64, f64)]) -> Option<Vec<f64>> {
        let (first, second): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
        let (first, second) = (centred_ranks(&first), centred_ranks(&second));
        let squares = |ranks: &[f64]| ranks.iter().map(|rank| rank * rank).sum::<f64>();
        let scale = (squares(&first) * squares(&second)).sqrt();
        (scale > 0.0).then(|| first.iter().zip(second).map(|(a, b)| a * b / scale).collect())
    }

    /// Sets the number of independent items that the interval assumes. Use it where several pairs
    /// are different people's ratings of one item.
    pub fn counting(self, items: usize) -> Self {
        Self { items, ..self }
    }

    /// The correlation, from −1 to 1.
    pub fn value(self) -> f64 {
        self.value
    }

    /// A 95% interval by Fisher's transformation, with variance (1 + ρ²/2) / (n − 3).
    pub fn interval(self) -> [f64; 2] {
        if self.items <= 3 {
            return [-1.0, 1.0];
        }
        let spread = Z * ((1.0 + self.value * self.value / 2.0) / (self.items - 3) as f64).sqrt();
        [-spread, spread].map(|offset| (self.value.atanh() + offset).tanh())
    }
}

/// Pearson's r. Returns `None` if either side has fewer than two distinct values.
pub fn pearson(pairs: &[(f64, f64)]) -> Option<f64> {
    let centred = |values: Vec<f64>| {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let varies = values.iter().any(|&value| value != values[0]);
        varies.then(|| values.iter().map(|value| value - mean).collect::<Vec<_>>())
    };
    let (first, second) = pairs.iter().copied().unzip();
    let (first, second) = (centred(first)?, centred(second)?);
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let scale = (dot(&first, &first) * dot(&second, &second)).sqrt();
    Some((dot(&first, &second) / scale).clamp(-1.0, 1.0))
}

fn centred_ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut ranks = vec![0.0; values.len()];
    let mut below = 0;
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let rank = below as f64 + (tied.len() as f64 - values.len() as f64) / 2.0;
        tied.iter().for_each(|&item| ranks[item] = rank);
        below += tied.len();
    }
    ranks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pearson_measures_a_straight_line() {
        // The deviations are −1, 0, 1 and −2, −1, 3.
        let r = pearson(&[(1.0, 0.0), (2.0, 1.0), (3.0, 5.0)]).unwrap();
        assert!((r - 5.0 / 28_f64.sqrt()).abs() < 1e-12);
        assert_eq!(pearson(&[(0.1, 1.0), (0.1, 2.0), (0.1, 3.0)]), None);
    }

    #[test]
    fn only_order_counts_and_ties_share_a_rank() {
        assert_eq!(Spearman::of(&[(1.0, 9.0), (2.0, 1.0), (30.0, 0.5)]).unwrap().value(), -1.0);
        // Ranks 1, 2.5, 2.5, 4 against 1, 2, 3, 4.
        let tied = Spearman::of(&[(1.0, 1.0), (2.0, 2.0), (2.0, 3.0), (3.0, 4.0)]).unwrap();
        assert!((tied.value() - 4.5 / 22.5_f64.sqrt()).abs() < 1e-12);
        assert!(tied.interval()[0] < tied.value() && tied.interval()[1] < 1.0);
        assert_eq!(Spearman::of(&[(1.0, 1.0), (1.0, 2.0)]), None);
    }
}
