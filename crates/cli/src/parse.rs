//! `compsem parse`.

use clap::Args;
use compsem_training::SentenceModel;

use crate::answers::Questions;
use crate::input::Rows;
use crate::options::Common;
use crate::trees::printer::{Format, Printer};

#[derive(Args)]
pub(crate) struct Parse {
    /// How to write the trees; drawings and JSON show the weight of each choice
    #[arg(long, value_enum, default_value = "brackets")]
    format: Format,
    /// Of a file of pairs, take both sentences in turn, without the pairs labelled -
    #[arg(long)]
    both: bool,
    #[command(flatten)]
    questions: Questions,
}

impl Parse {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        let loaded = common.load(&self.questions.model)?;
        let (has_weights, mut printer) =
            (loaded.0.config().encoder.is_parser, Printer::new(self.format, common.json));
        self.questions.answer(
            &loaded,
            Rows::single(self.both),
            SentenceModel::parse,
            |answer| match answer {
                Some((row, parse)) => printer.print(
                    &row[0].tokens,
                    &parse.tree,
                    has_weights.then_some(&parse.weights),
                ),
                None => Ok(printer.print_nothing()?),
            },
        )?;
        Ok(printer.finish()?)
    }
}
