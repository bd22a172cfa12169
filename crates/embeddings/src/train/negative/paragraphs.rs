//! Paragraph vectors (Le and Mikolov 2014), and their inference for new text.

use compsem_tensor::Random;
use compsem_tensor::kernels::{SharedRows, Simd, WithSimd, add, dispatch};
use ndarray::Array2;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::FrozenContexts;
use super::core::Core;
use super::outputs::{Frozen, Outputs};
use super::schedule::{each_turn, thin};
use super::windows::{Windows, own_rows};
use crate::extension::Extension;
use crate::train::{Report, Text, copied_rows, random_rows, rows_within, unpadded, zero_rows};
use crate::{Error, Model, TrainConfig, WordVectors};

/// The words that share their noise words in the distributed bag of words.
const GROUP: usize = 4;

/// The settings of training that inference repeats.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Inference {
    has_memory: bool,
    window: usize,
    negatives: usize,
    sample: f64,
    learning_rate: f64,
}

pub(in crate::train) fn train(
    config: &TrainConfig,
    text: &Text,
    report: Report,
) -> Result<WordVectors, Error> {
    let (words, dimensions, mut random) =
        (text.vocab.len(), config.dimensions, Random::new(config.seed));
    // A document's end comes as an empty sentence of its own.
    let ends_paragraph = |ends_document: bool| ends_document != config.per_sentence;
    let (mut firsts, mut ended, mut count) = (Vec::new(), 0, 0);
    for &chunk in text.chunks {
        firsts.push(ended);
        text.read(chunk, |words, ends_document| {
            let is_end = ends_paragraph(ends_document);
            count = if is_end || !words.is_empty() { ended + 1 } else { count };
            ended += usize::from(is_end);
        })?;
    }
    let mut inputs = random_rows(words, dimensions, dimensions, &mut random)?;
    let has_memory = config.model == Model::DistributedMemory;
    // With no words beside it, and one visit in each epoch, a tiny vector takes many epochs to grow.
    let bound = if has_memory { 0.5 / dimensions as f32 } else { 1.5 / (dimensions as f32).sqrt() };
    let mut paragraphs = rows_within(bound, count, [dimensions; 2], &mut random)?;
    let (mut context, parts) = (zero_rows(words, dimensions)?, own_rows(words));

    each_turn(config, text, &mut random, report, |turn| {
        let mut learner = Learner::new(config, turn.core(&context), &inputs, &parts);
        let mut row = firsts[turn.chunk];
        turn.read(|words, place| {
            thin(words, turn.keep, &mut learner.windows.core.random);
            if !words.is_empty() {
                dispatch(Sentence {
                    learner: &mut learner,
                    paragraphs: &paragraphs,
                    row,
                    words,
                    rate: place.rate,
                });
            }
            row += usize::from(ends_paragraph(place.ends_document));
        })
    })?;

    let TrainConfig { window, negatives, sample, learning_rate, .. } = *config;
    let context = unpadded(&mut context, 0..words, dimensions);
    // The bag of words learns no input vectors for words.
    let values =
        if has_memory { unpadded(&mut inputs, 0..words, dimensions) } else { context.clone() };
    let inference = Inference { has_memory, window, negatives, sample, learning_rate };
    let paragraphs = unpadded(&mut paragraphs, 0..count, dimensions);
    Ok(WordVectors {
        paragraphs: Array2::from_shape_vec((count, dimensions), paragraphs).ok(),
        ..text.vectors(values, Some(context)).extended(Extension::Paragraphs(inference), Vec::new())
    })
}

/// A trained model, laid out to infer the vectors of new text.
#[derive(Debug)]
pub(crate) struct Inferrer {
    config: TrainConfig,
    frozen: FrozenContexts,
    inputs: SharedRows,
    parts: Vec<Vec<usize>>,
    dimensions: usize,
}

