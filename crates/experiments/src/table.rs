//! The one table type that every experiment returns and every format renders.

use compsem_training::{Backend, History};
use serde::{Deserialize, Serialize};

/// `R` is what stands behind a row: first the work to do, then its result.
#[derive(Debug, Serialize)]
pub(crate) struct Table<R = Measurement> {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    pub(crate) metric: Metric,
    /// The method, for whoever reads the figures.
    pub(crate) note: String,
    pub(crate) rows: Vec<Row<R>>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Row<R = Measurement> {
    pub(crate) system: String,
    pub(crate) published: Option<f64>,
    /// What data was used and how much or, without a result, how to get it.
    pub(crate) data: String,
    pub(crate) ours: Option<R>,
}

/// The test score of one trained model.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Measurement {
    pub(crate) value: f64,
    pub(crate) interval: [f64; 2],
    /// How many of the items have all their words, and how many there are.
    pub(crate) coverage: Option<[usize; 2]>,
    pub(crate) parameters: Option<usize>,
    pub(crate) backend: Option<Backend>,
    pub(crate) seed: u64,
    /// Of how many seeds this one did best on dev, and the time that they all took.
    pub(crate) runs: usize,
    pub(crate) seconds: f64,
    /// Where the model is, from the results folder.
    pub(crate) model: String,
    pub(crate) history: History,
}

impl Measurement {
    pub(crate) fn new(value: f64, interval: [f64; 2]) -> Self {
        Self { value, interval, ..Self::default() }
    }
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Metric {
    /// From 0 to 1, shown as a percentage.
    Accuracy,
    Spearman,
}

const HEADINGS: [&str; 10] = [
    "System",
    "Ours",
    "95% interval",
    "Published",
    "Data",
    "Coverage",
    "Parameters",
    "Back end",
    "Seed",
    "Time",
];
/// Up to the data, columns are shown even when empty.
const ALWAYS_SHOWN: usize = 5;

impl Table {
    /// The headings and the rows for people to read, without the columns that no row fills.
    pub(crate) fn grid(&self) -> (Vec<&'static str>, Vec<Vec<String>>) {
        let rows: Vec<_> = self.rows.iter().map(|row| row.cells(self.metric)).collect();
        let is_shown =
            |&column: &usize| column < ALWAYS_SHOWN || rows.iter().any(|row| row[column].is_some());
        let columns: Vec<usize> = (0..HEADINGS.len()).filter(is_shown).collect();
        let cells = |row: &[Option<String>; HEADINGS.len()]| {
            columns.iter().map(|&column| row[column].clone().unwrap_or("–".to_owned())).collect()
        };
        (columns.iter().map(|&column| HEADINGS[column]).collect(), rows.iter().map(cells).collect())
    }
}

impl Row {
    fn cells(&self, metric: Metric) -> [Option<String>; HEADINGS.len()] {
        let show = |value: f64| match metric {
            Metric::Accuracy => percent(value),
            Metric::Spearman => format!("{value:.3}"),
        };
        let ours = self.ours.as_ref();
        [
            Some(self.system.clone()),
            ours.map(|ours| show(ours.value)),
            ours.map(|ours| ours.interval.map(|bound| show(bound).replace('%', "")).join(" to ")),
            self.published.map(show),
            Some(self.data.clone()),
            ours.and_then(|ours| Some(ours.coverage?.map(grouped).join(" of "))),
            ours.and_then(|ours| ours.parameters.map(grouped)),
            ours.and_then(|ours| Some(ours.backend?.to_string())),
            ours.map(|ours| match ours.runs {
                1 => ours.seed.to_string(),
                runs => format!("{} (best of {runs})", ours.seed),
            }),
            ours.map(|ours| match ours.seconds {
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
