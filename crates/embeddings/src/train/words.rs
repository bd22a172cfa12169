//! Skip-gram and CBOW, over words alone or with their pieces: fastText's n-grams, or kanji.

use compsem_tensor::Random;
use compsem_tensor::kernels::mean;

use super::{Job, each_chunk, further};
use crate::error::Error;
use crate::model::{Extension, Floats, Ngrams, Pieces, WordVectors};
use crate::sampling::{Objective, Windows, own_rows, random_rows, subsample, unpadded, zero_rows};

pub(super) fn skip_gram(job: &Job) -> Result<WordVectors, Error> {
    Ok(train(job, Objective::SkipGram, 0, |_| Vec::new())?.0)
}

pub(super) fn cbow(job: &Job) -> Result<WordVectors, Error> {
    Ok(train(job, Objective::Cbow, 0, |_| Vec::new())?.0)
}

pub(super) fn fasttext(job: &Job) -> Result<WordVectors, Error> {
    let [shortest, longest] = job.config.ngram_lengths;
    let ngrams = Ngrams { shortest, longest, buckets: job.config.buckets };
    let (vectors, buckets) =
        train(job, Objective::SkipGram, ngrams.buckets, |word| ngrams.of(word))?;
    Ok(WordVectors { subwords: Some((ngrams, Floats::Owned(buckets))), ..vectors })
}

pub(super) fn kanji(job: &Job) -> Result<WordVectors, Error> {
    let kanji = Pieces::new(&job.vocab, job.config.components.as_ref())?;
    let (vectors, pieces) = train(job, Objective::SkipGram, kanji.len(), |word| kanji.of(word))?;
    Ok(vectors.extended(Extension::Kanji(kanji), pieces))
}

/// Returns the word vectors, and a vector for each of the `pieces` that words are made of.
fn train(
    job: &Job,
    objective: Objective,
    pieces: usize,
    pieces_of: impl Fn(&str) -> Vec<usize>,
) -> Result<(WordVectors, Vec<f32>), Error> {
    let (words, dimensions) = job.shape();
    let mut random = Random::new(job.config.seed);
    // A word's input vector is the mean of its own row and the rows of its pieces.
    let mut parts = own_rows(words);
    for (parts, word) in parts.iter_mut().zip(job.vocab.words()) {
        parts.extend(pieces_of(word).into_iter().map(|piece| words + piece));
    }
    let mut inputs = random_rows(words + pieces, dimensions, dimensions, &mut random)?;
    let mut context = zero_rows(words, dimensions)?;
    if let Some(start) = job.start {
        further::copy_rows(start, &job.vocab, [&mut inputs, &mut context]);
    }

    each_chunk(job, &mut random, |chunk| {
        let core = chunk.core(&context);
        let mut windows = Windows::new(objective, job.config.window, core, &inputs, &parts);
        chunk.read(|words, place| {
            subsample(words, chunk.keep, &mut windows.core.random);
            windows.learn(words, place.rate);
        })
    })?;

    let mut values = job.word_rows(&mut inputs);
    let pieces = unpadded(&mut inputs, words..words + pieces, dimensions);
    for (vector, parts) in values.chunks_mut(dimensions).zip(&parts) {
        let shared =
            parts[1..].iter().map(|part| &pieces[(part - words) * dimensions..][..dimensions]);
        let whole = mean([&*vector].into_iter().chain(shared), dimensions);
        vector.copy_from_slice(&whole);
    }
    Ok((job.vectors(values, Some(job.word_rows(&mut context))), pieces))
}
