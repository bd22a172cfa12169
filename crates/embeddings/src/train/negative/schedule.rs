//! The passes over a corpus: its chunks in a new order each time, and a rate that falls.

use compsem_tensor::Random;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::weighted::WeightedAliasIndex;

use super::core::{Core, noise};
use super::keep_probabilities;
use super::outputs::Outputs;
use crate::train::{Report, Text, in_turn};
use crate::{Error, TrainConfig};

/// The rate falls linearly to this share of its first value.
const LAST_RATE: f64 = 1e-4;

/// One thread's visit to one chunk.
pub(super) struct Turn<'a> {
    config: &'a TrainConfig,
    text: &'a Text<'a>,
    noise: &'a WeightedAliasIndex<f32>,
    /// Each word's chance to survive subsampling.
    pub(super) keep: &'a [f32],
    /// Its place in the text.
    pub(super) chunk: usize,
    pub(super) seed: u64,
    epoch: usize,
    epochs: usize,
    /// The tokens of this epoch before the chunk, and in all.
    start: u64,
    tokens: f64,
}

/// Where a sentence stands.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Of all the work.
    pub(super) share: f64,
    pub(super) rate: f32,
    pub(super) ends_document: bool,
}

pub(super) fn each_turn(
    config: &TrainConfig,
    text: &Text,
    random: &mut Random,
    report: Report,
    work: impl Fn(&Turn) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let (noise, keep) = (&noise(&text.counts), &keep_probabilities(&text.counts, config.sample));
    let tokens = text.tokens() as f64;
    let epochs = config.epochs_for(text.tokens());
    for epoch in 0..epochs {
        let (mut order, mut done) = (Vec::from_iter(0..text.chunks.len()), 0);
        random.shuffle(&mut order);
        let turn = |chunk: usize| {
            let (start, seed) = (done, random.below(u32::MAX as usize) as u64);
            done += text.chunks[chunk].tokens;
            Turn { config, text, noise, keep, chunk, seed, epoch, epochs, start, tokens }
        };
        let turns: Vec<Turn> = order.into_iter().map(turn).collect();
        in_turn(turns.len(), |at| {
            report(turns[at].share(turns[at].start));
            work(&turns[at])
        })?;
    }
    Ok(())
}

impl<'a> Turn<'a> {
    fn share(&self, done: u64) -> f64 {
        (self.epoch as f64 + done as f64 / self.tokens) / self.epochs as f64
    }

    pub(super) fn core<O: Outputs>(&self, outputs: O) -> Core<'a, O> {
        let random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        Core::new(outputs, self.noise, self.config.negatives, random)
    }

    pub(super) fn read(&self, mut visit: impl FnMut(&mut Vec<u32>, Place)) -> Result<(), Error> {
        let mut done = self.start;
        self.text.read(self.text.chunks[self.chunk], |words, ends_document| {
            let share = self.share(done);
            let rate = (self.config.learning_rate * (1.0 - share).max(LAST_RATE)) as f32;
            done += words.len() as u64;
            visit(words, Place { share, rate, ends_document });
        })
    }
}

/// Drops common words at random.
pub(super) fn thin(words: &mut Vec<u32>, keep: &[f32], random: &mut Xoshiro256PlusPlus) {
    words.retain(|&word| random.random::<f32>() < keep[word as usize]);
}
