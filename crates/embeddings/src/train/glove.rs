//! GloVe (Pennington et al. 2014, eq. 8 and 9), trained by AdaGrad without locks.

use compsem_tensor::Random;
use compsem_tensor::kernels::{
    Rows, SharedRows, Simd, WithSimd, add, dispatch, dot, padded, vectors, vectors_mut,
};

use super::{Job, TrainConfig, cooccurrence, run_in_order};
use crate::error::Error;
use crate::model::WordVectors;
use crate::sampling::random_rows;

const WEIGHT_POWER: f32 = 0.75;
const PAIRS_PER_BATCH: usize = 1 << 16;
const PREFETCH_AHEAD: usize = 3;

#[derive(Clone, Copy)]
struct Pair {
    words: [u32; 2],
    count: f32,
}

pub(super) fn train(job: &Job) -> Result<WordVectors, Error> {
    let config = job.config;
    // The matrix is symmetric, so half of it is stored, in the rarer word's row.
    let rows = cooccurrence::count(job, config.window, |word, other, distance| {
        (other <= word).then(|| (distance as f32).recip())
    })?;
    let mut pairs = Vec::with_capacity(rows.iter().map(Vec::len).sum());
    for (row, word) in rows.into_iter().zip(0..) {
        pairs.extend(row.into_iter().map(|(other, count)| Pair { words: [word, other], count }));
    }
    let (words, dimensions) = job.shape();
    let mut random = Random::new(config.seed);
    random.shuffle(&mut pairs);

    // A row is the vector, the bias, padding, and then AdaGrad's sum of squares for each of those.
    let width = 2 * padded(dimensions + 1);
    let mut sides = [
        random_rows(words, dimensions, width, &mut random)?,
        random_rows(words, dimensions, width, &mut random)?,
    ];
    let batches: Vec<&[Pair]> = pairs.chunks(PAIRS_PER_BATCH).collect();
    let total = 2 * config.epochs_for(job.tokens()) * batches.len();
    let full_weight_count = config.full_weight_count_for(job.tokens()) as f32;
    run_in_order(total, |step| {
        job.report(step as f64 / total as f64)?;
        // Neighbouring batches take opposite halves of the matrix, and swap on the next pass.
        let (pass, part) = (step / batches.len(), step % batches.len());
        let mirrored = (pass + part) % 2 == 1;
        dispatch(Batch {
            config,
            full_weight_count,
            sides: &sides,
            pairs: batches[part],
            mirrored,
        });
        Ok(())
    })?;

    let [mut values, context] = sides.each_mut().map(|side| job.word_rows(side));
    add(&mut values, &context);
    Ok(job.vectors(values, Some(context)))
}

struct Batch<'a> {
    config: &'a TrainConfig,
    full_weight_count: f32,
    sides: &'a [SharedRows; 2],
    pairs: &'a [Pair],
    mirrored: bool,
}

impl WithSimd for Batch<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let bias = self.config.dimensions;
        let width = self.sides[0].width();
        let rate = self.config.learning_rate as f32;
        let full = self.full_weight_count;
        let rows_of = |pair: &Pair| {
            [self.mirrored, !self.mirrored].map(|second| pair.words[usize::from(second)] as usize)
        };
        let (mut copies, mut change) = (Rows::default(), Rows::default());
        copies.reshape(2, width);
        change.reshape(1, width);
        for (at, pair) in self.pairs.iter().enumerate() {
            if let Some(ahead) = self.pairs.get(at + PREFETCH_AHEAD) {
                self.sides.iter().zip(rows_of(ahead)).for_each(|(side, row)| side.prefetch(row));
            }
            let rows = rows_of(pair);
            if self.mirrored && rows[0] == rows[1] {
                continue;
            }
            let mut biases = 0.0;
            for (index, side) in self.sides.iter().enumerate() {
                side.read::<S>(rows[index], copies.row_mut(index));
                // With a one in place of its bias, a row is the other side's whole gradient.
                biases += std::mem::replace(&mut copies.row_mut(index)[bias], 1.0);
            }
            let [word, context] = [0, 1]
                .map(|index| vectors::<S>(copies.row(index)).split_at(width / 2 / S::F32_LANES));
            let residual = dot(simd, word.0, context.0) - 1.0 + biases - pair.count.ln();
            let error =
                simd.splat_f32s(rate * residual * (pair.count / full).min(1.0).powf(WEIGHT_POWER));

            for (index, (squares, other)) in
                [(word.1, context.0), (context.1, word.0)].into_iter().enumerate()
            {
                let (moves, new_squares) =
                    vectors_mut::<S>(change.row_mut(0)).split_at_mut(other.len());
                for (((moved, new_square), &square), &other) in
                    moves.iter_mut().zip(new_squares).zip(squares).zip(other)
                {
                    let step = simd.mul_f32s(error, other);
                    *moved = simd.div_f32s(
                        simd.neg_f32s(step),
                        simd.sqrt_f32s(simd.add_f32s(square, simd.splat_f32s(1.0))),
                    );
                    *new_square = simd.mul_f32s(step, step);
                }
                self.sides[index].add(simd, rows[index], change.row(0));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use compsem_tensor::{Tensor, to_vec};

    use super::*;
    use crate::train::Model;

    #[test]
    fn the_first_step_follows_autograds_gradient() {
        for (count, weight) in [(6.25_f32, 0.125), (400.0, 1.0)] {
            let config = TrainConfig { dimensions: 11, ..TrainConfig::new(Model::Glove) };
            let mut random = Random::new(1);
            let mut sides =
                [(); 2].map(|()| random_rows(2, 12, 2 * padded(12), &mut random).unwrap());
            let before = [0, 1].map(|side| {
                Tensor::from_slice(&sides[side].row_mut(1 - side)[..12]).set_requires_grad(true)
            });
            dispatch(Batch {
                config: &config,
                full_weight_count: 100.0,
                sides: &sides,
                pairs: &[Pair { words: [0, 1], count }],
                mirrored: true,
            });

            let [word, context] = &before;
            let residual = word.narrow(0, 0, 11).dot(&context.narrow(0, 0, 11))
                + word.get(11)
                + context.get(11)
                - f64::from(count).ln();
            (residual.square() * weight / 2.0).backward();
            for (side, before) in before.iter().enumerate() {
                let expected = to_vec(&(before - before.grad() * config.learning_rate));
                assert!(
                    expected
                        .iter()
                        .zip(sides[side].row_mut(1 - side))
                        .all(|(expected, found)| (expected - *found).abs() < 1e-6)
                );
            }
        }
    }
}
