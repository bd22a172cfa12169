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

use crate::checkout::{build_compsem, last_reported, output, root};

#[derive(Clone, Copy, ValueEnum)]
enum Model {
    /// The CKY parser, against cky_pytorch.py and cky_dynet.py
    Cky,
    /// Skip-gram, against skipgram_gensim.py
    Skipgram,
}

#[derive(Args)]
pub(crate) struct Compare {
    /// The folder that holds the peer programs
    peers: PathBuf,
    /// The model to train
    #[arg(long, default_value = "cky")]
    model: Model,
    /// SNLI pairs with parses [default: dev], or tokenised text [default: the set wikipedia-parsed]
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// cky: each program trains for one epoch on the first N pairs
    #[arg(long, value_name = "N", default_value = "1600")]
    pairs: NonZeroUsize,
    #[arg(long, value_name = "N", help = rounds_help())]
    rounds: Option<NonZeroUsize>,
    /// How many threads each program has, except DyNet, which has one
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

fn rounds_help() -> String {
    let [cky, skipgram] = [Model::Cky, Model::Skipgram].map(Model::rounds);
    format!("How many times each program runs [default: {cky}; {skipgram} for skipgram]")
}

/// What the programs of a comparison share.
struct Bench<'a> {
    flags: &'a Compare,
    store: Store,
    binary: PathBuf,
    scratch: &'a Path,
}

impl Bench<'_> {
    /// A command that runs `compsem` with `arguments`, which are separated by spaces.
    fn compsem(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(arguments.split(' '));
        command
    }

    fn peer(&self, name: &str, python: &Path) -> Command {
        let mut command = Command::new(python);
        command.env("PYTHONDONTWRITEBYTECODE", "1").arg(self.flags.peers.join(name));
        command
    }
}

/// A program that is timed. Ours comes first in every list.
struct Program {
    name: &'static str,
    command: Command,
    /// The measurement of each round.
    figures: Vec<f64>,
    /// The quality of the trained model, by the name of the test set.
    scores: Vec<(&'static str, f64)>,
}

impl Program {
    fn new(name: &'static str, command: Command) -> Self {
        Self { name, command, figures: Vec::new(), scores: Vec::new() }
    }
}

impl Compare {
    pub(crate) fn run(self) -> Result<()> {
        let scripts = match self.model {
            Model::Cky => &cky::PEERS[..],
            Model::Skipgram => &[skipgram::PEER],
        };
        for script in scripts.iter().map(|name| self.peers.join(name)) {
            ensure!(script.is_file(), "there is no {}", script.display());
        }
        let scratch = tempfile::tempdir()?;
        let binary = self.compsem.clone().map_or_else(build_compsem, Ok)?;
        let store = Store::open(&self.store, root())?;
        let bench = Bench { flags: &self, store, binary, scratch: scratch.path() };
        let mut programs = match self.model {
            Model::Cky => cky::programs(&bench)?,
            Model::Skipgram => skipgram::programs(&bench)?,
        };
        for round in 1..=self.rounds.map_or(self.model.rounds(), NonZeroUsize::get) {
            for Program { name, command, figures, .. } in &mut programs {
                let advice = format!("cannot time {name}; docs/performance.md says what it needs");
                let figure = self.model.measure(command).context(advice)?;
                eprintln!("round {round}: {name}: {figure:.1} {}", self.model.unit());
                figures.push(figure);
            }
        }
        if let Model::Skipgram = self.model {
            skipgram::score(&bench, &mut programs)?;
        }
        Ok(writeln!(io::stdout(), "{}", self.render(&programs))?)
    }

    fn render(&self, programs: &[Program]) -> String {
        let unit = self.model.unit();
        let ratio = |figures: &[f64]| match self.model {
            Model::Cky => median(&programs[0].figures) / median(figures),
            Model::Skipgram => median(figures) / median(&programs[0].figures),
        };
        if self.json {
            let objects = programs.iter().map(|Program { name, figures, scores, .. }| {
                let scores: Value = scores.iter().copied().collect();
                json!({ "program": name, "median": median(figures), "rounds": figures, "ratio": ratio(figures), "scores": scores })
            });
            let objects: Value = objects.collect();
            return json!({ "unit": unit, "threads": self.threads, "programs": objects })
                .to_string();
        }
        let median_heading = format!("Median {unit}");
        let mut headings = vec!["Program", &median_heading, "Each round", "compsem's ratio"];
        headings.extend(programs[0].scores.iter().map(|(name, _)| name));
        let mut table = Table::new();
        table.load_style(presets::ASCII_MARKDOWN).set_header(headings);
        for Program { name, figures, scores, .. } in programs {
            let rounds: Vec<String> = figures.iter().map(|figure| format!("{figure:.1}")).collect();
            let median = format!("{:.1}", median(figures));
            let ratio = format!("{:.1}x", ratio(figures));
            let mut cells = vec![name.to_string(), median, rounds.join(", "), ratio];
            cells.extend(scores.iter().map(|(_, score)| format!("{score:.3}")));
            table.add_row(cells);
        }
        table.to_string()
    }
}

impl Model {
    fn rounds(self) -> usize {
        match self {
            Self::Cky => 3,
            Self::Skipgram => 1,
        }
    }

    fn unit(self) -> &'static str {
        match self {
            Self::Cky => "pairs/s",
            Self::Skipgram => "seconds",
        }
    }

    /// Runs a program once. A CKY program reports its own speed; skip-gram is timed as a whole.
    fn measure(self, command: &mut Command) -> Result<f64> {
        let started = Instant::now();
        match self {
            Self::Cky => reported_number(command, "pairs_per_second"),
            Self::Skipgram => output(command).map(|_| started.elapsed().as_secs_f64()),
        }
    }
}

fn reported_number(command: &mut Command, key: &str) -> Result<f64> {
    last_reported(command, key)?.as_f64().with_context(|| format!("its `{key}` is not a number"))
}

fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}
