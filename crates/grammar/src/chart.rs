//! The inside and outside passes over one sentence.
//!
//! A span's inside probabilities are kept as a vector whose sum is one, and the logarithm of its
//! scale. Its products with L and with R are computed once, for all the spans of a width together.
//! A split then costs one exponential and one elementwise product, and nothing is stored for it, so
//! memory is quadratic in the length (FlashInside, Liu et al. 2023).

use compsem_tensor::kernels::{
    Rows, Simd, WithSimd, add, dispatch, dot, dot_product, multiply, multiply_transposed, scale,
    vectors, vectors_mut,
};

use crate::rules::{Counts, PHRASES, Rules, TAGS};
use crate::spans::Spans;

/// The buffers of a sentence's chart, which are kept from one sentence to the next.
#[derive(Debug, Default)]
pub(crate) struct Chart {
    spans: Spans,
    /// The logarithm of each span's weight, which multiplies every tree that has the span.
    pub(crate) log_weights: Vec<f32>,
    /// Each word's weight, which multiplies every tree in which the word is a right child.
    pub(crate) end_weights: Vec<f32>,
    /// Each word's scaled probabilities under the tags.
    tags: Rows,
    /// Each span's scaled inside probabilities under the phrases. The words' rows are not used.
    phrases: Rows,
    log_scales: Vec<f32>,
    /// Each span's scaled probabilities as a left child of each phrase, and then as a right child.
    as_child: Rows,
    /// The gradient of the log-likelihood by `as_child`.
    by_child: Rows,
    /// That gradient by the inside probabilities of the spans of one width.
    by_inside: Rows,
    /// The sum of the two children's log scales, for each split of one span.
    split_scales: Vec<f32>,
    /// Each span's probability of being in the tree. It is zero for a word.
    pub(crate) marginals: Vec<f32>,
}

/// Scales `values` to a sum of one, and returns the logarithm of their sum.
#[inline(always)]
fn rescale<S: Simd>(simd: S, values: &mut [f32]) -> f32 {
    let mut sums = simd.splat_f32s(0.0);
    for &value in vectors::<S>(values) {
        sums = simd.add_f32s(sums, value);
    }
    let sum = simd.reduce_sum_f32s(sums).max(f32::MIN_POSITIVE);
    scale(values, sum.recip());
    sum.ln()
}

/// Adds `share` times the elementwise product of `a` and `b`.
#[inline(always)]
fn add_product<S: Simd>(simd: S, total: &mut [f32], share: f32, a: &[f32], b: &[f32]) {
    let share = simd.splat_f32s(share);
    for ((total, &a), &b) in
        vectors_mut::<S>(total).iter_mut().zip(vectors::<S>(a)).zip(vectors::<S>(b))
    {
        *total = simd.mul_add_e_f32s(simd.mul_f32s(share, a), b, *total);
    }
}

/// Multiplies the half of each word's row that is for right children by the word's weight.
#[inline(always)]
fn weigh_ends(end_weights: &[f32], rows: &mut Rows) {
    let phrases = rows.width() / 2;
    for (at, &weight) in end_weights.iter().enumerate() {
        scale(&mut rows.row_mut(at)[phrases..], weight);
    }
}

struct Inside<'a>(&'a mut Chart, &'a Rules, &'a [usize]);

impl WithSimd for Inside<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(chart, rules, words) = self;
        let spans = chart.spans;
        let phrases = rules.shape.phrases;
        for (at, &word) in words.iter().enumerate() {
            rules.emissions.probabilities(word, chart.tags.row_mut(at));
            chart.log_scales[at] = rescale(simd, chart.tags.row_mut(at));
        }
        multiply(
            chart.tags.all(),
            &rules.upwards[TAGS],
            chart.as_child.span_mut(spans.of_width(1)),
        );
        weigh_ends(&chart.end_weights, &mut chart.as_child);
        for width in 2..=words.len() {
            for (start, span) in spans.of_width(width).enumerate() {
                chart.gather_split_scales(start, width);
                let highest = chart.split_scales.iter().copied().fold(f32::MIN, f32::max);
                let inside = chart.phrases.row_mut(span);
                inside.fill(0.0);
                for (left, log_scale) in (1..width).zip(&chart.split_scales) {
                    let as_left = &chart.as_child.row(spans.at(start, left))[..phrases];
                    let as_right =
                        &chart.as_child.row(spans.at(start + left, width - left))[phrases..];
                    add_product(simd, inside, (log_scale - highest).exp(), as_left, as_right);
                }
                chart.log_scales[span] = highest + rescale(simd, inside) + chart.log_weights[span];
            }
            let rows = spans.of_width(width);
            multiply(
                chart.phrases.span(rows.clone()),
                &rules.upwards[PHRASES],
                chart.as_child.span_mut(rows),
            );
        }
    }
}

struct Outside<'a>(&'a mut Chart, &'a Rules);

