//! The matrix-space model (Rudolph and Giesbrecht 2010): words are matrices, composed by product.
//!
//! That paper does not say how to learn them. As in Mai, Galke and Scherp (2019), the product of
//! the words around a place, in their order, predicts the word there.

use compsem_tensor::Random;
use compsem_tensor::kernels::{
    Rows, SharedRows, Simd, WithSimd, dispatch, dot_product, padded, scale, subtract, vectors,
    vectors_mut,
};
use rand::RngExt;

use super::{Job, TrainConfig, each_chunk};
use crate::error::{Error, require};
use crate::model::{Extension, WordVectors};
use crate::sampling::{Core, subsample, zero_rows};

/// A step of a word's matrix is clipped to this norm, since products magnify a large one.
const MAX_STEP_NORM: f32 = 0.1;

pub(super) fn check(config: &TrainConfig) -> Result<(), Error> {
    let is_square = config.dimensions.isqrt().pow(2) == config.dimensions;
    require(is_square, "a matrix's dimensions must be a square number, such as 100 or 400")
}

pub(super) fn train(job: &Job) -> Result<WordVectors, Error> {
    let config = job.config;
    let (words, dimensions) = job.shape();
    let side = dimensions.isqrt();
    let mut random = Random::new(config.seed);
    let stride = padded(side);
    let (mut inputs, mut context) =
        (zero_rows(words, side * stride)?, zero_rows(words, side * stride)?);
    // Near the identity, a product of any length stays in range.
    for word in 0..words {
        for (at, row) in inputs.row_mut(word).chunks_mut(stride).enumerate() {
            row[..side].copy_from_slice(&random.uniform(side, 0.5 / dimensions as f32));
            row[at] += 1.0;
        }
    }

    each_chunk(job, &mut random, |chunk| {
        let mut core = chunk.core(&context);
        let mut chain = Chain::new(side);
        chunk.read(|words, place| {
            subsample(words, chunk.keep, &mut core.random);
            // Stretches start anywhere, so that no two neighbours are always kept apart.
            let first = core.random.random_range(0..=config.window as u32) as usize;
            let (start, rest) =
                words.split_at(if words.len() > config.window + 1 { first } else { 0 });
            let stretches = [start].into_iter().chain(rest.chunks(config.window + 1));
            for words in stretches.filter(|words| words.len() > 1) {
                let rate = place.rate;
                dispatch(Stretch {
                    core: &mut core,
                    chain: &mut chain,
                    inputs: &inputs,
                    words,
                    rate,
                });
            }
        })
    })?;

    let [values, context] = [&mut inputs, &mut context].map(|matrices| {
        let mut values = Vec::new();
        for word in 0..words {
            matrices.row_mut(word).chunks(stride).for_each(|row| values.extend(&row[..side]));
        }
        values
    });
    Ok(job.vectors(values, Some(context)).extended(Extension::Matrices, Vec::new()))
}

/// For each place in a row of matrices, the product of all the others, in time linear in their
/// number. Each of these rows is one matrix, whose own rows are padded.
struct Chain {
    side: usize,
    words: Rows,
    /// Row t is the product of the words before t, and of those from t on.
    before: Rows,
    from: Rows,
    /// The products without each word, and then their gradients.
    others: Rows,
    changes: Rows,
    /// The gradient of a partial product, and of the next.
    carried: Rows,
    transposed: Rows,
}

impl Chain {
    fn new(side: usize) -> Self {
        let [words, before, from, others, changes, carried]: [Rows; 6] = Default::default();
        let mut transposed = Rows::default();
        transposed.zero(1, side * padded(side));
        Self { side, words, before, from, others, changes, carried, transposed }
    }

    #[inline(always)]
    fn forward<S: Simd>(&mut self, simd: S) {
        let count = self.words.rows();
        let width = self.words.width();
        let side = self.side;
        self.before.zero(count + 1, width);
        self.from.zero(count + 1, width);
        self.others.zero(count, width);
        for diagonal in (0..width).step_by(width / side + 1).take(side) {
            self.before.row_mut(0)[diagonal] = 1.0;
            self.from.row_mut(count)[diagonal] = 1.0;
        }
        for (at, back) in (0..count - 1).zip((1..count).rev()) {
            let [shorter, longer] = self.before.two_rows_mut(at, at + 1);
            add_product::<S, false>(simd, side, shorter, self.words.row(at), longer);
            let [shorter, longer] = self.from.two_rows_mut(back + 1, back);
            add_product::<S, false>(simd, side, self.words.row(back), shorter, longer);
        }
        for at in 0..count {
            let before = self.before.row(at);
            let after = self.from.row(at + 1);
            add_product::<S, false>(simd, side, before, after, self.others.row_mut(at));
        }
    }

    /// From the gradients in `others` to those of the words, in `changes`.
    #[inline(always)]
    fn backward<S: Simd>(&mut self, simd: S) {
        let Self { side, words, before, from, others, changes, carried, transposed } = self;
        let count = words.rows();
        let side = *side;
        let transposed = transposed.row_mut(0);
        changes.zero(count, words.width());
        carried.zero(2, words.width());
        for at in (0..count).rev() {
            let [longer, shorter] = carried.two_rows_mut(at % 2, (at + 1) % 2);
            shorter.fill(0.0);
            add_product::<S, true>(simd, side, before.row(at), longer, changes.row_mut(at));
            transpose(side, words.row(at), transposed);
            add_product::<S, false>(simd, side, longer, transposed, shorter);
            transpose(side, from.row(at + 1), transposed);
            add_product::<S, false>(simd, side, others.row(at), transposed, shorter);
        }
        carried.zero(2, words.width());
        for at in 0..count {
            let [longer, shorter] = carried.two_rows_mut(at % 2, (at + 1) % 2);
            shorter.fill(0.0);
            transpose(side, from.row(at + 1), transposed);
            add_product::<S, false>(simd, side, longer, transposed, changes.row_mut(at));
            add_product::<S, true>(simd, side, words.row(at), longer, shorter);
            add_product::<S, true>(simd, side, before.row(at), others.row(at), shorter);
        }
    }
}

