//! Telling deviant adjective-noun phrases from acceptable ones (thesis §5.2.3).

use compsem_corpora::PhraseKind;
use compsem_eval_metrics::Welch;
use compsem_files::{Error as FileError, Lines};

use super::Coverage;
use super::ratings::{Layout, Rated, RatingsHeader};
use crate::arrays::{cosine, highest, stack};
use crate::{Composer, Error, Phrase};

pub(super) const LAYOUTS: [Layout; 3] =
    [&["phrase", "acceptability score"], &["phrase", "acceptability"], &["phrase", "score"]];
const NEIGHBOURS: usize = 10;

/// The most and the least acceptable phrases of a list.
#[derive(Debug, Clone, PartialEq)]
pub struct AnomalySet {
    /// Acceptable, then deviant.
    pub(super) groups: [Vec<Phrase>; 2],
}

/// Welch's test of acceptable against deviant phrases, over those whose words have vectors. A
/// positive t is the expected direction.
#[derive(Debug, Clone, PartialEq)]
pub struct AnomalyScore {
    /// Of a phrase's cosine with its noun.
    pub cosine: Option<Welch>,
    /// Of its mean cosine with its ten nearest nouns.
    pub density: Option<Welch>,
    /// Items are phrases.
    pub coverage: Coverage,
}

impl AnomalySet {
    /// Density looks at this many of the commonest nouns.
    pub const NOUNS: usize = 10_000;

    /// Keeps the highest and the lowest tenth, with all that tie with them, so that a list of
    /// zeros and ones is kept whole.
    pub(super) fn read(lines: Lines, header: RatingsHeader) -> Result<Self, Error> {
        let path = lines.path().to_owned();
        let mut rows = Vec::new();
        for Rated { line, words: cells, rating: score } in header.read(lines)? {
            let words: Vec<&str> = cells[0].split_whitespace().collect();
            if words.len() != 2 {
                return Err(FileError::line(&path, line, "expected an adjective and a noun").into());
            }
            rows.push((score, Phrase::of_words(PhraseKind::AdjectiveNoun, &words)));
        }
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let tenth = rows.len().div_ceil(10);
        if tenth == 0 || rows[tenth - 1].0 == rows[rows.len() - tenth].0 {
            return Err(FileError::file(
                &path,
                "its highest and lowest tenths have the same score",
            )
            .into());
        }
        let ranges = [rows[rows.len() - tenth].0..=f64::MAX, f64::MIN..=rows[tenth - 1].0];
        let groups = ranges.map(|range| {
            rows.iter().filter(|row| range.contains(&row.0)).map(|row| row.1.clone()).collect()
        });
        Ok(Self { groups })
    }

    /// Both measures.
    pub fn score(&self, composer: Composer) -> Result<AnomalyScore, Error> {
        let (lexicon, mut coverage) = (composer.lexicon, Coverage::default());
        let (mut cosines, mut densities) = (<[Vec<f64>; 2]>::default(), <[Vec<f64>; 2]>::default());
        for (group, phrases) in self.groups.iter().enumerate() {
            for batch in phrases.chunks(256) {
                let (mut vectors, mut nouns) = (Vec::new(), Vec::new());
                for phrase in batch {
                    let composed = composer.compose(phrase)?;
                    coverage.add_item([&composed]);
                    if composed.unknown.is_empty() {
                        vectors.push(composed.vector);
                        nouns.push(lexicon.vector(&phrase.arguments[0].word));
                    }
                }
                let Some(width) = vectors.first().map(|vector| vector.len()) else { continue };
                let vectors = stack(vectors, width);
                for row in lexicon.noun_cosines(vectors.clone(), Self::NOUNS)?.rows() {
                    let nearest = highest(row, NEIGHBOURS);
                    let sum: f32 = nearest.iter().map(|&at| row[at]).sum();
                    densities[group].push(f64::from(sum) / nearest.len().max(1) as f64);
                }
                let pairs = vectors.rows().into_iter().zip(&nouns);
                cosines[group].extend(pairs.map(|(phrase, noun)| cosine(phrase, noun.view())));
            }
        }
        let [cosine, density] = [cosines, densities].map(|[good, bad]| Welch::of(&good, &bad));
        Ok(AnomalyScore { cosine, density, coverage })
    }
}
