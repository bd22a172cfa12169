//! À la carte (Khodak et al. 2018): one linear map takes the mean of any feature's context vectors
//! to the space of the word vectors.

use std::cmp::Reverse;
use std::ops::Range;

use compsem_corpora::{Vocab, is_punctuation};
use compsem_tensor::check_range;
use compsem_tensor::kernels::{Inputs, Ridge, add, add_scaled, mean, vectorised};
use foldhash::{HashMap, HashSet};
use ndarray::{ArrayView1, Axis};
use serde::Serialize;

use crate::dense::{Matrix, flat_mut};
use crate::error::{Error, refuse_unused, require};
use crate::id_corpus::IdCorpus;
use crate::model::{Extension, Floats, LONGEST_NGRAM, WordVectors, sentence_words};
use crate::setting::Setting;

/// The ridge penalty, as a share of the inputs' mean square. It only keeps the regression definite.
const RIDGE: f32 = 1e-4;
/// The map is learned from words that occur this often, as the authors' is. Rarer words' vectors
/// are noisy, and so many that they would decide it.
const RELIABLE_COUNT: u64 = 1000;
/// Where a corpus has too few such words, the map takes this many of the commonest for each dimension.
const WORDS_PER_DIMENSION: usize = 10;

/// The settings of [`ALaCarte`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct InductionConfig {
    /// How many words on each side are context.
    pub window: usize,
    /// A word with no vector gets one if it occurs at least this often.
    pub min_count: u64,
    /// The longest n-grams that get vectors, from 1 to 3.
    pub ngrams: usize,
    /// An n-gram gets a vector if it occurs at least this often.
    pub ngram_min_count: u64,
}

impl Default for InductionConfig {
    fn default() -> Self {
        Self { window: 5, min_count: 2, ngrams: 2, ngram_min_count: 10 }
    }
}

impl InductionConfig {
    /// Refuses a setting that is out of range, or that was changed and would have no effect.
    pub fn check(&self) -> Result<(), Error> {
        check_range("the window", self.window, 1..=1000)?;
        check_range("the length of n-grams", self.ngrams, 1..=LONGEST_NGRAM)?;
        let is_changed = self.ngram_min_count != Self::default().ngram_min_count;
        let changes = [(Setting::NgramMinCount, is_changed)];
        refuse_unused("à la carte without n-grams", &changes, |_| self.ngrams > 1)
    }
}

/// À la carte (Khodak et al. 2018): a linear map from the mean vector of a word's contexts to the
/// word's own vector. It is learned from the words that have vectors, and applied to new ones.
#[derive(Debug)]
pub struct ALaCarte<'a> {
    pub(crate) vectors: &'a WordVectors,
    corpus: &'a IdCorpus,
    config: InductionConfig,
    /// For each of the corpus's words, its row of `vectors`.
    rows: Vec<Option<usize>>,
    transform: Matrix,
}

/// A word or an n-gram, as the corpus's ids and then `u32::MAX`.
type Key = [u32; LONGEST_NGRAM];

fn key(words: &[u32]) -> Key {
    std::array::from_fn(|at| words.get(at).copied().unwrap_or(u32::MAX))
}

impl<'a> ALaCarte<'a> {
    /// Regresses each common word's vector on its mean context. The words of `held_out` take no
    /// part as targets.
    pub fn fit(
        vectors: &'a WordVectors,
        corpus: &'a IdCorpus,
        config: InductionConfig,
        held_out: &Vocab,
    ) -> Result<Self, Error> {
        config.check()?;
        let rows =
            corpus.words().iter().map(|word| Some(vectors.vocab.id(word)?.index())).collect();
        let mut model = Self { vectors, corpus, config, rows, transform: Matrix::default((0, 0)) };
        let (means, counts) =
            model.mean_contexts(vectors.vocab.len(), 1, |word| model.rows[word[0] as usize])?;
        let held_out: HashSet<usize> =
            held_out.words().filter_map(|word| vectors.row_of(word)).collect();
        let is_used = |&row: &usize| counts[row] > 0 && !held_out.contains(&row);
        let mut used: Vec<usize> = (0..counts.len()).filter(is_used).collect();
        let problem = "the corpus must hold more of the vectors' words than they have dimensions";
        require(used.len() > vectors.dimensions, problem)?;
        used.sort_by_key(|&row| Reverse(counts[row]));
        let reliable = used.partition_point(|&row| counts[row] >= RELIABLE_COUNT);
        used.truncate(reliable.max(WORDS_PER_DIMENSION * vectors.dimensions));
        let weights = vec![1.0; used.len()];
        let inputs = means.select(Axis(0), &used);
        let targets = vectors.matrix().select(Axis(0), &used);
        let squares = inputs.rows().into_iter().map(|row| row.dot(&row));
        let penalty = RIDGE * squares.sum::<f32>() / vectors.dimensions as f32;
        if !penalty.is_finite() {
            return Err(Error::Overflow);
        }
        let transform = Ridge::new(Inputs::Plain(inputs), &weights).solve(targets.view(), penalty);
        model.transform = transform
            .ok_or_else(|| Error::Setting("the words' contexts do not vary".to_owned()))?;
        if !model.transform.iter().all(|value| value.is_finite()) {
            return Err(Error::Overflow);
        }
        Ok(model)
    }

