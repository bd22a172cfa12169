//! One module for each table. Published figures are data in these modules and nowhere else.

mod ablation;
mod bert;
mod categorial;
mod dictionary;
mod inference;
mod latent_trees;
mod leaderboard;
mod listops;
mod multi_hop;
mod neural;
mod pretrained;
mod rare_words;
mod rewrites;
mod snli;
mod snli_size;
mod sources;
mod syntax;
mod synthetic;
mod words;

use std::num::NonZeroUsize;
use std::path::Path;
use std::rc::Rc;

pub use ablation::apply_tuned_preset;
use compsem_datasets::Store;
use compsem_training::{ClassWeights, EncoderSpec, ModelConfig, Schedule, encoders};
use sources::Sources;

use crate::claims::{Claim, Paper};
use crate::work::Plan;
use crate::work::classifier::{ClassifierJob, Inputs};
use crate::{Error, Profile, Settings};

type Planner = fn(&Sources) -> Result<Plan, Error>;

const TABLES: &[(&str, Planner)] = &[
    (words::SIMILARITY, words::similarity),
    (words::BATS, words::bats),
    (rare_words::NONCES, rare_words::nonces),
    (rare_words::KANJI, rare_words::kanji),
    (snli::PLAIN, snli::plain),
    (snli_size::NAME, snli_size::plan),
    (snli::PARSED, snli::parsed),
    (snli::ATTENTION, snli::attention),
    (ablation::OPTIONS, ablation::options),
    (ablation::PRESET, ablation::preset),
    (dictionary::NAME, dictionary::plan),
    (latent_trees::NAME, latent_trees::plan),
    (syntax::SNLI, syntax::snli),
    (syntax::SST, syntax::sst),
    (listops::NAME, listops::plan),
    (synthetic::NAME, synthetic::plan),
    (categorial::TRANSITIVE, categorial::transitive),
    (categorial::SVO, categorial::svo),
    (categorial::RELPRON, pretrained::relpron),
    (categorial::ADJECTIVES, categorial::adjectives),
    (categorial::ADJECTIVE_NOUN, categorial::adjective_noun),
    (categorial::ANOMALY, categorial::anomaly),
    (categorial::MITCHELL_LAPATA, categorial::mitchell_lapata),
    (categorial::CURVES, categorial::curves),
    (neural::LABELS, neural::labels),
    (neural::SIMILARITY, neural::similarity),
    (neural::TEXT, neural::text),
    (rewrites::NAME, rewrites::plan),
    (multi_hop::GENERATED, multi_hop::generated),
    (multi_hop::HOTPOTQA, multi_hop::hotpotqa),
    (bert::PATTERNS, bert::patterns),
    (bert::LABELS, bert::labels),
    (bert::SIMILARITY, bert::similarity),
    (bert::LAYERS, bert::layers),
    (bert::HEADS, bert::heads),
    (leaderboard::NAME, leaderboard::plan),
];

/// The claims of both papers, each in the paper's own order.
pub(crate) fn claims() -> Vec<&'static Claim> {
    let by_table = [
        words::CLAIMS,
        categorial::CLAIMS,
        snli::CLAIMS,
        dictionary::CLAIMS,
        latent_trees::CLAIMS,
        rare_words::CLAIMS,
        bert::CLAIMS,
        multi_hop::CLAIMS,
        rewrites::CLAIMS,
    ];
    let mut claims: Vec<&Claim> = by_table.into_iter().flatten().collect();
    claims.sort_by_key(|claim| claim.paper == Paper::Tutorial);
    claims
}

/// The names that [`Settings::only`] takes.
pub fn table_names() -> Vec<&'static str> {
    TABLES.iter().map(|(name, _)| *name).collect()
}

/// The names of the tables that `settings` asks for, in the report's order.
pub(crate) fn chosen(settings: &Settings) -> Result<Vec<&'static str>, Error> {
    let mut names = table_names();
    if let Some(unknown) = settings.only.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(Error::UnknownTable(unknown.clone()));
    }
    names.retain(|name| settings.only.is_empty() || settings.only.iter().any(|only| only == name));
    Ok(names)
}

pub(crate) fn plan(
    names: &[&str],
    settings: &Settings,
    store: &Store,
    results: &Path,
) -> Result<Vec<(&'static str, Plan)>, Error> {
    let sources = Sources::new(settings, store, results);
    let chosen = TABLES.iter().filter(|(name, _)| names.contains(name));
    chosen.map(|&(name, plan)| Ok((name, plan(&sources)?))).collect()
}

/// Whether a claim compares the row `system` of `table`.
pub(crate) fn is_compared(table: &str, system: &str) -> bool {
    let has_row = |claim: &&Claim| claim.rows().any(|row| row == system);
    claims().iter().filter(|claim| claim.tables.contains(&table)).any(has_row)
}

/// The number of seeds for a sentence model. A claim needs several to tell their noise.
fn runs(settings: &Settings, encoder: &EncoderSpec, is_compared: bool) -> usize {
    let is_in_chapter_8 = [&encoders::CKY_ST, &encoders::SHIFT_REDUCE].contains(&encoder);
    match settings.runs {
        None if is_in_chapter_8 && settings.is_full() => 5,
        _ => runs_for(settings, is_compared),
    }
}

/// The number of seeds for a model outside chapter 8.
fn runs_for(settings: &Settings, is_compared: bool) -> usize {
    let usual = if is_compared || settings.is_full() { 3 } else { 1 };
    settings.runs.map_or(usual, NonZeroUsize::get)
}

/// A job with the profile's number of epochs and of runs.
fn classifier(settings: &Settings, inputs: Rc<Inputs>, model: ModelConfig) -> ClassifierJob {
    let epochs = settings.epochs(inputs.train.len());
    let runs = runs(settings, model.encoder, false);
    // Dev is scored often enough for a curve, unless scoring would take much of the time.
    let spacing = (inputs.train.len() / 4).max(2 * inputs.dev.len());
    let check_every = Schedule::default().check_every.min(spacing);
    // The papers report accuracy, whatever the labels' shares.
    let class_weights = ClassWeights::Equal;
    let schedule =
        Schedule { seed: settings.seed, epochs, check_every, class_weights, ..Schedule::default() };
    let runtime = settings.runtime;
    ClassifierJob { inputs, model, schedule, runs, runtime, is_tuning: false, keeps_words: false }
}

/// A job that the standard profile trains for only so many `epochs`, since its table has many rows.
fn brief_classifier(
    settings: &Settings,
    inputs: Rc<Inputs>,
    model: ModelConfig,
    epochs: usize,
) -> ClassifierJob {
    let mut job = classifier(settings, inputs, model);
    if settings.profile == Profile::Standard {
        job.schedule.epochs = settings.epochs.unwrap_or(epochs);
    }
    job
}
