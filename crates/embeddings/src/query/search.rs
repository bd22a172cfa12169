//! Many questions against the whole vocabulary in one pass.
//!
//! Every method's score is a simple function of inner products with a few *probe* vectors.
//! Questions share probes, so the 2,450 questions of a BATS file need only 100 products a word.

use compsem_tensor::kernels::{
    Rows, Simd, WithSimd, dispatch, multiply, padded, sigmoid, vectors, vectors_mut,
};

use super::{BLOCK, Space};

/// Keeps 3CosMul from dividing by zero (Levy and Goldberg 2014).
const EPSILON: f32 = 0.001;

/// How a word is scored. The numbers are probes.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Rule {
    Cosine(usize),
    /// a′ − a + b, given as `[a, a′, b]`, times one over that vector's length.
    Add([usize; 3], f32),
    /// a′ · b / a, with cosines moved to 0..1.
    Multiply([usize; 3]),
    /// σ(class + bias) × the product with `similar`.
    Gated {
        class: usize,
        bias: f32,
        similar: usize,
    },
}

pub(crate) struct Question {
    pub(crate) rule: Rule,
    /// Rows that may not be the answer.
    pub(crate) excluded: [Option<usize>; 3],
}

#[derive(Default)]
pub(crate) struct Search {
    probes: Vec<f32>,
    pub(crate) questions: Vec<Question>,
}

impl Search {
    pub(crate) fn probe(&mut self, vector: &[f32]) -> usize {
        self.probes.extend_from_slice(vector);
        self.probes.len() / vector.len() - 1
    }

    /// For each question, the `count` best (row, score). Ties go to the earlier row.
    pub(crate) fn run(&self, space: &Space, count: usize) -> Vec<Vec<(usize, f32)>> {
        let mut best = vec![Vec::new(); self.questions.len()];
        if count > 0 {
            dispatch(Pass { search: self, space, count, best: &mut best });
        }
        best
    }
}

struct Pass<'a> {
    search: &'a Search,
    space: &'a Space<'a>,
    count: usize,
    best: &'a mut [Vec<(usize, f32)>],
}

impl WithSimd for Pass<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { search, space, count, best } = self;
        let probes = search.probes.len() / space.vectors.dimensions;
        let words = space.answers;
        let (mut products, mut scores) = (Rows::default(), Rows::default());
        for (block, first) in space.blocks.iter().zip((0..).step_by(BLOCK)) {
            let size = BLOCK.min(words - first);
            products.reshape(probes, padded(size));
            scores.reshape(1, padded(size));
            multiply(&search.probes, block, products.span_mut(0..probes));
            for (question, best) in search.questions.iter().zip(&mut *best) {
                let highest = score(simd, question.rule, &products, scores.row_mut(0));
                let beats = |best: &[(usize, f32)], score: f32| {
                    best.len() < count || score > best[count - 1].1
                };
                if !beats(best, highest) {
                    continue;
                }
                for (row, &score) in (first..).zip(&scores.row(0)[..size]) {
                    if beats(best, score) && !question.excluded.contains(&Some(row)) {
                        let place = best.partition_point(|&(_, other)| other >= score);
                        best.insert(place, (row, score));
                        best.truncate(count);
                    }
                }
            }
        }
    }
}

/// Fills `scores`, and returns the highest.
#[inline(always)]
fn score<S: Simd>(simd: S, rule: Rule, products: &Rows, scores: &mut [f32]) -> f32 {
    let scores = vectors_mut::<S>(scores);
    let [a, other, b] = match rule {
        Rule::Cosine(probe) => [probe; 3],
        Rule::Add(probes, _) | Rule::Multiply(probes) => probes,
        Rule::Gated { class, similar, .. } => [class, class, similar],
    }
    .map(|probe| vectors::<S>(products.row(probe)));
    let half = simd.splat_f32s(0.5);
    let mut highest = simd.splat_f32s(f32::NEG_INFINITY);
    for (((score, &a), &other), &b) in scores.iter_mut().zip(a).zip(other).zip(b) {
        *score = match rule {
            Rule::Cosine(_) => b,
            Rule::Add(_, scale) => {
                simd.mul_f32s(simd.add_f32s(simd.sub_f32s(other, a), b), simd.splat_f32s(scale))
            }
            Rule::Multiply(_) => simd.div_f32s(
                simd.mul_f32s(
                    simd.mul_add_e_f32s(other, half, half),
                    simd.mul_add_e_f32s(b, half, half),
                ),
                simd.mul_add_e_f32s(a, half, simd.splat_f32s(0.5 + EPSILON)),
            ),
            Rule::Gated { bias, .. } => {
                simd.mul_f32s(sigmoid(simd, simd.add_f32s(a, simd.splat_f32s(bias))), b)
            }
        };
        highest = simd.max_f32s(highest, *score);
    }
    simd.reduce_max_f32s(highest)
}
