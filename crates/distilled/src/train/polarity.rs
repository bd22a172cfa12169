//! Giving every adjective a polarity, so that most antonyms get opposite ones.
//!
//! A student cannot find this from its cosines alone: it starts at a saddle, since negation has to
//! multiply a feature that it does not have yet.

use compsem_corpora::synthetic::{Adjectives, Opposition};
use compsem_tensor::kernels::{Inputs, Ridge};
use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::Error;

/// The teacher reads each adjective in this sentence, in place of the `_`.
pub(super) const FRAME: &str = "It is very _.";
/// Ridge's penalty, as a multiple of the mean variance of a feature.
const PENALTY: f32 = 0.5;
/// How many times the regression is fitted, with its own guesses for the unmarked oppositions.
const ROUNDS: usize = 6;
/// The weight of the sides that a word is known to take, beside the regression's score.
const SIDE_WEIGHT: f32 = 0.5;

/// Whether each adjective is positive. `vectors` are the teacher's, of each in the [`FRAME`].
///
/// A regression learns from the oppositions whose negative side has an affix, and then from its own
/// guesses about the rest. It sees only the words that are `is_whole` pieces, or it would learn
/// nothing but the affixes. A word's score is added to the mean of the similar words' scores.
pub(super) fn polarities(
    adjectives: &Adjectives,
    vectors: ArrayView2<f32>,
    is_whole: &[bool],
) -> Result<Vec<bool>, Error> {
    let mut oppositions = adjectives.oppositions.clone();
    for opposition in &mut oppositions {
        opposition.sides.iter_mut().for_each(|side| side.retain(|&word| is_whole[word]));
    }
    oppositions.retain(|opposition| opposition.sides.iter().all(|side| !side.is_empty()));
    let scores = regress(&oppositions, vectors).ok_or_else(|| {
        Error::Setting("the text has too few English adjectives for lessons on negation".to_owned())
    })?;

    let mut sides = vec![Vec::new(); scores.len()];
    for opposition in &adjectives.oppositions {
        for (side, sign) in opposition.sides.iter().zip(signs(opposition, &scores)) {
            side.iter().for_each(|&word| sides[word].push(sign));
        }
    }
    let is_positive = |word: usize| {
        let similar = &adjectives.similar[word];
        let similar =
            similar.iter().map(|&other| scores[other]).sum::<f32>() / (1 + similar.len()) as f32;
        let side = sides[word].iter().sum::<f32>() / sides[word].len().max(1) as f32;
        scores[word] + similar + SIDE_WEIGHT * side > 0.0
    };
    Ok((0..scores.len()).map(is_positive).collect())
}

/// Every word's score.
fn regress(oppositions: &[Opposition], vectors: ArrayView2<f32>) -> Option<Array1<f32>> {
    let mut words = Vec::new();
    let mut weights = Vec::new();
    for Opposition { sides, .. } in oppositions {
        // The two sides weigh the same, so that a score of zero lies between them.
        let size = sides[0].len() + sides[1].len();
        for side in sides {
            words.extend_from_slice(side);
            weights.resize(words.len(), size as f32 / side.len() as f32);
        }
    }
    let total: f32 = weights.iter().sum();
    let weights = Array1::from(weights) / total;
    let centred = &vectors - &weights.dot(&vectors.select(Axis(0), &words));
    let inputs = centred.select(Axis(0), &words);
    let variance = weights.dot(&inputs.pow2()).mean().filter(|&variance| variance > 0.0)?;
    let ridge = Ridge::new(Inputs::Plain(inputs), &weights.to_vec());

    let mut scores = Array1::zeros(vectors.nrows());
    for _ in 0..ROUNDS {
        let mut targets = Vec::new();
        for opposition in oppositions {
            for (side, sign) in opposition.sides.iter().zip(signs(opposition, &scores)) {
                targets.resize(targets.len() + side.len(), sign);
            }
        }
        let targets = Array2::from_shape_vec((words.len(), 1), targets).ok()?;
        scores = centred.dot(&ridge.solve(targets.view(), PENALTY * variance)?.column(0));
    }
    Some(scores)
}

/// 1 for the positive side and −1 for the negative, by the affix or else by the scores. Both are zero
/// if those tie.
fn signs(opposition: &Opposition, scores: &Array1<f32>) -> [f32; 2] {
    let mean =
        |side: &Vec<usize>| side.iter().map(|&word| scores[word]).sum::<f32>() / side.len() as f32;
    let [first, second] = opposition.sides.each_ref().map(mean);
    match opposition.negative {
        Some(0) => [-1.0, 1.0],
        Some(_) => [1.0, -1.0],
        None if first == second => [0.0; 2],
        None => [(first - second).signum(), (second - first).signum()],
    }
}

#[cfg(test)]
mod tests {
    use ndarray::arr2;

    use super::*;

    #[test]
    fn polarity_spreads_from_an_affix_to_other_antonyms_and_to_a_lone_word() {
        // `hot` is like `fair` in the first number, and `warm` like `hot` only in the second.
        let words = ["fair", "unfair", "cold", "hot", "warm", "cool"];
        let vectors =
            arr2(&[[1.0, 0.0], [-1.0, 0.0], [-0.2, -1.0], [0.2, 1.0], [-0.1, 1.0], [0.1, -1.0]]);
        let mut adjectives = Adjectives::default();
        adjectives.words = words.into_iter().collect();
        adjectives.similar = vec![Vec::new(); words.len()];
        assert!(polarities(&adjectives, vectors.view(), &[true; 6]).is_err());
        adjectives.oppositions = vec![
            Opposition { sides: [vec![0], vec![1]], negative: Some(1) },
            Opposition { sides: [vec![2], vec![3]], negative: None },
        ];
        let found = polarities(&adjectives, vectors.view(), &[true; 6]).unwrap();
        assert_eq!(found, [true, false, false, true, true, false]);
    }
}
