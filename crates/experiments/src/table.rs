//! The one table type that every experiment plans and returns.

use compsem_eval_metrics::{Accuracy, Mean, Spearman};
use compsem_training::{Backend, History, Outcome};
use serde::{Deserialize, Serialize};

use crate::claims::Evidence;

/// `R` is the work that will measure a row or, once that has run, its result.
#[derive(Debug)]
pub(crate) struct Table<R = Measurement> {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    pub(crate) metric: Metric,
    /// The method, for whoever reads the figures.
    pub(crate) note: String,
    pub(crate) rows: Vec<Row<R>>,
    /// Only the HTML report has figures.
    pub(crate) figures: Vec<Figure>,
    pub(crate) place: Placing,
}

/// Gives a row its method and its data set, which are its line and its column on the page. A table
/// with one column has no name for it.
pub(crate) type Placing = fn(&Row) -> [String; 2];

pub(crate) const ONE_COLUMN: Placing = |row| [row.system.clone(), String::new()];
/// For rows that are named `set: method`.
pub(crate) const SET_FIRST: Placing = |row| {
    let [set, method] = halves(&row.system, ": ");
    [method, set]
};
/// For rows that are named `method: set`.
pub(crate) const SET_LAST: Placing = |row| halves(&row.system, ": ");

/// The parts of a row's name before and after the last `separator`.
pub(crate) fn halves(name: &str, separator: &str) -> [String; 2] {
    <[&str; 2]>::from(name.rsplit_once(separator).unwrap_or((name, ""))).map(str::to_owned)
}

/// The data of a row that has a published figure, and nothing that we could run.
pub(crate) const PUBLISHED_ONLY: &str = "Published only";

/// Pictures that are shown side by side.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Figure {
    pub(crate) caption: String,
    /// Whole `<svg>` elements, with any text in them escaped.
    pub(crate) pictures: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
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
    /// The cache and the table files keep this for the claims. A report leaves it out.
    #[serde(default, skip_serializing_if = "Evidence::is_empty")]
    pub(crate) evidence: Evidence,
}

impl<R> Table<R> {
    pub(crate) fn new(
        name: &'static str,
        title: &'static str,
        metric: Metric,
        note: &str,
        rows: Vec<Row<R>>,
    ) -> Self {
        let note = note.to_owned();
        Self { name, title, metric, note, rows, figures: Vec::new(), place: ONE_COLUMN }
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

    /// Scores the row by the share of `hits`. `None` if there are no items.
    pub(crate) fn of_hits(self, hits: &[bool]) -> Option<Self> {
        let accuracy = Accuracy::of(hits.iter().map(|&hit| (hit, true)))?;
        let evidence = Evidence::of_items(hits.iter().map(|&hit| f64::from(hit)));
        Some(Self { evidence, ..self.scored(accuracy.value(), accuracy.interval()) })
    }

    /// Scores the row by the mean of `items`. `None` if there are none.
    pub(crate) fn of_items(self, items: Vec<f64>) -> Option<Self> {
        let mean = Mean::of(&items)?;
        let evidence = Evidence::of_items(items);
        Some(Self { evidence, ..self.scored(mean.value(), mean.interval_at(0.95)) })
    }

    /// Scores the row by the rank correlation of `pairs`. `None` if that is undefined.
    pub(crate) fn of_correlation(self, pairs: &[(f64, f64)]) -> Option<Self> {
        let rho = Spearman::of(pairs)?;
        let shares = Spearman::shares(pairs)?.into_iter();
        let evidence = Evidence::of_items(shares.map(|share| share * pairs.len() as f64));
        Some(Self { evidence, ..self.scored(rho.value(), rho.interval()) })
    }

    /// Marks the evidence as that of one run of a model whose score depends on its seed.
    pub(crate) fn seeded(self) -> Self {
        Self { evidence: Evidence::of_run(self.evidence.items), ..self }
    }

    /// Leaves out the record of a model's training, for a row that only examines that model.
    pub(crate) fn without_training(self) -> Self {
        Self { history: History::default(), seconds: 0.0, parameters: None, backend: None, ..self }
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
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
    Cosine,
    /// From 0 to 1, shown as a percentage.
    Share,
    /// In nats; lower is better.
    Loss,
}

impl Metric {
    /// A value in this metric's usual form. Shares are out of 100, with no sign for it.
    pub(crate) fn show(self, value: f64) -> String {
        match self {
            Self::Accuracy | Self::Map | Self::F1 | Self::Share => out_of_100(value),
            Self::MedianRank => format!("{value:.1}"),
            Self::Spearman | Self::Cosine | Self::Loss => format!("{value:.3}"),
            Self::WelchT => format!("{value:.2}"),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Accuracy => "Accuracy (%)",
            Self::F1 => "F1 (%)",
            Self::MedianRank => "Median rank",
            Self::Spearman => "Spearman's ρ",
            Self::Map => "MAP (%)",
            Self::WelchT => "t",
            Self::Cosine => "Cosine",
            Self::Share => "Share (%)",
            Self::Loss => "Loss (nats)",
        }
    }
}

pub(crate) fn percent(share: f64) -> String {
    out_of_100(share) + "%"
}

pub(crate) fn out_of_100(share: f64) -> String {
    format!("{:.1}", 100.0 * share)
}

pub(crate) fn p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".to_owned() } else { format!("{p:.3}") }
}

/// The number with commas between thousands.
pub(crate) fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
