//! `compsem vectors`.

mod corpus;
mod evaluate;
mod files;
mod induce;
mod inspect;
mod output;
mod phrases;
mod query;
mod sparse;
mod train;

use clap::Subcommand;
pub(crate) use evaluate::find_set;
pub(crate) use files::read_words;
pub(crate) use train::{set, train_with_bar};

use crate::options::Common;

#[derive(Subcommand)]
pub(crate) enum Vectors {
    /// Learn word vectors from a corpus
    Train(Box<train::Train>),
    /// Write a vector file in another format
    Convert(files::Convert),
    /// Describe a vector file: its words, its dimensions and what else it holds
    Info(inspect::Info),
    /// Print a vector file's words, one on each line
    Words(inspect::Words),
    /// Give the cosine between two words
    Similarity(query::Similarity),
    /// List the words nearest to some words, or to their sum and difference
    Neighbours(query::Neighbours),
    /// Answer "a is to a′ as b is to what?"
    Analogy(query::Analogy),
    /// Score vectors on word similarity or analogy sets
    Evaluate(evaluate::Evaluate),
    /// Make vectors for rare words and n-grams from their contexts, à la carte
    Induce(Box<induce::Induce>),
    /// Turn vectors into sparse, non-negative codes: NNSE or CNNSE
    Sparsify(sparse::Sparsify),
    /// List the top words of the dimensions that a word or a phrase uses
    Explain(sparse::Explain),
    /// Print a corpus as a trainer sees it, a sentence on each line
    Tokens(corpus::Corpus),
    /// Print a corpus's tokens with the pairs that behave as one word joined, as in new_york
    Phrases(phrases::Phrases),
}

impl Vectors {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        common.require_cpu()?;
        let (_, threads) = common.start()?;
        match self {
            Self::Train(train) => train.run(common, threads),
            Self::Convert(convert) => convert.run(common),
            Self::Info(info) => info.run(common),
            Self::Words(words) => words.run(common),
            Self::Similarity(similarity) => similarity.run(common),
            Self::Phrases(phrases) => phrases.run(),
            Self::Neighbours(neighbours) => neighbours.run(common),
            Self::Analogy(analogy) => analogy.run(common),
            Self::Evaluate(evaluate) => evaluate.run(common),
            Self::Induce(induce) => induce.run(common),
            Self::Sparsify(sparsify) => sparsify.run(common),
            Self::Explain(explain) => explain.run(common),
            Self::Tokens(corpus) => corpus.print_tokens(),
        }
    }
}

/// Lists names as `a, b or c`.
pub(crate) fn alternatives<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let list = Vec::from_iter(names).join(", ");
    list.rsplit_once(", ").map_or(list.clone(), |(others, last)| format!("{others} or {last}"))
}
