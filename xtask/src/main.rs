//! Chores of the checkout. This links no model code, so it builds before libtorch is installed.

mod checkout;
mod compare;
mod data;
mod dist;
mod libtorch;

use std::ffi::OsString;
use std::io::{self, ErrorKind::BrokenPipe};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Chores of the compsem checkout
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Install libtorch and build target/release/compsem
    Setup {
        /// Choose libtorch's packages anew and rewrite this platform's part of xtask/libtorch.toml
        #[arg(long)]
        repin: bool,
    },
    /// Install libtorch and run every test
    Test {
        /// Arguments for `cargo test`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// List, fetch or verify the data sets
    Data(data::Data),
    /// Set up, find data, train, and write results/report.html
    #[command(
        override_usage = "cargo xtask reproduce [--only TABLE] [--profile quick|standard|full] [--seed N] ..."
    )]
    Reproduce {
        /// Arguments for `compsem reproduce`; docs/reproducing.md lists them all
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Time our programs beside PyTorch, DyNet, gensim and fastText
    Compare(Box<compare::Compare>),
    /// Pack compsem and libtorch into an archive that runs without this checkout
    Dist(dist::Dist),
}

fn main() -> ExitCode {
    let Arguments { command } = Arguments::parse();
    tracing_subscriber::fmt().with_writer(io::stderr).without_time().with_target(false).init();
    match run(command) {
        Err(error) if error.downcast_ref().map(io::Error::kind) != Some(BrokenPipe) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Setup { repin } => {
            if repin {
                libtorch::repin()?;
            }
            eprintln!("built {}", checkout::build_compsem()?.display());
            Ok(())
        }
        Command::Test { arguments } => {
            checkout::run(checkout::cargo("test")?.arg("--workspace").args(arguments))
        }
        Command::Data(data) => data.run(),
        Command::Reproduce { arguments } => {
            let mut compsem = std::process::Command::new(checkout::build_compsem()?);
            compsem.args(["reproduce", "--root"]).arg(checkout::root()).args(arguments);
            checkout::run(&mut compsem)
        }
        Command::Dist(dist) => dist.run(),
        Command::Compare(compare) => compare.run(),
    }
}
