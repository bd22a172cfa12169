//! Eq. 6.2 and its derivative, for one node.
//!
//! A gate is σ(a + b) = 1 / (1 + e⁻ᵃ e⁻ᵇ), where a comes from the left child and b from the right.
//! Each child stores its *factor* e⁻ᵃ or e⁻ᵇ, so O(n²) exponentials serve O(n³) candidates. The
//! same holds for tanh x = 2σ(2x) − 1. A factor saturates past |a| = 43, which matters only if b is
//! as large and of the other sign. Division is slow, so gates share a common denominator.
//!
//! A state is a row of two halves: the output h, then the memory c.

use std::f32::consts::LOG2_E;

use compsem_tensor::kernels::{Simd, exp2, tanh, vectors, vectors_mut};

use crate::cell::GATES;

/// One child of a branch.
#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub(super) factors: &'a [f32],
    pub(super) state: &'a [f32],
}

/// Where a branch adds the gradient of one child.
pub(super) struct OperandGradient<'a> {
    pub(super) terms: &'a mut [f32],
    pub(super) state: &'a mut [f32],
}

/// How a candidate's gradient follows from its span's.
pub(super) struct Share<'a> {
    pub(super) weight: f32,
    pub(super) cosine: Option<CosineGradient<'a>>,
}

impl Share<'_> {
    /// The share of a span's only candidate.
    pub(super) const WHOLE: Self = Self { weight: 1.0, cosine: None };
}

/// What a candidate's score adds to the gradients of its output and of the query.
pub(super) struct CosineGradient<'a> {
    pub(super) query: &'a [f32],
    pub(super) d_query: &'a mut [f32],
    /// The factor of the query in the output's gradient, and of the output in the query's.
    pub(super) along_query: f32,
    /// The factor of the output in its own gradient.
    pub(super) along_output: f32,
}

/// The product of four denominators of this size is finite. A gate of 2⁻³⁰ is as good as shut.
const LARGEST_DENOMINATOR: f32 = (1 << 30) as f32;

/// How many vectors the activations take for each vector of units: the gates, and tanh c.
pub(super) const ACTIVATIONS: usize = GATES + 1;

#[inline(always)]
pub(super) fn halves<S: Simd>(state: &[f32]) -> (&[S::f32s], &[S::f32s]) {
    let state = vectors::<S>(state);
    state.split_at(state.len() / 2)
}

#[inline(always)]
fn halves_mut<S: Simd>(state: &mut [f32]) -> (&mut [S::f32s], &mut [S::f32s]) {
    let state = vectors_mut::<S>(state);
    state.split_at_mut(state.len() / 2)
}

/// 1 + a·b, which is the inverse of a gate.
#[inline(always)]
fn denominator<S: Simd>(simd: S, a: S::f32s, b: S::f32s) -> S::f32s {
    let exact = simd.mul_add_e_f32s(a, b, simd.splat_f32s(1.0));
    // x86 returns the second operand of min when either is NaN.
    simd.min_f32s(simd.splat_f32s(LARGEST_DENOMINATOR), exact)
}

/// The numerator and the denominator of tanh x.
#[inline(always)]
fn tanh_ratio<S: Simd>(simd: S, x: S::f32s) -> [S::f32s; 2] {
    let one = simd.splat_f32s(1.0);
    let power = exp2(simd, simd.mul_f32s(x, simd.splat_f32s(2.0 * LOG2_E)));
    let power = simd.min_f32s(simd.splat_f32s(LARGEST_DENOMINATOR), power);
    [simd.sub_f32s(power, one), simd.add_f32s(power, one)]
}

/// 1/a and 1/b.
#[inline(always)]
fn inverses<S: Simd>(simd: S, a: S::f32s, b: S::f32s) -> [S::f32s; 2] {
    let both = simd.div_f32s(simd.splat_f32s(1.0), simd.mul_f32s(a, b));
    [simd.mul_f32s(b, both), simd.mul_f32s(a, both)]
}

/// tanh x, from σ(2x).
#[inline(always)]
fn tanh_of_gate<S: Simd>(simd: S, gate: S::f32s) -> S::f32s {
    simd.mul_add_e_f32s(gate, simd.splat_f32s(2.0), simd.splat_f32s(-1.0))
}

/// `gradient × (1 − y)`: with `gradient` already holding a factor y, the derivative through y = σ(x).
#[inline(always)]
fn times_complement<S: Simd>(simd: S, gradient: S::f32s, y: S::f32s) -> S::f32s {
    simd.negate_mul_add_e_f32s(gradient, y, gradient)
}

/// The derivative through y = tanh x.
#[inline(always)]
fn through_tanh<S: Simd>(simd: S, gradient: S::f32s, y: S::f32s) -> S::f32s {
    simd.negate_mul_add_e_f32s(simd.mul_f32s(gradient, y), y, gradient)
}

