//! Where the right answers stand in ranked lists.

use crate::accuracy::Z;

/// The rank of the right answer to each question, from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ranks(Vec<usize>);

impl Ranks {
    /// Takes the ranks in any order. Returns `None` if there are none.
    pub fn new(mut ranks: Vec<usize>) -> Option<Self> {
        ranks.sort_unstable();
        (!ranks.is_empty()).then_some(Self(ranks))
    }

    /// The number of questions.
    pub fn questions(&self) -> usize {
        self.0.len()
    }

    /// The median rank. For an even number of questions, it is the mean of the middle two.
    pub fn median(&self) -> f64 {
        (self.0[(self.0.len() - 1) / 2] + self.0[self.0.len() / 2]) as f64 / 2.0
    }

    /// A 95% interval for the median, from the order statistics by the normal approximation.
    pub fn median_interval(&self) -> [f64; 2] {
        let count = self.0.len();
        let outside = ((count as f64 - Z * (count as f64).sqrt()) / 2.0).round() as usize;
        let lower = outside.saturating_sub(1);
        [self.0[lower] as f64, self.0[count - 1 - lower] as f64]
    }

    /// The share of questions whose answer is among the first `top`.
    pub fn accuracy_at(&self, top: usize) -> f64 {
        self.0.partition_point(|&rank| rank <= top) as f64 / self.0.len() as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_of_a_hundred_lies_between_the_40th_and_the_61st() {
        assert_eq!(Ranks::new((1..=100).collect()).unwrap().median_interval(), [40.0, 61.0]);
        assert_eq!(Ranks::new(vec![7]).unwrap().median_interval(), [7.0, 7.0]);
    }

    #[test]
    fn the_median_averages_the_middle_and_the_tenth_is_in_the_top_ten() {
        let ranks = Ranks::new(vec![11, 1, 400, 10]).unwrap();
        assert_eq!(
            (ranks.median(), ranks.accuracy_at(10), ranks.accuracy_at(100)),
            (10.5, 0.5, 0.75)
        );
        assert_eq!(Ranks::new(vec![3, 9, 1]).unwrap().median(), 3.0);
        assert_eq!(Ranks::new(Vec::new()), None);
    }
}