impl Inferrer {
    pub(crate) fn new(inference: &Inference, vectors: &WordVectors) -> Result<Self, Error> {
        let Inference { has_memory, window, negatives, sample, learning_rate } = *inference;
        let model = if has_memory { Model::DistributedMemory } else { Model::DistributedBag };
        let config =
            TrainConfig { window, negatives, sample, learning_rate, ..TrainConfig::new(model) };
        config.check()?;
        Ok(Self {
            frozen: FrozenContexts::new(vectors, &config)?,
            inputs: copied_rows(&vectors.values, vectors.dimensions)?,
            parts: own_rows(vectors.vocab.len()),
            dimensions: vectors.dimensions,
            config,
        })
    }

    /// Learns a vector for each text, starting from zero, while the model stays as it is.
    pub(crate) fn infer(
        &self,
        texts: &[Vec<u32>],
        passes: usize,
        seed: u64,
    ) -> Result<Vec<Vec<f32>>, Error> {
        let &Self { ref config, ref frozen, ref inputs, ref parts, dimensions } = self;
        let TrainConfig { negatives, learning_rate, .. } = *config;
        let mut paragraphs = zero_rows(texts.len(), dimensions)?;
        texts.par_iter().enumerate().for_each(|(row, text)| {
            // Noise that texts shared would make them alike, and a text's place must not matter.
            let mix =
                |seed: u64, &word: &u32| (seed ^ u64::from(word)).wrapping_mul(0x100_0000_01b3);
            let random = Xoshiro256PlusPlus::seed_from_u64(text.iter().fold(!seed, mix));
            let core = Core::new(Frozen(&frozen.context), &frozen.noise, negatives, random);
            let mut learner = Learner::new(config, core, inputs, parts);
            let mut words = Vec::new();
            for pass in 0..passes {
                words.clone_from(text);
                thin(&mut words, &frozen.keep, &mut learner.windows.core.random);
                let rate = (learning_rate * (1.0 - pass as f64 / passes as f64)) as f32;
                dispatch(Sentence {
                    learner: &mut learner,
                    paragraphs: &paragraphs,
                    row,
                    words: &words,
                    rate,
                });
            }
        });
        Ok((0..texts.len()).map(|row| paragraphs.row_mut(row)[..dimensions].to_vec()).collect())
    }
}

struct Learner<'a, O> {
    has_memory: bool,
    windows: Windows<'a, O>,
}

impl<'a, O: Outputs> Learner<'a, O> {
    fn new(
        config: &'a TrainConfig,
        core: Core<'a, O>,
        inputs: &'a SharedRows,
        parts: &'a [Vec<usize>],
    ) -> Self {
        let mut windows = Windows::new(config, core, inputs, parts);
        windows.paragraph.zero(2, inputs.width());
        Self { has_memory: config.model == Model::DistributedMemory, windows }
    }
}

struct Sentence<'a, 'b, O> {
    learner: &'a mut Learner<'b, O>,
    paragraphs: &'a SharedRows,
    row: usize,
    words: &'a [u32],
    rate: f32,
}

impl<O: Outputs> WithSimd for Sentence<'_, '_, O> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { learner: Learner { has_memory, windows }, paragraphs, row, words, rate } = self;
        paragraphs.read::<S>(row, windows.paragraph.row_mut(0));
        windows.paragraph.row_mut(1).fill(0.0);
        if *has_memory {
            windows.learn(words, rate);
        } else {
            words
                .iter()
                .take(4 * GROUP)
                .for_each(|&word| windows.core.context.prefetch(word as usize));
            // Inference has few steps in which to average out the noise, so it shares none.
            for group in words.chunks(if O::IS_FROZEN { 1 } else { GROUP }) {
                let ([vector, learned], step) =
                    (windows.paragraph.two_rows_mut(0, 1), windows.scratch.row_mut(0));
                let rows: [usize; GROUP] =
                    std::array::from_fn(|at| group[at % group.len()] as usize);
                step.fill(0.0);
                windows.core.pull_and_push(simd, vector, &rows[..group.len()], rate, step);
                add(vector, step);
                add(learned, step);
            }
        }
        paragraphs.add(simd, row, windows.paragraph.row(1));
    }
}
