//! Beam search for the likeliest sentence that a decoder can write.

use compsem_tensor::{Tensor, rows_of, to_vec};

use super::decoder::Decoder;
use super::softmax::WordSoftmax;

/// How a decoder's words are chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Search {
    /// How many unfinished sentences are kept at each step. With one, the search is greedy.
    pub beam: usize,
    /// The most words in a sentence.
    pub max_words: usize,
}

impl Default for Search {
    fn default() -> Self {
        Self { beam: 5, max_words: 50 }
    }
}

/// The start of a sentence.
#[derive(Clone)]
struct Hypothesis {
    /// The vector that it is written from.
    source: usize,
    words: Vec<usize>,
    log_probability: f32,
}

impl Search {
    /// For each of `vectors`, the sentence with the highest log-probability for each word. By the sum
    /// alone, the shortest would win. The unknown word is never written.
    pub(super) fn run(
        self,
        decoder: &Decoder,
        softmax: &WordSoftmax,
        vectors: &Tensor,
        table: &Tensor,
    ) -> Vec<Vec<usize>> {
        let count = vectors.size()[0] as usize;
        let [mut states, condition] = decoder.start(vectors);
        let mut inputs = table.get(0).zeros_like().repeat([count as i64, 1]);
        let empty = |source| Hypothesis { source, words: Vec::new(), log_probability: 0.0 };
        let mut open = Vec::from_iter((0..count).map(empty));
        // A sentence that ends narrows its beam, so each search ends with `beam` of them.
        let mut room = vec![self.beam; count];
        let mut best = vec![(f32::NEG_INFINITY, Vec::new()); count];
        for length in 1..=self.max_words + 1 {
            let sources = open.iter().map(|hypothesis| hypothesis.source);
            states = decoder.step(&states, &inputs, &rows_of(&condition, sources));
            let scores = softmax.log_probabilities(&states);
            let end = scores.size()[1] - 1;
            let barred = if length > self.max_words { end } else { 1 };
            let _ = scores.narrow(1, 0, barred).fill_(f64::NEG_INFINITY);
            let width = self.beam.min(end as usize);
            let (scores, words) = scores.topk(width as i64, 1, true, true);
            let steps = to_vec(&scores).into_iter().zip(to_vec(&words)).enumerate();
            let steps = steps.map(|(at, (score, word))| {
                (at / width, open[at / width].log_probability + score, word as usize)
            });
            let mut steps = Vec::from_iter(steps.filter(|(_, total, _)| total.is_finite()));
            steps.sort_by(|first, second| second.1.total_cmp(&first.1));

            let mut left = room.clone();
            let mut parents = Vec::new();
            let mut next = Vec::new();
            for (parent, log_probability, word) in steps {
                let Hypothesis { source, ref words, .. } = open[parent];
                let Some(fewer) = left[source].checked_sub(1) else { continue };
                left[source] = fewer;
                if word != end as usize {
                    parents.push(parent);
                    next.push(Hypothesis {
                        source,
                        words: [words, &[word][..]].concat(),
                        log_probability,
                    });
                    continue;
                }
                room[source] -= 1;
                let mean = log_probability / length as f32;
                if mean > best[source].0 {
                    best[source] = (mean, words.clone());
                }
            }
            open = next;
            if open.is_empty() {
                break;
            }
            states = rows_of(&states, parents);
            inputs = rows_of(table, open.iter().map(|hypothesis| hypothesis.words[length - 1]));
        }
        best.into_iter().map(|(_, words)| words).collect()
    }
}
