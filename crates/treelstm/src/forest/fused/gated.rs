//! The gated recursive cell's nodes of one step, forward and back.
//!
//! A node keeps only its state and its layers' products. The reverse sweep computes the rest again.

use compsem_tensor::kernels::{
    Rows, Simd, WithSimd, add, dispatch, quick_gelu, quick_gelu_slope, sigmoid, vectors,
    vectors_mut,
};
use compsem_tensor::{LayerNorm, kernels};

use super::block::{Block, Context, Gradients, Scratch, Shared, WORD};
use super::projection::project;
use crate::forest::layout::{Child, Layout, Step};

/// The layer from the inner units to the gates and the candidate.
const GATES: usize = 3;
/// The place of each normalisation's gain among the norms. Its bias follows.
const WORD_NORM: usize = 0;
const BRANCH_NORM: usize = 2;

pub(super) fn forward(block: &mut Block, context: Context, scratch: &mut Scratch, step: &Step) {
    let Block { layout, states, terms: [words, as_left, as_right, gates], .. } = block;
    let shared = context.shared;
    if step.splits == 0 {
        for row in step.nodes.clone() {
            states.row_mut(row).copy_from_slice(words.row(row));
            normalise(shared, WORD_NORM, states.row_mut(row));
        }
        return;
    }

    gates.resize(states.rows());
    let Scratch { inputs, work, .. } = scratch;
    work.reshape(1, as_left.width());
    let read = read_inner(context, layout, [as_left, as_right], work);
    project(&shared.layers[GATES], step.nodes.clone(), gates, inputs, read);
    for row in step.nodes.clone() {
        let sum = &mut work.row_mut(0)[..states.width()];
        let children = children(context, layout, row).map(|child| states.row(child.state));
        dispatch(GatedSum { gates: gates.row(row), children, sum });
        normalise(shared, BRANCH_NORM, sum);
        states.row_mut(row).copy_from_slice(sum);
    }
}

pub(super) fn backward(block: &Block, context: Context, scratch: &mut Scratch, step: &Step) {
    let Block { layout, states, terms: [words, as_left, as_right, gates], .. } = block;
    let Scratch { work, gradients, .. } = scratch;
    let shared = context.shared;
    work.reshape(1, as_left.width());
    for row in step.nodes.clone() {
        if !gradients.reach(row) {
            continue;
        }
        let Gradients { states: d_states, layers, norms, .. } = gradients;
        if step.splits == 0 {
            let terms = layers[WORD].terms(row);
            terms.copy_from_slice(words.row(row));
            normalise_backward(shared, WORD_NORM, terms, d_states.row(row), norms);
            continue;
        }
        let sum = &mut work.row_mut(0)[..states.width()];
        let [left, right] = children(context, layout, row).map(|child| child.state);
        let gates = gates.row(row);
        let children = [states.row(left), states.row(right)];
        dispatch(GatedSum { gates, children, sum });
        normalise_backward(shared, BRANCH_NORM, sum, d_states.row(row), norms);
        let d_gates = layers[GATES].terms(row);
        let d_children = d_states.two_rows_mut(left, right);
        dispatch(GatedSumBackward { gates, children, d_sum: sum, d_gates, d_children });
    }
    if step.splits == 0 {
        return;
    }

    let Gradients { inputs, layers: [_, d_left, d_right, d_gates], .. } = gradients;
    let read = read_inner(context, layout, [as_left, as_right], work);
    d_gates.pass_back(&shared.layers[GATES], step.nodes.clone(), inputs, read);
    for (row, d_inner) in inputs.iter() {
        let [left, right] = children(context, layout, row).map(|child| child.projection);
        let d_terms = work.row_mut(0);
        let terms = [as_left.row(left), as_right.row(right)];
        dispatch(Inner { terms, d_inner: Some(d_inner), result: d_terms });
        add(d_left.terms(left), d_terms);
        add(d_right.terms(right), d_terms);
    }
}

fn children(context: Context, layout: &Layout, row: usize) -> [Child; 2] {
    context.places.children(context.graph, layout.nodes[row], 0)
}

/// Reads the inner units of the node in a row, by way of one row of `work`.
fn read_inner<'a>(
    context: Context<'a>,
    layout: &'a Layout,
    [as_left, as_right]: [&'a Rows; 2],
    work: &'a mut Rows,
) -> impl FnMut(usize, &mut [f32]) + 'a {
    move |row, inner| {
        let [left, right] = children(context, layout, row).map(|child| child.projection);
        let terms = [as_left.row(left), as_right.row(right)];
        dispatch(Inner { terms, d_inner: None, result: work.row_mut(0) });
        inner.copy_from_slice(&work.row(0)[..inner.len()]);
    }
}

