//! The leaderboard's rows that learn from running text without libtorch, from one corpus.

use std::rc::Rc;

use compsem_datasets::require_spacy;
use compsem_embeddings::{Composition, CompositionConfig, InductionConfig, Model, SparseConfig};

use crate::Error;
use crate::table::Row;
use crate::tables::sources::{Sources, or_advice};
use crate::work::leaderboard::lexicon::ParsedComposition;
use crate::work::leaderboard::words::{Composed, Stage};
use crate::work::vectors::VectorJob;

const CNNSE_PHRASES: usize = 10_000;
/// The models whose affixed words are drawn, as in the tutorial's slides.
const MAPPED: [(&str, Model); 4] = [
    ("skip-gram", Model::SkipGram),
    ("fastText", Model::FastText),
    ("character CNN", Model::CharacterCnn),
    ("character RNN", Model::CharacterRnn),
];

pub(super) fn rows(sources: &Sources) -> Result<Vec<Row<Composed>>, Error> {
    use Composition::{Gem, Mean, Own, Sif, TfIdf};
    let seed = sources.settings.seed;
    let sparsify = |phrases| Stage::Sparsify(SparseConfig { phrases, seed, ..Default::default() });
    let induce = Stage::Induce(InductionConfig::default());
    let systems = [
        ("Skip-gram, mean", Model::SkipGram, vec![], Mean),
        ("Skip-gram, TF-IDF", Model::SkipGram, vec![], TfIdf),
        ("Skip-gram, SIF", Model::SkipGram, vec![], Sif),
        ("Skip-gram, GEM", Model::SkipGram, vec![], Gem),
        ("Skip-gram, à la carte bigrams", Model::SkipGram, vec![induce.clone()], Own),
        ("Paragraph vectors, DM", Model::DistributedMemory, vec![], Own),
        ("Paragraph vectors, DBOW", Model::DistributedBag, vec![], Own),
        ("Sent2Vec", Model::Sent2Vec, vec![], Own),
        ("Compositional skip-gram", Model::Compositional, vec![], Mean),
        ("Matrix-space model", Model::MatrixSpace, vec![], Own),
        ("Sparse CBOW, mean", Model::SparseCbow, vec![], Mean),
        ("NNSE, mean", Model::SkipGram, vec![sparsify(0)], Mean),
        ("CNNSE, mean", Model::SkipGram, vec![induce, sparsify(CNNSE_PHRASES)], Mean),
        ("fastText, mean", Model::FastText, vec![], Mean),
        ("Character CNN, mean", Model::CharacterCnn, vec![], Mean),
        ("Character RNN, mean", Model::CharacterRnn, vec![], Mean),
    ];
    let row = |(system, model, stages, method)| {
        let config = CompositionConfig { seed, ..CompositionConfig::new(method) };
        let row = Row::new(system, None, or_advice(sources.vectors(model))?);
        Ok(row.map(|vectors| Composed { vectors, stages, config }))
    };
    systems.into_iter().map(row).collect()
}

/// The same lemmas' vectors, added and composed along the parse.
pub(super) fn lexicon_rows(sources: &Sources) -> Result<Vec<Row<ParsedComposition>>, Error> {
    let study = sources.study(false)?.and_then(|study| match require_spacy() {
        Ok(()) => Ok(study),
        Err(reason) => Err(format!("Missing: a parser ({reason}).")),
    });
    let row = |(system, has_matrices)| {
        let found = match study.clone() {
            Ok(study) => {
                let data = study.description()?;
                Ok((ParsedComposition { study, has_matrices, seed: sources.settings.seed }, data))
            }
            Err(advice) => Err(advice),
        };
        Ok(Row::new(system, None, found))
    };
    [("Lexicon, addition", false), ("Lexicon, PLF", true)].into_iter().map(row).collect()
}

/// The vectors whose affixed words are drawn.
pub(super) fn mapped(sources: &Sources) -> Result<Vec<(&'static str, Rc<VectorJob>)>, Error> {
    let job =
        |(name, model)| Ok(or_advice(sources.vectors(model))?.ok().map(|(job, _)| (name, job)));
    MAPPED.into_iter().filter_map(|one| job(one).transpose()).collect()
}
