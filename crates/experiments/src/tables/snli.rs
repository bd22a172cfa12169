//! Tables 7.2 and 7.3: every encoder on SNLI.

use compsem_training::{EncoderSpec, ModelConfig, Parses, encoders};

use super::Plan;
use super::inference::{Data, Limits, Reader, SNLI_PAIRS, snli_dev};
use super::sources::{Sources, or_advice};
use crate::Error;
use crate::table::{Metric, OrAdvice, Row, Table, grouped};
use crate::work::classifier::ClassifierJob;
use crate::work::sentence_models::SentenceModels;

pub(super) const PLAIN: &str = "snli";
pub(super) const PARSED: &str = "snli-parsed";
pub(super) const ATTENTION: &str = "snli-attention";

/// A system with its published test accuracy.
type System = (&'static str, &'static EncoderSpec, Option<f64>);

const BAG_OF_WORDS: System = ("100D bag of words", &encoders::BOW, Some(0.776));
const CKY: System = ("100D CKY tree-LSTM", &encoders::CKY, Some(0.828));
const PLAIN_SYSTEMS: [System; 9] = [
    BAG_OF_WORDS,
    ("100D LSTM", &encoders::LSTM, Some(0.822)),
    ("100D left-branching tree-LSTM", &encoders::LEFT, Some(0.821)),
    ("100D right-branching tree-LSTM", &encoders::RIGHT, Some(0.825)),
    ("100D balanced tree-LSTM", &encoders::BALANCED, None),
    ("100D random tree-LSTM", &encoders::RANDOM, None),
    CKY,
    ("100D CKY, straight-through (Table 8.1)", &encoders::CKY_ST, Some(0.822)),
    ("100D shift-reduce (Table 8.1)", &encoders::SHIFT_REDUCE, Some(0.830)),
];
const PARSED_SYSTEMS: [System; 7] = [
    BAG_OF_WORDS,
    CKY,
    ("100D supervised tree-LSTM", &encoders::SUPERVISED, Some(0.825)),
    ("100D child-sum tree-LSTM", &encoders::CHILD_SUM, None),
    ("100D SPINN", &encoders::SPINN, None),
    ("100D RL-SPINN", &encoders::RL_SPINN, Some(0.805)),
    ("100D Gumbel tree-LSTM", &encoders::GUMBEL, Some(0.826)),
];
const ATTENTION_SYSTEMS: [System; 2] = [
    ("100D LSTM + attention", &encoders::LSTM, Some(0.827)),
    ("100D CKY tree-LSTM + attention", &encoders::CKY, Some(0.832)),
];

const QUICK_PAIRS: Limits = Limits { train: 12_000, dev: 2_000, ..Limits::NONE };

pub(super) fn plain(sources: &Sources) -> Result<Plan, Error> {
    let data = or_advice(Reader::new(sources, QUICK_PAIRS).snli(Parses::Ignored))?;
    // The quick profile still has chapter 8's two parsers, in their own tables.
    let if_time = if_time(sources, PLAIN, &data)?;
    let rows = PLAIN_SYSTEMS.map(|system @ (_, encoder, _)| {
        let is_slow = encoder.is_parser && encoder != &encoders::CKY;
        row(sources, system, ModelConfig::default(), if is_slow { &if_time } else { &data })
    });
    table(sources, PLAIN, "Encoders that need no parse, on SNLI (Table 7.2)", rows.into())
}

/// All rows read the same pairs, each with the kind of parse that its encoder needs.
pub(super) fn parsed(sources: &Sources) -> Result<Plan, Error> {
    let reader = Reader::new(sources, QUICK_PAIRS);
    let binary = or_advice(reader.snli(Parses::Binary))?;
    let full = or_advice(reader.snli(Parses::Full))?;
    let mut rows = Vec::new();
    for system @ (_, encoder, _) in PARSED_SYSTEMS {
        let data = if encoder.parses_to_train == Parses::Full { &full } else { &binary };
        let data = if encoder.is_parser { &if_time(sources, PARSED, data)? } else { data };
        rows.push(row(sources, system, ModelConfig::default(), data));
    }
    let title = "Encoders that use parses, and related parsers, on SNLI (Table 7.2)";
    table(sources, PARSED, title, rows)
}

pub(super) fn attention(sources: &Sources) -> Result<Plan, Error> {
    let data = or_advice(Reader::new(sources, QUICK_PAIRS).snli(Parses::Ignored))?;
    let model = ModelConfig { attention: true, ..ModelConfig::default() };
    let rows = ATTENTION_SYSTEMS.map(|system| row(sources, system, model.clone(), &data));
    table(sources, ATTENTION, "Attention, on SNLI (Table 7.3)", rows.into())
}

/// The data for a slow row of `table`. Advice about missing data comes before that about time.
fn if_time(sources: &Sources, table: &str, data: &OrAdvice<Data>) -> Result<OrAdvice<Data>, Error> {
    let time = or_advice(sources.check_time(table))?;
    Ok(data.clone().and_then(|data| time.map(|()| data)))
}

fn row(
    sources: &Sources,
    (system, encoder, published): System,
    model: ModelConfig,
    data: &OrAdvice<Data>,
) -> Row<ClassifierJob> {
    let model = ModelConfig { encoder, ..model };
    let row = Row::new(system, published, data.clone());
    row.map(|inputs| super::classifier(sources.settings, inputs, model))
}

fn table(
    sources: &Sources,
    name: &'static str,
    title: &'static str,
    rows: Vec<Row<ClassifierJob>>,
) -> Result<Plan, Error> {
    let epochs = rows.iter().find_map(|row| Some(row.ours.as_ref()?.schedule.epochs));
    let budget = epochs.map(|epochs| format!(" Epochs: at most {epochs}.")).unwrap_or_default();
    let note = format!(
        "Test accuracy of the model that did best on dev.{budget} Any F1 is of its trees on dev. The published \
         figures are from Maillard (2019), with all {} training pairs and 100D GloVe vectors; a row with less is \
         not comparable with them.",
        grouped(SNLI_PAIRS)
    );
    let table = Table::new(name, title, Metric::Accuracy, &note, rows);
    Ok(Box::new(SentenceModels { table, dev: or_advice(snli_dev(sources))?.ok() }))
}