/// `sum += a · b`, or `aᵀ · b`.
#[inline(always)]
fn add_product<S: Simd, const TRANSPOSED: bool>(
    simd: S,
    side: usize,
    a: &[f32],
    b: &[f32],
    sum: &mut [f32],
) {
    let (b, sum) = (vectors::<S>(b), vectors_mut::<S>(sum));
    let across = side.div_ceil(S::F32_LANES);
    let stride = across * S::F32_LANES;
    // Two rows at a time share the loads of `b`. An odd last row is done twice over.
    for first in (0..side).step_by(2) {
        let rows = [first, (first + 1).min(side - 1)];
        for column in 0..across {
            let mut sums = [sum[rows[0] * across + column], sum[rows[1] * across + column]];
            for term in 0..side {
                let value = b[term * across + column];
                for (sum, row) in sums.iter_mut().zip(rows) {
                    let factor =
                        a[if TRANSPOSED { term * stride + row } else { row * stride + term }];
                    *sum = simd.mul_add_e_f32s(simd.splat_f32s(factor), value, *sum);
                }
            }
            (sum[rows[0] * across + column], sum[rows[1] * across + column]) = (sums[0], sums[1]);
        }
    }
}

#[inline(always)]
fn transpose(side: usize, matrix: &[f32], transposed: &mut [f32]) {
    let stride = matrix.len() / side;
    for (at, row) in matrix.chunks_exact(stride).enumerate() {
        for (column, &value) in row[..side].iter().enumerate() {
            transposed[column * stride + at] = value;
        }
    }
}

struct Stretch<'a, 'b> {
    core: &'a mut Core<'b, &'b SharedRows>,
    chain: &'a mut Chain,
    inputs: &'a SharedRows,
    words: &'a [u32],
    rate: f32,
}

impl WithSimd for Stretch<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { core, chain, inputs, words, rate } = self;
        chain.words.reshape(words.len(), inputs.width());
        for (at, &word) in words.iter().enumerate() {
            core.context.prefetch(word as usize);
            inputs.read::<S>(word as usize, chain.words.row_mut(at));
        }
        chain.forward(simd);
        chain.changes.reshape(1, inputs.width());
        for (at, &word) in words.iter().enumerate() {
            let product = chain.others.row_mut(at);
            let old = chain.changes.row_mut(0);
            old.copy_from_slice(product);
            core.step(simd, product, None, word as usize, rate);
            subtract(product, old);
        }
        chain.backward(simd);
        for (at, &word) in words.iter().enumerate() {
            let change = chain.changes.row_mut(at);
            scale(change, (MAX_STEP_NORM / dot_product(change, change).sqrt()).min(1.0));
            inputs.add(simd, word as usize, change);
        }
    }
}

#[cfg(test)]
mod tests {
    use compsem_tensor::{Tensor, to_vec};

    use super::*;

    struct AgreesWithAutograd(usize);

    impl WithSimd for AgreesWithAutograd {
        type Output = ();

        fn with_simd<S: Simd>(self, simd: S) {
            let side = self.0;
            let mut random = Random::new(1);
            let mut chain = Chain::new(self.0);
            let [words, gradients] = [(); 2].map(|()| random.normal(4 * side * side, 0.3));
            let fill = |matrices: &mut Rows, values: &[f32]| {
                matrices.zero(4, side * padded(side));
                let rows = matrices.span_mut(0..4).chunks_mut(padded(side));
                rows.zip(values.chunks(side))
                    .for_each(|(row, own)| row[..side].copy_from_slice(own));
            };
            let assert_holds = |matrices: &Rows, expected: &Tensor| {
                let ours = matrices.all().chunks(padded(side)).flat_map(|row| &row[..side]);
                assert!(
                    ours.zip(to_vec(expected)).all(|(ours, theirs)| (ours - theirs).abs() < 1e-4)
                );
            };
            let tensor =
                |values: &[f32]| Tensor::from_slice(values).view([4, side as i64, -1]).detach();
            let leaf = tensor(&words).set_requires_grad(true);
            let without = |left_out| {
                let others = (0..4).filter(|&at| at != left_out).map(|at| leaf.get(at));
                others.reduce(|product, next| product.matmul(&next)).unwrap()
            };
            let products = Tensor::stack(&[0, 1, 2, 3].map(without), 0);
            (&products * tensor(&gradients)).sum(None).backward();

            fill(&mut chain.words, &words);
            chain.forward(simd);
            assert_holds(&chain.others, &products);
            fill(&mut chain.others, &gradients);
            chain.backward(simd);
            assert_holds(&chain.changes, &leaf.grad());
        }
    }

    #[test]
    fn products_and_gradients_are_autograds() {
        [1, 3, 10].into_iter().for_each(|side| dispatch(AgreesWithAutograd(side)));
    }
}