    /// A vector for whatever the sentences have in common, such as a word that is left out of them.
    /// `None` if none of their words is known.
    pub fn induce(&self, contexts: &[&str]) -> Option<Vec<f32>> {
        Some(ArrayView1::from(&self.mean_context(contexts)?).dot(&self.transform).to_vec())
    }

    pub(crate) fn mean_context(&self, contexts: &[&str]) -> Option<Vec<f32>> {
        let vectors = self.vectors;
        let dimensions = self.vectors.dimensions;
        let one = |text: &&str| {
            let words = sentence_words(vectors, text);
            let rows = words.iter().filter_map(|word| vectors.vocab.id(word));
            let rows: Vec<_> = rows.map(|id| vectors.row(&vectors.values, id.index())).collect();
            (!rows.is_empty()).then(|| mean(rows.into_iter(), dimensions))
        };
        let means: Vec<_> = contexts.iter().filter_map(one).collect();
        (!means.is_empty()).then(|| mean(means.iter().map(Vec::as_slice), dimensions))
    }

    /// The given vectors, followed by vectors for the corpus's other words and its n-grams, commonest first. An
    /// n-gram has spaces between its words.
    pub fn extend(&self) -> Result<WordVectors, Error> {
        let old = self.vectors;
        let words = self.corpus.words();
        let mut vocab = old.vocab.clone();
        let mut values = old.values.to_vec();
        let mut counts = old.counts.clone();
        let is_word: Vec<bool> = words.iter().map(|word| !is_punctuation(word)).collect();
        for length in 1..=self.config.ngrams {
            let mut tally = HashMap::<Key, u64>::default();
            self.each_sentence(|sentence| {
                let ngrams = sentence
                    .windows(length)
                    .filter(|ngram| ngram.iter().all(|&id| is_word[id as usize]));
                ngrams.for_each(|ngram| *tally.entry(key(ngram)).or_default() += 1);
            })?;
            let least =
                if length == 1 { self.config.min_count } else { self.config.ngram_min_count };
            let name = |key: &Key| {
                Vec::from_iter(key[..length].iter().map(|&id| &*words[id as usize])).join(" ")
            };
            let is_new =
                |(key, count): &(Key, u64)| *count >= least && old.vocab.id(&name(key)).is_none();
            let mut features: Vec<_> = tally.into_iter().filter(is_new).collect();
            features.sort_unstable_by_key(|&(key, count)| (Reverse(count), key));
            let places: HashMap<Key, usize> =
                features.iter().map(|feature| feature.0).zip(0..).collect();
            let (means, seen) = self
                .mean_contexts(features.len(), length, |ngram| places.get(&key(ngram)).copied())?;
            let induced = means.dot(&self.transform);
            for (at, (key, count)) in features.iter().enumerate().filter(|(at, _)| seen[*at] > 0) {
                vocab.add(&name(key));
                values.extend(induced.row(at));
                counts.iter_mut().for_each(|counts| counts.push(*count));
            }
        }
        let vectors = WordVectors {
            counts,
            tokeniser: old.tokeniser,
            ..WordVectors::new(vocab, old.dimensions, Floats::Owned(values))
        };
        Ok(vectors.extended(Extension::Ngrams { longest: self.config.ngrams }, Vec::new()))
    }

    fn each_sentence(&self, mut visit: impl FnMut(&[u32])) -> Result<(), Error> {
        let mut chunks = self.corpus.chunks_holding(u64::MAX).iter();
        chunks.try_for_each(|&chunk| self.corpus.read(chunk, |sentence, _| visit(sentence)))
    }

    /// For each feature, the mean over its contexts of their mean vectors, and how many it had.
    fn mean_contexts(
        &self,
        features: usize,
        length: usize,
        feature: impl Fn(&[u32]) -> Option<usize>,
    ) -> Result<(Matrix, Vec<u64>), Error> {
        let dimensions = self.vectors.dimensions;
        let window = self.config.window;
        let mut means = Matrix::zeros((features, dimensions));
        let mut counts = vec![0; features];
        let sums = flat_mut(&mut means);
        let mut context = vec![0.0; dimensions];
        let values = &*self.vectors.values;
        self.each_sentence(|sentence| {
            let rows = |places: Range<usize>| {
                sentence[places].iter().filter_map(|&id| self.rows[id as usize])
            };
            for (start, ngram) in sentence.windows(length).enumerate() {
                let Some(feature) = feature(ngram) else { continue };
                let after = start + length..sentence.len().min(start + length + window);
                vectorised(
                    #[inline(always)]
                    || {
                        let mut size = 0.0_f32;
                        context.fill(0.0);
                        for row in rows(start.saturating_sub(window)..start).chain(rows(after)) {
                            add(&mut context, &values[row * dimensions..]);
                            size += 1.0;
                        }
                        if size > 0.0 {
                            add_scaled(&mut sums[feature * dimensions..], size.recip(), &context);
                            counts[feature] += 1;
                        }
                    },
                );
            }
        })?;
        for (mut row, &count) in means.rows_mut().into_iter().zip(&counts) {
            row /= u64::max(count, 1) as f32;
        }
        Ok((means, counts))
    }
}
