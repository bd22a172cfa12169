//! `compsem parse`.

use clap::Args;
use compsem_corpora::LabelledOptions;
use compsem_distilled::{Distilled, PieceTree};
use compsem_grammar::Grammar;
use compsem_training::SentenceModel;

use crate::answers::Questions;
use crate::input::{Rows, answer_rows, as_raw_text};
use crate::options::Common;
use crate::trees::printer::{Format, Printer};

const MODEL_HELP: &str = "A grammar, a model from `compsem train`, or a distilled model";

#[derive(Args)]
#[command(mut_args = |flag| if flag.get_id() == "model" { flag.help(MODEL_HELP) } else { flag })]
pub(crate) struct Parse {
    /// How to write the trees; drawings and JSON show the weight of each choice
    #[arg(long, value_enum, default_value = "brackets")]
    format: Format,
    /// Take both sentences of each pair in turn, without the pairs labelled -
    #[arg(long)]
    both: bool,
    #[command(flatten)]
    questions: Questions,
}

impl Parse {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        if Distilled::is_at(&self.questions.model) {
            return self.with_distilled(common);
        }
        if Grammar::is_at(&self.questions.model) {
            return self.with_grammar(common);
        }
        let loaded = self.questions.load(common)?;
        let has_weights = loaded.0.config().encoder.is_parser;
        let mut printer = Printer::new(self.format, common.json);
        let rows = Rows::single(self.both);
        self.questions.answer(&loaded, rows, SentenceModel::parse, |answer| {
            let Some((row, parse)) = answer else { return Ok(printer.print_nothing()?) };
            printer.print(&row[0].tokens, &parse.tree, has_weights.then_some(&parse.weights))
        })?;
        Ok(printer.finish()?)
    }

    fn with_grammar(&self, common: &Common) -> anyhow::Result<()> {
        let Questions { model, sentences, lengths, trees } = &self.questions;
        common.require_cpu()?;
        common.start()?;
        lengths.refuse_limit()?;
        trees.refuse()?;
        let grammar = Grammar::load(model)?;
        let mut printer = Printer::new(self.format, common.json);
        answer_rows(
            sentences.open(LabelledOptions::default(), Rows::single(self.both))?,
            |mut row| Ok(row.pop().filter(|sentence| !sentence.tokens.is_empty())),
            |sentences| Ok(grammar.parse_all(sentences)?),
            |answer| match answer {
                Some((sentence, parse)) => {
                    printer.print(&sentence.tokens, &parse.tree, Some(&parse.marginals))
                }
                None => Ok(printer.print_nothing()?),
            },
        )?;
        Ok(printer.finish()?)
    }

    /// The leaves of a distilled model's trees are word pieces.
    fn with_distilled(&self, common: &Common) -> anyhow::Result<()> {
        let Questions { model, sentences, lengths, trees } = &self.questions;
        trees.refuse()?;
        common.require_cpu()?;
        lengths.refuse_limit()?;
        let model = Distilled::load(model)?;
        let mut printer = Printer::new(self.format, common.json);
        let mut source = sentences.open(as_raw_text(), Rows::single(self.both))?;
        while let Some(row) = source.next_row()? {
            match model.parse(&row[0].raw_text())? {
                Some(PieceTree { pieces, tree, probabilities }) => {
                    let printed = printer.print(&pieces, &tree, Some(&probabilities));
                    printed.map_err(|error| source.explain(error))?;
                }
                None => printer.print_nothing()?,
            }
        }
        Ok(printer.finish()?)
    }
}
