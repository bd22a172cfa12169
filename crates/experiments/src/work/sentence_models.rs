//! A table of sentence models, with a look at the trees and the attention of those that have them.

use std::time::Duration;

use super::classifier::ClassifierJob;
use super::parsed_dev::ParsedDev;
use super::{Experiment, Runner};
use crate::Error;
use crate::table::{Measurement, Table, out_of_100, percent};

const F1_HEADINGS: [&str; 3] = ["F1, left", "F1, right", "F1, parser"];

pub(crate) struct SentenceModels {
    pub(crate) table: Table<ClassifierJob>,
    pub(crate) dev: Option<ParsedDev>,
}

impl Experiment for SentenceModels {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        self.table.estimate(runner)
    }

    fn run(&self, runner: Runner) -> Result<Vec<Table>, Error> {
        let mut table = self.table.measure(runner)?;
        let figures = &mut table.figures;
        for (planned, row) in self.table.rows.iter().zip(&mut table.rows) {
            let Some((job, run)) = planned.ours.as_ref().zip(row.ours.as_mut()) else { continue };
            match &self.dev {
                Some(dev) if job.model.attention => {
                    figures.push(dev.attention_figure(&row.system, &job.load(run, runner)?)?);
                }
                Some(dev) if job.model.encoder.is_parser => {
                    if figures.is_empty() {
                        figures.push(dev.parser_figure());
                    }
                    figures.push(dev.tree_figure(&row.system, &job.load(run, runner)?)?);
                    let trees = dev.induced(job, run, runner)?;
                    let scores = dev.references().map(|other| out_of_100(trees.f1(&other)));
                    for (heading, score) in F1_HEADINGS.into_iter().zip(scores) {
                        run.add(heading, score);
                    }
                }
                _ => {}
            }
            if let Some(mean) = run.evidence.mean().filter(|_| run.runs > 1) {
                run.add("Mean of seeds", out_of_100(mean));
            }
            add_saving(run);
        }
        Ok(vec![table])
    }
}

/// Adds the share of nodes that the pointer-based stack saved, if the model has one.
pub(crate) fn add_saving(run: &mut Measurement) {
    if let Some(counts) = run.history.node_counts {
        run.add("Nodes saved", percent(counts.saving()));
    }
}
