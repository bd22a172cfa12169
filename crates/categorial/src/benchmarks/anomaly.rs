//! Telling deviant adjective-noun phrases from acceptable ones (thesis §5.2.3).

use compsem_corpora::PhraseKind;
use compsem_eval_metrics::Welch;
use compsem_files::{Error as FileError, Lines};

use super::Coverage;
use super::ratings::{Layout, RatingsHeader};
use crate::arrays::{cosine, highest, stack};
use crate::{Composer, Error, Phrase};

pub(super) const LAYOUTS: [Layout; 3] =
    [&["phrase", "acceptability score"], &["phrase", "acceptability"], &["phrase", "score"]];
const NEIGHBOURS: usize = 10;

/// The most and the least acceptable phrases of a list.
#[derive(Debug, Clone, PartialEq)]
pub struct AnomalySet {
    /// The acceptable phrases, and then the deviant ones.
    pub(super) groups: [Vec<Phrase>; 2],
}

/// Welch's test of acceptable against deviant phrases, over those whose words have vectors. A
/// positive t is the expected direction.
#[derive(Debug, Clone, PartialEq)]
pub struct AnomalyScore {
    /// The test on each phrase's cosine with its noun.
    pub cosine: Option<Welch>,
    /// The test on each phrase's density: its mean cosine with its ten nearest nouns.
    pub density: Option<Welch>,
    /// How many of the phrases the lexicon covers.
    pub coverage: Coverage,
}

impl AnomalySet {
    /// Density looks at this many of the commonest nouns.
    pub const NOUNS: usize = 10_000;

    /// Keeps the highest and the lowest tenth, with all that tie with them, so that a list of
    /// zeros and ones is kept whole.
    pub(super) fn read(lines: Lines, header: RatingsHeader) -> Result<Self, Error> {
        let path = lines.path().to_owned();
        let mut rows =
            header.read(lines, |cells| match Vec::from_iter(cells[0].split_whitespace()) {
                words if words.len() == 2 => {
                    Ok(Phrase::of_words(PhraseKind::AdjectiveNoun, &words))
                }
                _ => Err("expected an adjective and a noun"),
            })?;
        rows.sort_by(|a, b| a.1.total_cmp(&b.1));
        let tenth = rows.len().div_ceil(10);
        if tenth == 0 || rows[tenth - 1].1 == rows[rows.len() - tenth].1 {
            let problem = "its highest and lowest tenths have the same score";
            return Err(FileError::file(&path, problem).into());
        }
        let ranges = [rows[rows.len() - tenth].1..=f64::MAX, f64::MIN..=rows[tenth - 1].1];
        let groups = ranges.map(|range| {
            rows.iter().filter(|row| range.contains(&row.1)).map(|row| row.0.clone()).collect()
        });
        Ok(Self { groups })
    }

    /// Scores a model by cosine and by density.
    pub fn score(&self, composer: Composer) -> Result<AnomalyScore, Error> {
        let lexicon = composer.lexicon;
        let mut coverage = Coverage::default();
        let mut cosines = [Vec::new(), Vec::new()];
        let mut densities = [Vec::new(), Vec::new()];
        for (group, phrases) in self.groups.iter().enumerate() {
            for batch in phrases.chunks(256) {
                let mut vectors = Vec::new();
                for phrase in batch {
                    let composed = composer.compose(phrase)?;
                    coverage.add_item([&composed]);
                    if composed.unknown.is_empty() {
                        let noun = lexicon.vector_or_zeros(&phrase.arguments[0].word);
                        lexicon.require_noun_space(composed.vector.len())?;
                        cosines[group].push(cosine(composed.vector.view(), noun.view()));
                        vectors.push(composed.vector);
                    }
                }
                let vectors = stack(vectors, lexicon.vectors.dimensions());
                for row in lexicon.noun_cosines(vectors, Self::NOUNS)?.rows() {
                    let nearest = highest(row, NEIGHBOURS);
                    let sum: f32 = nearest.iter().map(|&at| row[at]).sum();
                    densities[group].push(f64::from(sum) / nearest.len().max(1) as f64);
                }
            }
        }
        let [cosine, density] = [cosines, densities].map(|[good, bad]| Welch::of(&good, &bad));
        Ok(AnomalyScore { cosine, density, coverage })
    }
}
