//! The similarity of nouns and of adjectives, on MEN's lemma form (thesis §5.1.3 and §5.2.1).

use compsem_corpora::PhraseKind;
use compsem_embeddings::SimilaritySet;
use compsem_files::{Lines, find_in_first_lines};
use compsem_tensor::Random;
use compsem_tensor::kernels::kmeans;
use ndarray::Axis;

use super::{Coverage, PhraseScore};
use crate::arrays::{Matrix, cosine};
use crate::{Composer, Error, Lexicon, Model, Phrase};

/// `matsim` groups this many of the commonest nouns into clusters. The thesis gives neither number.
const CLUSTERED_NOUNS: usize = 5000;
const CLUSTERS: usize = 50;

/// The pairs of two nouns, and those of two adjectives.
#[derive(Debug, Clone, PartialEq)]
pub struct WordPairs {
    pub(super) nouns: Vec<([Phrase; 2], f64)>,
    /// Each adjective is held as a functor whose argument is the empty word.
    pub(super) adjectives: Vec<([Phrase; 2], f64)>,
}

impl WordPairs {
    /// Whether one of the first lines has a tagged word such as `sun-n`.
    pub(super) fn are_next(lines: &mut Lines) -> bool {
        let is_tagged = |line: &str| {
            let mut cells = line.split([' ', '\t', ',', ';', '|', '"']);
            cells.any(|cell| cell.ends_with("-n") || cell.ends_with("-j"))
        };
        find_in_first_lines(lines, |_, line| is_tagged(&line.to_lowercase()).then_some(()))
            .is_some()
    }

    pub(super) fn read(lines: Lines) -> Result<Self, Error> {
        let set = SimilaritySet::from_lines(lines)?;
        let tagged = |tag, phrase: fn(&str) -> Phrase| {
            let pairs = set.pairs().iter().filter_map(|(words, rating)| {
                let [first, second] =
                    words.each_ref().map(|word| word.to_lowercase().strip_suffix(tag).map(phrase));
                Some(([first?, second?], *rating))
            });
            pairs.collect()
        };
        let adjectives =
            tagged("-j", |word| Phrase::of_words(PhraseKind::AdjectiveNoun, &[word, ""]));
        Ok(Self { nouns: tagged("-n", Phrase::word), adjectives })
    }

    /// Scores the pairs of nouns by the cosine of their vectors.
    pub fn nouns(&self, lexicon: &Lexicon) -> PhraseScore {
        score(&self.nouns, lexicon, Model::Verb, |words| vecsim(lexicon, words))
    }

    /// Scores the pairs of adjectives by the cosine of their vectors.
    pub fn adjectives(&self, lexicon: &Lexicon) -> PhraseScore {
        score(&self.adjectives, lexicon, Model::Verb, |words| vecsim(lexicon, words))
    }

    /// Scores the pairs of adjectives by their matrices. Both are applied to the centroids of
    /// clusters of common nouns, and the similarity is the median cosine of the results.
    pub fn matsim(&self, lexicon: &Lexicon, seed: u64) -> PhraseScore {
        let rows = &lexicon.noun_rows().0;
        let nouns =
            lexicon.vectors.matrix().select(Axis(0), &rows[..rows.len().min(CLUSTERED_NOUNS)]);
        let centroids = kmeans(nouns.view(), CLUSTERS, &mut Random::new(seed));
        score(&self.adjectives, lexicon, Model::Plf, |words| matsim(lexicon, words, &centroids))
    }
}

fn vecsim(lexicon: &Lexicon, [first, second]: [&str; 2]) -> f64 {
    cosine(lexicon.vector_or_zeros(first).view(), lexicon.vector_or_zeros(second).view())
}

fn matsim(lexicon: &Lexicon, words: [&str; 2], centroids: &Matrix) -> f64 {
    let cosines = centroids.rows().into_iter().map(|noun| {
        let [first, second] =
            words.map(|word| lexicon.apply(PhraseKind::AdjectiveNoun, word, noun));
        cosine(first.view(), second.view())
    });
    let mut cosines: Vec<f64> = cosines.collect();
    cosines.sort_by(f64::total_cmp);
    match cosines.len() {
        0 => 0.0,
        count => cosines[(count - 1) / 2].midpoint(cosines[count / 2]),
    }
}

/// Scores only the pairs whose words have vectors, as is usual for single words.
fn score(
    pairs: &[([Phrase; 2], f64)],
    lexicon: &Lexicon,
    model: Model,
    similarity: impl Fn([&str; 2]) -> f64,
) -> PhraseScore {
    let composer = Composer::new(lexicon, model);
    let mut cosines = Vec::new();
    let mut ratings = Vec::new();
    let mut coverage = Coverage::default();
    for (pair, rating) in pairs {
        let mut both = pair.each_ref().map(|phrase| composer.compose(phrase).unwrap_or_default());
        both.iter_mut().for_each(|composed| composed.unknown.retain(|word| !word.is_empty()));
        coverage.add_item(&both);
        if both.iter().all(|composed| composed.unknown.is_empty()) {
            cosines.push(similarity(pair.each_ref().map(|phrase| phrase.word.as_str())));
            ratings.push(vec![*rating]);
        }
    }
    PhraseScore::new(cosines, &ratings, coverage)
}
