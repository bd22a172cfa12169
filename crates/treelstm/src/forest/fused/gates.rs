//! Eq. 6.2 and its derivative, for one node.
//!
//! A gate is σ(a + b) = 1 / (1 + e⁻ᵃ e⁻ᵇ), where a comes from the left child and b from the right.
//! Each child stores its *factor* e⁻ᵃ or e⁻ᵇ, so O(n²) exponentials serve O(n³) candidates, and
//! a gate costs a multiply-add and a division. The same holds for tanh x = 2σ(2x) − 1. A factor
//! saturates past |a| = 43, which matters only if b is as large and of the other sign.
//!
//! A state is a row of two halves: the output h, then the memory c.

use compsem_tensor::kernels::{Simd, tanh, vectors, vectors_mut};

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

/// `scale / (1 + a·b)`.
#[inline(always)]
fn gate<S: Simd>(simd: S, scale: f32, a: S::f32s, b: S::f32s) -> S::f32s {
    simd.div_f32s(simd.splat_f32s(scale), simd.mul_add_e_f32s(a, b, simd.splat_f32s(1.0)))
}

#[inline(always)]
fn tanh_gate<S: Simd>(simd: S, a: S::f32s, b: S::f32s) -> S::f32s {
    simd.sub_f32s(gate(simd, 2.0, a, b), simd.splat_f32s(1.0))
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

/// Computes a branch's `state`, and the `activations` that its derivative needs.
#[inline(always)]
pub(super) fn join<S: Simd>(
    simd: S,
    [left, right]: [Operand; 2],
    activations: &mut [f32],
    state: &mut [f32],
) {
    let (outputs, memory) = halves_mut::<S>(state);
    let units = memory.len();
    let activations = &mut vectors_mut::<S>(activations).as_chunks_mut::<ACTIVATIONS>().0[..units];
    let a = &vectors::<S>(left.factors).as_chunks::<GATES>().0[..units];
    let b = &vectors::<S>(right.factors).as_chunks::<GATES>().0[..units];
    let (left, right) = (&halves::<S>(left.state).1[..units], &halves::<S>(right.state).1[..units]);
    for unit in 0..units {
        let (a, b) = (&a[unit], &b[unit]);
        let input = gate(simd, 1.0, a[0], b[0]);
        let keep_left = gate(simd, 1.0, a[1], b[1]);
        let keep_right = gate(simd, 1.0, a[2], b[2]);
        let update = tanh_gate(simd, a[3], b[3]);
        let output = gate(simd, 1.0, a[4], b[4]);
        let kept =
            simd.mul_add_e_f32s(left[unit], keep_left, simd.mul_f32s(right[unit], keep_right));
        memory[unit] = simd.mul_add_e_f32s(update, input, kept);
        activations[unit][..GATES].copy_from_slice(&[input, keep_left, keep_right, update, output]);
    }
    // A loop of its own: two short chains of dependent operations overlap better than a long one.
    for ((output, &memory), [.., output_gate, squashed]) in
        outputs.iter_mut().zip(&*memory).zip(activations)
    {
        *squashed = tanh(simd, memory);
        *output = simd.mul_f32s(*output_gate, *squashed);
    }
}

/// Adds to the children's gradients, given the `gradient` of the branch's state.
#[inline(always)]
pub(super) fn join_backward<S: Simd>(
    simd: S,
    child_states: [&[f32]; 2],
    activations: &[f32],
    gradient: &[f32],
    [to_left, to_right]: [OperandGradient; 2],
) {
    let (d_outputs, d_memory) = halves::<S>(gradient);
    let units = d_outputs.len();
    let activations = &vectors::<S>(activations).as_chunks::<ACTIVATIONS>().0[..units];
    let left = &halves::<S>(child_states[0]).1[..units];
    let right = &halves::<S>(child_states[1]).1[..units];
    let d_left = &mut halves_mut::<S>(to_left.state).1[..units];
    let d_right = &mut halves_mut::<S>(to_right.state).1[..units];
    let d_left_terms = &mut vectors_mut::<S>(to_left.terms).as_chunks_mut::<GATES>().0[..units];
    let d_right_terms = &mut vectors_mut::<S>(to_right.terms).as_chunks_mut::<GATES>().0[..units];
    for unit in 0..units {
        let [input, keep_left, keep_right, update, output, squashed] = activations[unit];
        let shared = [input, update, output, squashed];
        let (d_memory, [d_input, d_update, d_output]) =
            shared_backward(simd, shared, d_outputs[unit], d_memory[unit]);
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
    let input = gate(simd, 1.0, input, one);
    let update = tanh_gate(simd, update, one);
    [input, update, gate(simd, 1.0, output, one), tanh(simd, simd.mul_f32s(update, input))]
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
