//! SNLI accuracy against the number of training pairs, so that a small run can be read beside the
//! thesis's.

use std::time::Duration;

use compsem_training::{ModelConfig, Parses};

use super::Plan;
use super::inference::{Limits, Reader, SNLI_PAIRS};
use super::snli::{BAG_OF_WORDS, CKY, QUICK_PAIRS, System};
use super::sources::{Sources, or_advice};
use crate::Error;
use crate::plot::{Scale, Series, line_plot};
use crate::table::{Figure, Metric, Row, SET_LAST, Table, grouped};
use crate::work::classifier::ClassifierJob;
use crate::work::{Experiment, Runner};

pub(super) const NAME: &str = "snli-size";

const SYSTEMS: [System; 2] = [BAG_OF_WORDS, CKY];
/// The parts of the training pairs. The whole is the first seed of Table 7.2, and is trained once.
const DIVISORS: [usize; 3] = [16, 4, 1];

struct Curves(Table<ClassifierJob>);

pub(super) fn plan(sources: &Sources) -> Result<Plan, Error> {
    let reader = Reader::new(sources, QUICK_PAIRS);
    let mut rows = Vec::new();
    match or_advice(reader.snli(Parses::Ignored))? {
        Err(advice) => rows.push(Row::new("All sizes", None, Err(advice))),
        Ok((whole, _)) => {
            let mut sizes = Vec::from(DIVISORS.map(|divisor| whole.train.len().div_ceil(divisor)));
            sizes.dedup();
            for train in sizes {
                let part = Reader::always(sources, Limits { train, ..reader.limits });
                let data = or_advice(part.snli(Parses::Ignored))?;
                rows.extend(SYSTEMS.map(|(system, encoder, _)| {
                    let system = format!("{system}: {} pairs", grouped(train));
                    Row::new(&system, None, data.clone()).map(|inputs| {
                        let job =
                            super::classifier(sources.settings, inputs, ModelConfig::new(encoder));
                        ClassifierJob { runs: 1, ..job }
                    })
                }));
            }
        }
    }
    let note = "Test accuracy of one seed. The published points are Maillard's (2019), trained to convergence from GloVe.";
    let table =
        Table::new(NAME, "SNLI, by the number of training pairs", Metric::Accuracy, note, rows);
    Ok(Box::new(Curves(Table { place: SET_LAST, ..table })))
}

impl Experiment for Curves {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        self.0.estimate(runner)
    }

    fn run(&self, runner: Runner) -> Result<Vec<Table>, Error> {
        let mut table = self.0.measure(runner)?;
        let measured: Vec<_> = self.0.filled().zip(table.filled()).collect();
        let mut lines = Vec::new();
        for (system, encoder, published) in SYSTEMS {
            let own = measured.iter().filter(|(job, _)| job.model.encoder == encoder);
            let points = own.map(|(job, run)| (job.inputs.train.len() as f64, 100.0 * run.value));
            let published = published.map(|accuracy| (SNLI_PAIRS as f64, 100.0 * accuracy));
            lines.push(Series { name: system.to_owned(), points: points.collect(), published });
        }
        if !measured.is_empty() {
            let picture =
                line_plot("training pairs", Scale::Logarithmic, "test accuracy (%)", &lines);
            let caption = format!(
                "Ours, and as rings the published accuracy at {} pairs",
                grouped(SNLI_PAIRS)
            );
            table.figures.push(Figure { caption, pictures: vec![picture] });
        }
        Ok(vec![table])
    }
}
