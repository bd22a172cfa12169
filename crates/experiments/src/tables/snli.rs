//! Tables 7.2 and 7.3: every encoder on SNLI.

use compsem_training::{EncoderSpec, ModelConfig, Parses, encoders};

use super::Plan;
use super::inference::{Data, Limits, Reader, SNLI_PAIRS, snli_dev};
use super::sources::{Sources, or_advice};
use crate::Error;
use crate::claims::{Claim, Comparison, Paper};
use crate::table::{Metric, OrAdvice, Row, Table, grouped};
use crate::work::classifier::ClassifierJob;
use crate::work::sentence_models::SentenceModels;

pub(super) const PLAIN: &str = "snli";
pub(super) const PARSED: &str = "snli-parsed";
pub(super) const ATTENTION: &str = "snli-attention";

/// A system with its published test accuracy.
pub(super) type System = (&'static str, &'static EncoderSpec, Option<f64>);

pub(super) const BAG_OF_WORDS: System = ("100D bag of words", &encoders::BOW, Some(0.776));
pub(super) const CKY: System = ("100D CKY tree-LSTM", &encoders::CKY, Some(0.828));
const LSTM: System = ("100D LSTM", &encoders::LSTM, Some(0.822));
const LEFT: System = ("100D left-branching tree-LSTM", &encoders::LEFT, Some(0.821));
const RIGHT: System = ("100D right-branching tree-LSTM", &encoders::RIGHT, Some(0.825));
const SUPERVISED: System = ("100D supervised tree-LSTM", &encoders::SUPERVISED, Some(0.825));
const PLAIN_SYSTEMS: [System; 9] = [
    BAG_OF_WORDS,
    LSTM,
    LEFT,
    RIGHT,
    ("100D balanced tree-LSTM", &encoders::BALANCED, None),
    ("100D random tree-LSTM", &encoders::RANDOM, None),
    CKY,
    ("100D CKY, straight-through (Table 8.1)", &encoders::CKY_ST, Some(0.822)),
    ("100D shift-reduce (Table 8.1)", &encoders::SHIFT_REDUCE, Some(0.830)),
];
const PARSED_SYSTEMS: [System; 7] = [
    BAG_OF_WORDS,
    CKY,
    SUPERVISED,
    ("100D child-sum tree-LSTM", &encoders::CHILD_SUM, None),
    ("100D SPINN", &encoders::SPINN, None),
    ("100D RL-SPINN", &encoders::RL_SPINN, Some(0.805)),
    ("100D Gumbel tree-LSTM", &encoders::GUMBEL, Some(0.826)),
];
const ATTENTION_SYSTEMS: [System; 2] = [
    ("100D LSTM + attention", &encoders::LSTM, Some(0.827)),
    ("100D CKY tree-LSTM + attention", &encoders::CKY, Some(0.832)),
];

pub(super) const CLAIMS: &[Claim] = &[
    Claim {
        id: "cky-beats-bag-of-words",
        paper: Paper::Thesis,
        place: "Table 7.2",
        statement: "On inference, the CKY tree-LSTM beats a bag of words",
        tables: &[PLAIN],
        comparisons: &[Comparison::beats(&[CKY.0], &[BAG_OF_WORDS.0])],
    },
    Claim {
        id: "cky-beats-fixed-trees",
        paper: Paper::Thesis,
        place: "Table 7.2",
        statement: "CKY beats the LSTM, and left-branching and right-branching trees",
        tables: &[PLAIN],
        comparisons: &[
            Comparison::beats(&[CKY.0], &[LSTM.0]),
            Comparison::beats(&[CKY.0], &[LEFT.0]),
            Comparison::beats(&[CKY.0], &[RIGHT.0]),
        ],
    },
    Claim {
        id: "cky-beats-parser-trees",
        paper: Paper::Thesis,
        place: "Table 7.2",
        statement: "CKY's own trees beat those of a trained parser",
        tables: &[PARSED],
        comparisons: &[Comparison::beats(&[CKY.0], &[SUPERVISED.0])],
    },
    Claim {
        id: "attention-helps",
        paper: Paper::Thesis,
        place: "Table 7.3",
        statement: "Attention helps both the LSTM and CKY",
        tables: &[ATTENTION, PLAIN],
        comparisons: &[
            Comparison::beats(&[ATTENTION_SYSTEMS[0].0], &[LSTM.0]),
            Comparison::beats(&[ATTENTION_SYSTEMS[1].0], &[CKY.0]),
        ],
    },
];

