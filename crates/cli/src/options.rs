//! Flags that mean the same in several commands.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::ensure;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use compsem_training::{
    Backend, Error, ModelConfig, ReadOptions, Runtime, SentenceModel, TooLong, encoders,
};

/// A name, what it stands for, and its help.
pub(crate) type Choice<T> = (&'static str, T, &'static str);

/// Parses one of some names into a library's own type.
pub(crate) fn one_of<T: Copy + Send + Sync>(
    choices: &'static [Choice<T>],
) -> impl TypedValueParser<Value = T> {
    let names = choices.iter().map(|(name, _, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(names)
        .map(|chosen| choices.iter().find(|(name, ..)| *name == chosen).expect("clap checked it").1)
}

/// The name by which `value` is chosen.
pub(crate) fn name_of<T: PartialEq>(choices: &[Choice<T>], value: T) -> &'static str {
    choices.iter().find(|(_, choice, _)| *choice == value).expect("every value has a name").0
}

/// A flag's help, with a default that is not one fixed value and so cannot be left to clap.
pub(crate) fn with_default(help: &str, default: impl Display) -> String {
    format!("{help} [default: {default}]")
}

/// Lists a setting's value for each named model: the commonest value, and then the exceptions.
pub(crate) fn by_model<'a>(values: impl IntoIterator<Item = (&'a str, impl Display)>) -> String {
    let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
    for (model, value) in values.into_iter().map(|(model, value)| (model, value.to_string())) {
        match groups.iter_mut().find(|(known, _)| *known == value) {
            Some((_, models)) => models.push(model),
            None => groups.push((value, vec![model])),
        }
    }
    groups.sort_by_key(|(_, models)| std::cmp::Reverse(models.len()));
    let exceptions =
        groups[1..].iter().map(|(value, models)| format!("; {value} for {}", models.join(", ")));
    groups[0].0.clone() + &exceptions.collect::<String>()
}

const BACKENDS: &[Choice<Backend>] = &[
    ("fused", Backend::Fused, "SIMD kernels; the default on the CPU, for the encoders it can run"),
    ("libtorch", Backend::Libtorch, "autograd; the default on a GPU"),
];

const TOO_LONG: &[Choice<TooLong>] = &[
    ("split", TooLong::Split, "cut it into sentences and average them, or else refuse it"),
    ("refuse", TooLong::Refuse, "stop, naming the file and line"),
    ("truncate", TooLong::Truncate, "keep its first tokens"),
    ("skip", TooLong::Skip, "leave its example out, or its output row empty"),
];

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub(crate) struct Common {
    /// The seed of the first weights and of the order of the data
    #[arg(long, global = true, value_name = "N", default_value_t = 1)]
    pub(crate) seed: u64,
    /// How many threads to use [default: SLURM_CPUS_PER_TASK, or one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// The device to run on: cpu, cuda or cuda:N
    #[arg(long, global = true, default_value = "cpu")]
    device: String,
    /// The back end that computes the trees
    #[arg(long, global = true, value_parser = one_of(BACKENDS))]
    backend: Option<Backend>,
}

impl Common {
    /// Refuses a back end that was asked for by name and cannot run `model`.
    pub(crate) fn check_backend(&self, model: &ModelConfig) -> anyhow::Result<()> {
        let is_possible = self.backend != Some(Backend::Fused) || model.can_fuse();
        ensure!(is_possible, "this encoder runs only on libtorch: leave out --backend fused");
        Ok(())
    }

    /// Refuses a GPU or a back end for a command that would use neither.
    pub(crate) fn require_cpu(&self) -> anyhow::Result<()> {
        ensure!(self.device == "cpu", "this command runs only on the CPU: leave out --device");
        ensure!(self.backend.is_none(), "this command builds no trees: leave out --backend");
        Ok(())
    }

    /// Starts the threads and opens a model.
    pub(crate) fn load(&self, folder: &Path) -> anyhow::Result<(SentenceModel, Runtime)> {
        let (runtime, _) = self.start()?;
        let model = SentenceModel::load(folder, runtime)?;
        self.check_backend(model.config())?;
        Ok((model, runtime))
    }

    /// Finds the device and starts the threads. Returns their number too.
    pub(crate) fn start(&self) -> Result<(Runtime, usize), Error> {
        let runtime = Runtime::new(&self.device, self.backend)?;
        Ok((runtime, runtime.start_threads(self.threads())?))
    }

    /// The flags that differ from their defaults, as settings of `compsem train`.
    pub(crate) fn settings(&self) -> toml::Table {
        let flags = [
            ("seed", (self.seed != 1).then(|| self.seed.to_string())),
            ("device", (self.device != "cpu").then(|| self.device.clone())),
            ("backend", self.backend.map(|backend| backend.to_string())),
        ];
        flags.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?.into()))).collect()
    }

    /// `--threads`, or else the cores that Slurm gave this task. Without CPU binding a task can see
    /// the whole node.
    pub(crate) fn threads(&self) -> Option<NonZeroUsize> {
        self.typed_threads().or_else(|| std::env::var("SLURM_CPUS_PER_TASK").ok()?.parse().ok())
    }

    pub(crate) fn typed_threads(&self) -> Option<NonZeroUsize> {
        self.threads.and_then(|threads| NonZeroUsize::new(threads.into()))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Long sentences")]
pub(crate) struct Lengths {
    #[arg(long, value_name = "N", help = max_tokens_help())]
    pub(crate) max_tokens: Option<usize>,
    /// What to do with a text that is longer than --max-tokens
    #[arg(long, value_name = "ACTION", default_value = "split", value_parser = one_of(TOO_LONG))]
    pub(crate) too_long: TooLong,
}

fn max_tokens_help() -> String {
    let limits = by_model(encoders::ALL.iter().map(|spec| (spec.name, spec.max_tokens)));
    let help =
        "The longest sentence allowed. A chart takes more once pruned, and fewer on libtorch";
    with_default(help, limits)
}

impl Lengths {
    /// Refuses these flags for an encoder that takes any length.
    pub(crate) fn refuse_limit(&self) -> anyhow::Result<()> {
        ensure!(
            self.max_tokens.is_none() && matches!(self.too_long, TooLong::Split | TooLong::Refuse),
            "word vectors, lexicons and distilled models take any length, and a grammar has its own limit: \
             leave out --max-tokens and --too-long"
        );
        Ok(())
    }

    pub(crate) fn read_options(&self, model: &ModelConfig, runtime: Runtime) -> ReadOptions {
        let usual = model.read_options(runtime);
        let max_tokens = self.max_tokens.unwrap_or(usual.max_tokens);
        let too_long = match self.too_long {
            TooLong::Split if !model.can_cut_texts() => TooLong::Refuse,
            given => given,
        };
        ReadOptions { max_tokens, too_long, ..usual }
    }
}
