//! The nouns' factors by NMF, and then the core tensor by two mode products.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use compsem_corpora::{PhraseKind, Vocab};
use compsem_tensor::kernels::SparseRows;
use compsem_tensor::{CancelFlag, Random, check_range};
use ndarray::{Array1, Axis};
use serde::Serialize;

use super::SvoModel;
use crate::arrays::Matrix;
use crate::{Error, PhraseCorpus, require};

const WINDOW: usize = 5;
const CONTEXTS: usize = 2000;
const MOST_WEIGHTS: usize = 500_000_000;

/// The settings of an [`SvoModel`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SvoConfig {
    /// The number of latent factors.
    pub factors: usize,
    /// How many of the commonest subjects and objects are kept.
    pub nouns: usize,
    /// How many of the commonest transitive verbs are kept.
    pub verbs: usize,
    /// How many updates the non-negative matrix factorisation (NMF) makes.
    pub iterations: usize,
    /// The seed of the factorisation's starting values.
    pub seed: u64,
    /// Stops training with [`Error::Cancelled`] when it is set.
    #[serde(skip)]
    pub cancel: CancelFlag,
}

impl Default for SvoConfig {
    fn default() -> Self {
        let cancel = CancelFlag::default();
        Self { factors: 100, nouns: 10_000, verbs: 1000, iterations: 50, seed: 1, cancel }
    }
}

/// The commonest of some lemmas.
struct Commonest {
    vocab: Vocab,
    /// For each of the corpus's lemmas, its place in `vocab` if it was kept.
    rows: Vec<Option<usize>>,
}

impl Commonest {
    fn of(corpus: &PhraseCorpus, lemmas: impl Iterator<Item = u32>, most: usize) -> Self {
        let mut counts = vec![0_u64; corpus.vocab.len()];
        lemmas.for_each(|lemma| counts[lemma as usize] += 1);
        let mut kept: Vec<usize> = (0..counts.len()).filter(|&lemma| counts[lemma] > 0).collect();
        kept.sort_by_key(|&lemma| Reverse(counts[lemma]));
        kept.truncate(most);
        let mut rows = vec![None; counts.len()];
        kept.iter().enumerate().for_each(|(row, &lemma)| rows[lemma] = Some(row));
        Self { vocab: kept.iter().map(|&lemma| corpus.vocab.word_at(lemma)).collect(), rows }
    }

    fn row(&self, lemma: u32) -> Option<usize> {
        self.rows[lemma as usize]
    }
}

impl SvoConfig {
    /// Refuses a setting out of its range.
    pub fn check(&self) -> Result<(), Error> {
        check_range("the factors", self.factors, 1..=1000)?;
        check_range("the nouns", self.nouns, 1..=100_000)?;
        check_range("the iterations", self.iterations, 1..=10_000)?;
        let weights = self.verbs.saturating_mul(self.factors * self.factors);
        Ok(check_range("verbs × factors²", weights, 1..=MOST_WEIGHTS)?)
    }

    /// Learns from the corpus's windows and its subject-verb-object triples.
    pub fn train(&self, corpus: &PhraseCorpus) -> Result<SvoModel, Error> {
        self.check()?;
        let [verbs, nouns] = self.commonest(corpus);
        let mut counts = BTreeMap::<[usize; 3], f64>::new();
        let rows = |[v, s, o]: [u32; 3]| Some([verbs.row(v)?, nouns.row(s)?, nouns.row(o)?]);
        for triple in triples(corpus).filter_map(rows) {
            *counts.entry(triple).or_default() += 1.0;
        }
        require(!counts.is_empty(), "the corpus has no verb with a subject and an object")?;

        let random = &mut Random::new(self.seed);
        let [factors, _] =
            windows(corpus, &nouns).nmf(self.factors, self.iterations, random, &self.cancel)?;
        let factors =
            Matrix::from_shape_vec((nouns.vocab.len(), self.factors), factors).expect("it is full");
        // G = X ×₂ Wᵀ ×₃ Wᵀ, a verb at a time.
        let mut core = Matrix::zeros((verbs.vocab.len(), self.factors * self.factors));
        for entries in positive_pmi(counts).chunk_by(|a, b| a.0[0] == b.0[0]) {
            self.cancel.check()?;
            let side = |mode: usize| {
                factors.select(Axis(0), &Vec::from_iter(entries.iter().map(|entry| entry.0[mode])))
            };
            let weights =
                Array1::from_iter(entries.iter().map(|entry| entry.1)).insert_axis(Axis(1));
            core.row_mut(entries[0].0[0])
                .assign(&Array1::from_iter((side(1) * weights).t().dot(&side(2))));
        }
        Ok(SvoModel { nouns: nouns.vocab, factors, verbs: verbs.vocab, core })
    }

