//! `cargo xtask compare`: our trainers and their peers take turns on the same data.

mod cky;
mod skipgram;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use comfy_table::{Table, presets};
use compsem_datasets::{Store, StoreOptions};
use serde_json::{Value, json};

use crate::checkout::{Checkout, output};

#[derive(Clone, Copy, ValueEnum)]
enum Model {
    /// Against cky_pytorch.py and cky_dynet.py
    Cky,
    /// Against skipgram_gensim.py
    Skipgram,
}

#[derive(Args)]
pub(crate) struct Compare {
    /// The folder that holds the peer programs
    peers: PathBuf,
    /// What to train
    #[arg(long, default_value = "cky")]
    model: Model,
    /// SNLI pairs with parses [default: dev], or tokenised text [default: the mirror's Wikipedia]
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// cky: each program trains for one epoch on the first N pairs
    #[arg(long, value_name = "N", default_value = "1600")]
    pairs: NonZeroUsize,
    /// How many turns each program has [default: 3; skipgram 1]
    #[arg(long, value_name = "N")]
    rounds: Option<NonZeroUsize>,
    /// For every program but DyNet, which has only one
    #[arg(long, value_name = "N", default_value = "2")]
    threads: NonZeroUsize,
    /// A Python that has torch and numpy
    #[arg(long, value_name = "PROGRAM", default_value = "python3")]
    pytorch_python: PathBuf,
    /// A Python that has dynet
    #[arg(long, value_name = "PROGRAM", default_value = "python3")]
    dynet_python: PathBuf,
    /// A Python that has gensim
    #[arg(long, value_name = "PROGRAM", default_value = "python3")]
    gensim_python: PathBuf,
    /// A compsem to time, in place of building this checkout's
    #[arg(long, value_name = "PROGRAM")]
    compsem: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: StoreOptions,
}

/// What a comparison is set up with.
struct Bench<'a> {
    flags: &'a Compare,
    store: Store,
    compsem: PathBuf,
    scratch: &'a Path,
}

impl Bench<'_> {
    fn peer(&self, name: &str, python: &Path) -> Command {
        let mut command = Command::new(python);
        command.env("PYTHONDONTWRITEBYTECODE", "1").arg(self.flags.peers.join(name));
        command
    }
}

#[derive(Clone, Copy)]
enum Measure {
    /// As the program's last line of JSON gives it.
    PairsPerSecond,
    /// From the start of the process to its end.
    Seconds,
}

struct Contestant {
    name: &'static str,
    command: Command,
    figures: Vec<f64>,
    /// How good its result is, by the name of the test.
    scores: Vec<(&'static str, f64)>,
}

impl Contestant {
    fn new(name: &'static str, command: Command) -> Self {
        Self { name, command, figures: Vec::new(), scores: Vec::new() }
    }
}

impl Compare {
    pub(crate) fn run(self, checkout: &Checkout) -> Result<()> {
        let (scripts, measure, rounds) = match self.model {
            Model::Cky => (&cky::PEERS[..], Measure::PairsPerSecond, 3),
            Model::Skipgram => (&[skipgram::PEER][..], Measure::Seconds, 1),
        };
        for script in scripts.iter().map(|name| self.peers.join(name)) {
            ensure!(script.is_file(), "there is no {}", script.display());
        }
        let (scratch, compsem) = (
            tempfile::tempdir()?,
            self.compsem.clone().map_or_else(|| checkout.build_compsem(), Ok)?,
        );
        let bench = Bench {
            flags: &self,
            store: Store::open(&self.store, checkout.root())?,
            compsem,
            scratch: scratch.path(),
        };
        let mut contestants = match self.model {
            Model::Cky => cky::contestants(&bench)?,
            Model::Skipgram => skipgram::contestants(&bench)?,
        };
        for round in 1..=self.rounds.map_or(rounds, NonZeroUsize::get) {
            for Contestant { name, command, figures, .. } in &mut contestants {
                let figure = measure.take(command).with_context(|| {
                    format!("cannot time {name}; docs/performance.md says what it needs")
                })?;
                eprintln!("round {round}: {name}: {figure:.1} {}", measure.unit());
                figures.push(figure);
            }
        }
        if let Model::Skipgram = self.model {
            skipgram::score(&bench, &mut contestants)?;
        }
        Ok(writeln!(io::stdout(), "{}", self.render(&contestants, measure))?)
    }

    fn render(&self, contestants: &[Contestant], measure: Measure) -> String {
        let ratio = |figures: &[f64]| match measure {
            Measure::PairsPerSecond => median(&contestants[0].figures) / median(figures),
            Measure::Seconds => median(figures) / median(&contestants[0].figures),
        };
        if self.json {
            let programs = contestants.iter().map(|Contestant { name, figures, scores, .. }| {
                let scores: Value = scores.iter().copied().collect();
                json!({ "program": name, "median": median(figures), "rounds": figures, "ratio": ratio(figures), "scores": scores })
            });
            return json!({ "unit": measure.unit(), "threads": self.threads, "programs": programs.collect::<Vec<_>>() }).to_string();
        }
        let (mut table, median_heading) = (Table::new(), format!("Median {}", measure.unit()));
        let headings = ["Program", &median_heading, "Each round", "compsem's ratio"].into_iter();
        table
            .load_style(presets::ASCII_MARKDOWN)
            .set_header(headings.chain(contestants[0].scores.iter().map(|(name, _)| *name)));
        for Contestant { name, figures, scores, .. } in contestants {
            let rounds: Vec<String> = figures.iter().map(|figure| format!("{figure:.1}")).collect();
            let cells = [
                name.to_string(),
                format!("{:.1}", median(figures)),
                rounds.join(", "),
                format!("{:.1}x", ratio(figures)),
            ];
            table.add_row(
                cells.into_iter().chain(scores.iter().map(|(_, score)| format!("{score:.3}"))),
            );
        }
        table.to_string()
    }
}

impl Measure {
    fn unit(self) -> &'static str {
        match self {
            Self::PairsPerSecond => "pairs/s",
            Self::Seconds => "seconds",
        }
    }

    fn take(self, command: &mut Command) -> Result<f64> {
        let started = Instant::now();
        match self {
            Self::PairsPerSecond => reported(command, "pairs_per_second"),
            Self::Seconds => output(command).map(|_| started.elapsed().as_secs_f64()),
        }
    }
}

/// A number from the last line of JSON that the command prints.
fn reported(command: &mut Command, key: &str) -> Result<f64> {
    let figure = |line| serde_json::from_str::<Value>(line).ok()?[key].as_f64();
    output(command)?
        .lines()
        .rev()
        .find_map(figure)
        .with_context(|| format!("it printed no `{key}`"))
}

fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}
