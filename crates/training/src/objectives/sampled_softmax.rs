//! A reverse dictionary's softmax over the defined word and a sample of the others.
//!
//! The cosine loss has no negatives, so with little data it learns only the mean of a word's class.

use compsem_tensor::{Random, Tensor, indices, rows_of};

use crate::data::unit_rows;

/// How many other words a batch shares. A smaller dictionary uses all its words.
const SAMPLE: usize = 2048;
/// Cosines lie within ±1, so they need a factor before a softmax can be sure of a word.
const SHARPNESS: f64 = 15.0;

/// The words that a batch's outputs are pushed away from.
pub(super) struct Rivals(Vec<usize>);

impl Rivals {
    pub(super) fn draw(words: usize, random: &mut Random) -> Self {
        if words <= SAMPLE {
            return Self((0..words).collect());
        }
        Self((0..SAMPLE).map(|_| random.below(words)).collect())
    }

    /// The loss of each of `outputs`, whose words are the `gold` rows of the unit vectors `targets`.
    pub(super) fn losses(&self, outputs: &Tensor, gold: &[usize], targets: &Tensor) -> Tensor {
        let device = outputs.device();
        let rivals = self.0.iter().copied();
        let gold = gold.iter().copied();
        let outputs = unit_rows(outputs) * SHARPNESS;
        let own = (&outputs * rows_of(targets, gold.clone())).sum_dim_intlist(1, true, None);
        let others = outputs.linear::<Tensor>(&rows_of(targets, rivals.clone()), None);
        // A word that was drawn is no rival to itself.
        let is_own = indices(gold, device).unsqueeze(1).eq_tensor(&indices(rivals, device));
        let scores = Tensor::cat(&[own, others.masked_fill(&is_own, f64::NEG_INFINITY)], 1);
        -scores.log_softmax(1, None).select(1, 0)
    }
}

#[cfg(test)]
mod tests {
    use compsem_tensor::tch::Reduction;

    use super::*;

    #[test]
    fn a_small_dictionary_gets_the_whole_softmax() {
        let mut random = Random::new(1);
        let mut matrix =
            |rows: usize| Tensor::from_slice(&random.normal(rows * 3, 1.0)).view([-1, 3]);
        let targets = unit_rows(&matrix(5));
        let outputs = matrix(2);
        let scores = unit_rows(&outputs).mm(&targets.tr()) * SHARPNESS;
        let gold = Tensor::from_slice(&[4_i64, 1]);
        let expected = scores.cross_entropy_loss::<Tensor>(&gold, None, Reduction::None, -1, 0.0);
        let losses = Rivals::draw(5, &mut random).losses(&outputs, &[4, 1], &targets);
        assert!(losses.allclose(&expected, 0.0, 1e-4, false));
    }

    #[test]
    fn a_large_dictionary_is_sampled_from_end_to_end() {
        let Rivals(words) = Rivals::draw(10 * SAMPLE, &mut Random::new(1));
        assert_eq!(words.len(), SAMPLE);
        assert!(words.iter().any(|&word| word > 9 * SAMPLE));
    }
}