    /// How many bytes the tensors of the model from [`train`](Self::train) will take in a file.
    pub fn file_size(&self, corpus: &PhraseCorpus) -> u64 {
        let [verbs, nouns] = self.commonest(corpus).map(|kept| kept.vocab.len());
        let rows = verbs.saturating_mul(self.factors).saturating_add(nouns);
        rows.saturating_mul(self.factors).saturating_mul(size_of::<f32>()) as u64
    }

    /// The verbs and the nouns that the model keeps.
    fn commonest(&self, corpus: &PhraseCorpus) -> [Commonest; 2] {
        let verbs = triples(corpus).map(|[verb, _, _]| verb);
        let nouns = triples(corpus).flat_map(|[_, subject, object]| [subject, object]);
        [Commonest::of(corpus, verbs, self.verbs), Commonest::of(corpus, nouns, self.nouns)]
    }
}

/// The lemmas of each verb, its subject and its object.
fn triples(corpus: &PhraseCorpus) -> impl Iterator<Item = [u32; 3]> {
    let places = &corpus.places[PhraseKind::SubjectVerbObject as usize];
    places.iter().map(|&place| corpus.lemmas_at(place))
}

/// The positive PMI of each noun with the commonest words, when those are near it.
fn windows(corpus: &PhraseCorpus, nouns: &Commonest) -> SparseRows {
    let contexts = Commonest::of(corpus, corpus.tokens.iter().copied(), CONTEXTS);
    let mut counts = ndarray::Array2::<u32>::zeros((nouns.vocab.len(), contexts.vocab.len()));
    for sentence in corpus.sentences() {
        for (at, &lemma) in sentence.iter().enumerate() {
            let Some(noun) = nouns.row(lemma) else { continue };
            let before = &sentence[at.saturating_sub(WINDOW)..at];
            let around = before.iter().chain(sentence[at + 1..].iter().take(WINDOW));
            for context in around.filter_map(|&lemma| contexts.row(lemma)) {
                counts[[noun, context]] += 1;
            }
        }
    }
    let seen = counts.indexed_iter().filter(|(_, count)| **count > 0);
    let weights = positive_pmi(seen.map(|(place, &count)| (place.into(), count.into())));
    let mut rows = vec![Vec::new(); counts.nrows()];
    for ([noun, context], weight) in weights {
        rows[noun].push((context as u32, weight));
    }
    SparseRows { rows, columns: counts.ncols() }
}

/// The PMI, ln p(x, y, …) / p(x)p(y)…, where it is above zero (Van de Cruys 2011).
fn positive_pmi<const MODES: usize>(
    counts: impl IntoIterator<Item = ([usize; MODES], f64)>,
) -> Vec<([usize; MODES], f32)> {
    let counts = Vec::from_iter(counts);
    let mut margins = HashMap::<(usize, usize), f64>::new();
    for (place, count) in &counts {
        (0..MODES).for_each(|mode| *margins.entry((mode, place[mode])).or_default() += count);
    }
    let total: f64 = counts.iter().map(|entry| entry.1).sum();
    let weigh = |(place, count): ([usize; MODES], f64)| {
        let by_chance: f64 = (0..MODES).map(|mode| margins[&(mode, place[mode])] / total).product();
        (place, (count / total / by_chance).ln() as f32)
    };
    counts.into_iter().map(weigh).filter(|entry| entry.1 > 0.0).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn three_way_pmi_compares_with_three_margins() {
        let weights = super::positive_pmi([([0, 0, 0], 3.0), ([1, 1, 1], 1.0)]);
        assert_eq!(
            weights,
            [([0, 0, 0], (16.0_f64 / 9.0).ln() as f32), ([1, 1, 1], 16_f64.ln() as f32)]
        );
    }
}
