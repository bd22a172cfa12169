//! The weights of one grammar, as in Hol-PCFG.
//!
//! Each symbol, word and relation is a vector of complex numbers of one modulus, and of length one in
//! all. A relation turns each number of a parent by its own angle, and a child's score is its dot
//! product with the result. A vector is stored as its real parts and then its imaginary ones.

use std::ops::Range;

use compsem_tensor::Random;
use compsem_tensor::kernels::{dot_product, vectorised};
use serde::{Deserialize, Serialize};

/// Where the three scales of the scores start.
const FIRST_SCALES: [f32; 3] = [2.0, 12.7, 9.2];
/// With a scale below this, a sum of a million exponentials of scores is finite.
const MAX_SCALE: f32 = 70.0;

/// What a grammar draws, each with its own scale.
#[derive(Clone, Copy)]
pub(crate) enum Draw {
    Root,
    Child,
    Word,
}

/// The rows that stand before the symbols. The root's is compared with the phrases unturned.
#[derive(Clone, Copy)]
pub(crate) enum Relation {
    Left,
    Right,
    Emit,
    Root,
}

const RELATIONS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shape {
    /// The number of nonterminals. There are twice as many tags, or preterminals.
    pub(crate) phrases: usize,
    /// The number of real values in a vector.
    pub(crate) size: usize,
    pub(crate) words: usize,
}

impl Shape {
    /// The widths of the SIMD kernels' operands are multiples of this.
    pub(crate) const LANES: usize = 16;
    pub(crate) const MAX_WIDTH: usize = 4096;

    pub(crate) fn is_valid(self) -> bool {
        let is_fit = |width: usize| {
            (1..=Self::MAX_WIDTH).contains(&width) && width.is_multiple_of(Self::LANES)
        };
        is_fit(self.phrases) && is_fit(self.size)
    }

    /// The number of weights: the vectors, and then the logarithms of the scales.
    pub(crate) fn count(self) -> usize {
        self.word_values().end + FIRST_SCALES.len()
    }

    pub(crate) fn relation(self, relation: Relation) -> Range<usize> {
        relation as usize * self.size..(relation as usize + 1) * self.size
    }

    /// The values of some symbols. The phrases come before the tags.
    pub(crate) fn symbols(self, symbols: Range<usize>) -> Range<usize> {
        (RELATIONS + symbols.start) * self.size..(RELATIONS + symbols.end) * self.size
    }

    pub(crate) fn word_values(self) -> Range<usize> {
        self.symbols(3 * self.phrases..3 * self.phrases + self.words)
    }

    pub(crate) fn log_scale(self, draw: Draw) -> usize {
        self.word_values().end + draw as usize
    }

    /// Weights with uniform angles.
    pub(crate) fn draw(self, random: &mut Random) -> Vec<f32> {
        let mut weights = random.normal(self.word_values().end, 1.0);
        weights.extend(FIRST_SCALES.map(f32::ln));
        self.constrain(&mut weights);
        weights
    }

    /// Gives every complex number its modulus again, and bounds the scales. `weights` start at a
    /// vector, and hold the scales if they reach the end.
    pub(crate) fn constrain(self, weights: &mut [f32]) {
        let numbers = self.size / 2;
        let mut vectors = weights.chunks_exact_mut(self.size);
        vectorised(
            #[inline(always)]
            || {
                for vector in &mut vectors {
                    let (reals, imaginaries) = vector.split_at_mut(numbers);
                    for (real, imaginary) in reals.iter_mut().zip(imaginaries) {
                        let square = *real * *real + *imaginary * *imaginary;
                        let factor =
                            (numbers as f32 * square).max(f32::MIN_POSITIVE).sqrt().recip();
                        *real *= factor;
                        *imaginary *= factor;
                    }
                }
            },
        );
        for log_scale in vectors.into_remainder() {
            *log_scale = log_scale.min(MAX_SCALE.ln());
        }
    }
}

/// Adds `factor` times the elementwise complex product of `a` and `b`, or with `sign` −1 that of the
/// conjugate of `a` and `b`.
fn add_product(total: &mut [f32], factor: f32, sign: f32, a: &[f32], b: &[f32]) {
    let numbers = a.len() / 2;
    let (reals, imaginaries) = total.split_at_mut(numbers);
    let (a_real, a_imaginary) = a.split_at(numbers);
    let (b_real, b_imaginary) = b.split_at(numbers);
    for at in 0..numbers {
        let a_imaginary = sign * a_imaginary[at];
        reals[at] += factor * (a_real[at] * b_real[at] - a_imaginary * b_imaginary[at]);
        imaginaries[at] += factor * (a_real[at] * b_imaginary[at] + a_imaginary * b_real[at]);
    }
}

/// Some parents, turned by a relation and multiplied by a scale: the queries of their softmaxes.
pub(crate) struct Turn {
    pub(crate) shape: Shape,
    pub(crate) relation: Relation,
    pub(crate) parents: Range<usize>,
    pub(crate) draw: Draw,
}

impl Turn {
    /// The scale, over the modulus of the relation's numbers.
    fn factor(&self, weights: &[f32]) -> f32 {
        weights[self.shape.log_scale(self.draw)].exp() * (self.shape.size as f32 / 2.0).sqrt()
    }

    pub(crate) fn forward(&self, weights: &[f32], queries: &mut [f32]) {
        let Self { shape, .. } = *self;
        let relation = &weights[shape.relation(self.relation)];
        let parents = weights[shape.symbols(self.parents.clone())].chunks(shape.size);
        queries.fill(0.0);
        for (parent, query) in parents.zip(queries.chunks_mut(shape.size)) {
            add_product(query, self.factor(weights), 1.0, relation, parent);
        }
    }

    /// Adds to the weights' `gradient` what follows from that of the `queries`.
    pub(crate) fn backward(
        &self,
        weights: &[f32],
        queries: &[f32],
        query_gradient: &[f32],
        gradient: &mut [f32],
    ) {
        let Self { shape, .. } = *self;
        let factor = self.factor(weights);
        let relation = shape.relation(self.relation);
        for (symbol, by_query) in self.parents.clone().zip(query_gradient.chunks(shape.size)) {
            let parent = shape.symbols(symbol..symbol + 1);
            add_product(
                &mut gradient[parent.clone()],
                factor,
                -1.0,
                &weights[relation.clone()],
                by_query,
            );
            add_product(&mut gradient[relation.clone()], factor, -1.0, &weights[parent], by_query);
        }
        gradient[shape.log_scale(self.draw)] += dot_product(queries, query_gradient);
    }
}
