//! A stack of BERT's layers on the CPU's kernels, with a hand-written reverse sweep.
//!
//! Only each text's first state is wanted at the top, so the last layer does the rest of its work on
//! those rows alone once it has attended.

use std::mem;

use compsem_tensor::kernels::transformer::{
    Attention, Dense, Dropout, Standardised, gelu, multiply_by,
};
use compsem_tensor::kernels::{Packed, Rows, padded};
use compsem_tensor::{Tensor, to_vec, with_floats};

use super::{Affine, Block, Masks, Norm};
use crate::layers::starts;

const ON_THE_CPU: &str = "the fused back end's weights are floats in main memory";

/// The matrices of one batch. They are used again by the next, since fresh memory costs page faults.
#[derive(Debug, Default)]
pub(crate) struct Workspace {
    lengths: Vec<usize>,
    /// What each layer keeps for the way back. Without gradients they all share one.
    tapes: Vec<Tape>,
    /// The states on the way up, and their gradient on the way down.
    current: Rows,
    scratch: Scratch,
}

#[derive(Debug, Default)]
struct Tape {
    masks: Masks,
    /// The tokens whose states the layer gives.
    kept: Vec<usize>,
    inputs: Rows,
    projections: [Rows; 3],
    mixed: Rows,
    attended: Standardised,
    middle: Rows,
    slopes: Rows,
    activations: Rows,
    output: Standardised,
}

#[derive(Debug, Default)]
struct Scratch {
    packed: Packed,
    /// Two matrices as wide as the states, and one as wide as the inner layer.
    first: Rows,
    second: Rows,
    wide: Rows,
    projections: [Rows; 3],
}

impl Workspace {
    /// Maps the states `[tokens, size]` of texts of these `lengths` to the last layer's state of each
    /// text's first token. With `keeps_tapes`, [`backward`](Self::backward) may follow.
    pub(crate) fn forward(
        &mut self,
        layers: &[(&Block, Masks)],
        states: &Tensor,
        lengths: &[usize],
        keeps_tapes: bool,
    ) -> Tensor {
        lengths.clone_into(&mut self.lengths);
        self.tapes.resize_with(layers.len(), Tape::default);
        load(states, &mut self.current);
        for (at, &(block, masks)) in layers.iter().enumerate() {
            let tape = &mut self.tapes[if keeps_tapes { at } else { 0 }];
            tape.masks = masks;
            tape.kept = if at + 1 == layers.len() {
                starts(lengths).collect()
            } else {
                (0..self.current.rows()).collect()
            };
            block.run(lengths, tape, &mut self.current, &mut self.scratch);
        }
        unload(&self.current, states.size()[1])
    }

    /// Adds to the gradients of the layers' weights, and returns that of the first states.
    pub(crate) fn backward(&mut self, blocks: &[Block], gradient: &Tensor) -> Tensor {
        load(gradient, &mut self.current);
        for (block, tape) in blocks.iter().zip(&self.tapes).rev() {
            block.pass_back(&self.lengths, tape, &mut self.current, &mut self.scratch);
        }
        unload(&self.current, gradient.size()[1])
    }
}

impl Block {
    fn attention<'a>(&self, lengths: &'a [usize], tape: &'a Tape) -> Attention<'a> {
        Attention {
            lengths,
            heads: self.shape.heads,
            size: self.shape.size,
            projections: &tape.projections,
            dropout: tape.masks[0],
        }
    }

