//! What a trainer is given: its settings, and the corpus without rare words.

use std::cmp::Reverse;

use compsem_corpora::Vocab;
use compsem_tensor::kernels::SharedRows;

use super::TrainConfig;
use crate::error::Error;
use crate::id_corpus::{Chunk, IdCorpus};
use crate::model::{Floats, WordVectors};
use crate::sampling::unpadded;

const RARE: u32 = u32::MAX;

/// One run of a trainer. Each word has a row, and the commonest word has the first.
#[derive(Clone)]
pub(super) struct Job<'a> {
    pub(super) config: &'a TrainConfig,
    /// The vectors that are trained further, if any are.
    pub(super) start: Option<&'a WordVectors>,
    /// The callback that takes the share of the work that is done. Any thread may call it.
    pub(super) on_share: &'a (dyn Fn(f64) + Sync),
    pub(super) corpus: &'a IdCorpus,
    pub(super) chunks: &'a [Chunk],
    /// The row of each of the corpus's words.
    pub(super) rows: Vec<u32>,
    pub(super) vocab: Vocab,
    pub(super) counts: Vec<u64>,
    pub(super) longest_sentence: usize,
}

impl<'a> Job<'a> {
    pub(super) fn new(
        config: &'a TrainConfig,
        start: Option<&'a WordVectors>,
        corpus: &'a IdCorpus,
        tokens: u64,
        on_share: &'a (dyn Fn(f64) + Sync),
    ) -> Result<Self, Error> {
        let chunks = corpus.chunks_holding(tokens);
        let mut counts = vec![0_u64; corpus.words().len()];
        let mut longest_sentence = 0;
        for &chunk in chunks {
            config.cancel.check()?;
            corpus.read(chunk, |sentence, _| {
                longest_sentence = longest_sentence.max(sentence.len());
                sentence.iter().for_each(|&word| counts[word as usize] += 1)
            })?;
        }
        let min_count = config.min_count;
        let is_old = |word: usize| {
            start.is_some_and(|start| start.vocab.id(&corpus.words()[word]).is_some())
        };
        let is_kept =
            |&word: &usize| counts[word] > 0 && (counts[word] >= min_count || is_old(word));
        let mut kept: Vec<usize> = (0..counts.len()).filter(is_kept).collect();
        if kept.len() < 2 {
            return Err(Error::NoWords { min_count, tokens: counts.iter().sum() });
        }
        kept.sort_by_key(|&word| Reverse(counts[word]));
        let mut rows = vec![RARE; counts.len()];
        kept.iter().zip(0..).for_each(|(&word, row)| rows[word] = row);
        let vocab = kept.iter().map(|&word| &corpus.words()[word]).collect();
        let counts = kept.iter().map(|&word| counts[word]).collect();
        Ok(Self { config, start, on_share, corpus, chunks, rows, vocab, counts, longest_sentence })
    }

    /// The shape of a matrix of word vectors, as words and dimensions.
    pub(super) fn shape(&self) -> (usize, usize) {
        (self.vocab.len(), self.config.dimensions)
    }

    /// The size of the corpus, rare words included.
    pub(super) fn tokens(&self) -> u64 {
        self.chunks.iter().map(|chunk| chunk.tokens).sum()
    }

    /// Reports the share of the work that is done, and fails if training has been cancelled.
    pub(super) fn report(&self, share: f64) -> Result<(), Error> {
        (self.on_share)(share);
        Ok(self.config.cancel.check()?)
    }

    /// Calls `visit` with the rows of each sentence's words, and whether it ends a document.
    pub(super) fn read(
        &self,
        chunk: Chunk,
        mut visit: impl FnMut(&mut Vec<u32>, bool),
    ) -> Result<(), Error> {
        self.config.cancel.check()?;
        let mut rows = Vec::new();
        self.corpus.read(chunk, |sentence, ends_document| {
            rows.clear();
            rows.extend(
                sentence.iter().map(|&word| self.rows[word as usize]).filter(|&row| row != RARE),
            );
            visit(&mut rows, ends_document);
        })
    }

    /// The result of training, from matrices that have a row for each word.
    pub(super) fn vectors(&self, values: Vec<f32>, context: Option<Vec<f32>>) -> WordVectors {
        let dimensions = values.len() / self.vocab.len();
        WordVectors {
            context: context.map(Floats::Owned),
            counts: Some(self.counts.clone()),
            tokeniser: self.corpus.tokeniser(),
            ..WordVectors::new(self.vocab.clone(), dimensions, Floats::Owned(values))
        }
    }

    /// Copies the words' vectors out of the rows that the threads shared.
    pub(super) fn word_rows(&self, rows: &mut SharedRows) -> Vec<f32> {
        unpadded(rows, 0..self.vocab.len(), self.config.dimensions)
    }
}
