//! A table laid out for people: methods by data sets, with the rest set apart.

use serde::Serialize;

use super::dots::{Axis, Dots};
use crate::finished::{FinishedTable, TableFile};
use crate::origin::{Origin, duration};
use crate::table::{Measurement, Metric, PUBLISHED_ONLY, Row, grouped};

/// A column about a run, which every table may have: its heading, and its cell.
type Fact = (&'static str, fn(&Measurement) -> Option<String>);

const FACTS: [Fact; 5] = [
    ("Coverage", |ours| Some(ours.coverage?.map(grouped).join(" of "))),
    ("Parameters", |ours| ours.parameters.map(grouped)),
    ("Back end", |ours| Some(ours.backend?.to_string())),
    ("Seed", |ours| match ours.runs {
        0 => None,
        1 => Some(ours.seed.to_string()),
        runs => Some(format!("{} (best of {runs})", ours.seed)),
    }),
    ("Time", |ours| (ours.seconds > 0.0).then(|| duration(ours.seconds))),
];
/// A table of one data set shows this many of its own columns beside its scores: enough for all
/// the tasks of the leaderboard.
const MOST_INLINE_DETAILS: usize = 11;

/// One table, or several with one title.
#[derive(Serialize)]
pub(super) struct Section {
    pub(super) names: Vec<String>,
    pub(super) title: String,
    /// The code and the machine that made the rows.
    pub(super) origin: String,
    pub(super) note: String,
    pub(super) metric: &'static str,
    /// Each description of data, after the letter that marks its scores if there are several.
    pub(super) data: Vec<[String; 2]>,
    pub(super) sets: Vec<String>,
    pub(super) has_published: bool,
    /// The ends of the dot plots' scale.
    ends: [String; 2],
    /// The headings of the columns after the scores.
    pub(super) details: Vec<String>,
    /// There are no lines if nothing was measured.
    pub(super) lines: Vec<Line>,
    /// The headings, and then every measured row with the columns that the lines leave out.
    pub(super) facts: Vec<Vec<String>>,
    /// Each reason why rows have no result, with the names of those rows.
    pub(super) not_run: Vec<(String, Vec<String>)>,
}

#[derive(Serialize)]
pub(super) struct Line {
    pub(super) method: String,
    /// One for each set.
    pub(super) scores: Vec<Score>,
    pub(super) details: Vec<String>,
}

#[derive(Default, Serialize)]
pub(super) struct Score {
    pub(super) ours: String,
    pub(super) published: String,
    /// The letter of the score's data.
    pub(super) letter: String,
    dots: Option<Dots>,
}

/// A row with its method and its set.
type Placed<'a> = ([String; 2], &'a Row);

pub(super) fn sections(files: &[TableFile]) -> impl Iterator<Item = (Section, &[FinishedTable])> {
    files.iter().flat_map(|file| {
        let with_one_title = file.tables.chunk_by(|first, next| first.title == next.title);
        with_one_title.map(|tables| (Section::of(tables, &file.origin), tables))
    })
}

/// The items in the order in which they first come.
fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

fn detail(row: &Row, heading: &str) -> String {
    let mut details = row.ours.iter().flat_map(|ours| &ours.details);
    details.find(|detail| detail.0 == heading).map(|detail| detail.1.clone()).unwrap_or_default()
}

