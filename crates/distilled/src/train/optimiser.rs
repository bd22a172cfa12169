//! A student's numbers during training, and Adam's steps on them.

use compsem_tensor::kernels::AdamStep;
use rayon::prelude::*;

use super::shard::Batch;
use crate::network::kernels::add;
use crate::network::{Network, Role, Student};

/// The number of rows that a thread takes at a time.
const BLOCK: usize = 1024;
/// Adam's highest rates. A row's numbers start with a deviation of one.
const ROW_RATE: f64 = 0.05;
const WEIGHT_RATE: f64 = 2e-3;
const LAYER_RATE: f64 = 1e-3;
/// The readout adds to the sentence's vector directly, so its steps count for more.
const READOUT_RATE: f64 = 3e-4;

/// Adam's two moments of some numbers.
struct Moments {
    means: Vec<f32>,
    squares: Vec<f32>,
}

impl Moments {
    fn of(values: &[f32]) -> Self {
        Self { means: vec![0.0; values.len()], squares: vec![0.0; values.len()] }
    }
}

pub(super) struct Learner {
    pub(super) rows: Vec<f32>,
    pub(super) weights: Vec<f32>,
    pub(super) network: Network,
    row_moments: Moments,
    /// The moments of the weights' logarithms, which are what Adam steps on.
    weight_moments: Moments,
    layer_moments: Vec<Moments>,
    steps: u64,
}

impl Learner {
    pub(super) fn new(rows: Vec<f32>, weights: Vec<f32>, network: Network) -> Self {
        Self {
            row_moments: Moments::of(&rows),
            weight_moments: Moments::of(&weights),
            layer_moments: network.layers.iter().map(|layer| Moments::of(&layer.values)).collect(),
            rows,
            weights,
            network,
            steps: 0,
        }
    }

    pub(super) fn student(&self) -> Student<'_> {
        Student { rows: &self.rows, weights: &self.weights, network: &self.network }
    }

    /// Takes one step along the sum of some batches' gradients, with every rate multiplied by `pace`.
    /// A piece that no batch has keeps its moments.
    pub(super) fn step(&mut self, for_pieces: &[&Batch], for_network: &[&Batch], pace: f64) {
        self.steps += 1;
        let [row_step, weight_step, layer_step, readout_step] =
            [ROW_RATE, WEIGHT_RATE, LAYER_RATE, READOUT_RATE]
                .map(|rate| AdamStep::new(pace * rate, 1.0, self.steps));
        let size = self.network.shape.size;
        let slots = |piece: usize| {
            for_pieces
                .iter()
                .filter_map(move |Batch { pass, gradient }| Some((gradient, pass.slot(piece)?)))
        };

        let Moments { means, squares } = &mut self.row_moments;
        let [rows, means, squares] =
            [&mut self.rows, means, squares].map(|values| values.par_chunks_mut(BLOCK * size));
        let update_rows = || {
            (rows, means, squares).into_par_iter().enumerate().for_each(
                |(block, (rows, means, squares))| {
                    let mut total = vec![0.0; size];
                    for row in 0..rows.len() / size {
                        let piece = block * BLOCK + row;
                        if slots(piece).next().is_none() {
                            continue;
                        }
                        total.fill(0.0);
                        slots(piece)
                            .for_each(|(gradient, slot)| add(&mut total, gradient.rows.row(slot)));
                        let state = [&mut *rows, means, squares]
                            .map(|values| &mut values[row * size..][..size]);
                        row_step.apply(state, &total);
                    }
                },
            );
        };

        let roles = self.network.shape.layers();
        let layers = self.network.layers.par_iter_mut().zip(&mut self.layer_moments).zip(roles);
        let update_layers = || {
            layers.for_each(|((layer, moments), (role, _))| {
                let mut total = vec![0.0; layer.values.len()];
                for batch in for_network {
                    add(&mut total, &batch.gradient.layers[role as usize]);
                }
                let step = if role == Role::Readout { readout_step } else { layer_step };
                step.apply([&mut layer.values, &mut moments.means, &mut moments.squares], &total);
                layer.pack();
            });
        };
        rayon::join(update_layers, update_rows);

        let Moments { means, squares } = &mut self.weight_moments;
        for (piece, weight) in self.weights.iter_mut().enumerate() {
            let gradients = slots(piece).map(|(gradient, slot)| gradient.log_weights[slot]);
            if let Some(total) = gradients.reduce(|total, gradient| total + gradient) {
                let mut change = [0.0];
                let own = piece..piece + 1;
                weight_step
                    .apply([&mut change, &mut means[own.clone()], &mut squares[own]], &[total]);
                *weight *= change[0].exp();
            }
        }
    }
}
