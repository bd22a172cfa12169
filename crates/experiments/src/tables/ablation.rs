//! Each parser option against the thesis's CKY model, on SNLI dev; and the best of them on test.

use std::num::NonZeroUsize;

use compsem_training::{CellKind, ModelConfig, Parses, Prior, Schedule, TreePrior, encoders};

use super::Plan;
use super::inference::{Limits, Reader};
use super::sources::{Sources, or_advice};
use crate::table::{Metric, Row, Table};
use crate::work::ablation::Ablation;
use crate::work::classifier::ClassifierJob;
use crate::{Error, Profile};

pub(super) const OPTIONS: &str = "snli-ablation";
pub(super) const PRESET: &str = "snli-preset";

/// The eighteen rows share six hours with the other tables.
const STANDARD_PAIRS: Limits = Limits { train: 25_000, ..Limits::NONE };
const QUICK_PAIRS: Limits = Limits { train: 2_000, dev: 2_000, ..Limits::NONE };
const EPOCHS: usize = 2;

type System = (&'static str, fn(&mut ModelConfig, &mut Schedule));

const THESIS: System = ("CKY, as in the thesis", |_, _| {});
const TUNED: System = ("CKY --preset tuned", apply_tuned_preset);
const SYSTEMS: &[System] = &[
    THESIS,
    ("CKY --leaf-lstm", |model, _| model.options.leaf_lstm = true),
    ("CKY --dropout 0.1", |model, _| model.options.dropout = 0.1),
    ("CKY --learning-rate 0.003 --half-life 0.5", |_, schedule| {
        schedule.learning_rate = 0.003;
        schedule.half_life = Some(0.5);
    }),
    ("CKY --attention", |model, _| model.attention = true),
    ("CKY --noise 1", |model, _| model.options.noise = Some(1.0)),
    ("CKY --additive", |model, _| model.options.additive = true),
    ("CKY --max-span 4", |model, _| model.options.max_span = Some(4)),
    ("CKY --prior balanced", |model, _| {
        model.options.prior = Some(Prior::new(TreePrior::Balanced, 1.0))
    }),
    ("CKY --tree-loss 0.1", |model, _| model.options.tree_loss = 0.1),
    // Pruned, since a full chart on libtorch would take longer than all the other rows together.
    ("CKY --max-span 4 --cell layer-norm", |model, _| {
        model.options.max_span = Some(4);
        model.options.cell = CellKind::LayerNorm;
    }),
    ("CKY --max-span 4 --scorer-dim 50", |model, _| {
        model.options.max_span = Some(4);
        model.options.scorer_size = Some(50);
    }),
    ("shift-reduce", |model, _| model.encoder = &encoders::SHIFT_REDUCE),
    ("shift-reduce --scorer-dim 200", |model, _| {
        model.encoder = &encoders::SHIFT_REDUCE;
        model.options.scorer_size = Some(200);
    }),
    ("beam tree", |model, _| model.encoder = &encoders::BEAM_TREE),
    ("beam tree --cell gated", |model, _| {
        model.encoder = &encoders::BEAM_TREE;
        model.options.cell = CellKind::Gated;
    }),
    ("ON-LSTM", |model, _| model.encoder = &encoders::ON_LSTM),
    TUNED,
];

/// Sets the options of `--preset tuned`, which are for CKY on pairs.
pub fn apply_tuned_preset(model: &mut ModelConfig, schedule: &mut Schedule) {
    model.attention = true;
    model.options.noise = Some(1.0);
    model.options.max_span = Some(4);
    model.options.prior = Some(Prior::new(TreePrior::Balanced, 1.0));
    schedule.learning_rate = 0.0015;
    schedule.half_life = Some(1.5);
}

pub(super) fn options(sources: &Sources) -> Result<Plan, Error> {
    let title = "Parser options, on SNLI dev";
    let note = "Dev accuracy at 100D after the best epoch, from the same pairs, vectors and number of epochs.";
    let rows = rows(sources, OPTIONS, SYSTEMS)?;
    let table = Table::new(OPTIONS, title, Metric::Accuracy, note, rows);
    Ok(Box::new(Ablation { table, is_final: false }))
}

pub(super) fn preset(sources: &Sources) -> Result<Plan, Error> {
    let title = "The options that dev chose, on SNLI test";
    let note = "Test accuracy of two models of the ablation; p is from a paired permutation test over the pairs.";
    let rows = rows(sources, PRESET, &[THESIS, TUNED])?;
    let table = Table::new(PRESET, title, Metric::Accuracy, note, rows);
    Ok(Box::new(Ablation { table, is_final: true }))
}

fn rows(
    sources: &Sources,
    table: &str,
    systems: &[System],
) -> Result<Vec<Row<ClassifierJob>>, Error> {
    let settings = sources.settings;
    let limits = match settings.profile {
        Profile::Quick => QUICK_PAIRS,
        Profile::Standard => STANDARD_PAIRS,
        Profile::Full => Limits::NONE,
    };
    let reader = Reader::always(sources, limits);
    // The tree loss needs parses.
    let data = or_advice(sources.check_time(table).and_then(|()| reader.snli(Parses::Binary)))?;
    let row = |(system, change): &System| {
        Row::new(system, None, data.clone()).map(|inputs| {
            let job = super::classifier(settings, inputs, ModelConfig::default());
            let schedule = Schedule { epochs: settings.epochs.unwrap_or(EPOCHS), ..job.schedule };
            let runs = settings.runs.map_or(1, NonZeroUsize::get);
            let mut job = ClassifierJob { schedule, runs, is_tuning: true, ..job };
            change(&mut job.model, &mut job.schedule);
            job
        })
    };
    Ok(systems.iter().map(row).collect())
}
