//! A verb's tensor as a sum of a few outer products (Fried, Polajnar and Clark 2015).
//!
//! With factors P, Q and R of shape `[rank, d]`, a sentence is Rᵀ(Ps ⊙ Qo).

use compsem_tensor::Random;
use ndarray::{ArrayView1, ArrayView2, Axis, Zip, concatenate, s};

use super::regression::Examples;
use crate::arrays::{Matrix, Vector, gaussian, times};

const FIRST_RATE: f32 = 0.05;
const DECAYS: [f32; 2] = [0.9, 0.99];

fn split(factors: &Matrix) -> [ArrayView2<'_, f32>; 3] {
    let rank = factors.nrows() / 3;
    [0, 1, 2].map(|at| factors.slice(s![at * rank..(at + 1) * rank, ..]))
}

pub(crate) fn apply(factors: &Matrix, subject: ArrayView1<f32>, object: ArrayView1<f32>) -> Vector {
    let [p, q, r] = split(factors);
    times((p.dot(&subject) * q.dot(&object)).view(), r)
}

/// The gradient of half the weighted squared error plus half the penalty times the factors' squares.
fn gradient(
    factors: &Matrix,
    examples: &Examples,
    [subjects, objects]: &[Matrix; 2],
    penalty: f32,
) -> Matrix {
    let [p, q, r] = split(factors);
    let left = subjects.dot(&p.t());
    let right = objects.dot(&q.t());
    let hidden = &left * &right;
    let weights = ArrayView1::from(&examples.weights).insert_axis(Axis(1));
    let errors = (hidden.dot(&r) - &examples.targets) * weights;
    let back = errors.dot(&r.t());
    let p_gradient = (right * &back).t().dot(subjects);
    let q_gradient = (left * &back).t().dot(objects);
    concatenate![Axis(0), p_gradient, q_gradient, hidden.t().dot(&errors)] + factors * penalty
}

/// Fits the factors by Adam on all examples at once, with a rate that falls linearly.
pub(super) fn fit(
    examples: &Examples,
    inputs: &[Matrix; 2],
    [rank, steps]: [usize; 2],
    penalty: f32,
    random: &mut Random,
) -> Matrix {
    let shape = (3 * rank, examples.targets.ncols());
    let mut factors = gaussian(random, shape, (shape.1 as f32).sqrt().recip());
    let mut means = Matrix::zeros(shape);
    let mut squares = Matrix::zeros(shape);
    for step in 0..steps {
        let gradients = gradient(&factors, examples, inputs, penalty);
        let rate = FIRST_RATE * (steps - step) as f32 / steps as f32;
        let [mean_share, square_share] = DECAYS.map(|decay| 1.0 - decay.powi(step as i32 + 1));
        Zip::from(&mut factors).and(&mut means).and(&mut squares).and(&gradients).for_each(
            |factor, mean, square, &gradient| {
                *mean += (1.0 - DECAYS[0]) * (gradient - *mean);
                *square += (1.0 - DECAYS[1]) * (gradient * gradient - *square);
                *factor -= rate * *mean / mean_share / ((*square / square_share).sqrt() + 1e-8);
            },
        );
    }
    factors
}

#[cfg(test)]
mod tests {
    use compsem_tensor::Tensor;

    use super::*;
    use crate::arrays::{relative_error, stack};
    use crate::train::regression::tests::{SIZE, generated};

    fn sentences(factors: &Matrix, [subjects, objects]: &[Matrix; 2]) -> Matrix {
        let rows = subjects.rows().into_iter().zip(objects.rows());
        stack(rows.map(|(subject, object)| apply(factors, subject, object)), SIZE)
    }

    #[test]
    fn the_gradient_is_autograds() {
        let factors = gaussian(&mut Random::new(1), (6, SIZE), 1.0);
        let (examples, inputs) = generated(|[subjects, _]| subjects.clone());
        let tensor = |matrix: &Matrix| {
            Tensor::from_slice(&matrix.iter().copied().collect::<Vec<_>>()).view([-1, SIZE as i64])
        };
        let leaf = tensor(&factors).detach().set_requires_grad(true);
        let [p, q, r] = [0, 2, 4].map(|start| leaf.narrow(0, start, 2));
        let hidden = tensor(&inputs[0]).matmul(&p.tr()) * tensor(&inputs[1]).matmul(&q.tr());
        let errors = (hidden.matmul(&r) - tensor(&examples.targets)).square();
        let loss = Tensor::from_slice(&examples.weights).matmul(&errors).sum(None)
            + leaf.square().sum(None) * 3.0;
        (loss / 2.0).backward();
        assert!(tensor(&gradient(&factors, &examples, &inputs, 3.0)).allclose(
            &leaf.grad(),
            1e-3,
            1e-2,
            false
        ));
    }

    #[test]
    fn a_known_tensor_of_low_rank_is_recovered() {
        let mut random = Random::new(2);
        let truth = gaussian(&mut random, (6, SIZE), 1.0) * 0.5;
        let (examples, inputs) = generated(|inputs| sentences(&truth, inputs));
        let found = fit(&examples, &inputs, [3, 400], 1e-3, &mut random);
        let unseen = [(); 2].map(|()| gaussian(&mut random, (50, SIZE), 1.0));
        assert!(relative_error(&sentences(&found, &unseen), &sentences(&truth, &unseen)) < 0.03);
    }
}
