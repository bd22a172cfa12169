//! A corpus as a trainer sees it: without rare words, and with the commonest word first.

use std::cmp::Reverse;

use compsem_corpora::Vocab;

use crate::id_corpus::Chunk;
use crate::word_vectors::Floats;
use crate::{Error, IdCorpus, WordVectors};

const RARE: u32 = u32::MAX;

pub(super) struct Text<'a> {
    corpus: &'a IdCorpus,
    pub(super) chunks: &'a [Chunk],
    /// The row of each of the corpus's words.
    rows: Vec<u32>,
    pub(super) vocab: Vocab,
    pub(super) counts: Vec<u64>,
    pub(super) longest_sentence: usize,
}

impl<'a> Text<'a> {
    pub(super) fn new(corpus: &'a IdCorpus, tokens: u64, min_count: u64) -> Result<Self, Error> {
        let (chunks, mut counts) =
            (corpus.chunks_holding(tokens), vec![0_u64; corpus.words().len()]);
        let mut longest_sentence = 0;
        for &chunk in chunks {
            corpus.read(chunk, |sentence, _| {
                longest_sentence = longest_sentence.max(sentence.len());
                sentence.iter().for_each(|&word| counts[word as usize] += 1)
            })?;
        }
        let mut kept: Vec<usize> =
            (0..counts.len()).filter(|&word| counts[word] >= min_count.max(1)).collect();
        if kept.len() < 2 {
            return Err(Error::NoWords { min_count, tokens: counts.iter().sum() });
        }
        kept.sort_by_key(|&word| Reverse(counts[word]));
        let mut rows = vec![RARE; counts.len()];
        kept.iter().zip(0..).for_each(|(&word, row)| rows[word] = row);
        let vocab = kept.iter().map(|&word| &corpus.words()[word]).collect();
        Ok(Self {
            longest_sentence,
            corpus,
            chunks,
            rows,
            vocab,
            counts: kept.iter().map(|&word| counts[word]).collect(),
        })
    }

    /// The size of the corpus, rare words included.
    pub(super) fn tokens(&self) -> u64 {
        self.chunks.iter().map(|chunk| chunk.tokens).sum()
    }

    /// Passes on each sentence as rows, and whether it ends a document.
    pub(super) fn read(
        &self,
        chunk: Chunk,
        mut visit: impl FnMut(&mut Vec<u32>, bool),
    ) -> Result<(), Error> {
        let mut rows = Vec::new();
        self.corpus.read(chunk, |sentence, ends_document| {
            rows.clear();
            rows.extend(
                sentence.iter().map(|&word| self.rows[word as usize]).filter(|&row| row != RARE),
            );
            visit(&mut rows, ends_document);
        })
    }

    pub(super) fn vectors(&self, values: Vec<f32>, context: Option<Vec<f32>>) -> WordVectors {
        let dimensions = values.len() / self.vocab.len();
        WordVectors {
            context: context.map(Floats::Owned),
            ..WordVectors::new(self.vocab.clone(), dimensions, Floats::Owned(values))
        }
    }
}
