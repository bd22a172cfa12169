//! `compsem trees`, and the printing of trees that `compsem parse` shares with it.

mod compare;
mod make;
pub(crate) mod printer;
pub(crate) mod source;

use clap::{Args, Subcommand};
use compsem_corpora::Sentence;
use printer::{Format, Printer};

use crate::input::{InputFlags, Source};
use crate::options::Common;

#[derive(Subcommand)]
pub(crate) enum Trees {
    /// Score files of trees against a treebank or each other, by unlabelled F1
    Compare(compare::Compare),
    /// Draw the trees of a file, or write them as plain brackets
    Show(Show),
    /// Give sentences left-branching, right-branching, balanced or random trees
    Make(make::Make),
}

#[derive(Args)]
pub(crate) struct Show {
    /// Bracketed trees, or labelled data with parses [default: standard input]
    #[arg(default_value = "-", hide_default_value = true)]
    file: std::path::PathBuf,
    /// How to write the trees
    #[arg(long, value_enum, default_value = "text", conflicts_with = "json")]
    format: Format,
    #[command(flatten)]
    reading: InputFlags,
}

impl Trees {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        common.require_cpu()?;
        match self {
            Self::Compare(compare) => compare.run(common),
            Self::Make(make) => make.run(common),
            Self::Show(Show { file, format, reading }) => {
                let mut source = Source::of_trees(&file, &reading)?;
                let mut printer = Printer::new(format, common.json);
                while let Some(Sentence { tokens, tree: Some(tree), .. }) = source.next_parsed()? {
                    printer.print(&tokens, &tree, None).map_err(|error| source.explain(error))?;
                }
                Ok(printer.finish()?)
            }
        }
    }
}