impl Section {
    fn of(tables: &[FinishedTable], origin: &Origin) -> Self {
        let metric = tables[0].metric;
        let placed = tables.iter().flat_map(|table| table.places.iter().cloned().zip(&table.rows));
        let (shown, missing): (Vec<Placed>, Vec<Placed>) =
            placed.partition(|(_, row)| row.ours.is_some() || row.data == PUBLISHED_ONLY);
        let measured = || shown.iter().filter_map(|(_, row)| Some((*row, row.ours.as_ref()?)));
        let sets = distinct(shown.iter().map(|([_, set], _)| set.clone()));

        let data =
            distinct(measured().map(|(row, _)| &row.data).filter(|data| !sets.contains(data)));
        let letter = |own: &String| {
            let found = data.iter().zip('a'..='z').find(|(data, _)| **data == own);
            found
                .filter(|_| data.len() > 1)
                .map(|(_, letter)| letter.to_string())
                .unwrap_or_default()
        };
        let ours = measured()
            .flat_map(|(_, ours)| ours.interval.into_iter().flatten().chain([ours.value]));
        let published = || shown.iter().filter_map(|(_, row)| row.published);
        let axis = Axis::over(ours.chain(published()), metric == Metric::MedianRank);
        let score = |(_, row): &Placed| {
            let value = row.ours.as_ref().map(|ours| ours.value);
            let interval = row.ours.as_ref().and_then(|ours| ours.interval);
            let show =
                |value: Option<f64>| value.map(|value| metric.show(value)).unwrap_or_default();
            let dots = Some(axis.dots(value, interval, row.published, 0.0));
            Score {
                ours: show(value),
                published: show(row.published),
                letter: letter(&row.data),
                dots,
            }
        };

        let headings =
            measured().flat_map(|(_, ours)| &ours.details).map(|detail| detail.0.clone());
        let mut details = distinct(headings);
        let inline = if sets.len() == 1 { details.len().min(MOST_INLINE_DETAILS) } else { 0 };
        let folded = details.split_off(inline);
        let line = |method: &String| {
            let own = || shown.iter().filter(|([own, _], _)| own == method);
            let in_set = |set: &String| own().find(|([_, own], _)| own == set).map(score);
            let (_, first) = own().next().expect("a method has a row");
            Line {
                method: method.clone(),
                scores: sets.iter().map(|set| in_set(set).unwrap_or_default()).collect(),
                details: details.iter().map(|heading| detail(first, heading)).collect(),
            }
        };
        let methods = distinct(shown.iter().map(|([method, _], _)| method));
        let lines = methods.into_iter().filter(|_| measured().next().is_some()).map(line).collect();

        let with_reason = |reason: &String| {
            let rows = missing.iter().filter(|(_, row)| row.data == *reason);
            (reason.clone(), distinct(rows.map(|(_, row)| row.system.clone())))
        };
        let reasons = distinct(missing.iter().map(|(_, row)| &row.data));
        Self {
            names: tables.iter().map(|table| table.name.clone()).collect(),
            title: tables[0].title.clone(),
            origin: origin.to_string(),
            note: Vec::from_iter(tables.iter().map(|table| table.note.as_str())).join(" "),
            metric: metric.name(),
            data: data.iter().map(|own| [letter(own), (*own).clone()]).collect(),
            has_published: published().next().is_some(),
            ends: [axis.low, axis.high].map(|end| metric.show(end)),
            facts: facts(&shown, metric, &folded),
            not_run: reasons.into_iter().map(with_reason).collect(),
            sets,
            details,
            lines,
        }
    }
}

/// The headings and a line for each measured row, without the columns that no row fills.
fn facts(rows: &[Placed], metric: Metric, details: &[String]) -> Vec<Vec<String>> {
    let mut headings = ["Method", "Set", "Ours", "95% interval"].map(str::to_owned).to_vec();
    headings.extend_from_slice(details);
    headings.extend(FACTS.map(|(heading, _)| heading.to_owned()));
    let mut lines = vec![headings];
    for (place, row) in rows {
        let Some(ours) = &row.ours else { continue };
        let interval =
            ours.interval.map(|bounds| bounds.map(|bound| metric.show(bound)).join(" to "));
        let mut line = place.to_vec();
        line.extend([metric.show(ours.value), interval.unwrap_or_default()]);
        line.extend(details.iter().map(|heading| detail(row, heading)));
        line.extend(FACTS.map(|(_, fact)| fact(ours).unwrap_or_default()));
        lines.push(line);
    }
    for column in (0..lines[0].len()).rev() {
        if lines[1..].iter().all(|line| line[column].is_empty()) {
            lines.iter_mut().for_each(|line| _ = line.remove(column));
        }
    }
    lines
}
