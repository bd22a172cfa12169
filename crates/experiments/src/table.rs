//! The one table type that every experiment returns and every format renders.

use compsem_training::{Backend, History, Outcome};
use serde::{Deserialize, Serialize};

/// `R` is the work that will measure a row or, once that has run, its result.
#[derive(Debug, Serialize)]
pub(crate) struct Table<R = Measurement> {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    pub(crate) metric: Metric,
    /// The method, for whoever reads the figures.
    pub(crate) note: String,
    pub(crate) rows: Vec<Row<R>>,
    /// Only the HTML report has figures.
    #[serde(skip)]
    pub(crate) figures: Vec<Figure>,
}

/// Pictures that are shown side by side.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Figure {
    pub(crate) caption: String,
    /// Whole `<svg>` elements, with any text in them escaped.
    pub(crate) pictures: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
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
    pub(crate) interval: Option<[f64; 2]>,
    /// Further columns, each as its heading and its cell.
    pub(crate) details: Vec<(String, String)>,
    /// How many of the items have all their words, and how many there are.
    pub(crate) coverage: Option<[usize; 2]>,
    pub(crate) parameters: Option<usize>,
    pub(crate) backend: Option<Backend>,
    pub(crate) seed: u64,
    /// How many seeds were trained. This one did best on dev.
    pub(crate) runs: usize,
    /// The time that all the runs took.
    pub(crate) seconds: f64,
    /// The model's path, relative to the results folder.
    pub(crate) model: String,
    pub(crate) history: History,
}

impl<R> Table<R> {
    pub(crate) fn new(
        name: &'static str,
        title: &'static str,
        metric: Metric,
        note: &str,
        rows: Vec<Row<R>>,
    ) -> Self {
        Self { name, title, metric, note: note.to_owned(), rows, figures: Vec::new() }
    }

    /// The work or the result of each row that has one.
    pub(crate) fn filled(&self) -> impl Iterator<Item = &R> {
        self.rows.iter().flat_map(|row| &row.ours)
    }
}

/// A value, or advice on how to get the data that it needs.
pub(crate) type OrAdvice<T> = Result<T, String>;

impl<R> Row<R> {
    /// `found` has the row's work or result, and a description of its data.
    pub(crate) fn new(system: &str, published: Option<f64>, found: OrAdvice<(R, String)>) -> Self {
        let system = system.to_owned();
        match found {
            Ok((ours, data)) => Self { system, published, data, ours: Some(ours) },
            Err(advice) => Self { system, published, data: advice, ours: None },
        }
    }

    /// A copy of this row that has a result in place of its work.
    pub(crate) fn with_result(&self, ours: Option<Measurement>) -> Row {
        let Self { system, published, data, .. } = self;
        Row { system: system.clone(), published: *published, data: data.clone(), ours }
    }

    pub(crate) fn map<T>(self, change: impl FnOnce(R) -> T) -> Row<T> {
        let Self { system, published, data, ours } = self;
        Row { system, published, data, ours: ours.map(change) }
    }
}

impl Measurement {
    /// A single run, with no score yet.
    pub(crate) fn of_seed(seed: u64) -> Self {
        Self { seed, runs: 1, ..Self::default() }
    }

    /// The run that trained the sentence model in the folder `model`, with no score yet.
    pub(crate) fn of_run(outcome: &Outcome, seed: u64, model: &str) -> Self {
        Self {
            parameters: Some(outcome.model.parameter_count()),
            backend: Some(outcome.model.backend()),
            seconds: outcome.history.seconds,
            model: model.to_owned(),
            history: outcome.history.clone(),
            ..Self::of_seed(seed)
        }
    }

    pub(crate) fn scored(self, value: f64, interval: impl Into<Option<[f64; 2]>>) -> Self {
        Self { value, interval: interval.into(), ..self }
    }

    /// Adds a column.
    pub(crate) fn add(&mut self, heading: &str, cell: String) {
        self.details.push((heading.to_owned(), cell));
    }

