//! Stochastic gradient ascent against frozen context vectors: two-step skip-gram for a phrase's
//! vector (thesis §4.3), and tensor-based skip-gram for a functor's matrix (eq. 5.2).
//!
//! Nothing but the vector or the matrix changes, so each is learned alone, on one thread, without
//! locks, and stays in that thread's cache.

use std::ops::RangeInclusive;

use compsem_embeddings::{FrozenContexts, Predictor};
use compsem_tensor::Random;
use compsem_tensor::kernels::{Rows, Simd, WithSimd, add, add_outer, add_product, dispatch};
use ndarray::{ArrayView1, ArrayView2};

use super::index::Occurrence;
use super::job::Job;
use crate::arrays::{Matrix, Vector};

/// A phrase's vector learns at skip-gram's usual rate.
const PHRASE_RATE: f32 = 0.025;

/// The weights that are learned. They give the vector that predicts an occurrence's neighbours.
trait Weights {
    fn vector<S: Simd>(&self, simd: S, occurrence: &Occurrence, vector: &mut [f32]);

    /// Takes the step that would add `change` to that vector.
    fn update<S: Simd>(&mut self, simd: S, occurrence: &Occurrence, change: &[f32]);
}

struct PhraseVector(Vec<f32>);

impl Weights for PhraseVector {
    #[inline(always)]
    fn vector<S: Simd>(&self, _: S, _: &Occurrence, vector: &mut [f32]) {
        vector.copy_from_slice(&self.0);
    }

    #[inline(always)]
    fn update<S: Simd>(&mut self, _: S, _: &Occurrence, change: &[f32]) {
        add(&mut self.0, change);
    }
}

/// Maps a noun's vector n to offset + n J, where only the matrix J is learned.
struct Affine<'a> {
    matrix: Rows,
    offset: Vec<f32>,
    nouns: ArrayView2<'a, f32>,
}

impl<'a> Affine<'a> {
    fn new(start: &Matrix, offset: &Vector, nouns: ArrayView2<'a, f32>, width: usize) -> Self {
        let mut matrix = Rows::default();
        matrix.zero(start.nrows(), width);
        for (at, row) in start.rows().into_iter().enumerate() {
            matrix.row_mut(at).copy_from_slice(&padded(row, width));
        }
        Self { matrix, offset: padded(offset.view(), width), nouns }
    }

    #[inline(always)]
    fn noun(&self, occurrence: &Occurrence) -> &'a [f32] {
        let noun = self.nouns.index_axis_move(ndarray::Axis(0), occurrence.words[1] as usize);
        noun.to_slice().expect("a row is in order")
    }

    fn learned(&self) -> Matrix {
        let size = self.matrix.rows();
        Matrix::from_shape_fn((size, size), |(row, column)| self.matrix.row(row)[column])
    }
}

impl Weights for Affine<'_> {
    #[inline(always)]
    fn vector<S: Simd>(&self, simd: S, occurrence: &Occurrence, vector: &mut [f32]) {
        vector.copy_from_slice(&self.offset);
        add_product(simd, self.noun(occurrence), &self.matrix, vector);
    }

    /// One rank-one update serves all of the occurrence's contexts.
    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, occurrence: &Occurrence, change: &[f32]) {
        add_outer(simd, self.noun(occurrence), change, &mut self.matrix);
    }
}

fn padded(vector: ArrayView1<f32>, width: usize) -> Vec<f32> {
    vector.iter().copied().chain(std::iter::repeat(0.0)).take(width).collect()
}

/// How an occurrence's context words and noise words are drawn.
pub(super) struct Sampling {
    /// The reach of each window is drawn from this range.
    pub(super) reaches: RangeInclusive<u32>,
    pub(super) negatives: usize,
}

/// One thread's scratch space and generators.
pub(super) struct Descent<'a> {
    job: &'a Job<'a>,
    reaches: RangeInclusive<u32>,
    predictor: Predictor<'a>,
    pub(super) random: Random,
    sentence: Vec<u32>,
    /// A vector and its change.
    scratch: Rows,
}

