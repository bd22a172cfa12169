//! Word vectors on similarity sets, and the tutorial's table of analogy methods on BATS.

use std::path::PathBuf;

use compsem_datasets::file_sha256;
use compsem_embeddings::{Method, Model};

use super::Plan;
use super::sources::{Found, NotFound, Sources, or_advice};
use crate::Error;
use crate::table::{Metric, OrAdvice, Row, Table};
use crate::work::vectors::{ScoreJob, Test};

pub(super) const SIMILARITY: &str = "word-similarity";
pub(super) const BATS: &str = "bats";

/// The quick profile has only the first two models.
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

pub(super) fn similarity(sources: &Sources) -> Result<Plan, Error> {
    let models = if sources.settings.is_quick() { &MODELS[..2] } else { &MODELS };
    let mut rows = Vec::new();
    for (set, title) in SETS {
        let set = or_advice(sources.path(set))?;
        for &(model, name) in models {
            let job = or_advice(job(sources, model, &set, Test::Similarity))?;
            rows.push(Row::new(&format!("{title}: {name}"), None, job));
        }
    }
    let note = "Spearman's correlation of cosines with the ratings, over the pairs whose words have vectors. The time \
                is that of training the 100D vectors. The quick profile leaves out CBOW, fastText, GloVe and LSA.";
    Ok(Box::new(Table::new(SIMILARITY, "Word similarity", Metric::Spearman, note, condensed(rows))))
}

pub(super) fn bats(sources: &Sources) -> Result<Plan, Error> {
    let models = [(Model::SkipGram, "Skip-gram"), (Model::Glove, "GloVe")];
    let models = if sources.settings.is_quick() { &models[..1] } else { &models };
    let set = or_advice(sources.path("bats"))?;
    let sha256 = set.as_deref().map_or(Ok(String::new()), file_sha256)?;
    let mut rows = Vec::new();
    for (side, &(model, name)) in models.iter().enumerate() {
        for (column, category) in CATEGORIES.into_iter().enumerate() {
            for (method, published) in METHODS {
                let published = published.map(|published| published[side][column] / 100.0);
                let test = Test::Analogy { method, category, sha256: sha256.clone() };
                let job = or_advice(job(sources, model, &set, test))?;
                rows.push(Row::new(&format!("{name}, {category}: {method}"), published, job));
            }
        }
    }
    let note = "Mean accuracy over a category's ten relations. 3CosAdd and 3CosMul count unknown words as wrong; the \
                others leave them out. The published figures are Drozd et al.'s (2016), as the tutorial gives them; \
                their vectors come from another corpus, so only the order of the methods is comparable. The quick \
                profile leaves out GloVe.";
    let title = "Analogy methods on BATS";
    Ok(Box::new(Table::new(BATS, title, Metric::Accuracy, note, condensed(rows))))
}

/// The job that scores `model` on `set`, and a description of the corpus.
fn job(
    sources: &Sources,
    model: Model,
    set: &OrAdvice<PathBuf>,
    test: Test,
) -> Found<(ScoreJob, String)> {
    let set = set.clone().map_err(NotFound::Missing)?;
    let (vectors, corpus) = sources.vectors(model)?;
    Ok((ScoreJob { vectors, set, test }, corpus))
}

/// Gives the same advice once, not on each of many rows.
fn condensed(mut rows: Vec<Row<ScoreJob>>) -> Vec<Row<ScoreJob>> {
    rows.dedup_by(|row, earlier| row.ours.is_none() && row.data == earlier.data);
    rows
}
