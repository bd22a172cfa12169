//! Van de Cruys et al.'s model of subject, verb and object, on the transitive sets.

use compsem_categorial::{SvoComparison, SvoConfig};

use super::adjectives::similarity_sets;
use super::{Bench, Data, Scored};
use crate::Error;
use crate::claims::Evidence;
use crate::table::Measurement;
use crate::work::TOO_FEW_WORDS;

/// Each set's name in the catalogue, and in the table.
pub(crate) const SETS: [(&str, &str); 4] =
    [("gs2011", "GS2011"), ("gs2013", "GS2013"), ("anvan1", "ANVAN1"), ("anvan2", "ANVAN2")];
pub(crate) const COMPARISONS: [(&str, SvoComparison); 3] = [
    ("the two verbs alone", SvoComparison::Verbs),
    ("the sentence against the other verb", SvoComparison::First),
    ("the two sentences", SvoComparison::Both),
];

pub(crate) fn measure(
    Bench { study, runner }: Bench,
    sets: &[Data],
) -> Result<Vec<Vec<Scored>>, Error> {
    let corpus = &study.corpus()?.0;
    let seed = study.seed();
    let model =
        SvoConfig { seed, cancel: runner.cancel.clone(), ..SvoConfig::default() }.train(corpus)?;
    let mut rows = Vec::new();
    for ((_, name), data) in SETS.into_iter().zip(sets) {
        for (compared, comparison) in COMPARISONS {
            let score = model.score(&similarity_sets(data)?[0], comparison)?;
            let run = Measurement {
                coverage: Some([score.coverage.covered, score.coverage.total]),
                evidence: Evidence::of_items(score.by_pair()),
                ..Measurement::of_seed(seed)
            };
            let ours = score.correlation.map(|rho| run.scored(rho.value(), rho.interval()));
            let data = study.description()? + if ours.is_some() { "" } else { TOO_FEW_WORDS };
            rows.push(Scored {
                system: format!("{name}: {compared}"),
                data,
                tokens: corpus.tokens(),
                ours,
            });
        }
    }
    Ok(vec![rows])
}
