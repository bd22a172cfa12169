//! An affine layer, with its gradients.

use compsem_tensor::kernels::{Packed, Rows, multiply, multiply_transposed};

use super::LANES;
use super::kernels::add;

/// The map `x ↦ x W + b`. Its outputs are padded, and to go backward its inputs too.
#[derive(Debug)]
pub(crate) struct Layer {
    /// The rows of W, and then b. Call [`pack`](Self::pack) after changing them.
    pub(crate) values: Vec<f32>,
    pub(crate) outputs: usize,
    packed: Packed,
    transposed: Packed,
}

impl Layer {
    pub(crate) fn new(values: Vec<f32>, outputs: usize) -> Self {
        let mut layer =
            Self { values, outputs, packed: Packed::default(), transposed: Packed::default() };
        layer.pack();
        layer
    }

    pub(crate) fn inputs(&self) -> usize {
        self.values.len() / self.outputs - 1
    }

    /// Lays the weights out for the products.
    pub(crate) fn pack(&mut self) {
        let inputs = self.inputs();
        let weights = &self.values[..inputs * self.outputs];
        let mut matrix = Rows::default();
        matrix.reshape(inputs, self.outputs);
        matrix.span_mut(0..inputs).copy_from_slice(weights);
        self.packed.pack(&matrix);
        if !inputs.is_multiple_of(LANES) {
            return;
        }
        matrix.reshape(self.outputs, inputs);
        for output in 0..self.outputs {
            let column = weights[output..].iter().step_by(self.outputs);
            matrix
                .row_mut(output)
                .iter_mut()
                .zip(column)
                .for_each(|(cell, weight)| *cell = *weight);
        }
        self.transposed.pack(&matrix);
    }

    pub(crate) fn forward(&self, inputs: &[f32], outputs: &mut [f32]) {
        multiply(inputs, &self.packed, outputs);
        let bias = &self.values[self.inputs() * self.outputs..];
        outputs.chunks_mut(self.outputs).for_each(|row| add(row, bias));
    }

    /// Makes `input_gradients` the gradient of the rows that gave `output_gradients`.
    pub(crate) fn backward(&self, output_gradients: &[f32], input_gradients: &mut Rows) {
        let rows = output_gradients.len() / self.outputs;
        input_gradients.reshape(rows, self.inputs());
        multiply(output_gradients, &self.transposed, input_gradients.span_mut(0..rows));
    }

    /// Adds to `total`, which is laid out as the values are.
    pub(crate) fn add_gradient(&self, inputs: &[f32], output_gradients: &[f32], total: &mut [f32]) {
        let (weights, bias) = total.split_at_mut(self.inputs() * self.outputs);
        multiply_transposed(inputs, output_gradients, weights, self.outputs);
        output_gradients.chunks(self.outputs).for_each(|row| add(bias, row));
    }
}
