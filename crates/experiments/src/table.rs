//! The one table type that every experiment returns and every format renders.

use compsem_training::{Backend, History};
use serde::{Deserialize, Serialize};

/// `R` is what stands behind a row: first the work to do, then its result.
#[derive(Debug, Serialize)]
pub(crate) struct Table<R = Measurement> {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    /// The method, for whoever reads the figures.
    pub(crate) note: String,
    pub(crate) rows: Vec<Row<R>>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Row<R = Measurement> {
    pub(crate) system: &'static str,
    /// Accuracy, from 0 to 1.
    pub(crate) published: Option<f64>,
    /// What data was used and how much or, without a result, how to get it.
    pub(crate) data: String,
    pub(crate) ours: Option<R>,
}

/// The test score of one trained model.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Measurement {
    pub(crate) accuracy: f64,
    pub(crate) interval: [f64; 2],
    pub(crate) parameters: usize,
    pub(crate) backend: Backend,
    pub(crate) seed: u64,
    /// Of how many seeds this one did best on dev, and the time that they all took.
    pub(crate) runs: usize,
    pub(crate) seconds: f64,
    /// Where the model is, from the results folder.
    pub(crate) model: String,
    pub(crate) history: History,
}

pub(crate) const HEADINGS: [&str; 9] = [
    "System",
    "Ours",
    "95% interval",
    "Published",
    "Data",
    "Parameters",
    "Back end",
    "Seed",
    "Time",
];

impl Row {
    /// The row for people to read, under [`HEADINGS`].
    pub(crate) fn cells(&self) -> [String; HEADINGS.len()] {
        let ours = |show: fn(&Measurement) -> String| {
            self.ours.as_ref().map_or_else(|| "–".to_owned(), show)
        };
        [
            self.system.to_owned(),
            ours(|ours| percent(ours.accuracy)),
            ours(|ours| format!("{:.1}–{:.1}", 100.0 * ours.interval[0], 100.0 * ours.interval[1])),
            self.published.map_or_else(|| "–".to_owned(), percent),
            self.data.clone(),
            ours(|ours| grouped(ours.parameters)),
            ours(|ours| ours.backend.to_string()),
            ours(|ours| match ours.runs {
                1 => ours.seed.to_string(),
                runs => format!("{} (best of {runs})", ours.seed),
            }),
            ours(|ours| match ours.seconds {
                ..120.0 => format!("{:.0} s", ours.seconds),
                _ => format!("{:.1} min", ours.seconds / 60.0),
            }),
        ]
    }
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// With commas between thousands.
pub(crate) fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
