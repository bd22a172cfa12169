//! Pairs of phrases with people's ratings: Mitchell and Lapata's sets, Grefenstette and
//! Sadrzadeh's, and the two of adjective-noun-verb-adjective-noun (ANVAN) sentences.

use std::collections::BTreeMap;

use compsem_corpora::PhraseKind::{self, *};
use compsem_eval_metrics::{Spearman, paired_permutation};
use compsem_files::{Error as FileError, Lines};
use rayon::prelude::*;

use super::Coverage;
use super::ratings::{Layout, RatingsHeader};
use crate::arrays::cosine;
use crate::{Composer, Error, Parameters, Phrase};

pub(super) const LAYOUTS: [Layout; 4] = [
    &["type", "s1lemma1", "s1lemma2", "s2lemma1", "s2lemma2", "rating"],
    &["verb", "landmark", "noun", "input"],
    &["verb", "landmark", "subject", "object", "input"],
    &["verb", "landmark", "adj_subj", "subj", "adj_obj", "obj", "annotator_score"],
];
const FOLDS: usize = 3;

/// Rated pairs of phrases of one construction.
#[derive(Debug, Clone, PartialEq)]
pub struct PhraseSimilarity {
    kind: PhraseKind,
    /// The pairs in alphabetical order. `ratings` has each pair's ratings in the same order.
    pub(crate) pairs: Vec<[Phrase; 2]>,
    pub(crate) ratings: Vec<Vec<f64>>,
}

/// How well a model's cosines agree with the ratings.
#[derive(Debug, Clone, PartialEq)]
pub struct PhraseScore {
    /// Spearman's ρ over the individual ratings, with an interval that counts pairs. It is `None`
    /// if the cosines or the ratings are all equal.
    pub correlation: Option<Spearman>,
    /// How many of the pairs the lexicon covers.
    pub coverage: Coverage,
    /// For each pair, its cosine and what its ratings add to the correlation.
    cosines: Vec<f64>,
    shares: Vec<f64>,
}

impl PhraseScore {
    /// The p-value of the difference from another model's correlation on the same set, where
    /// whole pairs are swapped.
    pub fn significance(&self, other: &Self, seed: u64) -> f64 {
        paired_permutation(self.shares.iter().copied().zip(other.shares.iter().copied()), seed)
    }

    /// Each pair's part in the correlation, scaled so that their mean is the correlation.
    pub fn by_pair(&self) -> impl Iterator<Item = f64> {
        self.shares.iter().map(|share| share * self.shares.len() as f64)
    }

    pub(crate) fn new(cosines: Vec<f64>, ratings: &[Vec<f64>], coverage: Coverage) -> Self {
        let pairs = rated(&cosines, ratings, |_| true);
        let mut shares = Spearman::shares(&pairs).unwrap_or_default().into_iter();
        let shares = ratings.iter().map(|own| shares.by_ref().take(own.len()).sum()).collect();
        let correlation = Spearman::of(&pairs).map(|rho| rho.counting(cosines.len()));
        Self { correlation, coverage, cosines, shares }
    }
}

/// Each rating of the wanted pairs, beside its pair's cosine.
fn rated(
    cosines: &[f64],
    ratings: &[Vec<f64>],
    is_wanted: impl Fn(usize) -> bool,
) -> Vec<(f64, f64)> {
    let of_pair = |pair: usize| ratings[pair].iter().map(move |&rating| (cosines[pair], rating));
    (0..cosines.len()).filter(|&pair| is_wanted(pair)).flat_map(of_pair).collect()
}

impl PhraseSimilarity {
    /// Reads one set for each construction that the file has.
    pub(super) fn read(lines: Lines, header: RatingsHeader) -> Result<Vec<Self>, Error> {
        let path = lines.path().to_owned();
        let layout = header.layout;
        let mut sets = BTreeMap::<PhraseKind, BTreeMap<[Phrase; 2], Vec<f64>>>::new();
        let problem = "the type must be adjectivenouns, compoundnouns or verbobjects";
        for (pair, rating) in header.read(lines, |words| pair(layout, words).ok_or(problem))? {
            let kind = pair[0].kind.expect("it has arguments");
            sets.entry(kind).or_default().entry(pair).or_default().push(rating);
        }
        if sets.is_empty() {
            return Err(FileError::file(&path, "it has no rows").into());
        }
        let set = |(kind, pairs): (_, BTreeMap<_, _>)| {
            let (pairs, ratings) = pairs.into_iter().unzip();
            Self { kind, pairs, ratings }
        };
        Ok(sets.into_iter().map(set).collect())
    }

