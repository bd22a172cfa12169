//! GEM (Yang, Zhu and Chen 2019): a word weighs as much as it adds to the span of its neighbours.

use compsem_tensor::kernels::{add_scaled, dot_product, is_finite, scale, vectorised};
use nalgebra::{DMatrix, DVector};

use super::directions::{Direction, remove};

/// The number of neighbours on each side of a word.
const WINDOW: usize = 7;
/// What is left of a vector below this share of its length is rounding error.
const NEGLIGIBLE: f32 = 1e-4;
/// A decomposition takes about two steps for each singular value. This bounds one that has failed.
const MAX_STEPS_PER_WORD: usize = 1000;

/// Σ σⱼ³ uⱼ over the singular values and vectors of the sentence's words. The common directions
/// are those of these sketches. A sketch is not finite where the numbers are too large for it.
pub(super) fn sketch(words: &[Vec<f32>], dimensions: usize) -> Vec<f32> {
    if words.is_empty() {
        return vec![0.0; dimensions];
    }
    let matrix = DMatrix::from_vec(dimensions, words.len(), words.concat());
    let sum = matrix.column_sum();
    let most_steps = MAX_STEPS_PER_WORD * words.len();
    let decompose = || matrix.try_svd_unordered(true, false, 5.0 * f32::EPSILON, most_steps);
    let Some(svd) = is_finite(sum.as_slice()).then(decompose).flatten() else {
        return vec![f32::NAN; dimensions];
    };
    let axes = svd.u.expect("it was asked for");
    // A singular vector has no sign of its own, so each is turned towards the words' sum.
    let weights: DVector<f32> =
        svd.singular_values.zip_map(&axes.tr_mul(&sum), |value, side| value.powi(3).copysign(side));
    (axes * weights).data.into()
}

/// The weighted sum, without the `removed` directions of `common` that the words lie along most.
pub(super) fn compose(words: &[Vec<f32>], common: &[Direction], removed: usize, sum: &mut [f32]) {
    let relevance = |direction: &Direction| {
        let squares = words.iter().map(|word| dot_product(word, &direction.axis).powi(2));
        direction.singular_value * squares.sum::<f32>().sqrt()
    };
    let mut ranked: Vec<_> = common.iter().map(|one| (relevance(one), one)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let chosen: Vec<&Direction> = ranked.iter().take(removed).map(|ranked| ranked.1).collect();
    for (at, word) in words.iter().enumerate() {
        add_scaled(sum, weight(words, at, &chosen), word);
    }
    chosen.iter().for_each(|direction| remove(sum, &direction.axis));
}

/// Novelty + significance + uniqueness, from the last column of the window's QR factorisation.
fn weight(words: &[Vec<f32>], at: usize, common: &[&Direction]) -> f32 {
    let window = at.saturating_sub(WINDOW)..words.len().min(at + WINDOW + 1);
    let mut basis = Vec::<Vec<f32>>::new();
    let mut new_length = 0.0;
    vectorised(
        #[inline(always)]
        || {
            for place in window.clone().filter(|&place| place != at).chain([at]) {
                let mut rest = words[place].clone();
                for axis in &basis {
                    remove(&mut rest, axis);
                }
                let length = dot_product(&rest, &rest).sqrt();
                let is_new = length > NEGLIGIBLE * dot_product(&words[place], &words[place]).sqrt();
                scale(&mut rest, if is_new { length.recip() } else { 0.0 });
                new_length = if is_new { length } else { 0.0 };
                basis.push(rest);
            }
        },
    );
    let new_axis = basis.last().expect("the word itself is last");
    let novelty =
        (new_length / dot_product(&words[at], &words[at]).sqrt().max(f32::MIN_POSITIVE)).exp();
    // ‖σ ⊙ qᵀU‖ = ‖qᵀS‖, and q is orthogonal to every word of the window but this one.
    let significance = new_length / window.len() as f32;
    let overlaps =
        common.iter().map(|one| (one.singular_value * dot_product(new_axis, &one.axis)).powi(2));
    let uniqueness = (-overlaps.sum::<f32>().sqrt() / common.len().max(1) as f32).exp();
    novelty + significance + uniqueness
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_weighs_by_what_its_neighbours_do_not_span() {
        let words = [vec![1.0, 0.0, 0.0], vec![2.0, 0.0, 0.0], vec![3.0, 4.0, 0.0]];
        let common = Direction { axis: vec![0.0, 1.0, 0.0], singular_value: 2.0 };
        assert_eq!(weight(&words, 0, &[&common]), 1.0 + 0.0 + 1.0);
        let expected = 0.8_f32.exp() + 4.0 / 3.0 + (-2.0_f32).exp();
        assert!((weight(&words, 2, &[&common]) - expected).abs() < 1e-5);
    }

    #[test]
    fn the_sketch_cubes_the_singular_values() {
        let found = sketch(&[vec![0.0, -2.0, 0.0], vec![3.0, 0.0, 0.0]], 3);
        assert!(found.iter().zip([27.0, -8.0, 0.0]).all(|(a, b)| (a - b).abs() < 1e-4));
    }
}
