//! A program that takes part in a comparison, and how it is timed.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};

use crate::checkout::{last_reported, output};

pub(super) enum Timing {
    /// The program prints its own speed, such as `pairs_per_second`.
    Reported,
    /// The seconds of the whole process.
    Whole,
    /// Items a second, in the time that the program takes beyond that of `start_up`.
    Beyond { start_up: Box<Command>, items: usize },
}

pub(super) struct Program {
    pub(super) name: &'static str,
    pub(super) command: Command,
    pub(super) timing: Timing,
    /// What the program's speed counts.
    pub(super) items: &'static str,
    pub(super) threads: usize,
    /// A note on how the program's algorithm or timing differs from the others'.
    pub(super) difference: &'static str,
    /// The measurement of each round.
    pub(super) figures: Vec<f64>,
    /// The quality of the trained model, by the name of the test set.
    pub(super) scores: Vec<(&'static str, f64)>,
}

impl Program {
    pub(super) fn new(
        name: &'static str,
        command: Command,
        timing: Timing,
        threads: usize,
    ) -> Self {
        Self {
            name,
            command,
            timing,
            items: "pairs",
            threads,
            difference: "",
            figures: Vec::new(),
            scores: Vec::new(),
        }
    }

    /// Runs the program once, and keeps the figure.
    pub(super) fn measure(&mut self) -> Result<f64> {
        let figure = match &mut self.timing {
            Timing::Reported => {
                reported_number(&mut self.command, &format!("{}_per_second", self.items))?
            }
            Timing::Whole => seconds(&mut self.command)?,
            Timing::Beyond { start_up, items } => {
                let start_up = seconds(start_up)?;
                *items as f64 / (seconds(&mut self.command)? - start_up)
            }
        };
        self.figures.push(figure);
        Ok(figure)
    }

    pub(super) fn unit(&self) -> String {
        if matches!(self.timing, Timing::Whole) {
            "seconds".to_owned()
        } else {
            format!("{}/s", self.items)
        }
    }

    pub(super) fn median(&self) -> f64 {
        let mut sorted = self.figures.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
    }

    /// How many times as fast as `peer` this program is.
    pub(super) fn ratio_to(&self, peer: &Self) -> f64 {
        match self.timing {
            Timing::Whole => peer.median() / self.median(),
            _ => self.median() / peer.median(),
        }
    }
}

fn seconds(command: &mut Command) -> Result<f64> {
    let started = Instant::now();
    output(command)?;
    Ok(started.elapsed().as_secs_f64())
}

pub(super) fn reported_number(command: &mut Command, key: &str) -> Result<f64> {
    last_reported(command, key)?.as_f64().with_context(|| format!("its `{key}` is not a number"))
}
