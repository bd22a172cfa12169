//! Training word vectors further on new text.

use std::cmp::Reverse;

use compsem_corpora::Vocab;
use compsem_tensor::kernels::SharedRows;

use super::{Model, TrainConfig};
use crate::error::{Error, require};
use crate::id_corpus::IdCorpus;
use crate::model::{Floats, WordVectors};

/// Refuses vectors that this training could not go on from.
pub(super) fn check(
    config: &TrainConfig,
    start: &WordVectors,
    corpus: &IdCorpus,
) -> Result<(), Error> {
    let is_plain = matches!(config.model, Model::SkipGram | Model::Cbow)
        && start.subwords.is_none()
        && start.extension.is_none();
    require(is_plain, "only skip-gram and CBOW over whole words can be trained further")?;
    let is_whole = start.context.is_some() && start.counts.is_some();
    require(
        is_whole,
        "training further needs context vectors and counts, which a .vectors file keeps",
    )?;
    require(
        start.dimensions == config.dimensions,
        "the dimensions must be those of the vectors to start from",
    )?;
    require(
        start.tokeniser == corpus.tokeniser(),
        "the vectors to start from had their text cut into words in another way",
    )
}

/// Gives the words of `vocab` that `start` has their old word vectors and context vectors.
pub(super) fn copy_rows(
    start: &WordVectors,
    vocab: &Vocab,
    [words, contexts]: [&mut SharedRows; 2],
) {
    for (row, word) in vocab.words().enumerate() {
        if let Some((vector, context)) = start.get(word).zip(start.context(word)) {
            words.row_mut(row)[..vector.len()].copy_from_slice(&vector);
            contexts.row_mut(row)[..context.len()].copy_from_slice(context);
        }
    }
}

/// The words of both, with the `trained` vectors where there are any. The counts are added, and
/// the commonest word comes first.
pub(super) fn merged(start: &WordVectors, trained: &WordVectors) -> WordVectors {
    let all: Vocab = start.vocab.words().chain(trained.vocab.words()).collect();
    let count =
        |word: &str| [start, trained].iter().filter_map(|vectors| vectors.count(word)).sum::<u64>();
    let mut words = Vec::from_iter(all.words());
    words.sort_by_cached_key(|word| Reverse(count(word)));
    let mut values = Vec::new();
    let mut contexts = Vec::new();
    for word in &words {
        let source = if trained.vocab.id(word).is_some() { trained } else { start };
        values.extend_from_slice(&source.get(word).expect("the word is one of these"));
        contexts.extend_from_slice(source.context(word).expect("both have context vectors"));
    }
    WordVectors {
        context: Some(Floats::Owned(contexts)),
        counts: Some(words.iter().map(|word| count(word)).collect()),
        tokeniser: start.tokeniser,
        ..WordVectors::new(words.iter().collect(), start.dimensions, Floats::Owned(values))
    }
}
