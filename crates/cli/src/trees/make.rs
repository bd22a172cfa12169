//! `compsem trees make`.

use clap::{Args, ValueEnum};
use compsem_corpora::{LabelledOptions, Tree};
use compsem_tensor::Random;

use super::printer::{Format, Printer};
use crate::input::{Rows, Sentences};
use crate::options::Common;

/// No file could hold a deeper tree.
const MAX_TOKENS: usize = 10_000;

#[derive(Clone, Copy, ValueEnum)]
enum Shape {
    Left,
    Right,
    Balanced,
    Random,
}

#[derive(Args)]
pub(crate) struct Make {
    /// The shape of the trees
    #[arg(value_enum)]
    shape: Shape,
    #[command(flatten)]
    sentences: Sentences,
    /// Of a file of pairs, take both sentences in turn, without the pairs labelled -
    #[arg(long)]
    both: bool,
    /// How to write the trees
    #[arg(long, value_enum, default_value = "brackets")]
    format: Format,
}

impl Make {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        let mut source =
            self.sentences.open(LabelledOptions::default(), Rows::single(self.both))?;
        let mut printer = Printer::new(self.format, common.json);
        let mut random = Random::new(common.seed);
        while let Some([sentence]) = source.next_row()?.as_deref() {
            let leaves = sentence.tokens.len();
            if leaves == 0 {
                printer.print_nothing()?;
                continue;
            } else if leaves > MAX_TOKENS {
                return Err(source
                    .error(format!("this sentence is over the limit of {MAX_TOKENS} tokens"))
                    .into());
            }
            let tree = match self.shape {
                Shape::Left => Tree::left_branching(leaves),
                Shape::Right => Tree::right_branching(leaves),
                Shape::Balanced => Tree::balanced(leaves),
                Shape::Random => Tree::by_merging(leaves, |pairs| random.below(pairs)),
            };
            printer.print(&sentence.tokens, &tree, None).map_err(|error| source.explain(error))?;
        }
        Ok(printer.finish()?)
    }
}
