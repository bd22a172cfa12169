//! Van de Cruys, Poibeau and Korhonen's (2013) model of subject, verb and object. Nouns are mixtures
//! of latent factors, and a verb is a matrix of how its subjects' factors go with its objects'.

mod file;
mod train;

use compsem_corpora::{PhraseKind, Vocab};
pub use train::SvoConfig;

use crate::arrays::{Matrix, Vector, cosine, outer};
use crate::spelling::spellings;
use crate::{Coverage, Error, Phrase, PhraseScore, PhraseSimilarity, require};

/// The nouns' factors, and the core tensor.
#[derive(Debug, Clone, PartialEq)]
pub struct SvoModel {
    nouns: Vocab,
    /// `[nouns, factors]`.
    factors: Matrix,
    verbs: Vocab,
    /// `[verbs, factors × factors]`, by the subject's factor and then the object's.
    core: Matrix,
}

/// Which of two sentences' verbs are composed with their nouns before they are compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SvoComparison {
    /// Neither: the baseline.
    Verbs,
    /// The first, against the second's verb alone.
    First,
    /// Both.
    Both,
}

/// The top nouns of a subject's factor and of an object's.
type Leaders<'a> = [Vec<&'a str>; 2];

impl SvoModel {
    /// The number of nouns, of verbs and of factors.
    pub fn sizes(&self) -> [usize; 3] {
        [self.nouns.len(), self.verbs.len(), self.factors.ncols()]
    }

    /// The rows of a sentence's subject, verb and object.
    fn rows(&self, [subject, verb, object]: [&str; 3]) -> Result<[usize; 3], Error> {
        let noun = |lemma| row(&self.nouns, "noun", lemma);
        Ok([noun(subject)?, row(&self.verbs, "verb", verb)?, noun(object)?])
    }

    /// Z = G_v ⊙ (w_s ⊗ w_o), flattened, from the lemmas of a subject, a verb and an object.
    pub fn compose(&self, sentence: [&str; 3]) -> Result<Vector, Error> {
        self.compose_rows(self.rows(sentence)?)
    }

    fn compose_rows(&self, [subject, verb, object]: [usize; 3]) -> Result<Vector, Error> {
        let nouns = outer(self.factors.row(subject), self.factors.row(object));
        let composed = nouns * self.core.row(verb);
        require(composed.iter().all(|value| value.is_finite()), "the sentence's matrix overflows")?;
        Ok(composed)
    }

    /// The other verbs whose matrices are nearest to the sentence's, with their cosines.
    pub fn nearest_verbs(
        &self,
        sentence: [&str; 3],
        count: usize,
    ) -> Result<Vec<(&str, f64)>, Error> {
        let composed = self.compose(sentence)?;
        let cosines = self.core.rows().into_iter().map(|verb| cosine(verb, composed.view()));
        let own = self.verbs.word_at(self.rows(sentence)?[1]);
        Ok(highest(self.verbs.words().zip(cosines).filter(|(verb, _)| *verb != own), count))
    }

    /// The sentence's heaviest pairs of a subject's factor and an object's. Each has its share of
    /// the whole, and the `nouns` that lead the two factors.
    pub fn explain(
        &self,
        sentence: [&str; 3],
        pairs: usize,
        nouns: usize,
    ) -> Result<Vec<(Leaders<'_>, f64)>, Error> {
        let (composed, size) = (self.compose(sentence)?, self.factors.ncols());
        let leaders = |factor: usize| {
            let weights = self.factors.column(factor).into_iter().map(|&weight| f64::from(weight));
            highest(self.nouns.words().zip(weights), nouns).into_iter().map(|noun| noun.0).collect()
        };
        let total =
            composed.iter().copied().map(f64::from).sum::<f64>().max(f32::MIN_POSITIVE.into());
        let shares = composed.iter().map(|&value| f64::from(value) / total).enumerate();
        let describe = |(at, share): (usize, f64)| ([at / size, at % size].map(leaders), share);
        Ok(highest(shares, pairs).into_iter().map(describe).collect())
    }

    /// On a set of transitive sentences, without their adjectives. A pair with an unknown word has
    /// a cosine of zero.
    pub fn score(
        &self,
        set: &PhraseSimilarity,
        comparison: SvoComparison,
    ) -> Result<PhraseScore, Error> {
        require(
            set.kind() == PhraseKind::SubjectVerbObject,
            "this model needs transitive sentences",
        )?;
        let rows = |sentence: &Phrase| {
            let [subject, object] =
                [0, 1].map(|at| *sentence.arguments[at].words().last().expect("it has a noun"));
            self.rows([subject, &sentence.word, object]).ok()
        };
        let meaning = |rows: [usize; 3], is_composed: bool| {
            if is_composed {
                self.compose_rows(rows)
            } else {
                Ok(self.core.row(rows[1]).to_owned())
            }
        };
        let compare = |[first, second]: &[Phrase; 2]| {
            let Some((first, second)) = rows(first).zip(rows(second)) else { return Ok(None) };
            let first = meaning(first, comparison != SvoComparison::Verbs)?;
            let second = meaning(second, comparison == SvoComparison::Both)?;
            Ok(Some(cosine(first.view(), second.view())))
        };
        let cosines = set.pairs.iter().map(compare).collect::<Result<Vec<_>, Error>>()?;
        let (covered, total) = (cosines.iter().flatten().count(), cosines.len());
        let cosines = cosines.into_iter().map(Option::unwrap_or_default).collect();
        Ok(PhraseScore::new(
            cosines,
            &set.ratings,
            Coverage { covered, total, ..Coverage::default() },
        ))
    }
}

fn row(lemmas: &Vocab, class: &str, lemma: &str) -> Result<usize, Error> {
    let unknown = || Error::Setting(format!("the model has no {class} with the lemma `{lemma}`"));
    let id = spellings(lemma).iter().find_map(|spelling| lemmas.id(spelling));
    Ok(id.ok_or_else(unknown)?.index())
}

fn highest<T>(items: impl Iterator<Item = (T, f64)>, count: usize) -> Vec<(T, f64)> {
    let mut items: Vec<_> = items.collect();
    items.sort_by(|a, b| b.1.total_cmp(&a.1));
    items.truncate(count);
    items
}
