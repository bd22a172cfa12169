//! A table of sentence models, with a look at the trees and the attention of those that have them.

use std::path::Path;
use std::time::Duration;

use compsem_corpora::Tree;

use super::classifier::ClassifierJob;
use super::parsed_dev::ParsedDev;
use super::{Experiment, Report, Work};
use crate::Error;
use crate::table::{Figure, Measurement, Row, Table, out_of_100, percent};

pub(crate) struct SentenceModels {
    pub(crate) table: Table<ClassifierJob>,
    pub(crate) dev: Option<ParsedDev>,
}

impl Experiment for SentenceModels {
    fn estimate(&self, results: &Path) -> Result<Duration, Error> {
        self.table.rows.iter().flat_map(|row| &row.ours).map(|job| job.estimate(results)).sum()
    }

    fn run(self: Box<Self>, results: &Path, report: Report) -> Result<Vec<Table>, Error> {
        let Table { name, title, metric, note, rows: planned, mut figures } = self.table;
        let mut rows = Vec::new();
        for Row { system, published, data, ours: job } in planned {
            let mut ours = job.as_ref().map(|job| job.run(results, report)).transpose()?.flatten();
            if let Some(((job, run), dev)) = job.zip(ours.as_mut()).zip(self.dev.as_ref()) {
                inspect(&system, &job, run, dev, results, &mut figures)?;
            }
            rows.push(Row { system, published, data, ours: ours.map(with_saving) });
        }
        Ok(vec![Table { name, title, metric, note, rows, figures }])
    }
}

fn inspect(
    system: &str,
    job: &ClassifierJob,
    run: &mut Measurement,
    dev: &ParsedDev,
    results: &Path,
    figures: &mut Vec<Figure>,
) -> Result<(), Error> {
    if job.model.attention {
        figures.push(dev.attention_figure(system, &job.load(run, results)?)?);
    } else if job.model.encoder.is_parser {
        if figures.is_empty() {
            figures.push(dev.parser_figure());
        }
        figures.push(dev.tree_figure(system, &job.load(run, results)?)?);
        let trees = dev.induced(job, run, results)?;
        let references = [
            &trees.reshaped(Tree::left_branching),
            &trees.reshaped(Tree::right_branching),
            &dev.parser,
        ];
        let scores = references.map(|reference| out_of_100(trees.f1(reference)));
        run.details.push(("F1: left, right, parser".to_owned(), scores.join(", ")));
    }
    Ok(())
}

/// Adds what the pointer-based stack saved, if the model has one.
pub(crate) fn with_saving(mut run: Measurement) -> Measurement {
    let saving = run.history.node_counts.map(|counts| percent(counts.saving()));
    run.details.extend(saving.map(|saving| ("Nodes saved".to_owned(), saving)));
    run
}
