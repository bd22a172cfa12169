//! Small linear classifiers over unit vectors, for LRCos.

use compsem_tensor::kernels::{add_scaled, dot_product, vectorised};

#[derive(Clone, Copy)]
pub(super) enum Loss {
    Logistic,
    /// The loss of a linear support vector machine.
    SquaredHinge,
}

pub(super) struct Example<'a> {
    pub(super) vector: &'a [f32],
    /// +1 or −1.
    pub(super) sign: f32,
    pub(super) weight: f32,
}

/// Minimises ½|w|² + Σ weight × loss(sign × (w·x + bias)). Returns w and then the bias.
///
/// Unit vectors bound the curvature, so Nesterov's method with a fixed step converges.
pub(super) fn fit(examples: &[Example], loss: Loss) -> Vec<f32> {
    let loss_curvature = match loss {
        Loss::Logistic => 0.25,
        Loss::SquaredHinge => 2.0,
    };
    let curvature =
        1.0 + 2.0 * loss_curvature * examples.iter().map(|example| example.weight).sum::<f32>();
    let momentum = (curvature.sqrt() - 1.0) / (curvature.sqrt() + 1.0);
    let mut point = vec![0.0; examples[0].vector.len() + 1];
    let mut ahead = point.clone();
    for _ in 0..10 * curvature.sqrt().ceil() as usize {
        let gradients = gradient(examples, loss, &ahead);
        for ((point, ahead), gradient) in point.iter_mut().zip(&mut ahead).zip(gradients) {
            let next = *ahead - gradient / curvature;
            *ahead = next + momentum * (next - *point);
            *point = next;
        }
    }
    point
}

fn gradient(examples: &[Example], loss: Loss, point: &[f32]) -> Vec<f32> {
    let (bias, weights) = point.split_last().expect("there is a bias");
    let mut gradients = weights.to_vec();
    let mut bias_gradient = 0.0;
    vectorised(
        #[inline(always)]
        || {
            for &Example { vector, sign, weight } in examples {
                let margin = sign * (dot_product(weights, vector) + bias);
                let pull = match loss {
                    Loss::Logistic => (1.0 + margin.exp()).recip(),
                    Loss::SquaredHinge => 2.0 * (1.0 - margin).max(0.0),
                };
                add_scaled(&mut gradients, -(weight * sign * pull), vector);
                bias_gradient -= weight * sign * pull;
            }
        },
    );
    gradients.push(bias_gradient);
    gradients
}

#[cfg(test)]
mod tests {
    use compsem_tensor::kernels::normalised;
    use compsem_tensor::{Random, Tensor, to_vec};

    use super::*;

    #[test]
    fn gradients_are_autograds_and_vanish_at_the_fit() {
        let mut random = Random::new(1);
        let vectors: Vec<_> = (0..60).map(|_| normalised(&random.normal(11, 1.0))).collect();
        let label = |vector: &[f32]| if vector[0] > 0.1 { (1.0, 3.0) } else { (-1.0, 1.5) };
        let examples: Vec<_> = vectors
            .iter()
            .map(|vector| Example { vector, sign: label(vector).0, weight: label(vector).1 })
            .collect();
        for loss in [Loss::Logistic, Loss::SquaredHinge] {
            let by_autograd = |point: &[f32]| {
                let point = Tensor::from_slice(point).set_requires_grad(true);
                let terms = examples.iter().map(|example| {
                    let margin = (point.narrow(0, 0, 11).dot(&Tensor::from_slice(example.vector))
                        + point.get(11))
                        * f64::from(example.sign);
                    let term = if matches!(loss, Loss::Logistic) {
                        -margin.log_sigmoid()
                    } else {
                        (-margin + 1.0).relu().square()
                    };
                    term * f64::from(example.weight)
                });
                terms
                    .fold(point.narrow(0, 0, 11).square().sum(None) / 2.0, |sum, term| sum + term)
                    .backward();
                to_vec(&point.grad())
            };
            let start = random.normal(12, 1.0);
            assert!(
                gradient(&examples, loss, &start)
                    .iter()
                    .zip(by_autograd(&start))
                    .all(|(ours, theirs)| (ours - theirs).abs() < 1e-3)
            );
            assert!(
                by_autograd(&fit(&examples, loss)).iter().all(|gradient| gradient.abs() < 0.01)
            );
        }
    }
}