    pub(crate) fn with(mut self, heading: &str, cell: String) -> Self {
        self.add(heading, cell);
        self
    }
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Metric {
    /// From 0 to 1, shown as a percentage.
    Accuracy,
    /// From 0 to 1, shown out of 100.
    F1,
    /// From 1; lower is better.
    MedianRank,
    Spearman,
    /// Mean average precision, from 0 to 1, shown as a percentage.
    Map,
    WelchT,
    /// In nats; lower is better.
    Loss,
}

/// Columns that are shown even when empty.
const ALWAYS_SHOWN: [&str; 4] = ["System", "Ours", "Published", "Data"];

impl Table {
    /// The headings and the rows for people to read, without the columns that no row fills.
    pub(crate) fn grid(&self) -> (Vec<&str>, Vec<Vec<String>>) {
        let mut details = Vec::new();
        for (heading, _) in self.filled().flat_map(|ours| &ours.details) {
            if !details.contains(&heading.as_str()) {
                details.push(heading.as_str());
            }
        }
        let mut rows: Vec<_> =
            self.rows.iter().map(|row| row.cells(self.metric, &details)).collect();
        let mut shown = ALWAYS_SHOWN.to_vec();
        shown.extend(rows.iter().flatten().filter(|cell| cell.1.is_some()).map(|cell| cell.0));
        rows.iter_mut().for_each(|row| row.retain(|(heading, _)| shown.contains(heading)));
        let headings = rows.iter().take(1).flatten().map(|cell| cell.0).collect();
        let text = |(_, cell): (&str, Option<String>)| cell.unwrap_or("–".to_owned());
        (headings, rows.into_iter().map(|row| row.into_iter().map(text).collect()).collect())
    }
}

impl Row {
    /// Each column's heading and cell.
    fn cells<'a>(&self, metric: Metric, details: &[&'a str]) -> Vec<(&'a str, Option<String>)> {
        let show = |value: f64| match metric {
            Metric::Accuracy | Metric::Map => percent(value),
            Metric::MedianRank => format!("{value:.1}"),
            Metric::F1 => out_of_100(value),
            Metric::Spearman | Metric::Loss => format!("{value:.3}"),
            Metric::WelchT => format!("{value:.2}"),
        };
        let ours = self.ours.as_ref();
        let bounds =
            |interval: [f64; 2]| interval.map(|bound| show(bound).replace('%', "")).join(" to ");
        let detail =
            |heading| Some(ours?.details.iter().find(|detail| detail.0 == heading)?.1.clone());
        let seed = |ours: &Measurement| match ours.runs {
            0 => None,
            1 => Some(ours.seed.to_string()),
            runs => Some(format!("{} (best of {runs})", ours.seed)),
        };
        let time = |ours: &Measurement| match ours.seconds {
            ..=0.0 => None,
            ..120.0 => Some(format!("{:.0} s", ours.seconds)),
            _ => Some(format!("{:.1} min", ours.seconds / 60.0)),
        };
        let mut cells = vec![
            ("System", Some(self.system.clone())),
            ("Ours", ours.map(|ours| show(ours.value))),
            ("95% interval", ours.and_then(|ours| ours.interval.map(bounds))),
            ("Published", self.published.map(show)),
        ];
        cells.extend(details.iter().map(|&heading| (heading, detail(heading))));
        cells.extend([
            ("Data", Some(self.data.clone())),
            ("Coverage", ours.and_then(|ours| Some(ours.coverage?.map(grouped).join(" of ")))),
            ("Parameters", ours.and_then(|ours| ours.parameters.map(grouped))),
            ("Back end", ours.and_then(|ours| Some(ours.backend?.to_string()))),
            ("Seed", ours.and_then(seed)),
            ("Time", ours.and_then(time)),
        ]);
        cells
    }
}

pub(crate) fn percent(share: f64) -> String {
    out_of_100(share) + "%"
}

pub(crate) fn out_of_100(share: f64) -> String {
    format!("{:.1}", 100.0 * share)
}

/// The number with commas between thousands.
pub(crate) fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
