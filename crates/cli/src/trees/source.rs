//! `--trees-from`: giving sentences their trees by a grammar, or by another model.

use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use compsem_corpora::{Sentence, Tree};
use compsem_datasets::file_sha256;
use compsem_experiments::Parser as Kind;
use compsem_grammar::Grammar;
use compsem_training::{
    Dataset, Parses, Runtime, SentenceModel, TreeSource, WEIGHTS_FILE, model_files,
};

#[derive(Args)]
pub(crate) struct TreesFrom {
    /// Take the trees from this grammar or trained model, and not from the data. A model remembers it
    #[arg(long, value_name = "PARSER")]
    trees_from: Option<PathBuf>,
}

pub(crate) struct Parser {
    kind: Kind,
    source: TreeSource,
}

impl TreesFrom {
    pub(crate) fn refuse(&self) -> Result<()> {
        ensure!(
            self.trees_from.is_none(),
            "this model follows no given trees: leave out --trees-from"
        );
        Ok(())
    }

    /// The files that the flag names.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        let files =
            |path: &PathBuf| if path.is_dir() { model_files(path) } else { vec![path.clone()] };
        self.trees_from.iter().flat_map(files).filter(|path| path.exists()).collect()
    }

    /// The parser for work that needs these `parses`: the flag's, or else the one that a model was
    /// `trained_with`.
    pub(crate) fn open(
        &self,
        parses: Parses,
        trained_with: Option<&TreeSource>,
        runtime: Runtime,
    ) -> Result<Option<Parser>> {
        if parses == Parses::Ignored {
            return self.refuse().map(|()| None);
        }
        if let Some(path) = &self.trees_from {
            return Parser::open(path, runtime).map(Some);
        }
        let Some(source) = trained_with else { return Ok(None) };
        let problem = || {
            format!(
                "the model was trained on the trees of {}: give that parser, or another, with --trees-from",
                source.path.display()
            )
        };
        let parser = Parser::open(&source.path, runtime).with_context(problem)?;
        ensure!(parser.source == *source, "the parser has changed, and {}", problem());
        Ok(Some(parser))
    }
}

impl Parser {
    fn open(path: &Path, runtime: Runtime) -> Result<Self> {
        let (kind, weights) = if path.is_dir() {
            (Kind::Model(SentenceModel::load(path, runtime)?.into()), path.join(WEIGHTS_FILE))
        } else {
            (Kind::Grammar(Grammar::load(path)?), path.to_owned())
        };
        let source = TreeSource { path: path::absolute(path)?, sha256: file_sha256(&weights)? };
        Ok(Self { kind, source })
    }

    fn trees(&self, sentences: &[Sentence]) -> Result<Vec<Tree>> {
        self.kind.trees(sentences)
    }

    /// Replaces the parses of `dataset`.
    pub(crate) fn annotate(&self, dataset: &mut Dataset) -> Result<()> {
        dataset.set_trees(Some(self.source.clone()), |sentences| self.trees(sentences))
    }

    /// The sentences with this parser's trees in place of any of their own.
    pub(crate) fn parsed(&self, row: Vec<Sentence>) -> Result<Vec<Sentence>> {
        let mut row = Vec::from_iter(row.into_iter().map(|own| Sentence::from_tokens(own.tokens)));
        let trees = self.trees(&row)?;
        row.iter_mut().zip(trees).for_each(|(sentence, tree)| sentence.tree = Some(tree));
        Ok(row)
    }
}
