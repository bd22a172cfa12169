//! Accuracy and its confidence interval.

/// The 97.5th percentile of the standard normal distribution.
pub(crate) const Z: f64 = 1.959_963_984_540_054;

/// The share of items answered correctly.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Accuracy {
    correct: usize,
    total: usize,
}

impl Accuracy {
    /// Scores (predicted, true) pairs. Returns `None` if there are none.
    pub fn of<T: PartialEq>(pairs: impl IntoIterator<Item = (T, T)>) -> Option<Self> {
        let mut correct = 0;
        let mut total = 0;
        for (predicted, truth) in pairs {
            correct += usize::from(predicted == truth);
            total += 1;
        }
        Self::new(correct, total)
    }

    /// Makes an accuracy from counts. Returns `None` if `total` is zero or less than `correct`.
    pub fn new(correct: usize, total: usize) -> Option<Self> {
        (total > 0 && correct <= total).then_some(Self { correct, total })
    }

    /// How many items were right.
    pub fn correct(self) -> usize {
        self.correct
    }

    /// How many items there were.
    pub fn total(self) -> usize {
        self.total
    }

    /// The accuracy, from 0 to 1.
    pub fn value(self) -> f64 {
        self.correct as f64 / self.total as f64
    }

    /// Wilson's 95% score interval. It reflects the sampling of test items, not of seeds.
    pub fn interval(self) -> [f64; 2] {
        let share = self.value();
        let items = self.total as f64;
        let shrinkage = Z * Z / items;
        let spread = Z * ((share * (1.0 - share) + shrinkage / 4.0) / items).sqrt();
        [-spread, spread]
            .map(|offset| ((share + shrinkage / 2.0 + offset) / (1.0 + shrinkage)).clamp(0.0, 1.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bounds_are_where_the_score_test_starts_to_reject() {
        let accuracy = Accuracy { correct: 81, total: 263 };
        for (bound, side) in accuracy.interval().into_iter().zip([1.0, -1.0]) {
            let score = (accuracy.value() - bound) / (bound * (1.0 - bound) / 263.0).sqrt();
            assert!((score - side * 1.96).abs() < 1e-3);
        }
    }

    #[test]
    fn extremes_are_sound() {
        let [low, high] = Accuracy::of([(1, 2); 10]).unwrap().interval();
        assert!(low < 1e-12 && (0.27..0.28).contains(&high));
        assert_eq!(Accuracy::of::<u8>([]), None);
    }
}
