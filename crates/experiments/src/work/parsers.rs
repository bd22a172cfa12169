//! Parsers that are trained apart from any task: a grammar from raw text, and CKY from a treebank.

use compsem_corpora::{Sentence, Tree};
use compsem_grammar::{Grammar, GrammarConfig};
use compsem_training::SentenceModel;
use serde_json::json;

use super::classifier::ClassifierJob;
use super::{Runner, step_folder};
use crate::Error;

const GRAMMAR_FILE: &str = "induced.grammar";

/// How to train a parser.
pub(crate) enum ParserJob {
    Induced {
        config: GrammarConfig,
        text: Vec<Sentence>,
        dev: Vec<Sentence>,
    },
    /// The job's data is a treebank.
    Supervised(ClassifierJob),
}

/// Whatever gives sentences their trees.
pub enum Parser {
    /// An induced grammar.
    Grammar(Grammar),
    /// A trained model whose encoder builds trees.
    Model(Box<SentenceModel>),
}

impl ParserJob {
    pub(super) fn folder(&self) -> String {
        match self {
            Self::Induced { config, text, dev } => {
                let tokens = Vec::from_iter(text.iter().chain(dev).map(|one| &one.tokens));
                step_folder(json!([config, tokens]))
            }
            Self::Supervised(job) => job.folder(job.schedule.seed),
        }
    }

    /// Trains the parser, unless the cache has it.
    pub(super) fn parser(&self, runner: Runner) -> Result<Parser, Error> {
        match self {
            Self::Induced { config, text, dev } => {
                let folder = self.folder();
                let path = runner.results.join(&folder).join(GRAMMAR_FILE);
                runner.cached(&folder, || {
                    let checkpoint = Some(path.with_added_extension("checkpoint"));
                    let cancel = runner.cancel.clone();
                    let config = GrammarConfig { checkpoint, cancel, ..config.clone() };
                    let on_progress = |progress| (runner.on_progress)("grammar", progress);
                    let (grammar, report) = config.train(text, dev, on_progress)?;
                    grammar.save(&path)?;
                    Ok(report)
                })?;
                Ok(Parser::Grammar(Grammar::load(&path)?))
            }
            Self::Supervised(job) => {
                let runs = job.run_all(runner)?;
                Ok(Parser::Model(job.load(&runs[0], runner)?.into()))
            }
        }
    }
}

impl Parser {
    /// A tree for each sentence. The caller's error type gets the parser's own error unwrapped.
    pub fn trees<E>(&self, sentences: &[Sentence]) -> Result<Vec<Tree>, E>
    where
        E: From<compsem_grammar::Error> + From<compsem_training::Error>,
    {
        Ok(match self {
            Self::Grammar(grammar) => {
                grammar.parse_all(sentences)?.into_iter().map(|parse| parse.tree).collect()
            }
            Self::Model(model) => {
                model.parse(sentences)?.into_iter().map(|parse| parse.tree).collect()
            }
        })
    }
}
