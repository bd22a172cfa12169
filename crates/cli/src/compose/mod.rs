//! `compsem compose`.

mod derive;
mod evaluate;
mod query;
mod svo;
mod train;

use clap::Subcommand;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use compsem_categorial::Model;

use crate::options::Common;

#[derive(Subcommand)]
pub(crate) enum Compose {
    /// Learn a lexicon of vectors, matrices and tensors from a parsed corpus
    Train(Box<train::Train>),
    /// List the nouns nearest to a phrase
    Query(query::Query),
    /// Score models on RELPRON, phrase similarity, semantic anomaly or MEN
    Evaluate(evaluate::Evaluate),
    /// Find or read CCG derivations, compose them as tensors, and draw them
    Derive(derive::Derive),
    /// Van de Cruys et al.'s model of subject, verb and object
    #[command(subcommand)]
    Svo(svo::Svo),
}

impl Compose {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        common.require_cpu()?;
        let (_, threads) = common.start()?;
        match self {
            Self::Train(train) => train.run(common, threads),
            Self::Query(query) => query.run(common),
            Self::Evaluate(evaluate) => evaluate.run(common),
            Self::Derive(derive) => derive.run(common),
            Self::Svo(svo) => svo.run(common),
        }
    }
}

fn model_names() -> impl TypedValueParser<Value = Model> {
    let names =
        Model::all().map(|model| PossibleValue::new(model.name()).help(model.description()));
    PossibleValuesParser::new(names)
        .map(|name| Model::all().find(|model| model.name() == name).expect("clap checked it"))
}
