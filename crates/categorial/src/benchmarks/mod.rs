//! The sets that composition is scored on.

mod anomaly;
mod ratings;
mod relpron;
mod similarity;
mod word_pairs;

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

pub use anomaly::{AnomalyScore, AnomalySet, AnomalyTests};
use compsem_corpora::{PhraseKind, Vocab};
use compsem_files::{Error as FileError, Lines};
use ratings::RatingsHeader;
pub use relpron::{Relpron, RelpronScore, TermScore};
use serde::Serialize;
pub use similarity::{PhraseScore, PhraseSimilarity};
pub use word_pairs::WordPairs;

use crate::{Composed, Composer, Error, Form, Model, Phrase};

/// A data set that composition is scored on.
#[derive(Debug, Clone)]
pub enum Benchmark {
    /// Terms with their properties.
    Relpron(Relpron),
    /// Rated pairs of phrases: one set for each construction that the file has.
    Similarity(Vec<PhraseSimilarity>),
    /// Adjective-noun phrases with their acceptability.
    Anomaly(AnomalySet),
    /// Rated pairs of nouns and of adjectives.
    Words(WordPairs),
}

impl Benchmark {
    /// Reads a set, whose kind is told from the file's first lines.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut lines = Lines::open(path)?;
        if let Some(header) = RatingsHeader::find(&mut lines, &similarity::LAYOUTS) {
            return Ok(Self::Similarity(PhraseSimilarity::read(lines, header)?));
        }
        if let Some(header) = RatingsHeader::find(&mut lines, &anomaly::LAYOUTS) {
            return Ok(Self::Anomaly(AnomalySet::read(lines, header)?));
        }
        if Relpron::is_next(&mut lines) {
            return Ok(Self::Relpron(Relpron::read(lines)?));
        }
        if WordPairs::are_next(&mut lines) {
            return Ok(Self::Words(WordPairs::read(lines)?));
        }
        // Looking ahead hides a first line that is not text, and moving to it does not.
        lines.advance()?;
        let problem = "expected RELPRON, MEN's lemma form, or the header of Mitchell and Lapata's, \
                       Grefenstette and Sadrzadeh's or an ANVAN set, or `phrase,acceptability score`";
        Err(FileError::file(path, problem).into())
    }

    /// Whether a model can be scored on the set.
    pub fn suits(&self, model: Model) -> bool {
        let is_in_noun_space = model != Model::TensorProduct || matches!(self, Self::Similarity(_));
        is_in_noun_space
            && self.phrases().iter().flat_map(|phrase| phrase.kind).all(|kind| model.composes(kind))
    }

    /// Whether a model's score on the set can depend on functors of a form, and so can tune them.
    pub fn can_tune(&self, form: Form, model: Model) -> bool {
        self.suits(model) && (!matches!(self, Self::Words(_)) || form == Form::Matrix)
    }

    /// Every word of the set.
    pub fn words(&self) -> Vocab {
        self.phrases().into_iter().flat_map(Phrase::words).collect()
    }

    /// The words that take arguments in the set, and its two-word phrases.
    pub fn functor_words(&self) -> Vocab {
        let mut names = Vocab::default();
        let mut phrases = self.phrases();
        while let Some(phrase) = phrases.pop() {
            if let Some(kind) = phrase.kind {
                names.add(&phrase.word);
                if kind.words() == 2 {
                    names.add(&phrase.words().join(" "));
                }
            }
            phrases.extend(&phrase.arguments);
        }
        names
    }

    /// One figure to tune by: MAP, the mean correlation, or the mean of the two controlled t statistics.
    pub fn value(&self, composer: Composer) -> Result<Option<f64>, Error> {
        let values: Vec<f64> = match self {
            Self::Relpron(set) => vec![set.score(composer)?.map().value()],
            Self::Similarity(sets) => {
                let scores =
                    sets.iter().map(|set| set.score(composer)).collect::<Result<Vec<_>, _>>()?;
                scores.iter().flat_map(|score| score.correlation).map(|rho| rho.value()).collect()
            }
            Self::Anomaly(set) => {
                let AnomalyScore { cosine, density, .. } = set.score(composer)?;
                [cosine, density].iter().filter_map(|tests| Some(tests.controlled?.t)).collect()
            }
            Self::Words(set) => {
                return Ok(set.matsim(composer.lexicon, 1).correlation.map(|rho| rho.value()));
            }
        };
        Ok(compsem_eval_metrics::Mean::of(&values).map(|mean| mean.value()))
    }

    fn phrases(&self) -> Vec<&Phrase> {
        match self {
            Self::Relpron(set) => set.properties.iter().map(|(_, property)| property).collect(),
            Self::Similarity(sets) => sets.iter().flat_map(|set| &set.pairs).flatten().collect(),
            Self::Anomaly(set) => set.groups.iter().flatten().collect(),
            Self::Words(set) => {
                set.nouns.iter().chain(&set.adjectives).flat_map(|pair| &pair.0).collect()
            }
        }
    }
}

/// How much of a set the lexicon could serve. It displays as the functors' training sizes.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Coverage {
    /// How many items have a vector for every word.
    pub covered: usize,
    /// How many items the set has.
    pub total: usize,
    /// How many items backed off, because a functor was missing.
    pub backed_off: usize,
    /// Each functor that was asked for, as in [`Composed`].
    pub functors: BTreeSet<(Form, PhraseKind, String, Option<usize>)>,
}

impl Coverage {
    fn add_item<'a>(&mut self, parts: impl IntoIterator<Item = &'a Composed> + Clone) {
        let functors = || parts.clone().into_iter().flat_map(|part| &part.functors);
        self.total += 1;
        self.covered += usize::from(parts.clone().into_iter().all(|part| part.unknown.is_empty()));
        self.backed_off += usize::from(functors().any(|functor| functor.3.is_none()));
        self.functors.extend(functors().cloned());
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shared, own): (Vec<_>, Vec<_>) =
            self.functors.iter().partition(|functor| functor.2.is_empty());
        let describe = |(_, kind, _, examples): &(_, PhraseKind, _, Option<usize>)| {
            format!("{} {}", examples.unwrap_or(0), kind.name())
        };
        let mut parts: Vec<String> = shared.into_iter().map(describe).collect();
        let mut sizes: Vec<usize> = own.iter().map(|functor| functor.3.unwrap_or(0)).collect();
        sizes.sort_unstable();
        if let Some(median) = sizes.get(sizes.len() / 2) {
            parts.push(format!("median {median} over {} functors", sizes.len()));
        }
        formatter.write_str(&parts.join("; "))
    }
}