    /// Replaces `states` with the layer's output.
    fn run(&self, lengths: &[usize], tape: &mut Tape, states: &mut Rows, scratch: &mut Scratch) {
        let packed = &mut scratch.packed;
        mem::swap(&mut tape.inputs, states);
        for (projection, out) in self.projections.iter().zip(&mut tape.projections) {
            projection.apply(&tape.inputs, out, packed);
        }
        self.attention(lengths, tape).apply(&mut scratch.first);
        let residual = if tape.kept.len() == tape.inputs.rows() {
            mem::swap(&mut tape.mixed, &mut scratch.first);
            &tape.inputs
        } else {
            gather(&scratch.first, &tape.kept, &mut tape.mixed);
            gather(&tape.inputs, &tape.kept, &mut scratch.first);
            &scratch.first
        };
        let [_, merge_mask, change_mask] = tape.masks.map(|mask| (mask, &tape.kept[..]));
        self.merge.apply(&tape.mixed, &mut tape.attended.rows, packed);
        self.attention_norm.finish(&mut tape.attended, residual, merge_mask, &mut tape.middle);
        self.widen.apply(&tape.middle, &mut tape.slopes, packed);
        gelu(&mut tape.slopes, &mut tape.activations);
        self.narrow.apply(&tape.activations, &mut tape.output.rows, packed);
        self.output_norm.finish(&mut tape.output, &tape.middle, change_mask, states);
    }

    /// Turns `gradient` from that of the layer's output into that of its input.
    fn pass_back(
        &self,
        lengths: &[usize],
        tape: &Tape,
        gradient: &mut Rows,
        scratch: &mut Scratch,
    ) {
        let Scratch { packed, first, second, wide, projections } = scratch;
        let [_, merge_mask, change_mask] = tape.masks.map(|mask| (mask, &tape.kept[..]));
        let kept = tape.kept.len();
        self.output_norm.pass_back(&tape.output, gradient, change_mask, first);
        wide.zero(kept, tape.slopes.width());
        self.narrow.pass_back(&tape.activations, first, wide, packed);
        multiply_by(wide, &tape.slopes);
        self.widen.pass_back(&tape.middle, wide, gradient, packed);
        self.attention_norm.pass_back(&tape.attended, gradient, merge_mask, first);
        second.zero(kept, gradient.width());
        self.merge.pass_back(&tape.mixed, first, second, packed);
        if kept < tape.inputs.rows() {
            for rows in [&mut *gradient, &mut *second] {
                first.zero(tape.inputs.rows(), rows.width());
                for (at, &token) in tape.kept.iter().enumerate() {
                    first.row_mut(token).copy_from_slice(rows.row(at));
                }
                mem::swap(rows, first);
            }
        }
        self.attention(lengths, tape).pass_back(second, projections);
        for (projection, of_projection) in self.projections.iter().zip(projections) {
            projection.pass_back(&tape.inputs, of_projection, gradient, packed);
        }
    }
}

impl Affine {
    fn apply(&self, inputs: &Rows, out: &mut Rows, packed: &mut Packed) {
        with_floats([&self.weight, &self.bias], |[weight, bias]| {
            Dense { weight, outputs: bias.len(), packed }.apply(bias, inputs, out);
        })
        .expect(ON_THE_CPU);
    }

    /// Adds to the gradients of the weights and of the `inputs`, given that of the outputs.
    fn pass_back(&self, inputs: &Rows, gradient: &Rows, of_inputs: &mut Rows, packed: &mut Packed) {
        let tensors = [&self.weight, &self.weight.grad(), &self.bias.grad()];
        with_floats(tensors, |[weight, of_weight, of_bias]| {
            Dense { weight, outputs: of_bias.len(), packed }.pass_back(gradient, of_inputs);
            Dense::add_gradients(packed, inputs, gradient, [of_weight, of_bias]);
        })
        .expect(ON_THE_CPU);
    }
}

/// A mask, and each row's place in it.
type Mask<'a> = (Dropout, &'a [usize]);

impl Norm {
    fn finish(&self, sums: &mut Standardised, residual: &Rows, mask: Mask, out: &mut Rows) {
        let epsilon = self.epsilon as f32;
        with_floats([&self.scale.weight, &self.scale.bias], |[gain, bias]| {
            sums.finish(residual, mask, [gain, bias], epsilon, out);
        })
        .expect(ON_THE_CPU);
    }

