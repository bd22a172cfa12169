//! The windows of one sentence.
//!
//! A stretch of the sentence has its input vectors copied side by side, so that a window is a
//! ready-made matrix, and a fastText word is composed once and not once for each window. What the
//! copies learn is added to the shared rows at the end of the stretch.

use std::ops::Range;

use compsem_tensor::kernels::{Rows, SharedRows, Simd, WithSimd, add, dispatch, scale, subtract};
use rand::RngExt;

use super::{Core, Outputs};

/// The number of centres in a stretch: few enough that a repeated word's copies stay close.
const STRETCH: usize = 32;

/// For words that have no pieces, the list of input rows that makes up each: only its own.
pub(crate) fn own_rows(words: usize) -> Vec<Vec<usize>> {
    (0..words).map(|row| vec![row]).collect()
}

/// How a window's words predict the word at its centre.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Objective {
    /// Each word predicts it alone.
    SkipGram,
    /// The words' mean predicts it.
    Cbow,
}

pub(crate) struct Windows<'a, O> {
    pub(super) objective: Objective,
    /// The most words on each side of the centre.
    widest: usize,
    pub(crate) core: Core<'a, O>,
    inputs: &'a SharedRows,
    parts: &'a [Vec<usize>],
    /// The stretch's vectors, now and when they were copied.
    current: Rows,
    copied: Rows,
    /// Two rows to work in.
    pub(super) scratch: Rows,
    /// A paragraph's vector, which joins every bag of words, and its change. Empty for other models.
    pub(super) paragraph: Rows,
}

impl<'a, O: Outputs> Windows<'a, O> {
    pub(crate) fn new(
        objective: Objective,
        widest: usize,
        core: Core<'a, O>,
        inputs: &'a SharedRows,
        parts: &'a [Vec<usize>],
    ) -> Self {
        let [current, copied, mut scratch, paragraph]: [Rows; 4] = Default::default();
        scratch.zero(2, inputs.width());
        Self { objective, widest, core, inputs, parts, current, copied, scratch, paragraph }
    }

    pub(crate) fn learn(&mut self, words: &[u32], rate: f32) {
        dispatch(Sentence { windows: self, words, rate });
    }

    #[inline(always)]
    fn has_paragraph(&self) -> bool {
        self.paragraph.rows() > 0
    }

    #[inline(always)]
    fn copy_in<S: Simd>(&mut self, words: &[u32]) {
        self.current.zero(words.len(), self.inputs.width());
        words.iter().for_each(|&word| self.inputs.prefetch(self.parts[word as usize][0]));
        for (at, &word) in words.iter().enumerate() {
            let parts = &self.parts[word as usize];
            let sum = self.current.row_mut(at);
            parts[1..].iter().for_each(|&part| self.inputs.prefetch(part));
            for &part in parts {
                self.inputs.read::<S>(part, self.scratch.row_mut(0));
                add(sum, self.scratch.row(0));
            }
            scale(sum, (parts.len() as f32).recip());
        }
        self.copied.reshape(words.len(), self.inputs.width());
        self.copied.span_mut(0..words.len()).copy_from_slice(self.current.all());
    }

    /// As in fastText, every part takes the whole change, so that their mean moves by it.
    #[inline(always)]
    fn copy_out<S: Simd>(&mut self, simd: S, words: &[u32]) {
        subtract(self.current.span_mut(0..words.len()), self.copied.all());
        for (at, &word) in words.iter().enumerate() {
            for &part in &self.parts[word as usize] {
                self.inputs.add(simd, part, self.current.row(at));
            }
        }
    }

    /// The mean of the window predicts the centre; as in word2vec, each member takes its whole change.
    #[inline(always)]
    fn bag_of_words<S: Simd>(
        &mut self,
        simd: S,
        window: Range<usize>,
        centre: usize,
        word: usize,
        rate: f32,
    ) {
        let has_paragraph = self.has_paragraph();
        let [mean, change] = self.scratch.two_rows_mut(0, 1);
        if has_paragraph {
            mean.copy_from_slice(self.paragraph.row(0));
        } else {
            mean.fill(0.0);
        }
        for at in window.clone().filter(|&at| at != centre) {
            add(mean, self.current.row(at));
        }
        scale(mean, ((window.len() - usize::from(!has_paragraph)) as f32).recip());
        change.copy_from_slice(mean);
        self.core.step(simd, change, None, word, rate);
        subtract(change, mean);
        for row in 0..self.paragraph.rows() {
            add(self.paragraph.row_mut(row), change);
        }
        for at in window.filter(|&at| at != centre && !O::IS_FROZEN) {
            add(self.current.row_mut(at), change);
        }
    }
}

struct Sentence<'a, 'b, O> {
    windows: &'a mut Windows<'b, O>,
    words: &'a [u32],
    rate: f32,
}

impl<O: Outputs> WithSimd for Sentence<'_, '_, O> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { windows, words, rate } = self;
        if words.len() < 2 && !windows.has_paragraph() {
            return;
        }
        let widest = windows.widest;
        let is_bag = windows.objective == Objective::Cbow;
        for first in (0..words.len()).step_by(STRETCH) {
            let offset = first.saturating_sub(widest);
            let stretch = &words[offset..words.len().min(first + STRETCH + widest)];
            windows.copy_in::<S>(stretch);
            for centre in first - offset..stretch.len().min(first - offset + STRETCH) {
                if let Some(&next) = stretch.get(centre + 1) {
                    windows.core.context.prefetch(next as usize);
                }
                // Shrinking the window at random weighs near words more.
                let reach = windows.core.random.random_range(1..=widest as u32) as usize;
                let window = centre.saturating_sub(reach)..stretch.len().min(centre + reach + 1);
                let word = stretch[centre] as usize;
                if is_bag {
                    windows.bag_of_words(simd, window, centre, word, rate);
                } else {
                    let absent = Some(centre - window.start);
                    windows.core.step(simd, windows.current.span_mut(window), absent, word, rate);
                }
            }
            if !O::IS_FROZEN {
                windows.copy_out(simd, stretch);
            }
        }
    }
}
