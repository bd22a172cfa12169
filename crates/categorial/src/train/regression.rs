//! Functors from examples, by ridge regression (thesis §3.1 and §4.3).

use std::collections::BTreeMap;

use compsem_tensor::kernels::{Inputs, Ridge};
use ndarray::{Axis, concatenate};

use crate::Error;
use crate::arrays::Matrix;

/// Distinct phrases, one in each row.
pub(super) struct Examples {
    pub(super) words: Vec<[u32; 3]>,
    pub(super) weights: Vec<f32>,
    /// The phrases' vectors or, for a shrunk learner, what they add to the sum of their words.
    pub(super) targets: Matrix,
    /// How often the phrases occur, in all.
    pub(super) occurrences: usize,
}

impl Examples {
    /// Solves the regression once for each penalty.
    pub(super) fn fit(&self, inputs: Inputs, penalties: &[f32]) -> Result<Vec<Matrix>, Error> {
        let ridge = Ridge::new(inputs, &self.weights);
        penalties.iter().map(|&penalty| solve(&ridge, &self.targets, penalty)).collect()
    }

    /// Grefenstette et al. (2013): a matrix over subjects for each of the verb's objects, and then
    /// a tensor that gives those matrices from the objects. Its input is object ⊗ subject.
    pub(super) fn multi_step(
        &self,
        [subjects, objects]: &[Matrix; 2],
        penalty: f32,
    ) -> Result<Matrix, Error> {
        let mut by_object = BTreeMap::<u32, Vec<usize>>::new();
        for (row, words) in self.words.iter().enumerate() {
            by_object.entry(words[2]).or_default().push(row);
        }
        let size = subjects.ncols();
        let mut matrices = Matrix::zeros((by_object.len(), size * size));
        let mut weights = Vec::new();
        for (rows, mut matrix) in by_object.values().zip(matrices.rows_mut()) {
            let own_weights: Vec<f32> = rows.iter().map(|&row| self.weights[row]).collect();
            let ridge = Ridge::new(Inputs::Plain(subjects.select(Axis(0), rows)), &own_weights);
            matrix.assign(&solve(&ridge, &self.targets.select(Axis(0), rows), penalty)?.flatten());
            weights.push(own_weights.iter().sum());
        }
        let firsts: Vec<usize> = by_object.values().map(|rows| rows[0]).collect();
        let ridge = Ridge::new(Inputs::Plain(objects.select(Axis(0), &firsts)), &weights);
        let tensor = solve(&ridge, &matrices, penalty)?;
        Ok(tensor.to_shape((size * size, size)).expect("the size is the same").into_owned())
    }
}

pub(super) fn side_by_side([first, second]: [Matrix; 2]) -> Inputs {
    Inputs::Plain(concatenate![Axis(1), first, second])
}

fn solve(ridge: &Ridge, targets: &Matrix, penalty: f32) -> Result<Matrix, Error> {
    ridge.solve(targets.view(), penalty).ok_or_else(|| {
        Error::Setting(format!("the penalty {penalty} is too small for these examples: raise it"))
    })
}

#[cfg(test)]
pub(super) mod tests {
    use compsem_tensor::Random;

    use super::*;
    use crate::arrays::{gaussian, outer, relative_error, stack};

    pub(in crate::train) const SIZE: usize = 4;

    /// Every pair of six subjects and six objects, with the targets that `truth` gives them.
    pub(in crate::train) fn generated(
        truth: impl Fn(&[Matrix; 2]) -> Matrix,
    ) -> (Examples, [Matrix; 2]) {
        let nouns = gaussian(&mut Random::new(7), (12, SIZE), 1.0);
        let words: Vec<[u32; 3]> = (0..36).map(|at| [0, at / 6, 6 + at % 6]).collect();
        let inputs = [1, 2].map(|side| {
            stack(words.iter().map(|words| nouns.row(words[side] as usize).to_owned()), SIZE)
        });
        let weights = (0..36).map(|at| 1.0 + (at % 5) as f32).collect();
        (Examples { words, weights, targets: truth(&inputs), occurrences: 36 }, inputs)
    }

    #[test]
    fn known_matrices_and_tensors_are_recovered() {
        let mut random = Random::new(1);
        let [matrix, pair, tensor] =
            [1, 2, SIZE].map(|rows| gaussian(&mut random, (rows * SIZE, SIZE), 1.0));
        let check = |found: Result<Vec<Matrix>, Error>, truth| {
            assert!(relative_error(&found.unwrap()[0], truth) < 0.005);
        };

        let (examples, [first, _]) = generated(|[first, _]| first.dot(&matrix));
        check(examples.fit(Inputs::Plain(first), &[1e-4]), &matrix);

        let (examples, inputs) = generated(|[a, b]| concatenate![Axis(1), *a, *b].dot(&pair));
        check(examples.fit(side_by_side(inputs), &[1e-4]), &pair);

        let (examples, inputs) = generated(|[subjects, objects]| {
            let rows = objects.rows().into_iter().zip(subjects.rows());
            stack(rows.map(|(object, subject)| outer(object, subject)), SIZE * SIZE).dot(&tensor)
        });
        check(examples.multi_step(&inputs, 1e-4).map(|tensor| vec![tensor]), &tensor);
        let [subjects, objects] = inputs;
        check(examples.fit(Inputs::Kronecker(objects, subjects), &[1e-4]), &tensor);
    }
}