    fn pass_back(&self, sums: &Standardised, gradient: &mut Rows, mask: Mask, copy: &mut Rows) {
        let Affine { weight, bias } = &self.scale;
        with_floats([weight, &weight.grad(), &bias.grad()], |[gain, of_gain, of_bias]| {
            sums.pass_back(gradient, mask, gain, [of_gain, of_bias], copy);
        })
        .expect(ON_THE_CPU);
    }
}

fn gather(rows: &Rows, kept: &[usize], out: &mut Rows) {
    out.reshape(kept.len(), rows.width());
    for (at, &row) in kept.iter().enumerate() {
        out.row_mut(at).copy_from_slice(rows.row(row));
    }
}

fn load(matrix: &Tensor, rows: &mut Rows) {
    let size = matrix.size()[1] as usize;
    rows.zero(matrix.size()[0] as usize, padded(size));
    for (at, values) in to_vec(matrix).chunks_exact(size).enumerate() {
        rows.row_mut(at)[..size].copy_from_slice(values);
    }
}

fn unload(rows: &Rows, size: i64) -> Tensor {
    Tensor::from_slice(rows.all()).view([rows.rows() as i64, -1]).narrow(1, 0, size)
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use compsem_tensor::{Device, Parameter, Random};

    use super::*;
    use crate::layers::{BlockShape, Padding, Pooling};

    /// The sizes cross the kernels' blocks, and the second's fill no whole SIMD vector.
    #[test]
    fn states_and_gradients_agree_with_autograd_under_dropout() {
        let lengths = [1, 37, 5, 70, 16];
        for (size, heads, inner_size) in [(64, 2, 112), (21, 3, 50)] {
            let mut random = Random::new(1);
            let mut parameters = Vec::new();
            let mut draw = |name: &str, shape: &[usize]| {
                let values =
                    random.normal(shape.iter().product(), if shape.len() == 1 { 1.0 } else { 0.2 });
                let parameter = Parameter::new(name, &values, shape, Device::Cpu);
                Ok::<_, Infallible>(parameters.push_mut(parameter).shallow_clone())
            };
            let activation = |sums: &Tensor| sums.gelu("none");
            let shape = BlockShape { size, heads, inner_size, norm_epsilon: 1e-12, activation };
            let blocks = ["a", "b"].map(|name| Block::new(name, shape, &mut draw).unwrap());
            let layers = blocks
                .each_ref()
                .map(|block| (block, [(); 3].map(|()| Dropout::new(0.2, &mut random))));
            let mut matrix = |rows: usize| {
                Parameter::new("rows", &random.normal(rows * size, 1.0), &[rows, size], Device::Cpu)
            };
            let inputs = matrix(lengths.iter().sum());
            let upstream = matrix(lengths.len()).detach();

            let padding = Padding::new(&lengths, Device::Cpu);
            let step = |states: Tensor, &(block, masks): &(&Block, Masks)| {
                block.forward_with(masks, &states, &padding, None).0
            };
            let expected =
                Pooling::First.forward(&layers.iter().fold(inputs.shallow_clone(), step), &lengths);
            (&expected * &upstream).sum(None).backward();
            let gradients =
                Vec::from_iter(parameters.iter().map(|parameter| parameter.grad().copy()));

            let is_close =
                |found: &Tensor, expected: &Tensor| found.allclose(expected, 1e-3, 2e-4, false);
            let mut workspace = Workspace::default();
            assert!(is_close(&workspace.forward(&layers, &inputs, &lengths, false), &expected));
            assert!(is_close(&workspace.forward(&layers, &inputs, &lengths, true), &expected));
            assert!(is_close(&workspace.backward(&blocks, &upstream), &inputs.grad()));
            for (parameter, expected) in parameters.iter().zip(gradients) {
                let added = parameter.grad() - &expected;
                assert!(is_close(&added, &expected), "{} at size {size}", parameter.name());
            }
        }
    }
}
