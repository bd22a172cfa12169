//! A corpus's phrases, sorted by their words, with words as rows of the vectors.

use compsem_corpora::{PhraseKind, Vocab};
use rayon::prelude::*;

use crate::PhraseCorpus;
use crate::corpus::Place;

/// Marks a word of a sentence that cannot be a context.
pub(super) const GAP: u32 = u32::MAX;

#[derive(Debug, Clone, Copy)]
pub(super) struct Occurrence {
    /// The functor and its arguments. A two-word phrase repeats its last word.
    pub(super) words: [u32; 3],
    pub(super) place: Place,
}

#[derive(Debug)]
pub(super) struct Index {
    tokens: Vec<u32>,
    bounds: Vec<usize>,
    /// For each kind, the phrases whose words all have vectors.
    occurrences: [Vec<Occurrence>; PhraseKind::ALL.len()],
}

impl Index {
    pub(super) fn new(corpus: &PhraseCorpus, vocab: &Vocab) -> Self {
        let row = |lemma| vocab.id(lemma).map_or(GAP, |id| id.index() as u32);
        let rows: Vec<u32> = corpus.vocab.words().map(row).collect();
        let tokens: Vec<u32> = corpus.tokens.iter().map(|&lemma| rows[lemma as usize]).collect();
        let occurrences = corpus.places.each_ref().map(|places| {
            let known = places.iter().filter_map(|&place| {
                let words = corpus.lemmas_at(place).map(|lemma| rows[lemma as usize]);
                (!words.contains(&GAP)).then_some(Occurrence { words, place })
            });
            let mut occurrences: Vec<_> = known.collect();
            occurrences.par_sort_by_key(|occurrence| occurrence.words);
            occurrences
        });
        Self { tokens, bounds: corpus.bounds.clone(), occurrences }
    }

    pub(super) fn tokens(&self) -> usize {
        self.tokens.len()
    }

    /// The occurrences whose first words are `start`.
    pub(super) fn find(&self, kind: PhraseKind, start: &[u32]) -> &[Occurrence] {
        let all = &self.occurrences[kind as usize];
        let rest = &all[all.partition_point(|found| &found.words[..start.len()] < start)..];
        &rest[..rest.partition_point(|found| found.words.starts_with(start))]
    }

    /// Copies an occurrence's sentence, with gaps for the phrase's own words. Returns where its
    /// head is.
    #[inline(always)]
    pub(super) fn surround(
        &self,
        kind: PhraseKind,
        occurrence: &Occurrence,
        sentence: &mut Vec<u32>,
    ) -> usize {
        let Place { sentence: number, positions } = occurrence.place;
        let span = self.bounds[number as usize]..self.bounds[number as usize + 1];
        self.tokens[span].clone_into(sentence);
        positions.iter().for_each(|&position| sentence[position as usize] = GAP);
        positions[kind.head()] as usize
    }
}

/// Runs of occurrences that share their first `words` words.
pub(super) fn runs(
    occurrences: &[Occurrence],
    words: usize,
) -> impl Iterator<Item = &[Occurrence]> {
    occurrences.chunk_by(move |a, b| a.words[..words] == b.words[..words])
}
