//! Kovaleva et al.'s five kinds of attention map. They train a classifier; these are rules.

use serde::Serialize;

/// A column is a stripe if its median is this many times what even attention would give.
const STRIPE: f32 = 2.5;
/// The lowest [`Strengths`] at which a map has each pattern.
const VERTICAL: f32 = 0.4;
const DIAGONAL: f32 = 0.15;
const BLOCK: f32 = 0.5;

/// What an attention map looks like.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pattern {
    /// Most pieces attend to the same few, such as `[CLS]` and `[SEP]`.
    Vertical,
    /// Pieces attend to themselves or their neighbours.
    Diagonal,
    /// The map is both vertical and diagonal.
    Both,
    /// The texts of a pair each attend within themselves.
    Block,
    /// The map has none of the other patterns.
    Heterogeneous,
}

impl Pattern {
    /// Every pattern, in the order of their discriminants.
    pub const ALL: [Self; 5] =
        [Self::Vertical, Self::Diagonal, Self::Both, Self::Block, Self::Heterogeneous];

    /// The pattern's name in lower case.
    pub fn name(self) -> &'static str {
        ["vertical", "diagonal", "both", "block", "heterogeneous"][self as usize]
    }
}

/// How marked each pattern is in a map. All are zero for even attention, and at most one.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Strengths {
    /// The sum of the stripes' medians. A stripe is a column that gets far more than even attention.
    pub vertical: f32,
    /// A piece's mean attention to itself and its two neighbours, beyond what as many other pieces
    /// of its text get. Stripes are left out.
    pub diagonal: f32,
    /// The share of the attention outside stripes that stays within its own text of a pair. It is
    /// scaled so that even attention gives 0, and no attention across texts 1. A single text has 0.
    pub block: f32,
}

impl Strengths {
    /// Measures a square `map`, given row by row. The second text of a pair starts at `boundary`.
    pub fn of(map: &[f32], boundary: Option<usize>) -> Self {
        let size = map.len().isqrt();
        let median = |column: usize| {
            let mut values: Vec<f32> = map[column..].iter().step_by(size).copied().collect();
            *values.select_nth_unstable_by(size / 2, f32::total_cmp).1
        };
        let medians: Vec<f32> = (0..size).map(median).collect();
        let (stripes, plain): (Vec<usize>, Vec<usize>) =
            (0..size).partition(|&column| medians[column] * size as f32 >= STRIPE);
        let is_second = |piece| boundary.is_some_and(|boundary| piece >= boundary);

        let mut diagonal = 0.0;
        // The attention within texts, what even attention would put there, and all attention.
        let [mut within, mut by_chance, mut total] = [0.0; 3];
        for (piece, row) in map.chunks(size).enumerate() {
            // Each zone's attention and size: neighbours, the rest of the text, and the other text.
            let mut zones = [(0.0, 0.0_f32); 3];
            for &column in &plain {
                let is_own = is_second(column) == is_second(piece);
                let zone = if is_own { usize::from(column.abs_diff(piece) > 1) } else { 2 };
                zones[zone] = (zones[zone].0 + row[column], zones[zone].1 + 1.0);
            }
            let [near, far, other] = zones;
            let usual = if far.1 > 0.0 { far.0 / far.1 } else { 1.0 / size as f32 };
            diagonal += (near.0 - near.1 * usual) / size as f32;
            let all = near.0 + far.0 + other.0;
            within += near.0 + far.0;
            by_chance += all * (near.1 + far.1) / plain.len().max(1) as f32;
            total += all;
        }
        let has_blocks = boundary.is_some() && total > by_chance;
        Self {
            vertical: stripes.iter().fold(0.0, |sum, &column| sum + medians[column]).min(1.0),
            diagonal,
            block: if has_blocks { (within - by_chance) / (total - by_chance) } else { 0.0 },
        }
    }

    /// Classifies the map. It is a block only if it is neither vertical nor diagonal.
    pub fn pattern(self) -> Pattern {
        match (self.vertical >= VERTICAL, self.diagonal >= DIAGONAL) {
            (true, true) => Pattern::Both,
            (true, false) => Pattern::Vertical,
            (false, true) => Pattern::Diagonal,
            (false, false) if self.block >= BLOCK => Pattern::Block,
            (false, false) => Pattern::Heterogeneous,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(boundary: Option<usize>, weight: impl Fn(usize, usize) -> bool) -> Pattern {
        let row = |from| {
            let weights: Vec<f32> = (0..16).map(|to| f32::from(weight(from, to)) + 0.005).collect();
            let total: f32 = weights.iter().sum();
            weights.into_iter().map(move |weight| weight / total)
        };
        Strengths::of(&(0..16).flat_map(row).collect::<Vec<_>>(), boundary).pattern()
    }

    #[test]
    fn each_kind_of_map_gets_its_name() {
        for boundary in [None, Some(6)] {
            assert_eq!(pattern(boundary, |_, to| to == 0 || to == 15), Pattern::Vertical);
            assert_eq!(pattern(boundary, |from, to| to == from + 1), Pattern::Diagonal);
            assert_eq!(pattern(boundary, |from, to| to + 1 == from || to == 15), Pattern::Both);
            assert_eq!(pattern(boundary, |from, to| to == (from + 7) % 16), Pattern::Heterogeneous);
            assert_eq!(pattern(boundary, |_, _| true), Pattern::Heterogeneous);
        }
        assert_eq!(pattern(Some(6), |from, to| (from < 6) == (to < 6)), Pattern::Block);
    }
}
