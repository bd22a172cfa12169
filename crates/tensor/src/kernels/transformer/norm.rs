//! Layer normalisation (Ba et al. 2016) of a sublayer's output plus its input.

use rayon::prelude::*;

use super::{Dropout, TASK_ROWS};
use crate::kernels::{Rows, add, dot_product, vectorised};

/// Rows with a mean of zero and a variance of one, and what each was multiplied by.
#[derive(Debug, Default)]
pub struct Standardised {
    /// The sublayer writes its output here.
    pub rows: Rows,
    scales: Vec<f32>,
}

impl Standardised {
    /// Drops some of the sublayer's output, adds `residual` and standardises. `out` gets the result
    /// after the gain and the bias. `tokens` has each row's place in the mask.
    pub fn finish(
        &mut self,
        residual: &Rows,
        (dropout, tokens): (Dropout, &[usize]),
        [gain, bias]: [&[f32]; 2],
        epsilon: f32,
        out: &mut Rows,
    ) {
        let count = tokens.len();
        let size = gain.len();
        let width = residual.width();
        self.scales.resize(count, 0.0);
        out.reshape(count, width);
        let shares = vec![(size as f32).recip(); size];
        let rows = self.rows.span_mut(0..count).par_chunks_mut(width).zip(&mut self.scales);
        let rows = rows.zip(out.span_mut(0..count).par_chunks_mut(width)).enumerate();
        rows.with_min_len(TASK_ROWS).for_each(|(at, ((row, scale), out))| {
            let row = &mut row[..size];
            dropout.apply(tokens[at], row);
            add(row, &residual.row(at)[..size]);
            let mean = dot_product(row, &shares);
            vectorised(
                #[inline(always)]
                || row.iter_mut().for_each(|value| *value -= mean),
            );
            let factor = (dot_product(row, row) / size as f32 + epsilon).sqrt().recip();
            *scale = factor;
            out[size..].fill(0.0);
            vectorised(
                #[inline(always)]
                || {
                    for (((value, out), gain), bias) in row.iter_mut().zip(out).zip(gain).zip(bias)
                    {
                        *value *= factor;
                        *out = *value * gain + bias;
                    }
                },
            );
        });
    }

    /// Turns `gradient` from that of the output into that of the residual, and makes `of_sublayer`
    /// that of the sublayer's output. The gradients of the gain and the bias are added to.
    pub fn pass_back(
        &self,
        gradient: &mut Rows,
        (dropout, tokens): (Dropout, &[usize]),
        gain: &[f32],
        [of_gain, of_bias]: [&mut [f32]; 2],
        of_sublayer: &mut Rows,
    ) {
        let count = tokens.len();
        let size = gain.len();
        let width = gradient.width();
        of_sublayer.reshape(count, width);
        let tasks = gradient.span_mut(0..count).par_chunks_mut(TASK_ROWS * width);
        let tasks = tasks.zip(of_sublayer.span_mut(0..count).par_chunks_mut(TASK_ROWS * width));
        let run = |(task, (gradients, copies)): (usize, (&mut [f32], &mut [f32]))| {
            let mut sums = [vec![0.0; size], vec![0.0; size]];
            let rows = gradients.chunks_exact_mut(width).zip(copies.chunks_exact_mut(width));
            for (at, (gradient, copy)) in (task * TASK_ROWS..).zip(rows) {
                self.pass_row_back(at, &mut gradient[..size], gain, &mut sums);
                copy.copy_from_slice(gradient);
                dropout.apply(tokens[at], copy);
            }
            sums
        };
        for [gain_sums, bias_sums] in tasks.enumerate().map(run).collect::<Vec<_>>() {
            add(of_gain, &gain_sums);
            add(of_bias, &bias_sums);
        }
    }

    fn pass_row_back(
        &self,
        at: usize,
        gradient: &mut [f32],
        gain: &[f32],
        [of_gain, of_bias]: &mut [Vec<f32>; 2],
    ) {
        let row = &self.rows.row(at)[..gain.len()];
        let size = gain.len() as f32;
        add(of_bias, gradient);
        let mean = dot_product(gradient, gain) / size;
        vectorised(
            #[inline(always)]
            || {
                let values = gradient.iter_mut().zip(of_gain).zip(row).zip(gain);
                for (((gradient, of_gain), value), gain) in values {
                    *of_gain += *gradient * value;
                    *gradient *= gain;
                }
            },
        );
        let along = dot_product(gradient, row) / size;
        let scale = self.scales[at];
        vectorised(
            #[inline(always)]
            || {
                for (gradient, value) in gradient.iter_mut().zip(row) {
                    *gradient = scale * (*gradient - mean - along * value);
                }
            },
        );
    }
}