/// Gives `values` a mean of zero and a variance of one, and returns the factor that it used.
fn standardise(values: &mut [f32]) -> f32 {
    let count = values.len() as f32;
    let mean = values.iter().sum::<f32>() / count;
    values.iter_mut().for_each(|value| *value -= mean);
    let variance = kernels::dot_product(values, values) / count;
    let factor = (variance + LayerNorm::EPSILON as f32).sqrt().recip();
    kernels::scale(values, factor);
    factor
}

/// Layer normalisation of a padded `row`, in place.
fn normalise(shared: &Shared, norm: usize, row: &mut [f32]) {
    let values = &mut row[..shared.hidden_size];
    standardise(values);
    for ((value, gain), bias) in
        values.iter_mut().zip(&shared.norms[norm]).zip(&shared.norms[norm + 1])
    {
        *value = *value * gain + bias;
    }
}

/// Replaces the input of a normalisation by its gradient, and adds to the gain's and the bias's.
fn normalise_backward(
    shared: &Shared,
    norm: usize,
    row: &mut [f32],
    d_output: &[f32],
    d_norms: &mut Rows,
) {
    let values = &mut row[..shared.hidden_size];
    let factor = standardise(values);
    let gain = &shared.norms[norm];
    let [d_gain, d_bias] = d_norms.two_rows_mut(norm, norm + 1);
    add(d_bias, d_output);
    let mut mean = 0.0;
    let mut along_values = 0.0;
    let count = values.len() as f32;
    for (unit, value) in values.iter().enumerate() {
        d_gain[unit] += d_output[unit] * value;
        mean += d_output[unit] * gain[unit] / count;
        along_values += d_output[unit] * gain[unit] * value / count;
    }
    for (unit, value) in values.iter_mut().enumerate() {
        *value = factor * (d_output[unit] * gain[unit] - mean - *value * along_values);
    }
}

/// The inner units from the children's `terms`; or, given their gradient, that of the terms.
struct Inner<'a> {
    terms: [&'a [f32]; 2],
    d_inner: Option<&'a [f32]>,
    result: &'a mut [f32],
}

impl WithSimd for Inner<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let [left, right] = self.terms.map(vectors::<S>);
        for (unit, result) in vectors_mut::<S>(self.result).iter_mut().enumerate() {
            let term = simd.add_f32s(left[unit], right[unit]);
            *result = match self.d_inner.map(vectors::<S>) {
                Some(d_inner) => simd.mul_f32s(d_inner[unit], quick_gelu_slope(simd, term)),
                None => quick_gelu(simd, term),
            };
        }
    }
}

/// σ(g₁)·left + σ(g₂)·right + σ(g₃)·u.
struct GatedSum<'a> {
    gates: &'a [f32],
    children: [&'a [f32]; 2],
    sum: &'a mut [f32],
}

impl WithSimd for GatedSum<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let [left, right] = self.children.map(vectors::<S>);
        let gates = vectors::<S>(self.gates).as_chunks::<4>().0;
        for (unit, sum) in vectors_mut::<S>(self.sum).iter_mut().enumerate() {
            let [keep_left, keep_right, input, candidate] = gates[unit];
            *sum = simd.mul_f32s(sigmoid(simd, keep_left), left[unit]);
            *sum = simd.mul_add_e_f32s(sigmoid(simd, keep_right), right[unit], *sum);
            *sum = simd.mul_add_e_f32s(sigmoid(simd, input), candidate, *sum);
        }
    }
}

struct GatedSumBackward<'a> {
    gates: &'a [f32],
    children: [&'a [f32]; 2],
    d_sum: &'a [f32],
    d_gates: &'a mut [f32],
    d_children: [&'a mut [f32]; 2],
}

impl WithSimd for GatedSumBackward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let [left, right] = self.children.map(vectors::<S>);
        let [d_left, d_right] = self.d_children.map(vectors_mut::<S>);
        let gates = vectors::<S>(self.gates).as_chunks::<4>().0;
        let d_gates = vectors_mut::<S>(self.d_gates).as_chunks_mut::<4>().0;
        for (unit, &d_sum) in vectors::<S>(self.d_sum).iter().enumerate() {
            let values = [left[unit], right[unit], gates[unit][3]];
            let mut d_values = [d_sum; 3];
            for part in 0..3 {
                let gate = sigmoid(simd, gates[unit][part]);
                d_values[part] = simd.mul_f32s(d_sum, gate);
                let d_gate = simd.mul_f32s(d_values[part], values[part]);
                d_gates[unit][part] = simd.negate_mul_add_e_f32s(d_gate, gate, d_gate);
            }
            d_left[unit] = simd.add_f32s(d_left[unit], d_values[0]);
            d_right[unit] = simd.add_f32s(d_right[unit], d_values[1]);
            d_gates[unit][3] = d_values[2];
        }
    }
}
