//! The step that learns a paragraph's vector (Le and Mikolov 2014), and inference for new text.

use compsem_tensor::kernels::{SharedRows, Simd, WithSimd, add, dispatch};
use rayon::prelude::*;

use super::{
    FrozenContexts, Objective, Outputs, Windows, check_sampling, copied_rows, own_rows, subsample,
    zero_rows,
};
use crate::error::Error;
use crate::model::{Inference, WordVectors};

/// The number of words that share their noise words in DBOW.
const GROUP: usize = 4;

/// A trained model, laid out to infer the vectors of new text.
#[derive(Debug)]
pub(crate) struct Inferrer {
    settings: Inference,
    frozen: FrozenContexts,
    inputs: SharedRows,
    parts: Vec<Vec<usize>>,
    dimensions: usize,
}

impl Inferrer {
    pub(crate) fn new(settings: Inference, vectors: &WordVectors) -> Result<Self, Error> {
        let Inference { window, negatives, sample, learning_rate, .. } = settings;
        check_sampling(window, negatives, sample, learning_rate)?;
        Ok(Self {
            settings,
            frozen: FrozenContexts::new(vectors, negatives, sample)?,
            inputs: copied_rows(&vectors.values, vectors.dimensions)?,
            parts: own_rows(vectors.vocab.len()),
            dimensions: vectors.dimensions,
        })
    }

    /// Learns a vector for each text, starting from zero, while the model stays as it is.
    pub(crate) fn infer(
        &self,
        texts: &[Vec<u32>],
        passes: usize,
        seed: u64,
    ) -> Result<Vec<Vec<f32>>, Error> {
        let Inference { has_memory, window, learning_rate, .. } = self.settings;
        let objective = if has_memory { Objective::Cbow } else { Objective::SkipGram };
        let mut paragraphs = zero_rows(texts.len(), self.dimensions)?;
        texts.par_iter().enumerate().for_each(|(row, text)| {
            // The words seed the noise: shared noise would make texts alike, and a text's place
            // among the others must not matter.
            let mix =
                |seed: u64, &word: &u32| (seed ^ u64::from(word)).wrapping_mul(0x100_0000_01b3);
            let core = self.frozen.core(text.iter().fold(!seed, mix));
            let mut windows = Windows::new(objective, window, core, &self.inputs, &self.parts);
            let mut words = Vec::new();
            for pass in 0..passes {
                words.clone_from(text);
                subsample(&mut words, &self.frozen.keep, &mut windows.core.random);
                let rate = (learning_rate * (1.0 - pass as f64 / passes as f64)) as f32;
                windows.learn_paragraph(&paragraphs, row, &words, rate);
            }
        });
        let vector = |row| paragraphs.row_mut(row)[..self.dimensions].to_vec();
        Ok((0..texts.len()).map(vector).collect())
    }
}

impl<O: Outputs> Windows<'_, O> {
    /// Trains `row` of `paragraphs` on one sentence. With CBOW's objective the paragraph joins each
    /// window, which is DM. With skip-gram's it predicts each word alone, which is DBOW.
    pub(crate) fn learn_paragraph(
        &mut self,
        paragraphs: &SharedRows,
        row: usize,
        words: &[u32],
        rate: f32,
    ) {
        self.paragraph.reshape(2, paragraphs.width());
        dispatch(Sentence { windows: self, paragraphs, row, words, rate });
    }
}

struct Sentence<'a, 'b, O> {
    windows: &'a mut Windows<'b, O>,
    paragraphs: &'a SharedRows,
    row: usize,
    words: &'a [u32],
    rate: f32,
}

impl<O: Outputs> WithSimd for Sentence<'_, '_, O> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { windows, paragraphs, row, words, rate } = self;
        paragraphs.read::<S>(row, windows.paragraph.row_mut(0));
        windows.paragraph.row_mut(1).fill(0.0);
        if windows.objective == Objective::Cbow {
            windows.learn(words, rate);
        } else {
            for &word in words.iter().take(4 * GROUP) {
                windows.core.context.prefetch(word as usize);
            }
            // Inference has few steps in which to average out the noise, so it shares none.
            for group in words.chunks(if O::IS_FROZEN { 1 } else { GROUP }) {
                let [vector, learned] = windows.paragraph.two_rows_mut(0, 1);
                let step = windows.scratch.row_mut(0);
                let rows: [usize; GROUP] =
                    std::array::from_fn(|at| group[at % group.len()] as usize);
                step.fill(0.0);
                windows.core.predict_all(simd, vector, &rows[..group.len()], rate, step);
                add(vector, step);
                add(learned, step);
            }
        }
        paragraphs.add(simd, row, windows.paragraph.row(1));
    }
}
