//! Training paragraph vectors (Le and Mikolov 2014): DM with CBOW's objective, DBOW with skip-gram's.

use compsem_tensor::Random;
use ndarray::Array2;

use super::{Job, TrainConfig, each_chunk};
use crate::error::Error;
use crate::model::{Extension, Inference, WordVectors};
use crate::sampling::{
    Objective, Windows, own_rows, random_rows, rows_within, subsample, unpadded, zero_rows,
};

pub(super) fn train(job: &Job, objective: Objective) -> Result<WordVectors, Error> {
    let config = job.config;
    let (words, dimensions) = job.shape();
    let mut random = Random::new(config.seed);
    // A document's end comes as an empty sentence of its own.
    let ends_paragraph = |ends_document: bool| ends_document != config.per_sentence;
    let mut firsts = Vec::new();
    let mut ended = 0;
    let mut count = 0;
    for &chunk in job.chunks {
        firsts.push(ended);
        job.read(chunk, |words, ends_document| {
            let is_end = ends_paragraph(ends_document);
            count = if is_end || !words.is_empty() { ended + 1 } else { count };
            ended += usize::from(is_end);
        })?;
    }
    let mut inputs = random_rows(words, dimensions, dimensions, &mut random)?;
    let has_memory = objective == Objective::Cbow;
    // With no words beside it, and one visit in each epoch, a tiny vector takes many epochs to grow.
    let bound = if has_memory { 0.5 / dimensions as f32 } else { 1.5 / (dimensions as f32).sqrt() };
    let mut paragraphs = rows_within(bound, count, [dimensions; 2], &mut random)?;
    let mut context = zero_rows(words, dimensions)?;
    let parts = own_rows(words);

    each_chunk(job, &mut random, |chunk| {
        let core = chunk.core(&context);
        let mut windows = Windows::new(objective, config.window, core, &inputs, &parts);
        let mut row = firsts[chunk.index];
        chunk.read(|words, place| {
            subsample(words, chunk.keep, &mut windows.core.random);
            if !words.is_empty() {
                windows.learn_paragraph(&paragraphs, row, words, place.rate);
            }
            row += usize::from(ends_paragraph(place.ends_document));
        })
    })?;

    let TrainConfig { window, negatives, sample, learning_rate, .. } = *config;
    let context = job.word_rows(&mut context);
    // The bag of words learns no input vectors for words.
    let values = if has_memory { job.word_rows(&mut inputs) } else { context.clone() };
    let inference = Inference { has_memory, window, negatives, sample, learning_rate };
    let paragraphs = unpadded(&mut paragraphs, 0..count, dimensions);
    Ok(WordVectors {
        paragraphs: Array2::from_shape_vec((count, dimensions), paragraphs).ok(),
        ..job.vectors(values, Some(context)).extended(Extension::Paragraphs(inference), Vec::new())
    })
}
