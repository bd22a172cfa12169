//! One grammar while it trains.

use std::cmp::Reverse;
use std::ops::Range;

use compsem_tensor::kernels::{AdamStep, dot_product};
use rayon::prelude::*;

use crate::Error;
use crate::chart::Chart;
use crate::grammar::find_marginals;
use crate::lexicon::Words;
use crate::phases::Shape;
use crate::rules::{Counts, Rules};
use crate::spans::Spans;

const MAX_GRADIENT_NORM: f64 = 3.0;
/// Adam's β₁, as in Kim et al. (2019).
const MEAN_DECAY: f64 = 0.75;
/// How many vectors a thread updates at a time.
const UPDATE_ROWS: usize = 256;

/// A training sentence.
pub(super) struct Example {
    pub(super) words: Words,
    /// Each word's weight as a right child.
    pub(super) end_weights: Vec<f32>,
    /// The spans of the voters' trees, with repeats.
    pub(super) votes: Vec<Range<usize>>,
}

/// What a checkpoint holds of a learner: the weights, and Adam's two moments.
pub(super) type State = [Vec<f32>; 3];

/// What one thread keeps.
#[derive(Default)]
struct Shard {
    chart: Chart,
    counts: Counts,
}

pub(super) struct Learner {
    pub(super) state: State,
    rules: Rules,
    gradient: Vec<f32>,
    shards: Vec<Shard>,
}

impl Learner {
    pub(super) fn new(shape: Shape, state: State) -> Self {
        Self {
            rules: Rules::new(shape, &state[0]),
            gradient: vec![0.0; shape.count()],
            shards: (0..rayon::current_num_threads()).map(|_| Shard::default()).collect(),
            state,
        }
    }

    /// Takes step number `step`, from 1. Each vote multiplies a span's weight by exp(`focus`).
    pub(super) fn step(
        &mut self,
        batch: &mut [&Example],
        focus: f32,
        rate: f64,
        step: u64,
    ) -> Result<(), Error> {
        let Self { state, rules, gradient, shards } = self;
        let shape = rules.shape;
        // The deal is fixed, so that a seed and a number of threads fix every bit.
        batch.sort_by_key(|example| Reverse(example.words.rows.len()));
        let mut hands = vec![(0, Vec::new()); shards.len()];
        for &example in batch.iter() {
            let (work, hand) =
                hands.iter_mut().min_by_key(|(work, _)| *work).expect("there is a thread");
            *work += example.words.rows.len().pow(2);
            hand.push(example);
        }
        shards.par_iter_mut().zip(hands).for_each(|(Shard { chart, counts }, (_, hand))| {
            counts.clear(shape.phrases);
            for Example { words, end_weights, votes } in hand {
                let spans = chart.start(words.rows.len());
                chart.end_weights.clone_from(end_weights);
                for span in votes {
                    chart.log_weights[spans.at(span.start, span.len())] += focus;
                }
                chart.inside(rules, &words.rows);
                chart.outside(rules);
                chart.count(rules, &words.rows, counts);
            }
        });
        rules.backward(
            &state[0],
            &Vec::from_iter(shards.iter().map(|shard| &shard.counts)),
            gradient,
        );

        let piece = UPDATE_ROWS * shape.size;
        let squares: Vec<f32> =
            gradient.par_chunks(piece).map(|part| dot_product(part, part)).collect();
        let norm = f64::from(squares.iter().sum::<f32>()).sqrt();
        if !norm.is_finite() {
            return Err(Error::Diverged);
        }
        let gradient_scale = (MAX_GRADIENT_NORM / norm).min(1.0 / batch.len() as f64);
        let update = AdamStep::with_mean_decay(MEAN_DECAY, rate, gradient_scale, step);
        let [weights, means, squares] = state.each_mut().map(|values| values.par_chunks_mut(piece));
        (weights, means, squares, gradient.par_chunks(piece)).into_par_iter().for_each(
            |(weights, means, squares, gradient)| {
                update.apply([weights, means, squares], gradient);
                shape.constrain(weights);
            },
        );
        rules.update(&state[0]);
        Ok(())
    }

    /// The perplexity of `sentences` for each word, with no weights on their spans.
    pub(super) fn perplexity(&self, sentences: &[Words]) -> f64 {
        let likelihood = |chart: &mut Chart, words: &Words| {
            chart.start(words.rows.len());
            chart.inside(&self.rules, &words.rows)
        };
        let likelihoods: Vec<f64> =
            sentences.par_iter().map_init(Chart::default, likelihood).collect();
        let words: usize = sentences.iter().map(|words| words.rows.len()).sum();
        (-likelihoods.iter().sum::<f64>() / words as f64).exp()
    }
}

/// Adds to each example the spans of the tree that the grammar with these `weights` gives it.
pub(super) fn vote(
    shape: Shape,
    weights: &[f32],
    uses_punctuation: bool,
    examples: &mut [Example],
) {
    let rules = Rules::new(shape, weights);
    examples.par_iter_mut().for_each_init(Chart::default, |chart, Example { words, votes, .. }| {
        find_marginals(chart, &rules, words, uses_punctuation);
        votes.extend(Spans(words.rows.len()).best_tree(&chart.marginals));
    });
}
