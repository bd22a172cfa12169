//! What a batch's vectors are to do, as the gradient of a loss on their cosines.

use std::ops::Range;

use compsem_corpora::NliLabel;
use compsem_tensor::kernels::{Rows, scale};

use crate::network::kernels::{add_scaled, dot, normalise, softmax};

/// Each term's weight, where that of the cosine with the target is one.
const PAIR_WEIGHT: f32 = 2.0;
const LESSON_WEIGHT: f32 = 0.15;
const POLARITY_WEIGHT: f32 = 1.0;
const LESSON_TEMPERATURE: f32 = 0.05;
/// The share of the way to one that an entailment's cosine is moved, and a contradiction's to zero.
const ENTAILMENT_SHIFT: f32 = 0.5;
const CONTRADICTION_SHIFT: f32 = 0.3;
/// The last number of a positive statement's unit vector. It must outweigh the change from an
/// adjective to its antonym.
const POLE: f32 = 0.6;

/// The numbers are rows of the batch. The sentences that have targets come first.
#[derive(Debug, Default)]
pub(super) struct Goals {
    /// The teacher's reduced vectors, at length one.
    pub(super) targets: Vec<f32>,
    pub(super) pairs: Vec<([usize; 2], Option<NliLabel>)>,
    /// A lesson's text and its options, and the place of the answer among the options.
    pub(super) lessons: Vec<(Range<usize>, usize)>,
    /// A positive statement, and a negative one.
    pub(super) polarities: Vec<[usize; 2]>,
}

/// The gradient with respect to `vectors`.
pub(super) fn gradient(goals: &Goals, vectors: &Rows) -> Rows {
    let count = vectors.rows();
    let size = vectors.width();
    let mut units = Rows::default();
    units.reshape(count, size);
    units.span_mut(0..count).copy_from_slice(vectors.all());
    let factors = Vec::from_iter((0..count).map(|row| normalise(units.row_mut(row))));

    let mut gradient = Rows::default();
    gradient.zero(count, size);
    // The first term is 1 − cos(vector, target).
    add_scaled(gradient.span_mut(0..count), -1.0, &goals.targets);
    let cosine = |[first, second]: [usize; 2]| dot(units.row(first), units.row(second));
    let mut add_slope = |[first, second]: [usize; 2], slope: f32| {
        add_scaled(gradient.row_mut(first), slope, units.row(second));
        add_scaled(gradient.row_mut(second), slope, units.row(first));
    };
    for &(rows, label) in &goals.pairs {
        let [first, second] = rows.map(|row| &goals.targets[row * size..][..size]);
        add_slope(rows, 2.0 * PAIR_WEIGHT * (cosine(rows) - shifted(dot(first, second), label)));
    }
    for (rows, answer) in &goals.lessons {
        let pairs = Vec::from_iter(rows.clone().skip(1).map(|option| [rows.start, option]));
        let scores = Vec::from_iter(pairs.iter().map(|&pair| cosine(pair) / LESSON_TEMPERATURE));
        let mut slopes = softmax(&scores);
        slopes[*answer] -= 1.0;
        for (pair, slope) in pairs.into_iter().zip(slopes) {
            add_slope(pair, LESSON_WEIGHT * slope / LESSON_TEMPERATURE);
        }
    }

    for rows in &goals.polarities {
        for (&row, pole) in rows.iter().zip([POLE, -POLE]) {
            gradient.row_mut(row)[size - 1] +=
                2.0 * POLARITY_WEIGHT * (units.row(row)[size - 1] - pole);
        }
    }

    // Scaling a vector changes no cosine.
    for (row, factor) in factors.into_iter().enumerate() {
        let along = dot(gradient.row(row), units.row(row));
        add_scaled(gradient.row_mut(row), -along, units.row(row));
        scale(gradient.row_mut(row), factor);
    }
    gradient
}

/// The cosine that a pair should have, given the teacher's.
fn shifted(cosine: f32, label: Option<NliLabel>) -> f32 {
    match label {
        Some(NliLabel::Entailment) => cosine + ENTAILMENT_SHIFT * (1.0 - cosine),
        Some(NliLabel::Contradiction) => cosine - CONTRADICTION_SHIFT * cosine.max(0.0),
        Some(NliLabel::Neutral) | None => cosine,
    }
}

#[cfg(test)]
mod tests {
    use compsem_tensor::{Kind, Random, Tensor, to_vec};

    use super::*;

    #[test]
    fn the_gradient_agrees_with_autograd() {
        let mut random = Random::new(1);
        let mut targets = random.normal(5 * 16, 1.0);
        targets.chunks_mut(16).for_each(|row| _ = normalise(row));
        let pairs = vec![([0, 1], Some(NliLabel::Entailment)), ([2, 3], None)];
        let goals = Goals { targets, pairs, lessons: vec![(5..9, 1)], polarities: vec![[6, 7]] };
        let mut vectors = Rows::default();
        vectors.reshape(9, 16);
        vectors.span_mut(0..9).copy_from_slice(&random.normal(9 * 16, 2.0));

        let leaf = Tensor::from_slice(vectors.all()).view([9, 16]).detach().set_requires_grad(true);
        let units = &leaf / leaf.norm_scalaropt_dim(2, [1], true);
        let taught = units.narrow(0, 0, 5);
        let targets = Tensor::from_slice(&goals.targets).view([5, 16]);
        let mut total = -(&taught * &targets).sum(Kind::Float);
        for &([first, second], label) in &goals.pairs {
            let cosine = |rows: &Tensor| rows.get(first as i64).dot(&rows.get(second as i64));
            let wanted = shifted(cosine(&targets).double_value(&[]) as f32, label);
            total += (cosine(&units) - f64::from(wanted)).square() * f64::from(PAIR_WEIGHT);
        }
        let scores = units.narrow(0, 6, 3).mv(&units.get(5)) / f64::from(LESSON_TEMPERATURE);
        total -= scores.log_softmax(0, None).get(1) * f64::from(LESSON_WEIGHT);
        let poles = Tensor::from_slice(&[POLE, -POLE]);
        let errors = units.narrow(0, 6, 2).select(1, 15) - poles;
        total += errors.square().sum(Kind::Float) * f64::from(POLARITY_WEIGHT);
        total.backward();

        let found = gradient(&goals, &vectors);
        for (found, expected) in found.all().iter().zip(to_vec(&leaf.grad())) {
            assert!((found - expected).abs() < 1e-4, "{found} for {expected}");
        }
    }
}
