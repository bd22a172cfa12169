//! Which words tend to end a phrase.
//!
//! A sentence is a phrase, so raw text shows some phrases' last words: `cells` often ends a sentence,
//! and `the` never does. In a binary tree a word ends a phrase exactly when it is a right child.
//! Likelihood alone cannot tell `( of the ) cells` from `of ( the cells )`, and this evidence can.

use crate::lexicon::{CLASSES, Words};

/// A rate is smoothed as if this many more occurrences had its prior rate.
const PRIOR_COUNT: f32 = 10.0;
/// The bounds of the logarithm of a word's rate over that of all words.
const LOG_RATIO_BOUNDS: [f32; 2] = [-4.0, 2.0];

#[derive(Clone, Copy, Default)]
struct Tally {
    ends: f32,
    occurrences: f32,
}

impl Tally {
    fn add(&mut self, is_end: bool) {
        self.ends += f32::from(is_end);
        self.occurrences += 1.0;
    }

    fn rate(self, prior: f32) -> f32 {
        (self.ends + PRIOR_COUNT * prior) / (self.occurrences + PRIOR_COUNT)
    }
}

/// How often each word, each class of words and any word ends a sentence.
pub(super) struct Ends {
    words: Vec<Tally>,
    classes: [Tally; CLASSES],
    all: Tally,
}

impl Ends {
    /// Counts the ends in `text`, whose lexicon has this many `rows`.
    pub(super) fn count(text: &[Words], rows: usize) -> Self {
        let mut words = vec![Tally::default(); rows];
        let mut classes = [Tally::default(); CLASSES];
        let mut all = Tally::default();
        for sentence in text {
            for (at, (&row, &class)) in sentence.rows.iter().zip(&sentence.classes).enumerate() {
                let is_end = at + 1 == sentence.rows.len();
                words[row].add(is_end);
                classes[class].add(is_end);
                all.add(is_end);
            }
        }
        Self { words, classes, all }
    }

    /// Each word's weight as a right child: its rate over that of all words, to the power `strength`.
    pub(super) fn weights(&self, sentence: &Words, strength: f32) -> Vec<f32> {
        let usual = self.all.ends / self.all.occurrences;
        let [lowest, highest] = LOG_RATIO_BOUNDS;
        let weight = |(&row, &class): (&usize, &usize)| {
            let rate = self.words[row].rate(self.classes[class].rate(usual));
            (strength * (rate / usual).ln().clamp(lowest, highest)).exp()
        };
        sentence.rows.iter().zip(&sentence.classes).map(weight).collect()
    }
}

#[cfg(test)]
mod tests {
    use compsem_corpora::Sentence;

    use super::*;
    use crate::lexicon::Lexicon;

    #[test]
    fn words_that_end_sentences_weigh_more_and_others_less() {
        let text = vec![Sentence::from_text("the cat , the dog"); 50];
        let lexicon = Lexicon::of(text.iter(), 10);
        let text = Vec::from_iter(text.iter().map(|sentence| lexicon.read(sentence)));
        let ends = Ends::count(&text, lexicon.rows());
        let weights = ends.weights(&text[0], 0.3);
        assert!(weights[..3].iter().all(|&weight| weight < 1.0) && weights[3] > 1.0, "{weights:?}");
        assert_eq!(ends.weights(&text[0], 0.0), [1.0; 4]);
    }
}
