//! The tutorial's neural models, each on its paper's task.

mod data;
mod systems;

use data::{Data, Loaded, Loader};
use systems::{SYSTEMS, System};

use super::Plan;
use super::sources::{Sources, or_advice};
use crate::Error;
use crate::table::{Metric, Row, Table};
use crate::work::Extended;
use crate::work::neural::NeuralJob;
use crate::work::two_regimes::RegimesJob;

pub(super) const LABELS: &str = "neural-labels";
pub(super) const SIMILARITY: &str = "neural-similarity";
pub(super) const TEXT: &str = "neural-text";

/// Under the full profile, this multiplies the amount of running text, and the epochs on other data.
const GROWTH: usize = 4;

pub(super) fn labels(sources: &Sources) -> Result<Plan, Error> {
    let note = "Test accuracy of the model that did best on dev, of the same before training, and of the commonest label. \
                The recursive models' published figures are as Kim (2014) lists them. \
                InferSent's published figure is its authors', at 4096D with all of SNLI and GloVe, and is not comparable \
                with ours. The last row is the share of new points that go to their regime's own module.";
    let title = "The tutorial's neural models, on labels";
    let rows = rows(sources, |system| system.data.table() == LABELS)?;
    let tables = Box::new(Table::new(LABELS, title, Metric::Accuracy, note, rows));
    let job = RegimesJob { seed: sources.settings.seed };
    let data = "Synthetic: 2,000 training and 2,000 test points in 8D".to_owned();
    let found = or_advice(sources.check_time(LABELS))?.map(|()| (job, data));
    let row = Row::new("Modular layer, two regimes", None, found);
    Ok(Box::new(Extended { tables, rows: vec![vec![row]] }))
}

pub(super) fn similarity(sources: &Sources) -> Result<Plan, Error> {
    let note = "Spearman's correlation with SICK's test ratings, and the same before training. The paper's pre-training, \
                synonym augmentation and calibration are left out.";
    let rows = rows(sources, |system| system.data.table() == SIMILARITY)?;
    Ok(Box::new(Table::new(SIMILARITY, "The Siamese LSTM, on SICK", Metric::Spearman, note, rows)))
}

pub(super) fn text(sources: &Sources) -> Result<Plan, Error> {
    let note = "Held-out loss in nats, for each word written or, for Quick Thoughts, each neighbour picked from 400 \
                sentences. Mismatched is the loss when a sentence is given another's vector. ADNet's further columns are \
                the accuracies of fresh classifiers: logistic regression, and a network with a hidden layer.";
    let title = "The tutorial's neural models, on running text";
    let rows = rows(sources, |system| system.data.table() == TEXT)?;
    Ok(Box::new(Table::new(TEXT, title, Metric::Loss, note, rows)))
}

/// The systems that the leaderboard can score.
pub(super) fn encoders(sources: &Sources) -> Result<Vec<Row<NeuralJob>>, Error> {
    rows(sources, |system| system.is_entrant)
}

fn rows(sources: &Sources, is_wanted: fn(&System) -> bool) -> Result<Vec<Row<NeuralJob>>, Error> {
    let settings = sources.settings;
    let growth = if settings.is_full() { GROWTH } else { 1 };
    let mut loader = Loader { sources, growth, loaded: Vec::new() };
    let mut job = |system: &System| {
        sources.check_time(system.data.table())?;
        let Loaded { inputs, text, description } = loader.find(system.data)?;
        let growth = if matches!(system.data, Data::Text(..)) { 1 } else { growth };
        let epochs = settings.epochs.unwrap_or(system.epochs * growth);
        let schedule = system.schedule(epochs, settings.seed);
        let runtime = settings.runtime;
        let job = NeuralJob { inputs, text, model: system.model(), schedule, runtime };
        Ok((job, format!("{description}; epochs: at most {epochs}")))
    };
    let row = |each: &System| Ok(Row::new(each.name, each.published, or_advice(job(each))?));
    SYSTEMS.iter().filter(|system| is_wanted(system)).map(row).collect()
}
