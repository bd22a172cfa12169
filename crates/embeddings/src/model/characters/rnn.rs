//! An LSTM over a word's letters in each direction. The features are the two last states.

use ndarray::{ArrayView2, s};

use super::LETTER;
use crate::dense::{Matrix, add_layer_gradient, affine, flat, flat_mut, input_gradient, tanh};

pub(super) const HIDDEN: usize = 64;

/// The layers' shapes, and the number of features.
pub(super) fn shapes() -> (Vec<(usize, usize)>, usize) {
    (vec![(LETTER + HIDDEN + 1, 4 * HIDDEN); 2], 2 * HIDDEN)
}

/// What the backward pass needs of one step. Each matrix has a row for each word.
struct Step {
    place: usize,
    /// The letter, and the state before it.
    inputs: Matrix,
    /// The input, forget and output gates, and the candidate.
    gates: Matrix,
    cell_before: Matrix,
    squashed_cell: Matrix,
}

pub(super) struct Trace(Vec<Vec<Step>>);

/// `letters` is `[places × words, LETTER]`. Gives `[words, features]`.
pub(super) fn forward(
    layers: &[ArrayView2<f32>],
    letters: &Matrix,
    words: usize,
) -> (Matrix, Trace) {
    let places = letters.nrows() / words;
    let mut features = Matrix::zeros((words, 2 * HIDDEN));
    let run = |(direction, layer): (usize, &ArrayView2<f32>)| {
        let mut state = features.slice_mut(s![.., direction * HIDDEN..(direction + 1) * HIDDEN]);
        let mut cell = Matrix::zeros((words, HIDDEN));
        let step = |at: usize| {
            let place = if direction == 0 { at } else { places - 1 - at };
            let mut inputs = Matrix::zeros((words, LETTER + HIDDEN));
            inputs
                .slice_mut(s![.., ..LETTER])
                .assign(&letters.slice(s![place * words..(place + 1) * words, ..]));
            inputs.slice_mut(s![.., LETTER..]).assign(&state);
            let mut gates = affine(inputs.view(), layer.view());
            // σ(x) = (1 + tanh(x / 2)) / 2, so that one sweep serves all four.
            gates.slice_mut(s![.., ..3 * HIDDEN]).mapv_inplace(|value| value / 2.0);
            tanh(&mut gates);
            gates.slice_mut(s![.., ..3 * HIDDEN]).mapv_inplace(|value| (1.0 + value) / 2.0);
            let cell_before = cell.clone();
            for (cell, gates) in
                flat_mut(&mut cell).chunks_mut(HIDDEN).zip(flat(&gates).chunks(4 * HIDDEN))
            {
                let [input, forget, _, candidate] = gates.as_chunks::<HIDDEN>().0 else {
                    unreachable!()
                };
                (0..HIDDEN)
                    .for_each(|at| cell[at] = input[at] * candidate[at] + forget[at] * cell[at]);
            }
            let mut squashed_cell = cell.clone();
            tanh(&mut squashed_cell);
            state.assign(&(&squashed_cell * &gates.slice(s![.., 2 * HIDDEN..3 * HIDDEN])));
            Step { place, inputs, gates, cell_before, squashed_cell }
        };
        (0..places).map(step).collect()
    };
    let trace = Trace(layers.iter().enumerate().map(run).collect());
    (features, trace)
}

impl Trace {
    /// From the features' gradient, adds to those of the layers and of the letters.
    pub(super) fn backward(
        &self,
        layers: &[ArrayView2<f32>],
        gradients: &Matrix,
        totals: &mut [Matrix],
        letters: &mut Matrix,
    ) {
        let words = gradients.nrows();
        for (direction, steps) in self.0.iter().enumerate() {
            let (mut state, mut cell) =
                (Matrix::zeros((words, HIDDEN)), Matrix::zeros((words, HIDDEN)));
            state.assign(&gradients.slice(s![.., direction * HIDDEN..(direction + 1) * HIDDEN]));
            for step in steps.iter().rev() {
                let gates = step.gate_gradient(&state, &mut cell);
                add_layer_gradient(step.inputs.view(), &gates, &mut totals[direction]);
                let inputs = input_gradient(&gates, layers[direction].view());
                let mut own =
                    letters.slice_mut(s![step.place * words..(step.place + 1) * words, ..]);
                own += &inputs.slice(s![.., ..LETTER]);
                state.assign(&inputs.slice(s![.., LETTER..]));
            }
        }
    }
}

impl Step {
    /// The gradient of the gates before their activation functions, given that of the `states`.
    /// `cells` holds the gradient of this step's cell, and is left with that of the previous one.
    fn gate_gradient(&self, states: &Matrix, cells: &mut Matrix) -> Matrix {
        let mut gradients = Matrix::zeros(self.gates.dim());
        let gates = flat(&self.gates).as_chunks::<HIDDEN>().0.as_chunks::<4>().0;
        let [states, before, squashed] = [states, &self.cell_before, &self.squashed_cell]
            .map(|rows| flat(rows).as_chunks::<HIDDEN>().0);
        let rows = flat_mut(&mut gradients).as_chunks_mut::<HIDDEN>().0.as_chunks_mut::<4>().0;
        for (word, (gradients, cells)) in
            rows.iter_mut().zip(flat_mut(cells).as_chunks_mut::<HIDDEN>().0).enumerate()
        {
            let [input, forget, output, candidate] = &gates[word];
            for at in 0..HIDDEN {
                let (state, squashed) = (states[word][at], squashed[word][at]);
                let cell = cells[at] + state * output[at] * (1.0 - squashed * squashed);
                gradients[0][at] = cell * candidate[at] * input[at] * (1.0 - input[at]);
                gradients[1][at] = cell * before[word][at] * forget[at] * (1.0 - forget[at]);
                gradients[2][at] = state * squashed * output[at] * (1.0 - output[at]);
                gradients[3][at] = cell * input[at] * (1.0 - candidate[at] * candidate[at]);
                cells[at] = cell * forget[at];
            }
        }
        gradients
    }
}