pub(super) const QUICK_PAIRS: Limits = Limits { train: 32_000, dev: 2_000, ..Limits::NONE };

/// The quick profile's number of seeds for a row that a claim compares. After one epoch, seeds differ
/// by a point or two, and three of them would decide nothing.
const QUICK_RUNS: usize = 5;

pub(super) fn plain(sources: &Sources) -> Result<Plan, Error> {
    let data = or_advice(Reader::new(sources, QUICK_PAIRS).snli(Parses::Ignored))?;
    // The other gaps are under a point, which the quick profile's pairs cannot decide.
    let if_time = sources.if_time(PLAIN, &data)?;
    let rows = PLAIN_SYSTEMS.map(|system| {
        let data = if [BAG_OF_WORDS, CKY].contains(&system) { &data } else { &if_time };
        row(sources, PLAIN, system, data)
    });
    table(sources, PLAIN, "Encoders that need no parse, on SNLI (Table 7.2)", rows.into())
}

/// All rows read the same pairs, each with the kind of parse that its encoder needs.
pub(super) fn parsed(sources: &Sources) -> Result<Plan, Error> {
    let reader = Reader::new(sources, QUICK_PAIRS);
    let read = |parses| or_advice(sources.check_time(PARSED).and_then(|()| reader.snli(parses)));
    let binary = read(Parses::Binary)?;
    let full = read(Parses::Full)?;
    let rows = PARSED_SYSTEMS.map(|system @ (_, encoder, _)| {
        let data = if encoder.parses_to_train == Parses::Full { &full } else { &binary };
        row(sources, PARSED, system, data)
    });
    let title = "Encoders that use parses, and related parsers, on SNLI's parsed pairs (Table 7.2)";
    table(sources, PARSED, title, rows.into())
}

pub(super) fn attention(sources: &Sources) -> Result<Plan, Error> {
    let time = sources.check_time(&format!("{PLAIN},{ATTENTION}"));
    let data =
        or_advice(time.and_then(|()| Reader::new(sources, QUICK_PAIRS).snli(Parses::Ignored)))?;
    let rows = ATTENTION_SYSTEMS.map(|system| row(sources, ATTENTION, system, &data));
    table(sources, ATTENTION, "Attention, on SNLI (Table 7.3)", rows.into())
}

fn row(
    sources: &Sources,
    table: &str,
    (system, encoder, published): System,
    data: &OrAdvice<Data>,
) -> Row<ClassifierJob> {
    let model = ModelConfig { attention: table == ATTENTION, ..ModelConfig::new(encoder) };
    let settings = sources.settings;
    let is_compared = super::is_compared(table, system);
    let is_brief = is_compared && settings.is_quick() && settings.runs.is_none();
    let runs = if is_brief { QUICK_RUNS } else { super::runs(settings, encoder, is_compared) };
    let row = Row::new(system, published, data.clone());
    row.map(|inputs| ClassifierJob { runs, ..super::classifier(settings, inputs, model) })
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
        "Test accuracy of the seed that did best on dev.{budget} Any F1 is of its trees on dev. The published \
         figures are from Maillard (2019), with all {} training pairs and 100D GloVe vectors. With fewer pairs, \
         compare the order of the rows, and see how accuracy grows in the table of training sizes.",
        grouped(SNLI_PAIRS)
    );
    let table = Table::new(name, title, Metric::Accuracy, &note, rows);
    Ok(Box::new(SentenceModels { table, dev: or_advice(snli_dev(sources))?.ok() }))
}
