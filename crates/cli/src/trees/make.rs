//! `compsem trees make`.

use anyhow::bail;
use clap::{Args, ValueEnum};
use compsem_corpora::{LabelledOptions, Tree};
use compsem_tensor::Random;

use super::printer::{Format, Printer};
use crate::input::{READING, Rows, Sentences};
use crate::options::Common;

/// A longer sentence could give a tree too deep to be read back.
const MAX_TOKENS: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Shape {
    /// ( ( ( a b ) c ) d )
    Left,
    /// ( a ( b ( c d ) ) )
    Right,
    /// ( ( a b ) ( c d ) )
    Balanced,
    /// Merges of neighbours in a random order, which --seed fixes
    Random,
}

#[derive(Args)]
pub(crate) struct Make {
    /// The shape of the trees
    #[arg(value_enum)]
    pub(super) shape: Shape,
    /// How to write the trees
    #[arg(long, value_enum, default_value = "brackets", conflicts_with = "json")]
    format: Format,
    #[command(flatten)]
    sentences: Sentences,
    /// Take both sentences of each pair in turn, and leave out the pairs labelled -
    #[arg(long, help_heading = READING)]
    both: bool,
}

impl Make {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        self.sentences.flags.refuse_unused()?;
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
                bail!(
                    source.error(format!("this sentence is over the limit of {MAX_TOKENS} tokens"))
                );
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