    /// The construction of the set's phrases.
    pub fn kind(&self) -> PhraseKind {
        self.kind
    }

    /// Scores a model. Every pair counts, whether or not its words have vectors.
    pub fn score(&self, composer: Composer) -> Result<PhraseScore, Error> {
        let compare = |[first, second]: &[Phrase; 2]| {
            let mut both = [composer.compose(first)?, composer.compose(second)?];
            let [first, second] = both.each_mut().map(|part| std::mem::take(&mut part.vector));
            Ok((cosine(first.view(), second.view()), both))
        };
        let compared: Vec<_> = self.pairs.par_iter().map(compare).collect::<Result<_, Error>>()?;
        let mut coverage = Coverage::default();
        compared.iter().for_each(|(_, both)| coverage.add_item(both));
        Ok(PhraseScore::new(compared.iter().map(|pair| pair.0).collect(), &self.ratings, coverage))
    }

    /// Scores a model with its parameters tuned on held-out pairs. Also returns the parameters
    /// that were chosen for each fold.
    pub fn score_tuned(&self, composer: Composer) -> Result<(PhraseScore, Vec<Parameters>), Error> {
        let grid = Parameters::grid(composer.model);
        let candidates: Vec<_> = grid.iter().map(|&parameters| composer.with(parameters)).collect();
        let (score, chosen) = self.cross_validate(&candidates)?;
        Ok((score, chosen.into_iter().map(|at| grid[at]).collect()))
    }

    /// Deals the pairs into three folds, and scores each with the candidate that does best on the
    /// other two. Returns each fold's candidate too.
    ///
    /// # Panics
    /// If there is no candidate.
    pub fn cross_validate(
        &self,
        candidates: &[Composer],
    ) -> Result<(PhraseScore, Vec<usize>), Error> {
        let scores = candidates.iter().map(|&candidate| self.score(candidate));
        let scores = scores.collect::<Result<Vec<_>, _>>()?;
        let choose = |fold| {
            let value = |at: usize| {
                let others = rated(&scores[at].cosines, &self.ratings, |pair| pair % FOLDS != fold);
                Spearman::of(&others).map_or(-1.0, Spearman::value)
            };
            let values = (0..scores.len()).rev().map(|at| (value(at), at));
            values.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a candidate").1
        };
        let chosen: Vec<usize> = (0..FOLDS).map(choose).collect();
        // Candidates' cosines are on different scales, so each is replaced by its rank.
        let rank = |pair: usize| {
            let cosines = &scores[chosen[pair % FOLDS]].cosines;
            cosines.iter().map(|other| f64::from(cosines[pair].total_cmp(other) as i8)).sum()
        };
        let ranks = (0..self.pairs.len()).map(rank).collect();
        Ok((PhraseScore::new(ranks, &self.ratings, scores[chosen[0]].coverage.clone()), chosen))
    }
}

fn pair(layout: usize, words: &[&str]) -> Option<[Phrase; 2]> {
    if layout == 0 {
        let (kind, order) = match words[0].to_lowercase().as_str() {
            "adjectivenouns" => (AdjectiveNoun, [0, 1]),
            "compoundnouns" => (NounNoun, [0, 1]),
            // These rows put the noun first.
            "verbobjects" => (VerbObject, [1, 0]),
            _ => return None,
        };
        let phrase = |start: usize| Phrase::of_words(kind, &order.map(|at| words[start + at]));
        return Some([1, 3].map(phrase));
    }
    let arguments: Vec<Phrase> = match layout {
        3 => words[2..].chunks(2).map(|words| Phrase::of_words(AdjectiveNoun, words)).collect(),
        _ => words[2..].iter().map(|word| Phrase::word(word)).collect(),
    };
    let kind = if arguments.len() == 1 { SubjectVerb } else { SubjectVerbObject };
    Some([words[0], words[1]].map(|verb| Phrase::new(kind, verb, arguments.clone())))
}