impl<'a> Descent<'a> {
    pub(super) fn new(
        job: &'a Job<'a>,
        contexts: &'a FrozenContexts,
        Sampling { reaches, negatives }: Sampling,
        mut random: Random,
    ) -> Self {
        let mut scratch = Rows::default();
        scratch.zero(2, contexts.width());
        let predictor = contexts.predictor(negatives, random.below(u32::MAX as usize) as u64);
        Self { job, reaches, predictor, random, sentence: Vec::new(), scratch }
    }

    pub(super) fn phrase_vector(
        &mut self,
        occurrences: &[Occurrence],
        start: ArrayView1<f32>,
    ) -> Vector {
        let mut weights = PhraseVector(padded(start, self.scratch.width()));
        let steps = self.job.config.epochs * occurrences.len();
        let rate = PHRASE_RATE;
        dispatch(Passes { descent: self, weights: &mut weights, occurrences, steps, rate });
        weights.0[..start.len()].iter().copied().collect()
    }

    /// Learns the J, from `start`, for which `offset` + n J best predicts the neighbours.
    pub(super) fn matrix(
        &mut self,
        start: &Matrix,
        offset: &Vector,
        steps: usize,
        rate: f32,
    ) -> Matrix {
        let Job { lexicon, occurrences, .. } = *self.job;
        let mut weights =
            Affine::new(start, offset, lexicon.vectors.matrix(), self.scratch.width());
        dispatch(Passes { descent: self, weights: &mut weights, occurrences, steps, rate });
        weights.learned()
    }
}

struct Passes<'a, 'b, W> {
    descent: &'a mut Descent<'b>,
    weights: &'a mut W,
    occurrences: &'a [Occurrence],
    /// How many occurrences to visit, in as many shuffled passes as that takes.
    steps: usize,
    rate: f32,
}

impl<W: Weights> WithSimd for Passes<'_, '_, W> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { descent, weights, occurrences, steps, rate } = self;
        let Job { trainer, kind, .. } = *descent.job;
        let mut order = occurrences.to_vec();
        for first_step in (0..steps).step_by(order.len()) {
            descent.random.shuffle(&mut order);
            for (occurrence, step) in order.iter().zip(first_step..steps) {
                let head = trainer.index.surround(kind, occurrence, &mut descent.sentence);
                if descent.predictor.look_around(&descent.sentence, head, descent.reaches.clone()) {
                    let [vector, change] = descent.scratch.two_rows_mut(0, 1);
                    weights.vector(simd, occurrence, vector);
                    change.fill(0.0);
                    let rate = rate * (steps - step) as f32 / steps as f32;
                    descent.predictor.pull(simd, vector, rate, change);
                    weights.update(simd, occurrence, change);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use compsem_tensor::Tensor;

    use super::*;
    use crate::arrays::gaussian;

    struct AgreesWithAutograd;

    impl WithSimd for AgreesWithAutograd {
        type Output = ();

        fn with_simd<S: Simd>(self, simd: S) {
            let mut random = Random::new(1);
            let width = compsem_tensor::kernels::padded(5);
            let [start, nouns, others] =
                [5, 2, 2].map(|rows| gaussian(&mut random, (rows, 5), 1.0));
            let mut affine = Affine::new(&start, &others.row(0).to_owned(), nouns.view(), width);
            let place = crate::corpus::Place { sentence: 0, positions: [0; 3] };
            let occurrence = Occurrence { words: [0, 1, 1], place };
            let mut scratch = Rows::default();
            scratch.zero(2, width);
            let [vector, change] = scratch.two_rows_mut(0, 1);
            change.copy_from_slice(&padded(others.row(1), width));
            affine.vector(simd, &occurrence, vector);
            affine.update(simd, &occurrence, change);

            let tensor =
                |matrix: &Matrix| Tensor::from_slice(matrix.as_slice().unwrap()).view([-1, 5]);
            let matrix = tensor(&start).detach().set_requires_grad(true);
            let expected = tensor(&others).get(0) + tensor(&nouns).get(1).matmul(&matrix);
            expected.dot(&tensor(&others).get(1)).backward();
            assert!(Tensor::from_slice(&vector[..5]).allclose(&expected, 0.0, 1e-5, false));
            assert!(tensor(&(affine.learned() - start)).allclose(&matrix.grad(), 0.0, 1e-5, false));
        }
    }

    #[test]
    fn the_rank_one_update_is_autograds_gradient() {
        dispatch(AgreesWithAutograd);
    }
}
