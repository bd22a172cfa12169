//! One module for each table. Published figures are data in these modules and nowhere else.

mod ablation;
mod categorial;
mod dictionary;
mod inference;
mod latent_trees;
mod leaderboard;
mod neural;
mod pretrained;
mod snli;
mod sources;
mod synthetic;
mod words;

use std::num::NonZeroUsize;
use std::path::Path;
use std::rc::Rc;

pub use ablation::apply_tuned_preset;
use compsem_datasets::Store;
use compsem_training::{EncoderSpec, ModelConfig, Schedule, encoders};
use sources::Sources;

use crate::table::Row;
use crate::work::classifier::{ClassifierJob, Inputs};
use crate::work::{Experiment, Work};
use crate::{Error, Profile, Settings};

pub(crate) type Plan = Box<dyn Experiment>;
type PlannedRow = Row<Box<dyn Work>>;
type Planner = fn(&Sources) -> Result<Plan, Error>;

const TABLES: &[(&str, Planner)] = &[
    (words::SIMILARITY, words::similarity),
    (words::BATS, words::bats),
    (snli::PLAIN, snli::plain),
    (snli::PARSED, snli::parsed),
    (snli::ATTENTION, snli::attention),
    (ablation::OPTIONS, ablation::options),
    (ablation::PRESET, ablation::preset),
    (dictionary::NAME, dictionary::plan),
    (latent_trees::NAME, latent_trees::plan),
    (synthetic::NAME, synthetic::plan),
    (categorial::TRANSITIVE, categorial::transitive),
    (categorial::RELPRON, pretrained::relpron),
    (categorial::ADJECTIVES, categorial::adjectives),
    (categorial::ADJECTIVE_NOUN, categorial::adjective_noun),
    (categorial::ANOMALY, categorial::anomaly),
    (categorial::MITCHELL_LAPATA, categorial::mitchell_lapata),
    (categorial::CURVES, categorial::curves),
    (neural::LABELS, neural::labels),
    (neural::SIMILARITY, neural::similarity),
    (neural::TEXT, neural::text),
    (leaderboard::NAME, leaderboard::plan),
];

/// The names that [`Settings::only`] takes.
pub fn table_names() -> Vec<&'static str> {
    TABLES.iter().map(|(name, _)| *name).collect()
}

pub(crate) fn plan(settings: &Settings, store: &Store, results: &Path) -> Result<Vec<Plan>, Error> {
    if let Some(unknown) = settings.only.iter().find(|name| !table_names().contains(&name.as_str()))
    {
        return Err(Error::UnknownTable(unknown.clone()));
    }
    let chosen = TABLES.iter().filter(|(name, _)| {
        settings.only.is_empty() || settings.only.iter().any(|only| only == name)
    });
    let sources = Sources::new(settings, store, results);
    chosen.map(|(_, plan)| plan(&sources)).collect()
}

/// What stands in a row that the quick profile has no time for.
fn left_out(table: &str) -> String {
    format!("Left out to save time: run with `--only {table}`.")
}

/// The number of seeds from which the thesis took the best: five in chapter 8, and three before.
fn thesis_runs(encoder: &'static EncoderSpec) -> usize {
    if [&encoders::CKY_ST, &encoders::SHIFT_REDUCE].contains(&encoder) { 5 } else { 3 }
}

fn classifier(settings: &Settings, inputs: Rc<Inputs>, model: ModelConfig) -> ClassifierJob {
    let (epochs, runs) = match settings.profile {
        Profile::Quick => (1, 1),
        Profile::Standard => (10, 1),
        Profile::Full => (30, thesis_runs(model.encoder)),
    };
    let mut schedule = Schedule::default();
    (schedule.seed, schedule.epochs) = (settings.seed, settings.epochs.unwrap_or(epochs));
    // Enough points for a curve, unless scoring would take much of the time.
    let spacing = (inputs.train.len() / 4).max(2 * inputs.dev.len());
    schedule.check_every = schedule.check_every.min(spacing);
    let runs = settings.runs.map_or(runs, NonZeroUsize::get);
    ClassifierJob { inputs, model, schedule, runs, runtime: settings.runtime, is_tuning: false }
}
