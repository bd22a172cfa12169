//! `compsem compose`.

mod derive;
mod evaluate;
mod query;
mod svo;
mod train;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use compsem_categorial::{Error, Model, PhraseCorpus};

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
    /// Train, query and score Van de Cruys et al.'s model of subject, verb and object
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

/// The parsed corpus that a model is trained on.
#[derive(Args)]
struct Corpus {
    /// A file or a folder of CoNLL-U or CoNLL-X with dependencies; plain, .gz or .zst
    #[arg(value_name = "CORPUS")]
    path: PathBuf,
    /// Read only the first N tokens
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Skip and count malformed sentences
    #[arg(long)]
    skip_bad: bool,
}

impl Corpus {
    fn read(&self) -> Result<PhraseCorpus, Error> {
        tracing::info!("reading {}", self.path.display());
        PhraseCorpus::read(&self.path, self.skip_bad, self.limit.map(NonZeroUsize::get))
    }
}

/// Refuses `--flag` if it was given and is not used. `needs` says what would use it.
fn refuse_unused<T>(
    flag: &str,
    value: Option<T>,
    is_used: bool,
    needs: &str,
) -> anyhow::Result<()> {
    anyhow::ensure!(value.is_none() || is_used, "--{flag} is not used here: it needs {needs}");
    Ok(())
}

fn model_names() -> impl TypedValueParser<Value = Model> {
    let names =
        Model::all().map(|model| PossibleValue::new(model.name()).help(model.description()));
    PossibleValuesParser::new(names)
        .map(|name| Model::all().find(|model| model.name() == name).expect("clap checked it"))
}
