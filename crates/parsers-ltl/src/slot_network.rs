//! A parser's scoring network during a search, on the CPU and without gradients.
//!
//! The network reads a few nodes, each in a slot. Its hidden layer is a sum of one term for each
//! slot, so a node's terms are computed once, however many parser states it is in.

use compsem_tensor::kernels::{
    Packed, Rows, Simd, WithSimd, add, dispatch, multiply, padded, quick_gelu, tanh, vectors,
};
use compsem_tensor::{Tensor, to_vec};
use compsem_treelstm::{Grove, NodeId};

use crate::distinct::Distinct;

#[derive(Clone, Copy)]
pub(crate) enum Activation {
    Tanh,
    Gelu,
}

/// A copy of a network with one hidden layer and one output, which threads can share.
pub(crate) struct SlotNetwork<const SLOTS: usize> {
    /// `[node size, SLOTS × padded width]`.
    matrix: Packed,
    /// The bias, as a row of terms that has it in the first slot.
    bias: Vec<f32>,
    /// The vector that stands in each slot when it is empty, `[SLOTS, node size]`.
    missing: Vec<f32>,
    activation: Activation,
    /// One padded row.
    output: Rows,
}

impl<const SLOTS: usize> SlotNetwork<SLOTS> {
    /// `hidden` is `[width, SLOTS × node size]`. It starts with no bias, and zeros in empty slots.
    pub(crate) fn new(hidden: &Tensor, activation: Activation, output_weights: &[f32]) -> Self {
        let width = output_weights.len();
        let mut output = Rows::default();
        output.zero(1, padded(width));
        output.row_mut(0)[..width].copy_from_slice(output_weights);

        let size = hidden.size()[1] as usize / SLOTS;
        let mut unpacked = Rows::default();
        unpacked.zero(size, SLOTS * output.width());
        for (input, weights) in to_vec(&hidden.tr()).chunks(width).enumerate() {
            let slot = &mut unpacked.row_mut(input % size)[input / size * output.width()..];
            slot[..width].copy_from_slice(weights);
        }
        let mut matrix = Packed::default();
        matrix.pack(&unpacked);
        Self { matrix, bias: Vec::new(), missing: vec![0.0; SLOTS * size], activation, output }
    }

    pub(crate) fn with_bias(self, bias: &Tensor) -> Self {
        Self { bias: to_vec(bias), ..self }
    }

    pub(crate) fn with_missing(self, missing: &Tensor) -> Self {
        Self { missing: to_vec(missing), ..self }
    }

    /// Starts on one grove's nodes.
    pub(crate) fn reader(&self) -> Reader<'_, SLOTS> {
        let mut terms = Rows::default();
        terms.reset(SLOTS * self.output.width());
        let mut reader = Reader { network: self, nodes: Distinct::new(), terms };
        reader.add_terms(&self.missing);
        reader
    }
}

/// A [`SlotNetwork`] with the terms of the nodes that it has seen.
pub(crate) struct Reader<'a, const SLOTS: usize> {
    network: &'a SlotNetwork<SLOTS>,
    nodes: Distinct<NodeId>,
    /// A row for each slot's missing vector, and then one for each node.
    terms: Rows,
}

impl<const SLOTS: usize> Reader<'_, SLOTS> {
    /// The network's output for each of `views`.
    pub(crate) fn scores(
        &mut self,
        grove: &mut Grove,
        views: impl Iterator<Item = [Option<NodeId>; SLOTS]>,
    ) -> Vec<f32> {
        let known = self.nodes.items.len();
        let mut row =
            |slot, node: Option<_>| node.map_or(slot, |node| SLOTS + self.nodes.place(node));
        let rows_of = |view: [_; SLOTS]| std::array::from_fn(|slot| row(slot, view[slot]));
        let views: Vec<[usize; SLOTS]> = views.map(rows_of).collect();
        if known < self.nodes.items.len() {
            self.add_terms(&grove.outputs(&self.nodes.items[known..]));
        }
        dispatch(Scores { reader: self, views: &views })
    }

    fn add_terms(&mut self, vectors: &[f32]) {
        let SlotNetwork { matrix, bias, missing, .. } = self.network;
        let first = self.terms.rows();
        let rows = first..first + vectors.len() * SLOTS / missing.len();
        self.terms.resize(rows.end);
        multiply(vectors, matrix, self.terms.span_mut(rows.clone()));
        rows.for_each(|row| add(self.terms.row_mut(row), bias));
    }
}

struct Scores<'a, const SLOTS: usize> {
    reader: &'a Reader<'a, SLOTS>,
    /// The row of terms for each slot.
    views: &'a [[usize; SLOTS]],
}

impl<const SLOTS: usize> WithSimd for Scores<'_, SLOTS> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f32> {
        let Reader { network, terms, .. } = self.reader;
        let output = vectors::<S>(network.output.all());
        let mut scores = Vec::with_capacity(self.views.len());
        for view in self.views {
            let slots: [_; SLOTS] = std::array::from_fn(|slot| {
                &vectors::<S>(terms.row(view[slot]))[slot * output.len()..][..output.len()]
            });
            let mut score = simd.splat_f32s(0.0);
            for (unit, &weight) in output.iter().enumerate() {
                let mut sum = slots[0][unit];
                for slot in &slots[1..] {
                    sum = simd.add_f32s(sum, slot[unit]);
                }
                let hidden = match network.activation {
                    Activation::Tanh => tanh(simd, sum),
                    Activation::Gelu => quick_gelu(simd, sum),
                };
                score = simd.mul_add_e_f32s(hidden, weight, score);
            }
            scores.push(simd.reduce_sum_f32s(score));
        }
        scores
    }
}
