//! Tables 7.2 and 7.3: every encoder on SNLI.

use compsem_training::{EncoderSpec, ModelConfig, Parses, encoders};

use super::Plan;
use super::inference::{Data, Reader, SNLI_PAIRS, parsed_dev};
use super::sources::Sources;
use crate::Error;
use crate::table::{Metric, Row, Table, grouped};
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

/// Of train, dev and test.
const QUICK_PAIRS: [usize; 3] = [12_000, 2_000, usize::MAX];

pub(super) fn plain(sources: &Sources) -> Result<Plan, Error> {
    let data = Reader::new(sources, QUICK_PAIRS).snli(Parses::Ignored)?;
    let rows = PLAIN_SYSTEMS.map(|system| row(sources, PLAIN, system, &data));
    table(sources, PLAIN, "Encoders that need no parse, on SNLI (Table 7.2)", rows.into())
}

/// All rows read the same pairs, each with the kind of parse that its encoder needs.
pub(super) fn parsed(sources: &Sources) -> Result<Plan, Error> {
    let reader = Reader::new(sources, QUICK_PAIRS);
    let (binary, full) = (reader.snli(Parses::Binary)?, reader.snli(Parses::Full)?);
    let rows = PARSED_SYSTEMS.map(|system @ (_, encoder, _)| {
        row(
            sources,
            PARSED,
            system,
            if encoder.parses_to_train == Parses::Full { &full } else { &binary },
        )
    });
    table(
        sources,
        PARSED,
        "Encoders that use parses, and related parsers, on SNLI (Table 7.2)",
        rows.into(),
    )
}

pub(super) fn attention(sources: &Sources) -> Result<Plan, Error> {
    let data = Reader::new(sources, QUICK_PAIRS).snli(Parses::Ignored)?;
    let rows = ATTENTION_SYSTEMS.map(|system| row(sources, ATTENTION, system, &data));
    table(sources, ATTENTION, "Attention, on SNLI (Table 7.3)", rows.into())
}

fn row(
    sources: &Sources,
    table: &str,
    (system, encoder, published): System,
    data: &Data,
) -> Row<ClassifierJob> {
    let settings = sources.settings;
    // Quick still has chapter 8's two parsers, in their own tables.
    let is_slow = encoder.is_parser && (table == PARSED || encoder != &encoders::CKY);
    let (ours, data) = match data {
        Err(advice) => (None, advice.clone()),
        Ok(_) if settings.is_hurried() && is_slow => (None, super::left_out(table)),
        Ok((inputs, description)) => {
            let mut model = ModelConfig::default();
            (model.encoder, model.attention) = (encoder, table == ATTENTION);
            (Some(super::classifier(settings, inputs.clone(), model)), description.clone())
        }
    };
    Row { system: system.to_owned(), published, data, ours }
}

fn table(
    sources: &Sources,
    name: &'static str,
    title: &'static str,
    rows: Vec<Row<ClassifierJob>>,
) -> Result<Plan, Error> {
    let epochs = rows.iter().flat_map(|row| &row.ours).map(|job| job.schedule.epochs).next();
    let budget = epochs.map(|epochs| format!(" Epochs: at most {epochs}.")).unwrap_or_default();
    let note = format!(
        "Test accuracy of the model that did best on dev.{budget} Any F1 is of its trees on dev. The published \
         figures are from Maillard (2019), with all {} training pairs and 100D GloVe vectors; a row with less is \
         not comparable with them.",
        grouped(SNLI_PAIRS)
    );
    let table = Table { name, title, metric: Metric::Accuracy, note, rows, figures: Vec::new() };
    Ok(Box::new(SentenceModels { table, dev: parsed_dev(sources, "snli")?.ok() }))
}
