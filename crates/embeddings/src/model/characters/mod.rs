//! Words from their characters: by a network that reads them, or from kanji and their components.

mod cnn;
pub(crate) mod kanji;
mod rnn;

use std::collections::BTreeSet;

use compsem_corpora::Vocab;
use compsem_tensor::Random;
use ndarray::{ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::dense::{Matrix, add_layer_gradient, affine, input_gradient, layer};

/// The length of a letter's vector.
const LETTER: usize = 16;
/// The number of letters that are read at each end of a very long word.
const ENDS: usize = 15;
/// The first rows of the table of letters are marks, and the alphabet follows them.
const UNKNOWN: usize = 0;
const BOUNDARY: usize = 1;
const MARKS: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Reader {
    Cnn,
    Rnn,
}

/// A network that turns a word's letters into its vector. Its weights are the letters' vectors,
/// the reader's layers, and a last affine layer.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Network {
    reader: Reader,
    /// The known letters, sorted.
    alphabet: Vec<char>,
}

enum Trace {
    Cnn(cnn::Trace),
    Rnn(rnn::Trace),
}

/// Some words' vectors, and what their gradient needs.
pub(crate) struct Pass {
    /// `[words, dimensions]`.
    pub(crate) vectors: Matrix,
    /// Every word's first letter, then every word's second, and so on.
    letters: Vec<usize>,
    features: Matrix,
    trace: Trace,
}

impl Network {
    pub(crate) fn new(reader: Reader, vocab: &Vocab) -> Self {
        let alphabet: BTreeSet<char> = vocab.words().flat_map(str::chars).collect();
        Self { reader, alphabet: alphabet.into_iter().collect() }
    }

    pub(crate) fn shapes(&self, dimensions: usize) -> Vec<(usize, usize)> {
        let (layers, features) = match self.reader {
            Reader::Cnn => cnn::shapes(),
            Reader::Rnn => rnn::shapes(),
        };
        [vec![(MARKS + self.alphabet.len(), LETTER)], layers, vec![(features + 1, dimensions)]]
            .concat()
    }

    pub(crate) fn first_weights(&self, dimensions: usize, random: &mut Random) -> Vec<Matrix> {
        let shapes = self.shapes(dimensions);
        let letters = Matrix::from_shape_vec(shapes[0], random.uniform(shapes[0].0 * LETTER, 1.0));
        let layers = shapes[1..].iter().map(|&(rows, outputs)| layer(rows - 1, outputs, random));
        [letters.expect("it is full")].into_iter().chain(layers).collect()
    }

    /// The rows of a word's letters, between boundaries.
    pub(crate) fn spell(&self, word: &str) -> Vec<usize> {
        let row = |letter| self.alphabet.binary_search(&letter).map_or(UNKNOWN, |at| MARKS + at);
        let mut rows: Vec<usize> = [BOUNDARY].into_iter().chain(word.chars().map(row)).collect();
        if rows.len() > 1 + 2 * ENDS {
            rows.drain(1 + ENDS..rows.len() - ENDS);
        }
        let shortest = if self.reader == Reader::Cnn { cnn::WIDEST } else { 0 };
        rows.resize(shortest.max(rows.len() + 1), BOUNDARY);
        rows
    }

    /// One word's vector, from the weights end to end.
    pub(crate) fn vector(&self, mut weights: &[f32], dimensions: usize, word: &str) -> Vec<f32> {
        let view = |shape: (usize, usize)| {
            let values = weights.split_off(..shape.0 * shape.1).expect("checked on loading");
            ArrayView2::from_shape(shape, values).expect("it is full")
        };
        let views: Vec<_> = self.shapes(dimensions).into_iter().map(view).collect();
        self.read(&views, &[&self.spell(word)]).vectors.into_iter().collect()
    }

    /// The forward pass for some words, whose spellings must be of one length.
    pub(crate) fn read(&self, weights: &[ArrayView2<f32>], spellings: &[&[usize]]) -> Pass {
        let [table, layers @ .., last] = weights else { unreachable!("there are layers") };
        let places = 0..spellings[0].len();
        let letters: Vec<_> =
            places.flat_map(|at| spellings.iter().map(move |word| word[at])).collect();
        let inputs = table.select(Axis(0), &letters);
        let words = spellings.len();
        let (features, trace) = match self.reader {
            Reader::Cnn => {
                let (features, trace) = cnn::forward(layers, &inputs, words);
                (features, Trace::Cnn(trace))
            }
            Reader::Rnn => {
                let (features, trace) = rnn::forward(layers, &inputs, words);
                (features, Trace::Rnn(trace))
            }
        };
        Pass { vectors: affine(features.view(), last.view()), letters, features, trace }
    }
}

