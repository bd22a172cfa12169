//! The work of chapters 3 to 5: one parsed corpus, and the vectors and tuning that tables share.

pub(crate) mod adjectives;
pub(crate) mod algebraic;
pub(crate) mod curves;
pub(crate) mod relpron;
mod scores;
mod study;
pub(crate) mod svo;
pub(crate) mod transitive;

use std::rc::Rc;
use std::time::Duration;

pub(crate) use scores::Scored;
use serde_json::json;
pub(crate) use study::{Bench, Data, Study};

use super::{Experiment, Runner, step_folder};
use crate::Error;
use crate::table::{Figure, Metric, OrAdvice, PUBLISHED_ONLY, Placing, Row, Table};

/// A table before its rows are measured.
pub(crate) struct Layout {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    pub(crate) metric: Metric,
    pub(crate) note: &'static str,
    pub(crate) place: Placing,
    /// The figure of each system. One that we do not measure, such as people, gets a row at the end.
    pub(crate) published: Vec<(String, f64)>,
}

/// The rows of each table, from the study and the sets.
pub(crate) type Measure = fn(Bench, &[Data]) -> Result<Vec<Vec<Scored>>, Error>;

/// Tables that are measured together.
pub(crate) struct Tables {
    pub(crate) layouts: Vec<Layout>,
    pub(crate) inputs: OrAdvice<(Rc<Study>, Vec<Data>)>,
    pub(crate) measure: Measure,
    /// The rows that give the advice in a table with neither results nor published figures.
    pub(crate) stand_ins: &'static [&'static str],
    pub(crate) figures: fn(&[Scored]) -> Vec<Figure>,
    /// Roughly how long the tables take, as a multiple of the word vectors' training time.
    pub(crate) cost: f64,
}

impl Tables {
    fn folder(&self, study: &Study, sets: &[Data]) -> String {
        step_folder(json!([self.layouts[0].name, study.key(sets)]))
    }
}

impl Experiment for Tables {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        let Ok((study, sets)) = &self.inputs else { return Ok(Duration::ZERO) };
        match runner.stored::<Vec<Vec<Scored>>>(&self.folder(study, sets)) {
            Some(_) => Ok(Duration::ZERO),
            None => study.estimate(self.cost),
        }
    }

    fn run(&self, runner: Runner) -> Result<Vec<Table>, Error> {
        let measured = match &self.inputs {
            Ok((study, sets)) => runner.cached(&self.folder(study, sets), || {
                tracing::info!("measuring {}", self.layouts[0].name);
                (self.measure)(Bench { study, runner }, sets)
            })?,
            Err(advice) => {
                // A table with published figures has a row for each of them to give the advice.
                let rows = |layout: &Layout| {
                    let systems = self.stand_ins.iter().filter(|_| layout.published.is_empty());
                    systems.map(|system| Scored::missing(system, advice)).collect()
                };
                self.layouts.iter().map(rows).collect()
            }
        };
        let table = |(layout, scores): (&Layout, Vec<Scored>)| {
            let figures = (self.figures)(&scores);
            let mut unmatched = layout.published.clone();
            let mut rows = Vec::new();
            for Scored { system, data, ours, .. } in scores {
                let at = unmatched.iter().position(|(name, _)| *name == system);
                let published = at.map(|at| unmatched.remove(at).1);
                rows.push(Row { system, published, data, ours });
            }
            let reason = self.inputs.as_ref().err().map_or(PUBLISHED_ONLY, String::as_str);
            for (system, value) in unmatched {
                rows.push(Row::new(&system, Some(value), Err(reason.to_owned())));
            }
            let &Layout { name, title, metric, note, place, .. } = layout;
            Table { figures, place, ..Table::new(name, title, metric, note, rows) }
        };
        Ok(self.layouts.iter().zip(measured).map(table).collect())
    }
}
