//! Each option past the thesis against its CKY model, on SNLI dev; and the best of them on test.

use std::num::NonZeroUsize;
use std::rc::Rc;

use compsem_training::{CellKind, ModelConfig, Parses, Prior, Schedule, TreePrior, encoders};

use super::Plan;
use super::inference::Reader;
use super::sources::Sources;
use crate::table::{Metric, Row, Table};
use crate::work::ablation::Ablation;
use crate::work::classifier::{ClassifierJob, Inputs};
use crate::{Error, Profile};

pub(super) const OPTIONS: &str = "snli-ablation";
pub(super) const PRESET: &str = "snli-preset";

/// As many as the mirror has with parses, which the tree loss needs.
const PAIRS: usize = 21_520;
const QUICK_PAIRS: usize = 2_000;
const EPOCHS: usize = 2;

type System = (&'static str, fn(&mut ModelConfig, &mut Schedule));

const THESIS: System = ("CKY, as in the thesis", |_, _| {});
const TUNED: System = ("CKY --preset tuned", apply_tuned_preset);
const SYSTEMS: &[System] = &[
    THESIS,
    ("CKY --leaf-lstm", |model, _| model.options.leaf_lstm = true),
    ("CKY --dropout 0.1", |model, _| model.options.dropout = 0.1),
    ("CKY --learning-rate 0.003 --half-life 0.5", |_, schedule| {
        (schedule.learning_rate, schedule.half_life) = (0.003, Some(0.5));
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
        (model.options.max_span, model.options.cell) = (Some(4), CellKind::LayerNorm);
    }),
    ("CKY --max-span 4 --scorer-dim 50", |model, _| {
        (model.options.max_span, model.options.scorer_size) = (Some(4), Some(50));
    }),
    ("shift-reduce", |model, _| model.encoder = &encoders::SHIFT_REDUCE),
    ("shift-reduce --scorer-dim 200", |model, _| {
        (model.encoder, model.options.scorer_size) = (&encoders::SHIFT_REDUCE, Some(200));
    }),
    ("beam tree", |model, _| model.encoder = &encoders::BEAM_TREE),
    ("beam tree --cell gated", |model, _| {
        (model.encoder, model.options.cell) = (&encoders::BEAM_TREE, CellKind::Gated);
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
    let (title, note) = (
        "Options past the thesis, on SNLI dev",
        "Dev accuracy at 100D after the best epoch, from the same pairs, vectors and number of epochs.",
    );
    Ok(Box::new(Ablation {
        table: table(sources, OPTIONS, title, note, SYSTEMS)?,
        is_final: false,
    }))
}

pub(super) fn preset(sources: &Sources) -> Result<Plan, Error> {
    let (title, note) = (
        "The options that dev chose, on SNLI test",
        "Test accuracy of two models of the ablation; p is from a paired permutation test over the pairs.",
    );
    Ok(Box::new(Ablation {
        table: table(sources, PRESET, title, note, &[THESIS, TUNED])?,
        is_final: true,
    }))
}

fn table(
    sources: &Sources,
    name: &'static str,
    title: &'static str,
    note: &str,
    systems: &[System],
) -> Result<Table<ClassifierJob>, Error> {
    let settings = sources.settings;
    let limits = match settings.profile {
        Profile::Quick => [QUICK_PAIRS, QUICK_PAIRS, usize::MAX],
        _ => [PAIRS, usize::MAX, usize::MAX],
    };
    let data = match settings.is_hurried() {
        true => Err(super::left_out(name)),
        false => Reader::always(sources, limits).snli(Parses::Binary)?,
    };
    let row = |(system, change): &System| {
        let job = |(inputs, _): &(Rc<Inputs>, String)| {
            let mut job = super::classifier(settings, inputs.clone(), ModelConfig::default());
            (job.schedule.epochs, job.is_tuning) = (settings.epochs.unwrap_or(EPOCHS), true);
            job.runs = settings.runs.map_or(1, NonZeroUsize::get);
            change(&mut job.model, &mut job.schedule);
            job
        };
        let (Ok((_, description)) | Err(description)) = &data;
        let (system, ours) = (system.to_string(), data.as_ref().ok().map(job));
        Row { system, published: None, data: description.clone(), ours }
    };
    let (rows, note) = (systems.iter().map(row).collect(), note.to_owned());
    Ok(Table { name, title, metric: Metric::Accuracy, note, rows, figures: Vec::new() })
}