impl Pass {
    /// Adds the weights' gradients to `totals`, given the vectors'.
    pub(crate) fn backward(
        &self,
        weights: &[ArrayView2<f32>],
        gradients: &Matrix,
        totals: &mut [Matrix],
    ) {
        let ([_, layers @ .., last], [table, layer_totals @ .., last_total]) = (weights, totals)
        else {
            unreachable!("there are layers")
        };
        add_layer_gradient(self.features.view(), gradients, last_total);
        let gradients = input_gradient(gradients, last.view());
        let mut inputs = Matrix::zeros((self.letters.len(), LETTER));
        match &self.trace {
            Trace::Cnn(trace) => {
                trace.backward(layers, &self.features, gradients, layer_totals, &mut inputs)
            }
            Trace::Rnn(trace) => trace.backward(layers, &gradients, layer_totals, &mut inputs),
        }
        for (&letter, gradient) in self.letters.iter().zip(inputs.rows()) {
            table.row_mut(letter).scaled_add(1.0, &gradient);
        }
    }
}

#[cfg(test)]
mod tests {
    use compsem_tensor::Tensor;

    use super::*;
    use crate::dense::{autograd, zeros_like};

    fn convolve(letters: &Tensor, layers: &[Tensor]) -> Tensor {
        let pool = |(width, layer): (i64, &Tensor)| {
            let windows = letters.unfold(1, width, 1).transpose(2, 3).flatten(2, 3);
            autograd::affine(&windows, layer).tanh().max_dim(1, false).0
        };
        Tensor::cat(&(1..).zip(layers).map(pool).collect::<Vec<_>>(), 1)
    }

    fn recur(letters: &Tensor, layers: &[Tensor]) -> Tensor {
        let run = |letters: &Tensor, layer: &Tensor| {
            let zeros = || Tensor::from_slice(&[0.0_f32; 2 * rnn::HIDDEN]).view([2, -1]);
            let step = |(state, cell): (Tensor, Tensor), letter: Tensor| {
                let gates = autograd::affine(&Tensor::cat(&[letter, state], 1), layer).chunk(4, 1);
                let cell = gates[0].sigmoid() * gates[3].tanh() + gates[1].sigmoid() * cell;
                (gates[2].sigmoid() * cell.tanh(), cell)
            };
            letters.unbind(1).into_iter().fold((zeros(), zeros()), step).0
        };
        Tensor::cat(&[run(letters, &layers[0]), run(&letters.flip([1]), &layers[1])], 1)
    }

    #[test]
    fn vectors_and_gradients_are_autograds() {
        for reader in [Reader::Cnn, Reader::Rnn] {
            let network = Network::new(reader, &["abcd"].into_iter().collect());
            let mut random = Random::new(1);
            let weights = network.first_weights(5, &mut random);
            let gradients = layer(1, 5, &mut random) + 0.5;
            let spellings = ["abcdab", "dcxbad"].map(|word| network.spell(word));
            let views = Vec::from_iter(weights.iter().map(|matrix| matrix.view()));
            let mut totals = zeros_like(&weights);
            let pass = network.read(&views, &[&spellings[0], &spellings[1]]);
            pass.backward(&views, &gradients, &mut totals);

            let leaves: Vec<_> = weights.iter().map(autograd::leaf).collect();
            let rows = Vec::from_iter(spellings.concat().into_iter().map(|row| row as i64));
            let letters = leaves[0].index_select(0, &Tensor::from_slice(&rows)).view([2, 8, -1]);
            let (last, layers) = leaves[1..].split_last().unwrap();
            let features = if reader == Reader::Cnn {
                convolve(&letters, layers)
            } else {
                recur(&letters, layers)
            };
            let vectors = autograd::affine(&features, last);
            assert!(vectors.allclose(&autograd::leaf(&pass.vectors), 0.0, 1e-4, false));
            (vectors * autograd::leaf(&gradients)).sum(None).backward();
            autograd::assert_gradients(&leaves, &totals);
        }
    }

    #[test]
    fn a_long_word_keeps_its_ends() {
        let network = Network::new(Reader::Rnn, &["abc"].into_iter().collect());
        let long = network.spell(&format!("a{}c", "b".repeat(1000)));
        assert_eq!(long, network.spell(&format!("a{}c", "b".repeat(28))));
    }
}
