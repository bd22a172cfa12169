//! Filters of several widths over a word's letters, followed by max pooling.

use ndarray::{ArrayView2, s};

use super::LETTER;
use crate::dense::{Matrix, add_layer_gradient, affine, flat, input_gradient, tanh};

pub(super) const WIDEST: usize = 6;
/// A layer of width w has w times this many filters.
const FILTERS: usize = 16;

/// The layers' shapes, and the number of features.
pub(super) fn shapes() -> (Vec<(usize, usize)>, usize) {
    let layers: Vec<_> = (1..=WIDEST).map(|width| (width * LETTER + 1, width * FILTERS)).collect();
    let features = layers.iter().map(|layer| layer.1).sum();
    (layers, features)
}

/// For each width, its windows of letters, and the window that won for each word and filter.
pub(super) struct Trace(Vec<(Matrix, Vec<usize>)>);

/// `letters` is `[places × words, LETTER]`. Gives `[words, features]`.
pub(super) fn forward(
    layers: &[ArrayView2<f32>],
    letters: &Matrix,
    words: usize,
) -> (Matrix, Trace) {
    let mut features = Matrix::zeros((words, shapes().1));
    let mut trace = Vec::new();
    let mut first = 0;
    for (width, layer) in (1..).zip(layers) {
        let (rows, filters) = (letters.nrows() - (width - 1) * words, layer.ncols());
        let mut windows = Matrix::zeros((rows, width * LETTER));
        for at in 0..width {
            let shifted = letters.slice(s![at * words..at * words + rows, ..]);
            windows.slice_mut(s![.., at * LETTER..(at + 1) * LETTER]).assign(&shifted);
        }
        let scores = affine(windows.view(), layer.view());
        let (mut best, mut places) = (vec![f32::MIN; words * filters], vec![0; words * filters]);
        for (place, scores) in flat(&scores).chunks(words * filters).enumerate() {
            for ((best, winner), &score) in best.iter_mut().zip(&mut places).zip(scores) {
                *winner = if score > *best { place } else { *winner };
                *best = best.max(score);
            }
        }
        let own = features.slice_mut(s![.., first..first + filters]);
        own.into_iter().zip(best).for_each(|(feature, best)| *feature = best);
        first += filters;
        trace.push((windows, places));
    }
    tanh(&mut features);
    (features, Trace(trace))
}

impl Trace {
    /// From the features' gradient, adds to those of the layers and of the letters.
    pub(super) fn backward(
        &self,
        layers: &[ArrayView2<f32>],
        features: &Matrix,
        mut gradients: Matrix,
        totals: &mut [Matrix],
        letters: &mut Matrix,
    ) {
        gradients.zip_mut_with(features, |gradient, feature| *gradient *= 1.0 - feature * feature);
        let words = features.nrows();
        let mut first = 0;
        for (((windows, places), layer), total) in self.0.iter().zip(layers).zip(totals) {
            let (rows, filters) = (windows.nrows(), layer.ncols());
            let mut scores = Matrix::zeros((rows, filters));
            let own = gradients.slice(s![.., first..first + filters]);
            for (((word, filter), &gradient), place) in own.indexed_iter().zip(places) {
                scores[[place * words + word, filter]] = gradient;
            }
            add_layer_gradient(windows.view(), &scores, total);
            let windows = input_gradient(&scores, layer.view());
            for (at, part) in windows.axis_chunks_iter(ndarray::Axis(1), LETTER).enumerate() {
                letters.slice_mut(s![at * words..at * words + rows, ..]).scaled_add(1.0, &part);
            }
            first += filters;
        }
    }
}
