//! Minimising ½‖X − AD‖² + λ‖A‖₁ + (λc/2) Σ ‖A_p − (A_i + A_j)/2‖² over A ≥ 0 and rows of D no
//! longer than 1, by coordinate descent on each in turn.

use compsem_tensor::Random;
use compsem_tensor::kernels::{add_scaled, vectorised};
use rayon::prelude::*;

use crate::dense::{Matrix, flat, flat_mut};

const MAX_SWEEPS: usize = 30;
/// Descent stops after a sweep that moves no weight by this much.
const TOLERANCE: f32 = 1e-3;

pub(super) struct Problem {
    /// X: the words and then the phrases.
    pub(super) targets: Matrix,
    /// The rows of each phrase's words.
    pub(super) phrases: Vec<[usize; 2]>,
    pub(super) penalty: f32,
    pub(super) phrase_weight: f32,
}

impl Problem {
    /// One sweep of Mairal et al.'s (2010) update. A row that no code uses is reset to a random target.
    pub(super) fn improve_dictionary(
        &self,
        codes: &Matrix,
        dictionary: &mut Matrix,
        random: &mut Random,
    ) {
        let (mut squares, mut products) =
            (Matrix::zeros((codes.ncols(), codes.ncols())), Matrix::zeros(dictionary.dim()));
        for (code, target) in codes.rows().into_iter().zip(self.targets.rows()) {
            for (atom, &weight) in code.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
                squares.row_mut(atom).scaled_add(weight, &code);
                products.row_mut(atom).scaled_add(weight, &target);
            }
        }
        for atom in 0..dictionary.nrows() {
            let usage = squares[[atom, atom]];
            let row = if usage > 1e-6 {
                (&products.row(atom) - squares.row(atom).dot(dictionary)) / usage
                    + dictionary.row(atom)
            } else {
                self.targets.row(random.below(codes.nrows())).to_owned()
            };
            dictionary.row_mut(atom).assign(&(&row / row.dot(&row).sqrt().max(1.0)));
        }
    }

    /// Updates the words' codes, holding all other codes fixed, and then updates the phrases'.
    pub(super) fn improve_codes(&self, codes: &mut Matrix, dictionary: &Matrix) {
        let size = codes.ncols();
        let words = codes.nrows() - self.phrases.len();
        let gram = dictionary.dot(&dictionary.t()).as_standard_layout().into_owned();
        // Row r's part of the loss is ½ aᵀ(G + stiffness·I)a − pull·a + λ‖a‖₁.
        let mut pulls = self.targets.dot(&dictionary.t()).as_standard_layout().into_owned();
        let mut stiffness = vec![0.0; codes.nrows()];
        let weight = self.phrase_weight;
        for (phrase, &[first, second]) in (words..).zip(&self.phrases) {
            for (word, other) in [(first, second), (second, first)] {
                pulls.row_mut(word).scaled_add(weight / 2.0, &codes.row(phrase));
                pulls.row_mut(word).scaled_add(-weight / 4.0, &codes.row(other));
                stiffness[word] += weight / 4.0;
            }
            stiffness[phrase] = weight;
        }
        for rows in [0..words, words..codes.nrows()] {
            for (phrase, parts) in (words..).zip(&self.phrases).filter(|_| rows.start > 0) {
                parts.iter().for_each(|&word| {
                    pulls.row_mut(phrase).scaled_add(weight / 2.0, &codes.row(word))
                });
            }
            let span = rows.start * size..rows.end * size;
            let own = flat_mut(codes)[span.clone()].par_chunks_mut(size);
            own.zip(flat_mut(&mut pulls)[span].par_chunks_mut(size))
                .zip(&stiffness[rows])
                .for_each(|((code, pull), &stiffness)| {
                    vectorised(
                        #[inline(always)]
                        || descend(code, pull, flat(&gram), stiffness, self.penalty),
                    )
                });
        }
    }
}

/// Non-negative lasso, from the code as it is. `pull` becomes pull − G·code.
#[inline(always)]
fn descend(code: &mut [f32], pull: &mut [f32], gram: &[f32], stiffness: f32, penalty: f32) {
    let size = code.len();
    for (&weight, row) in code.iter().zip(gram.chunks(size)).filter(|(weight, _)| **weight > 0.0) {
        add_scaled(pull, -weight, row);
    }
    for _ in 0..MAX_SWEEPS {
        let mut largest = 0.0_f32;
        for (atom, weight) in code.iter_mut().enumerate() {
            if *weight == 0.0 && pull[atom] <= penalty {
                continue;
            }
            let row = &gram[atom * size..][..size];
            let best =
                ((pull[atom] + row[atom] * *weight - penalty) / (row[atom] + stiffness)).max(0.0);
            add_scaled(pull, *weight - best, row);
            largest = largest.max((best - *weight).abs());
            *weight = best;
        }
        if largest < TOLERANCE {
            break;
        }
    }
}

#[cfg(test)]
mod tests {
    use compsem_tensor::to_vec;

    use super::*;
    use crate::dense::{autograd, layer};

    #[test]
    fn descent_ends_where_autograd_finds_no_way_down() {
        let mut random = Random::new(1);
        let targets = layer(7, 4, &mut random) * 2.0 + 0.1;
        let problem =
            Problem { targets, phrases: vec![[0, 1], [1, 2]], penalty: 0.1, phrase_weight: 0.7 };
        let (mut codes, mut dictionary) = (Matrix::zeros((8, 5)), Matrix::zeros((5, 4)));
        for _ in 0..1000 {
            problem.improve_dictionary(&codes, &mut dictionary, &mut random);
            problem.improve_codes(&mut codes, &dictionary);
        }

        let [a, d, x] = [&codes, &dictionary, &problem.targets].map(autograd::leaf);
        let apart = |phrase, word| {
            (a.get(phrase) - (a.get(word) + a.get(word + 1)) / 2.0).square().sum(None)
        };
        let loss = (x - a.matmul(&d)).square().sum(None) / 2.0 + a.sum(None) * 0.1;
        (loss + (apart(6, 0) + apart(7, 1)) * 0.35).backward();
        assert!(codes.iter().any(|&weight| weight > 0.1));
        for (&weight, gradient) in codes.iter().zip(to_vec(&a.grad())) {
            assert!(weight >= 0.0 && gradient > -0.01 && (weight == 0.0 || gradient < 0.01));
        }
        // On the unit sphere, only the part of a row's gradient along the row may be left.
        let along = (d.grad() * &d).sum_dim_intlist(1, true, None) * &d;
        assert!(d.grad().allclose(&along, 0.0, 0.01, false));
    }
}
