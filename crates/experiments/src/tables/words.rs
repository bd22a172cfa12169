//! Word vectors on similarity sets, and the tutorial's table of analogy methods on BATS.

use std::path::PathBuf;

use compsem_datasets::file_sha256;
use compsem_embeddings::{Method, Model};

use super::Plan;
use super::sources::{Found, NotFound, Sources, or_advice};
use crate::Error;
use crate::claims::{Claim, Comparison, Paper};
use crate::table::{Metric, OrAdvice, Placing, Row, SET_FIRST, Table, halves};
use crate::work::vectors::{ScoreJob, Test};

pub(super) const SIMILARITY: &str = "word-similarity";
pub(super) const BATS: &str = "bats";

const MODELS: [(Model, &str); 6] = [
    (Model::SkipGram, "Skip-gram"),
    (Model::Count, "PPMI with SVD"),
    (Model::Cbow, "CBOW"),
    (Model::FastText, "fastText"),
    (Model::Glove, "GloVe"),
    (Model::Lsa, "LSA"),
];
const SETS: [(&str, &str); 4] = [
    ("men", "MEN"),
    ("simlex-999", "SimLex-999"),
    ("wordsim-353", "WordSim-353"),
    ("rare-words", "Rare Words"),
];

const CATEGORIES: [&str; 4] = ["encyclopedic", "lexicographic", "inflectional", "derivational"];
/// Published percentages for skip-gram and for GloVe, in the order of the categories.
const METHODS: [(Method, Option<[[f64; 4]; 2]>); 5] = [
    (Method::CosAdd, Some([[26.5, 9.1, 61.0, 11.2], [31.5, 10.9, 59.9, 10.2]])),
    (Method::CosMul, None),
    (Method::CosAvg, Some([[34.6, 9.6, 69.8, 15.2], [44.8, 13.0, 68.8, 11.2]])),
    (Method::LrCos, Some([[43.6, 15.4, 87.2, 45.6], [40.6, 16.8, 74.6, 17.0]])),
    (Method::LrCosF, Some([[42.6, 14.4, 87.4, 44.2], [40.8, 17.6, 75.0, 17.1]])),
];

/// The names of skip-gram's rows for one method, in all four categories.
macro_rules! every_category {
    ($method:literal) => {
        &[
            concat!("Skip-gram, encyclopedic: ", $method),
            concat!("Skip-gram, lexicographic: ", $method),
            concat!("Skip-gram, inflectional: ", $method),
            concat!("Skip-gram, derivational: ", $method),
        ]
    };
}

pub(super) const CLAIMS: &[Claim] = &[
    Claim {
        id: "lrcos-beats-3cosadd",
        paper: Paper::Tutorial,
        place: "Analogies",
        statement: "On analogies, LRCos beats the vector offset, 3CosAdd",
        tables: &[BATS],
        comparisons: &[Comparison::beats(every_category!("LRCos"), every_category!("3CosAdd"))],
    },
    Claim {
        id: "3cosavg-beats-3cosadd",
        paper: Paper::Tutorial,
        place: "Analogies",
        statement: "An offset averaged over many pairs, 3CosAvg, beats that of one pair",
        tables: &[BATS],
        comparisons: &[Comparison::beats(every_category!("3CosAvg"), every_category!("3CosAdd"))],
    },
    Claim {
        id: "offsets-suit-some-relations",
        paper: Paper::Tutorial,
        place: "Analogies",
        statement: "The offset works better for inflections than for lexical relations",
        tables: &[BATS],
        comparisons: &[Comparison::beats_on_other_items(
            &["Skip-gram, inflectional: 3CosAdd"],
            &["Skip-gram, lexicographic: 3CosAdd"],
        )],
    },
    Claim {
        id: "characters-keep-up-on-morphology",
        paper: Paper::Tutorial,
        place: "Subwords",
        statement: "Words built from characters are level with skip-gram on morphology",
        tables: &[BATS],
        comparisons: &[Comparison::keeps_up_with(
            &["Character CNN, inflectional: 3CosAdd", "Character CNN, derivational: 3CosAdd"],
            &["Skip-gram, inflectional: 3CosAdd", "Skip-gram, derivational: 3CosAdd"],
            0.02,
        )],
    },
];

pub(super) fn similarity(sources: &Sources) -> Result<Plan, Error> {
    let mut rows = Vec::new();
    for (set, title) in SETS {
        let set = or_advice(sources.path(set))?;
        for (model, name) in MODELS {
            let job = or_advice(job(sources, SIMILARITY, model, &set, Test::Similarity))?;
            rows.push(Row::new(&format!("{title}: {name}"), None, job));
        }
    }
    let note = "Spearman's correlation of cosines with the ratings, over the pairs whose words have vectors. The time \
                is that of training the 100D vectors.";
    let table = Table::new(SIMILARITY, "Word similarity", Metric::Spearman, note, rows);
    Ok(Box::new(Table { place: SET_FIRST, ..table }))
}

pub(super) fn bats(sources: &Sources) -> Result<Plan, Error> {
    let models = [
        (Model::SkipGram, "Skip-gram", &METHODS[..]),
        (Model::Glove, "GloVe", &METHODS[..]),
        (Model::CharacterCnn, "Character CNN", &METHODS[..1]),
    ];
    let set = or_advice(sources.path("bats"))?;
    let sha256 = set.as_deref().map_or(Ok(String::new()), file_sha256)?;
    let mut rows = Vec::new();
    for (side, (model, name, methods)) in models.into_iter().enumerate() {
        for (column, category) in CATEGORIES.into_iter().enumerate() {
            for &(method, published) in methods {
                let published = published.and_then(|all| Some(all.get(side)?[column] / 100.0));
                let test = Test::Analogy { method, category, sha256: sha256.clone() };
                let job = or_advice(job(sources, BATS, model, &set, test))?;
                rows.push(Row::new(&format!("{name}, {category}: {method}"), published, job));
            }
        }
    }
    let note = "Mean accuracy over a category's ten relations, on the questions whose words have vectors. The published \
                figures are Drozd et al.'s (2016), as the tutorial gives them; their vectors come from another corpus, \
                so only the order of the methods is comparable.";
    let place: Placing = |row| {
        let [vectors, method] = halves(&row.system, ": ");
        let [model, category] = halves(&vectors, ", ");
        [format!("{model}, {method}"), category]
    };
    let table = Table::new(BATS, "Analogy methods on BATS", Metric::Accuracy, note, rows);
    Ok(Box::new(Table { place, ..table }))
}

/// The job that scores `model` on `set` for `table`, and a description of the corpus.
fn job(
    sources: &Sources,
    table: &str,
    model: Model,
    set: &OrAdvice<PathBuf>,
    test: Test,
) -> Found<(ScoreJob, String)> {
    let set = set.clone().map_err(NotFound::Missing)?;
    if model != Model::SkipGram && sources.settings.is_quick() {
        let advice =
            format!("Left out to save time: run with `--profile standard --only {table}`.");
        return Err(NotFound::Missing(advice));
    }
    let (vectors, corpus) = sources.vectors(model)?;
    Ok((ScoreJob { vectors, set, test }, corpus))
}