impl WithSimd for Outside<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(chart, rules) = self;
        let spans @ Spans(length) = chart.spans;
        let phrases = rules.shape.phrases;
        for width in (2..=length).rev() {
            let rows = spans.of_width(width);
            chart.by_inside.reshape(rows.len(), phrases);
            let by_inside = chart.by_inside.span_mut(0..rows.len());
            if width == length {
                by_inside.copy_from_slice(&rules.root);
                scale(by_inside, dot_product(&rules.root, chart.phrases.row(rows.start)).recip());
            } else {
                multiply(chart.by_child.span(rows.clone()), &rules.downwards[PHRASES], by_inside);
            }
            for (start, span) in rows.enumerate() {
                chart.gather_split_scales(start, width);
                let outside = chart.by_inside.row(start);
                chart.marginals[span] =
                    dot(simd, vectors::<S>(outside), vectors::<S>(chart.phrases.row(span)));
                let own = chart.log_scales[span] - chart.log_weights[span];
                for (left_width, log_scale) in (1..width).zip(&chart.split_scales) {
                    let share = (log_scale - own).exp();
                    let left = spans.at(start, left_width);
                    let right = spans.at(start + left_width, width - left_width);
                    let as_left = &chart.as_child.row(left)[..phrases];
                    let as_right = &chart.as_child.row(right)[phrases..];
                    add_product(
                        simd,
                        &mut chart.by_child.row_mut(left)[..phrases],
                        share,
                        outside,
                        as_right,
                    );
                    add_product(
                        simd,
                        &mut chart.by_child.row_mut(right)[phrases..],
                        share,
                        outside,
                        as_left,
                    );
                }
            }
        }
        weigh_ends(&chart.end_weights, &mut chart.by_child);
    }
}

impl Chart {
    /// About how many bytes a sentence of `length` words takes.
    pub(crate) fn memory(length: usize, phrases: usize) -> usize {
        Spans(length).count() * 5 * phrases * size_of::<f32>()
    }

    /// Begins a sentence of at least two words, with a weight of one on every span and word.
    pub(crate) fn start(&mut self, length: usize) -> Spans {
        self.spans = Spans(length);
        self.end_weights.clear();
        self.end_weights.resize(length, 1.0);
        self.log_weights.clear();
        self.log_weights.resize(self.spans.count(), 0.0);
        self.spans
    }

    /// Fills in `split_scales` for a span.
    #[inline(always)]
    fn gather_split_scales(&mut self, start: usize, width: usize) {
        self.split_scales.clear();
        for left in 1..width {
            let right = self.spans.at(start + left, width - left);
            self.split_scales
                .push(self.log_scales[self.spans.at(start, left)] + self.log_scales[right]);
        }
    }

    /// The logarithm of the sum, over all trees, of their probability times their weight.
    pub(crate) fn inside(&mut self, rules: &Rules, words: &[usize]) -> f64 {
        let phrases = rules.shape.phrases;
        let count = self.spans.count();
        self.tags.reshape(words.len(), 2 * phrases);
        self.phrases.reshape(count, phrases);
        self.as_child.reshape(count, 2 * phrases);
        self.log_scales.resize(count, 0.0);
        dispatch(Inside(self, rules, words));
        let root = dot_product(&rules.root, self.phrases.row(count - 1));
        f64::from(self.log_scales[count - 1]) + f64::from(root).ln()
    }

    /// Fills in the marginals, after [`inside`](Self::inside).
    pub(crate) fn outside(&mut self, rules: &Rules) {
        self.by_child.zero(self.spans.count(), 2 * rules.shape.phrases);
        self.marginals.clear();
        self.marginals.resize(self.spans.count(), 0.0);
        dispatch(Outside(self, rules));
    }

    /// Adds the sentence's expected counts, after [`outside`](Self::outside).
    pub(crate) fn count(&self, rules: &Rules, words: &[usize], counts: &mut Counts) {
        let phrases = rules.shape.phrases;
        let root = self.spans.count() - 1;
        let joint = rules.root.iter().zip(self.phrases.row(root));
        let mut posterior = Vec::from_iter(joint.map(|(prior, inside)| prior * inside));
        scale(&mut posterior, dot_product(&rules.root, self.phrases.row(root)).recip());
        add(&mut counts.root, &posterior);

        let leaves = 0..words.len();
        let branches = words.len()..root;
        let by_leaves = self.by_child.span(leaves);
        let of_phrases = counts.children.span_mut(0..phrases);
        multiply_transposed(
            self.phrases.span(branches.clone()),
            self.by_child.span(branches),
            of_phrases,
            2 * phrases,
        );
        let of_tags = counts.children.span_mut(phrases..3 * phrases);
        multiply_transposed(self.tags.all(), by_leaves, of_tags, 2 * phrases);

        let first = counts.words.len();
        counts.words.extend(words);
        counts.tags.resize(counts.words.len());
        let tags = counts.tags.span_mut(first..counts.words.len());
        multiply(by_leaves, &rules.downwards[TAGS], tags);
        tags.iter_mut().zip(self.tags.all()).for_each(|(count, inside)| *count *= inside);
    }
}
