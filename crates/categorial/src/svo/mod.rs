//! Van de Cruys, Poibeau and Korhonen's (2013) model of subject, verb and object. Nouns are mixtures
//! of latent factors, and a verb is a matrix of how its subjects' factors go with its objects'.

mod file;
mod train;

use compsem_corpora::{PhraseKind, Vocab};
use ndarray::Axis;
pub use train::SvoConfig;

use crate::arrays::{Matrix, Vector, cosine, highest, outer};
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
    /// Neither verb is composed. This is the baseline.
    Verbs,
    /// The first sentence is composed, and compared with the second's verb alone.
    First,
    /// Both sentences are composed.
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

    /// The matrix of a sentence, given as the lemmas of its subject, verb and object. It is the
    /// verb's matrix times the outer product of the nouns' factors, element by element, flattened.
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
        let rows = self.rows(sentence)?;
        let composed = self.compose_rows(rows)?;
        let cosines = self.core.map_axis(Axis(1), |verb| cosine(verb, composed.view()));
        let nearest = highest(cosines.view(), count.saturating_add(1));
        let others = nearest.into_iter().filter(|&verb| verb != rows[1]).take(count);
        Ok(others.map(|verb| (self.verbs.word_at(verb), cosines[verb])).collect())
    }

    /// The sentence's heaviest pairs of a subject's factor and an object's. Each has its share of
    /// the whole, and the `nouns` that lead the two factors.
    pub fn explain(
        &self,
        sentence: [&str; 3],
        pairs: usize,
        nouns: usize,
    ) -> Result<Vec<(Leaders<'_>, f64)>, Error> {
        let composed = self.compose(sentence)?.mapv(f64::from);
        let total = composed.iter().sum::<f64>().max(f32::MIN_POSITIVE.into());
        let leaders = |factor: usize| {
            let rows = highest(self.factors.column(factor), nouns);
            rows.into_iter().map(|row| self.nouns.word_at(row)).collect()
        };
        let size = self.factors.ncols();
        let describe = |at: usize| ([at / size, at % size].map(leaders), composed[at] / total);
        Ok(highest(composed.view(), pairs).into_iter().map(describe).collect())
    }

    /// Scores the model on a set of transitive sentences, without their adjectives. A pair with an
    /// unknown word has a cosine of zero.
    pub fn score(
        &self,
        set: &PhraseSimilarity,
        comparison: SvoComparison,
    ) -> Result<PhraseScore, Error> {
        let is_transitive = set.kind() == PhraseKind::SubjectVerbObject;
        require(is_transitive, "this model needs transitive sentences")?;
        let rows = |sentence: &Phrase| {
            let [subject, object] =
                [0, 1].map(|at| *sentence.arguments[at].words().last().expect("it has a noun"));
            self.rows([subject, &sentence.word, object]).ok()
        };
        let meaning = |rows: [usize; 3], is_composed: bool| {
            let verb = self.core.row(rows[1]);
            if is_composed { self.compose_rows(rows) } else { Ok(verb.to_owned()) }
        };
        let compare = |[first, second]: &[Phrase; 2]| {
            let Some((first, second)) = rows(first).zip(rows(second)) else { return Ok(None) };
            let first = meaning(first, comparison != SvoComparison::Verbs)?;
            let second = meaning(second, comparison == SvoComparison::Both)?;
            Ok(Some(cosine(first.view(), second.view())))
        };
        let cosines = set.pairs.iter().map(compare).collect::<Result<Vec<_>, Error>>()?;
        let covered = cosines.iter().flatten().count();
        let coverage = Coverage { covered, total: cosines.len(), ..Coverage::default() };
        let cosines = cosines.into_iter().map(Option::unwrap_or_default).collect();
        Ok(PhraseScore::new(cosines, &set.ratings, coverage))
    }
}

fn row(lemmas: &Vocab, class: &str, lemma: &str) -> Result<usize, Error> {
    let unknown = || Error::Setting(format!("the model has no {class} with the lemma `{lemma}`"));
    let id = spellings(lemma).iter().find_map(|spelling| lemmas.id(spelling));
    Ok(id.ok_or_else(unknown)?.index())
}
