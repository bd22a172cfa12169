//! A difference between two groups, controlled for two crossed factors.

use std::collections::HashMap;
use std::hash::Hash;

use statrs::distribution::{ContinuousCDF, StudentsT};

/// Removing the factors' means in turn ends when none is larger than this share of the values' spread.
const TOLERANCE: f64 = 1e-10;
const MOST_ROUNDS: usize = 10_000;
/// Less than this share of a sum of squares is only what rounding left.
const NEGLIGIBLE: f64 = 1e-9;

/// One item of a [`Controlled`] test.
#[derive(Debug, Clone, Copy)]
pub struct Observation<Level> {
    /// What was measured.
    pub value: f64,
    /// Whether the item is in the first of the two groups.
    pub is_first: bool,
    /// The item's level of each factor, such as its adjective and its noun.
    pub levels: [Level; 2],
}

/// The t test of the group in a least-squares regression with an effect for each level of two
/// factors. A value that depends on either factor alone, or on their sum, cannot pass it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Controlled {
    /// The t statistic, which is positive if the first group is the higher.
    pub t: f64,
    /// The two-tailed p-value.
    pub p: f64,
    /// The residual degrees of freedom.
    pub freedom: usize,
}

impl Controlled {
    /// Runs the test. Returns `None` if the factors explain all of the values, or of the groups.
    pub fn of<Level: Hash + Eq>(items: &[Observation<Level>]) -> Option<Self> {
        let design = Design::new(items);
        let freedom = items.len().checked_sub(design.effects() + 1)?;
        // By Frisch, Waugh and Lovell, the group's coefficient is that between the two residuals.
        let values = design.residuals(items.iter().map(|item| item.value).collect())?;
        let groups = design.residuals(items.iter().map(|item| item.is_first.into()).collect())?;
        let correlation =
            dot(&values, &groups) / (dot(&values, &values) * dot(&groups, &groups)).sqrt();
        let unexplained = (1.0 - correlation * correlation).max(f64::EPSILON);
        let t = correlation * (freedom as f64 / unexplained).sqrt();
        let p = 2.0 * StudentsT::new(0.0, 1.0, freedom as f64).ok()?.sf(t.abs());
        Some(Self { t, p, freedom })
    }
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}

/// Each item's two levels, which are numbered together.
struct Design {
    levels: Vec<[usize; 2]>,
    /// How many items each level has.
    sizes: Vec<usize>,
}

impl Design {
    fn new<Level: Hash + Eq>(items: &[Observation<Level>]) -> Self {
        let mut numbers = HashMap::new();
        let mut levels = Vec::new();
        for item in items {
            levels.push([0, 1].map(|factor| {
                let next = numbers.len();
                *numbers.entry((factor, &item.levels[factor])).or_insert(next)
            }));
        }
        let mut sizes = vec![0; numbers.len()];
        levels.as_flattened().iter().for_each(|&level| sizes[level] += 1);
        Self { levels, sizes }
    }

    /// The number of independent effects: the edges of a spanning forest, where items join levels.
    fn effects(&self) -> usize {
        let mut parents: Vec<usize> = (0..self.sizes.len()).collect();
        let mut edges = 0;
        for levels in &self.levels {
            let [first, second] = levels.map(|mut level| {
                while parents[level] != level {
                    parents[level] = parents[parents[level]];
                    level = parents[level];
                }
                level
            });
            edges += usize::from(first != second);
            parents[first] = second;
        }
        edges
    }

    /// What the factors leave of `values`, by alternating projections, unless that is nothing.
    fn residuals(&self, mut values: Vec<f64>) -> Option<Vec<f64>> {
        let squares = dot(&values, &values);
        let spread = (squares / values.len() as f64).sqrt();
        for _ in 0..MOST_ROUNDS {
            let mut largest = 0.0_f64;
            for factor in [0, 1] {
                let mut means = vec![0.0; self.sizes.len()];
                for (value, levels) in values.iter().zip(&self.levels) {
                    means[levels[factor]] += value / self.sizes[levels[factor]] as f64;
                }
                for (value, levels) in values.iter_mut().zip(&self.levels) {
                    *value -= means[levels[factor]];
                }
                largest = means.iter().fold(largest, |largest, mean| largest.max(mean.abs()));
            }
            if largest <= TOLERANCE * spread {
                break;
            }
        }
        (dot(&values, &values) > NEGLIGIBLE * squares).then_some(values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Welch;

    /// A full grid in which the first group is commoner in the later rows.
    fn grid(value: impl Fn(usize, usize, bool) -> f64) -> Vec<Observation<usize>> {
        let item = |at: usize| {
            let (row, column) = (at / 8, at % 8);
            let is_first = (3 * column + row) % 8 <= row;
            Observation { value: value(row, column, is_first), is_first, levels: [row, column] }
        };
        (0..56).map(item).collect()
    }

    fn noise(row: usize, column: usize) -> f64 {
        ((row * 8 + column).pow(2) as f64).sin()
    }

    #[test]
    fn a_difference_that_comes_from_a_factor_fools_welchs_test_and_not_this_one() {
        let items = grid(|row, column, _| 5.0 * row as f64 + noise(row, column));
        let group = |is_first| {
            let own = items.iter().filter(|item| item.is_first == is_first);
            own.map(|item| item.value).collect::<Vec<_>>()
        };
        assert!(Welch::of(&group(true), &group(false)).unwrap().p < 0.001);
        // What is left is the statistic of the noise alone.
        let of_noise = Controlled::of(&grid(|row, column, _| noise(row, column))).unwrap();
        assert!((Controlled::of(&items).unwrap().t - of_noise.t).abs() < 1e-9);
        assert_eq!(Controlled::of(&grid(|row, column, _| (row * row + column) as f64)), None);
    }

    #[test]
    fn the_statistic_is_that_of_least_squares_with_a_column_for_each_level() {
        let items = grid(|row, column, is_first| f64::from(is_first) + noise(row, column));
        let test = Controlled::of(&items).unwrap();
        assert_eq!(test.freedom, 56 - (7 + 8 - 1) - 1);
        // From NumPy's lstsq on the same design.
        assert!((test.t - 5.058_383).abs() < 1e-6, "{test:?}");
    }
}
