//! `cargo xtask compare`: our trainer and its peers take turns on the same pairs.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use comfy_table::{Table, presets};
use compsem_datasets::{Store, StoreOptions};
use serde_json::{Value, json};

use crate::checkout::{Checkout, output};

#[derive(Args)]
pub(crate) struct Compare {
    /// The folder that holds cky_pytorch.py and cky_dynet.py
    peers: PathBuf,
    /// SNLI pairs with parses, as .jsonl or .jsonl.gz [default: SNLI dev]
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// Each program trains for one epoch on the first N pairs
    #[arg(long, value_name = "N", default_value = "1600")]
    pairs: NonZeroUsize,
    /// How many turns each program has
    #[arg(long, value_name = "N", default_value = "3")]
    rounds: NonZeroUsize,
    /// For ours and PyTorch; DyNet has only one
    #[arg(long, value_name = "N", default_value = "2")]
    threads: NonZeroUsize,
    /// A Python that has torch and numpy
    #[arg(long, value_name = "PROGRAM", default_value = "python3")]
    pytorch_python: PathBuf,
    /// A Python that has dynet
    #[arg(long, value_name = "PROGRAM", default_value = "python3")]
    dynet_python: PathBuf,
    /// A compsem to time, in place of building this checkout's
    #[arg(long, value_name = "PROGRAM")]
    compsem: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: StoreOptions,
}

/// A program that prints a line of JSON with its `pairs_per_second`.
struct Contestant {
    name: &'static str,
    command: Command,
    speeds: Vec<f64>,
}

impl Compare {
    pub(crate) fn run(self, checkout: &Checkout) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let mut contestants = self.contestants(checkout, scratch.path())?;
        for round in 1..=self.rounds.get() {
            for Contestant { name, command, speeds } in &mut contestants {
                let speed = measure(command).with_context(|| {
                    format!("cannot time {name}; docs/performance.md says what it needs")
                })?;
                eprintln!("round {round}: {name} trains {speed:.1} pairs/s");
                speeds.push(speed);
            }
        }
        Ok(writeln!(io::stdout(), "{}", self.render(&contestants))?)
    }

    fn contestants(&self, checkout: &Checkout, scratch: &Path) -> Result<[Contestant; 3]> {
        let data = self.gzipped_data(checkout, scratch)?;
        let (pairs, threads) = (self.pairs.to_string(), self.threads.to_string());
        let peer = |name, python: &Path| {
            let script = self.peers.join(name);
            ensure!(script.is_file(), "there is no {}", script.display());
            let mut command = Command::new(python);
            command
                .env("PYTHONDONTWRITEBYTECODE", "1")
                .arg(script)
                .arg(&data)
                .args(["--pairs", &pairs, "--batch", "16"]);
            Ok(Contestant { name, command, speeds: Vec::new() })
        };
        let dynet = peer("cky_dynet.py", &self.dynet_python)?;
        let mut pytorch = peer("cky_pytorch.py", &self.pytorch_python)?;
        // PyTorch is at its best when the allocator keeps its memory.
        pytorch.command.envs(
            ["MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"].map(|name| (name, "4000000000")),
        );
        pytorch.command.args(["--threads", &threads]);

        let mut command =
            Command::new(self.compsem.clone().map_or_else(|| checkout.build_compsem(), Ok)?);
        command.args([
            "train",
            "--encoder",
            "cky",
            "--epochs",
            "1",
            "--batch",
            "16",
            "--json",
            "--overwrite",
        ]);
        command
            .args(["--limit", &pairs, "--threads", &threads])
            .arg("--train")
            .arg(&data)
            .arg("--out")
            .arg(scratch.join("model"));
        Ok([Contestant { name: "compsem", command, speeds: Vec::new() }, pytorch, dynet])
    }

    /// The peers read only gzip, and the official files are plain.
    fn gzipped_data(&self, checkout: &Checkout, scratch: &Path) -> Result<PathBuf> {
        let path = match &self.data {
            Some(path) => path.clone(),
            None => {
                let snli = Store::open(&self.store, checkout.root())?.locate("snli")?;
                snli.context("SNLI is missing; run `cargo xtask data fetch snli`, or give --data")?
                    .path("dev")?
                    .to_owned()
            }
        };
        if path.extension().is_some_and(|extension| extension == "gz") {
            return Ok(path);
        }
        let copy = scratch.join("pairs.jsonl.gz");
        let mut encoder = flate2::write::GzEncoder::new(
            std::fs::File::create(&copy)?,
            flate2::Compression::fast(),
        );
        io::copy(
            &mut std::fs::File::open(&path)
                .with_context(|| format!("cannot read {}", path.display()))?,
            &mut encoder,
        )?;
        encoder.finish()?;
        Ok(copy)
    }

    fn render(&self, contestants: &[Contestant]) -> String {
        let ratio =
            |contestant: &Contestant| median(&contestants[0].speeds) / median(&contestant.speeds);
        if self.json {
            let programs = contestants.iter().map(|contestant @ Contestant { name, speeds, .. }| {
                json!({ "program": name, "pairs_per_second": median(speeds), "rounds": speeds, "ratio": ratio(contestant) })
            });
            return json!({ "pairs": self.pairs, "threads": self.threads, "programs": programs.collect::<Vec<_>>() }).to_string();
        }
        let mut table = Table::new();
        table.load_style(presets::ASCII_MARKDOWN).set_header([
            "Program",
            "Pairs/s (median)",
            "Each round",
            "compsem's ratio",
        ]);
        for contestant @ Contestant { name, speeds, .. } in contestants {
            let rounds: Vec<String> = speeds.iter().map(|speed| format!("{speed:.1}")).collect();
            table.add_row([
                name.to_string(),
                format!("{:.1}", median(speeds)),
                rounds.join(", "),
                format!("{:.1}x", ratio(contestant)),
            ]);
        }
        table.to_string()
    }
}

fn measure(command: &mut Command) -> Result<f64> {
    let speed = |line| serde_json::from_str::<Value>(line).ok()?["pairs_per_second"].as_f64();
    output(command)?.lines().rev().find_map(speed).context("it printed no `pairs_per_second`")
}

fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}
