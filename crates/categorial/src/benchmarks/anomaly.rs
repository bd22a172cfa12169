//! Telling deviant adjective-noun phrases from acceptable ones (thesis §5.2.3).

use compsem_corpora::PhraseKind;
use compsem_eval_metrics::{Controlled, Observation, Welch};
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

/// Tests of acceptable against deviant phrases, over those whose words have vectors. A positive t
/// is the expected direction.
#[derive(Debug, Clone, PartialEq)]
pub struct AnomalyScore {
    /// The tests on each phrase's cosine with its noun.
    pub cosine: AnomalyTests,
    /// The tests on each phrase's density: its mean cosine with its ten nearest nouns.
    pub density: AnomalyTests,
    /// How many of the phrases the lexicon covers.
    pub coverage: Coverage,
}

/// Two tests of one measure. Each is `None` if the phrases give it nothing to go on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AnomalyTests {
    /// Welch's test, as in the thesis. It also responds to which words each group happens to have.
    pub welch: Option<Welch>,
    /// The test with an effect for each adjective and each noun, so that only their pairing counts.
    pub controlled: Option<Controlled>,
}

impl AnomalyTests {
    fn of(phrases: &[Observation<&str>]) -> Self {
        let [acceptable, deviant] = [true, false].map(|is_first| {
            let group = phrases.iter().filter(|phrase| phrase.is_first == is_first);
            group.map(|phrase| phrase.value).collect::<Vec<_>>()
        });
        Self { welch: Welch::of(&acceptable, &deviant), controlled: Controlled::of(phrases) }
    }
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
        let mut cosines = Vec::new();
        let mut densities = Vec::new();
        for (phrases, is_first) in self.groups.iter().zip([true, false]) {
            for batch in phrases.chunks(256) {
                let mut vectors = Vec::new();
                for phrase in batch {
                    let composed = composer.compose(phrase)?;
                    coverage.add_item([&composed]);
                    if composed.unknown.is_empty() {
                        let levels = [phrase.word.as_str(), phrase.arguments[0].word.as_str()];
                        let noun = lexicon.vector_or_zeros(levels[1]);
                        lexicon.require_noun_space(composed.vector.len())?;
                        let value = cosine(composed.vector.view(), noun.view());
                        cosines.push(Observation { value, is_first, levels });
                        vectors.push(composed.vector);
                    }
                }
                let vectors = stack(vectors, lexicon.vectors.dimensions());
                for row in lexicon.noun_cosines(vectors, Self::NOUNS)?.rows() {
                    let nearest = highest(row, NEIGHBOURS);
                    let sum: f32 = nearest.iter().map(|&at| row[at]).sum();
                    let value = f64::from(sum) / nearest.len().max(1) as f64;
                    densities.push(Observation { value, ..cosines[densities.len()] });
                }
            }
        }
        let cosine = AnomalyTests::of(&cosines);
        Ok(AnomalyScore { cosine, density: AnomalyTests::of(&densities), coverage })
    }
}
