//! `cargo xtask compare`: our programs and their peers take turns on the same data.

mod cky;
mod encoding;
mod environment;
mod fine_tuning;
mod grammar;
mod program;
mod result;
mod word_vectors;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use compsem_datasets::{Store, StoreOptions};

use crate::checkout::{build_compsem, root};

#[derive(Clone, Copy, ValueEnum)]
enum Model {
    /// Training the CKY parser, against PyTorch and DyNet
    Cky,
    /// Predicting with it, against PyTorch without gradients
    CkyPredict,
    /// Training skip-gram, against gensim
    Skipgram,
    /// Training skip-gram with subwords, against fastText's own program
    Fasttext,
    /// Encoding sentences with --encoder, against all-MiniLM-L6-v2 in PyTorch
    Teacher,
    /// The same, against WordLlama
    Wordllama,
    /// Inducing a grammar, against PyTorch
    Grammar,
    /// Fine-tuning all-MiniLM-L6-v2, against `transformers` in PyTorch
    FineTuning,
}

#[derive(Args)]
pub(crate) struct Compare {
    /// The folder that holds the peer programs [default: benches/peers]
    #[arg(default_value_os_t = root().join("benches/peers"), hide_default_value = true)]
    peers: PathBuf,
    /// The work to time
    #[arg(long, default_value = "cky")]
    model: Model,
    /// SNLI pairs with parses [default: dev], or tokenised text [default: text8, unless you have a set `wikipedia-parsed`], or sentences to encode [default: the harness's], or a treebank [default: craft]
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// The model from `compsem distil` to time, for teacher and wordllama
    #[arg(long, value_name = "MODEL")]
    encoder: Option<PathBuf>,
    #[arg(long, value_name = "N", help = cky::pairs_help())]
    pairs: Option<NonZeroUsize>,
    /// How many times each program runs
    #[arg(long, value_name = "N", default_value = "3")]
    rounds: NonZeroUsize,
    /// How many threads each program has, except DyNet, which has one
    #[arg(long, value_name = "N", default_value = "2")]
    threads: NonZeroUsize,
    /// The installer of the peers' environment: micromamba, mamba or conda
    #[arg(long, value_name = "PROGRAM", default_value = "micromamba")]
    conda: PathBuf,
    /// A Python that has torch and numpy, and sentence-transformers or wordllama to encode, or transformers to fine-tune, in place of that environment's
    #[arg(long, value_name = "PROGRAM")]
    pytorch_python: Option<PathBuf>,
    /// The same for dynet
    #[arg(long, value_name = "PROGRAM")]
    dynet_python: Option<PathBuf>,
    /// The same for gensim
    #[arg(long, value_name = "PROGRAM")]
    gensim_python: Option<PathBuf>,
    /// A fasttext to time, in place of that environment's
    #[arg(long, value_name = "PROGRAM")]
    fasttext: Option<PathBuf>,
    /// A compsem to time, in place of building this checkout's
    #[arg(long, value_name = "PROGRAM")]
    compsem: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: StoreOptions,
}

/// What the programs of a comparison share.
struct Bench<'a> {
    flags: &'a Compare,
    store: Store,
    binary: PathBuf,
    scratch: &'a Path,
}

impl Bench<'_> {
    fn threads(&self) -> usize {
        self.flags.threads.get()
    }

    /// A command that runs `compsem` with `arguments`, which are separated by spaces.
    fn compsem(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(arguments.split(' ')).args(["--threads", &self.threads().to_string()]);
        command
    }

    /// Such a command, which finds its data sets where this program does.
    fn compsem_with_data(&self, arguments: &str) -> Command {
        let mut command = self.compsem(arguments);
        let [cache, mirror] = self.store.folders();
        command.arg("--cache").arg(cache).arg("--mirror").arg(mirror);
        if let Some(catalogue) = &self.flags.store.catalogue {
            command.arg("--catalogue").arg(catalogue);
        }
        command.args(self.flags.store.offline.then_some("--offline"));
        command
    }

    /// A command that runs the user's `own` program, or else the environment's of this `name`.
    fn installed(&self, name: &str, own: &Option<PathBuf>) -> Result<Command> {
        let path = own.clone().map_or_else(|| environment::program(name, &self.flags.conda), Ok)?;
        Ok(Command::new(path))
    }

    fn script(&self, name: &str, python: &Option<PathBuf>) -> Result<Command> {
        let script = self.flags.peers.join(name);
        ensure!(script.is_file(), "there is no {}", script.display());
        let mut command = self.installed("python", python)?;
        command.env("PYTHONDONTWRITEBYTECODE", "1").arg(script);
        Ok(command)
    }
}

impl Compare {
    pub(crate) fn run(self) -> Result<()> {
        ensure!(self.peers.is_dir(), "there is no {}", self.peers.display());
        let scratch = tempfile::tempdir()?;
        let binary = self.compsem.clone().map_or_else(build_compsem, Ok)?;
        let store = Store::open(&self.store, root())?;
        let bench = Bench { flags: &self, store, binary, scratch: scratch.path() };
        let mut programs = match self.model {
            Model::Cky => cky::training(&bench)?,
            Model::CkyPredict => cky::prediction(&bench)?,
            Model::Skipgram => word_vectors::skipgram(&bench)?,
            Model::Fasttext => word_vectors::fasttext(&bench)?,
            Model::Teacher => encoding::teacher(&bench)?,
            Model::Grammar => grammar::training(&bench)?,
            Model::FineTuning => fine_tuning::training(&bench)?,
            Model::Wordllama => encoding::wordllama(&bench)?,
        };
        for round in 1..=self.rounds.get() {
            for program in &mut programs {
                let name = program.name;
                let figure = program.measure().with_context(|| format!("cannot time {name}"))?;
                eprintln!("round {round}: {name}: {figure:.1} {}", program.unit());
            }
        }
        if matches!(self.model, Model::Skipgram | Model::Fasttext) {
            word_vectors::score(&bench, &mut programs)?;
        }
        let text =
            if self.json { result::json(&programs).to_string() } else { result::table(&programs) };
        Ok(writeln!(io::stdout(), "{text}")?)
    }
}
