//! Compositional skip-gram (Peng and Gildea 2016): words predict words, and phrases predict phrases.
//! A phrase is the mean of its words, both as an input and as an output.

use compsem_tensor::Random;
use compsem_tensor::kernels::{Rows, SharedRows, Simd, add, scale};
use rand::RngExt;

use super::{Job, each_chunk};
use crate::error::Error;
use crate::model::WordVectors;
use crate::sampling::{
    Core, Objective, Outputs, Windows, noise, own_rows, random_rows, subsample, zero_rows,
};

/// How many of the commonest words count as function words, up to a tenth of the vocabulary.
const FUNCTION_WORDS: usize = 100;
const LONGEST_PHRASE: usize = 4;
/// The weight of the phrases' likelihood, which is the paper's β.
const PHRASE_WEIGHT: f32 = 0.5;

pub(super) fn train(job: &Job) -> Result<WordVectors, Error> {
    let config = job.config;
    let (words, dimensions) = job.shape();
    let mut random = Random::new(config.seed);
    let mut inputs = random_rows(words, dimensions, dimensions, &mut random)?;
    let mut context = zero_rows(words, dimensions)?;
    let phrase_context = zero_rows(words, dimensions)?;
    let parts = own_rows(words);
    let function_words = FUNCTION_WORDS.min(words / 10) as u32;
    // A window of phrases holds about as many words as a window of words does.
    let phrase_window = config.window.div_ceil(3);

    each_chunk(job, &mut random, |chunk| {
        let core = chunk.core(&context);
        let mut windows = Windows::new(Objective::SkipGram, config.window, core, &inputs, &parts);
        let mut phrases = Vec::<Vec<usize>>::new();
        let mut sentences = Vec::new();
        chunk.read(|words, place| {
            let first = phrases.len() as u32;
            for phrase in phrases_of(words, function_words) {
                // A phrase is subsampled as its rarest word is.
                let rarest = *phrase.iter().max().expect("it has words") as usize;
                if windows.core.random.random::<f32>() < chunk.keep[rarest] {
                    phrases.push(phrase.iter().map(|&word| word as usize).collect());
                }
            }
            sentences.push((first..phrases.len() as u32, place.rate));
            subsample(words, chunk.keep, &mut windows.core.random);
            windows.learn(words, place.rate);
        })?;
        if phrases.is_empty() {
            return Ok(());
        }

        // The noise is the other phrases of this stretch of the corpus.
        let noise = noise(&vec![1; phrases.len()]);
        let outputs = Means { rows: &phrase_context, phrases: &phrases, word: Rows::default() };
        let core = Core::new(outputs, &noise, config.negatives, !chunk.seed);
        let mut windows = Windows::new(Objective::SkipGram, phrase_window, core, &inputs, &phrases);
        for (sentence, rate) in sentences {
            windows.learn(&Vec::from_iter(sentence), PHRASE_WEIGHT * rate);
        }
        Ok(())
    })?;

    Ok(job.vectors(job.word_rows(&mut inputs), Some(job.word_rows(&mut context))))
}

/// A phrase is some function words and the content words after them (Liberman and Church 1992).
fn phrases_of(words: &[u32], function_words: u32) -> impl Iterator<Item = &[u32]> {
    let phrases =
        words.chunk_by(move |&word, &next| word < function_words || next >= function_words);
    phrases.flat_map(|phrase| phrase.rchunks(LONGEST_PHRASE).rev())
}

struct Means<'a> {
    rows: &'a SharedRows,
    phrases: &'a [Vec<usize>],
    word: Rows,
}

impl Outputs for Means<'_> {
    #[inline(always)]
    fn rows(&self) -> &SharedRows {
        self.rows
    }

    #[inline(always)]
    fn read<S: Simd>(&mut self, phrase: usize, mean: &mut [f32]) {
        self.word.reshape(1, mean.len());
        mean.fill(0.0);
        for &word in &self.phrases[phrase] {
            self.rows.read::<S>(word, self.word.row_mut(0));
            add(mean, self.word.row(0));
        }
        scale(mean, (self.phrases[phrase].len() as f32).recip());
    }

    /// As among the inputs, every word takes the whole change, so that their mean moves by it.
    #[inline(always)]
    fn add<S: Simd>(&self, simd: S, phrase: usize, change: &[f32]) {
        for &word in &self.phrases[phrase] {
            self.rows.add(simd, word, change);
        }
    }

    #[inline(always)]
    fn prefetch(&self, phrase: usize) {
        self.phrases[phrase].iter().for_each(|&word| self.rows.prefetch(word));
    }
}

#[cfg(test)]
mod tests {
    use compsem_tensor::kernels::{WithSimd, dispatch};

    use super::*;
    use crate::sampling::copied_rows;

    #[test]
    fn a_function_word_after_a_content_word_starts_a_phrase() {
        let found: Vec<_> = phrases_of(&[7, 0, 1, 8, 9, 1, 5, 6, 7, 8], 2).collect();
        assert_eq!(found, [&[7][..], &[0, 1, 8, 9], &[1], &[5, 6, 7, 8]]);
    }

    struct PhrasesAreMeans;

    impl WithSimd for PhrasesAreMeans {
        type Output = ();

        fn with_simd<S: Simd>(self, simd: S) {
            let rows = copied_rows(&[1.0, 3.0, 9.0], 1).unwrap();
            let mut mean = Rows::default();
            let mut means =
                Means { rows: &rows, phrases: &[vec![0, 1], vec![1, 2]], word: Rows::default() };
            mean.zero(1, rows.width());
            means.read::<S>(0, mean.row_mut(0));
            assert_eq!(mean.row(0)[0], 2.0);
            means.add(simd, 0, mean.row(0));
            means.read::<S>(1, mean.row_mut(0));
            assert_eq!(
                mean.row(0)[0],
                7.0,
                "what one phrase learns reaches those that share a word"
            );
        }
    }

    #[test]
    fn an_output_phrase_is_the_mean_of_its_words() {
        dispatch(PhrasesAreMeans);
    }
}