/// A branch's children, cut into vectors of units.
struct Children<'a, S: Simd> {
    factors: [&'a [[S::f32s; GATES]]; 2],
    memories: [&'a [S::f32s]; 2],
}

impl<'a, S: Simd> Children<'a, S> {
    #[inline(always)]
    fn new([left, right]: [Operand<'a>; 2], units: usize) -> Self {
        let left_factors = &vectors::<S>(left.factors).as_chunks().0[..units];
        let right_factors = &vectors::<S>(right.factors).as_chunks().0[..units];
        let memories = [&halves::<S>(left.state).1[..units], &halves::<S>(right.state).1[..units]];
        Self { factors: [left_factors, right_factors], memories }
    }

    /// The denominators of the input, left forget, right forget, update and output gates.
    #[inline(always)]
    fn denominators(&self, simd: S, unit: usize) -> [S::f32s; GATES] {
        let mut denominators = self.factors[0][unit];
        for (own, &other) in denominators.iter_mut().zip(&self.factors[1][unit]) {
            *own = denominator(simd, *own, other);
        }
        denominators
    }

    #[inline(always)]
    fn memories(&self, unit: usize) -> [S::f32s; 2] {
        [self.memories[0][unit], self.memories[1][unit]]
    }
}

/// Computes a branch's `state`.
#[inline(always)]
pub(super) fn join<S: Simd>(simd: S, children: [Operand; 2], state: &mut [f32]) {
    let (outputs, memory) = halves_mut::<S>(state);
    let children = Children::<S>::new(children, memory.len());
    for (unit, (output, memory)) in outputs.iter_mut().zip(memory.iter_mut()).enumerate() {
        // These are the gates' denominators. Over a common one, each term takes the others' as factors.
        let [input, keep_left, keep_right, update, emit] = children.denominators(simd, unit);
        let [left, right] = children.memories(unit);
        let kept = simd.mul_add_e_f32s(left, keep_right, simd.mul_f32s(right, keep_left));
        let kept_over = simd.mul_f32s(keep_left, keep_right);
        let added = simd.sub_f32s(simd.splat_f32s(2.0), update);
        let added_over = simd.mul_f32s(input, update);
        let sum = simd.mul_add_e_f32s(kept, added_over, simd.mul_f32s(added, kept_over));
        *memory = simd.div_f32s(sum, simd.mul_f32s(kept_over, added_over));
        // The output's place holds its gate's denominator until the next loop.
        *output = emit;
    }
    // A loop of its own: two short chains of dependent operations overlap better than a long one.
    for (output, &memory) in outputs.iter_mut().zip(&*memory) {
        let [squashed, over] = tanh_ratio(simd, memory);
        *output = simd.div_f32s(squashed, simd.mul_f32s(over, *output));
    }
}

/// Computes the `activations` that a branch's derivative needs. Returns the product of the branch's
/// state with `gradient`.
#[inline(always)]
pub(super) fn activate<S: Simd>(
    simd: S,
    children: [Operand; 2],
    gradient: &[f32],
    activations: &mut [f32],
) -> f32 {
    let (d_outputs, d_memory) = halves::<S>(gradient);
    let children = Children::<S>::new(children, d_outputs.len());
    let activations = vectors_mut::<S>(activations).as_chunks_mut::<ACTIVATIONS>().0;
    let mut product = simd.splat_f32s(0.0);
    for (unit, (activations, &d_memory)) in activations.iter_mut().zip(d_memory).enumerate() {
        let [input, keep_left, keep_right, update, emit] = children.denominators(simd, unit);
        let [keep_left, keep_right] = inverses(simd, keep_left, keep_right);
        let [input, update] = inverses(simd, input, update);
        let update = tanh_of_gate(simd, update);
        let [left, right] = children.memories(unit);
        let kept = simd.mul_add_e_f32s(left, keep_left, simd.mul_f32s(right, keep_right));
        let memory = simd.mul_add_e_f32s(update, input, kept);
        product = simd.mul_add_e_f32s(d_memory, memory, product);
        // The next loop turns the last two into the output gate and tanh c.
        *activations = [input, keep_left, keep_right, update, emit, memory];
    }
    for ([.., output, squashed], &d_output) in activations.iter_mut().zip(d_outputs) {
        let [numerator, over] = tanh_ratio(simd, *squashed);
        let [gate, inverse] = inverses(simd, *output, over);
        *output = gate;
        *squashed = simd.mul_f32s(numerator, inverse);
        product = simd.mul_add_e_f32s(simd.mul_f32s(d_output, gate), *squashed, product);
    }
    simd.reduce_sum_f32s(product)
}

/// Adds to the children's gradients, given the `gradient` of the span and this branch's `share`.
#[inline(always)]
pub(super) fn join_backward<S: Simd>(
    simd: S,
    children: [Operand; 2],
    activations: &[f32],
    gradient: &[f32],
    mut share: Share,
    [to_left, to_right]: [OperandGradient; 2],
) {
    let (d_outputs, d_memory) = halves::<S>(gradient);
    let units = d_outputs.len();
    let activations = &vectors::<S>(activations).as_chunks::<ACTIVATIONS>().0[..units];
    let [left, right] = Children::<S>::new(children, units).memories;
    let d_left = &mut halves_mut::<S>(to_left.state).1[..units];
    let d_right = &mut halves_mut::<S>(to_right.state).1[..units];
    let d_left_terms = &mut vectors_mut::<S>(to_left.terms).as_chunks_mut::<GATES>().0[..units];
    let d_right_terms = &mut vectors_mut::<S>(to_right.terms).as_chunks_mut::<GATES>().0[..units];
    let weight = simd.splat_f32s(share.weight);
    for unit in 0..units {
        let [input, keep_left, keep_right, update, output, squashed] = activations[unit];
        let mut d_output = simd.mul_f32s(weight, d_outputs[unit]);
        if let Some(cosine) = &mut share.cosine {
            d_output = cosine.add_to(simd, unit, simd.mul_f32s(output, squashed), d_output);
        }
        let shared = [input, update, output, squashed];
        let (d_memory, [d_input, d_update, d_output]) =
            shared_backward(simd, shared, d_output, simd.mul_f32s(weight, d_memory[unit]));
        let via_left = simd.mul_f32s(d_memory, keep_left);
        let via_right = simd.mul_f32s(d_memory, keep_right);
        d_left[unit] = simd.add_f32s(d_left[unit], via_left);
        d_right[unit] = simd.add_f32s(d_right[unit], via_right);
        let d_keep_left = times_complement(simd, simd.mul_f32s(via_left, left[unit]), keep_left);
        let d_keep_right =
            times_complement(simd, simd.mul_f32s(via_right, right[unit]), keep_right);
        let d_terms = [d_input, d_keep_left, d_keep_right, d_update, d_output];
        for (gate, d_term) in d_terms.into_iter().enumerate() {
            d_left_terms[unit][gate] = simd.add_f32s(d_left_terms[unit][gate], d_term);
            d_right_terms[unit][gate] = simd.add_f32s(d_right_terms[unit][gate], d_term);
        }
    }
}

impl CosineGradient<'_> {
    /// Adds to the query's gradient for one vector of units, and returns the output's.
    #[inline(always)]
    fn add_to<S: Simd>(
        &mut self,
        simd: S,
        unit: usize,
        output: S::f32s,
        d_output: S::f32s,
    ) -> S::f32s {
        let along_query = simd.splat_f32s(self.along_query);
        let d_query = &mut vectors_mut::<S>(self.d_query)[unit];
        *d_query = simd.mul_add_e_f32s(along_query, output, *d_query);
        let d_output = simd.mul_add_e_f32s(along_query, vectors::<S>(self.query)[unit], d_output);
        simd.mul_add_e_f32s(simd.splat_f32s(self.along_output), output, d_output)
    }
}

/// The whole gradient of c, and those of the three terms that leaves have too.
#[inline(always)]
fn shared_backward<S: Simd>(
    simd: S,
    [input, update, output, squashed]: [S::f32s; 4],
    d_output: S::f32s,
    d_memory: S::f32s,
) -> (S::f32s, [S::f32s; 3]) {
    let d_squashed = simd.mul_f32s(d_output, output);
    let d_memory = simd.add_f32s(d_memory, through_tanh(simd, d_squashed, squashed));
    let d_update = simd.mul_f32s(d_memory, input);
    let d_terms = [
        times_complement(simd, simd.mul_f32s(d_update, update), input),
        through_tanh(simd, d_update, update),
        times_complement(simd, simd.mul_f32s(d_squashed, squashed), output),
    ];
    (d_memory, d_terms)
}

/// A leaf's input, update and output gates, and its tanh c.
#[inline(always)]
fn leaf_activations<S: Simd>(simd: S, &[input, update, output]: &[S::f32s; 3]) -> [S::f32s; 4] {
    let one = simd.splat_f32s(1.0);
    let [input, update] =
        inverses(simd, denominator(simd, input, one), denominator(simd, update, one));
    let update = tanh_of_gate(simd, update);
    let output = simd.div_f32s(one, denominator(simd, output, one));
    [input, update, output, tanh(simd, simd.mul_f32s(update, input))]
}

#[inline(always)]
pub(super) fn leaf<S: Simd>(simd: S, factors: &[f32], state: &mut [f32]) {
    let (outputs, memory) = halves_mut::<S>(state);
    for (unit, factors) in vectors::<S>(factors).as_chunks().0.iter().enumerate() {
        let [input, update, output, squashed] = leaf_activations(simd, factors);
        outputs[unit] = simd.mul_f32s(output, squashed);
        memory[unit] = simd.mul_f32s(update, input);
    }
}

#[inline(always)]
pub(super) fn leaf_backward<S: Simd>(
    simd: S,
    factors: &[f32],
    gradient: &[f32],
    d_terms: &mut [f32],
) {
    let (d_outputs, d_memory) = halves::<S>(gradient);
    let d_terms = vectors_mut::<S>(d_terms).as_chunks_mut().0;
    for (unit, factors) in vectors::<S>(factors).as_chunks().0.iter().enumerate() {
        let activations = leaf_activations(simd, factors);
        d_terms[unit] = shared_backward(simd, activations, d_outputs[unit], d_memory[unit]).1;
    }
}
