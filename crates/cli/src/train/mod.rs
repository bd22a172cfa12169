//! `compsem train`.

mod encoder_options;
mod flags;
mod heads;
pub(crate) mod settings;
mod summary;
mod unused;

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::Args;
use compsem_corpora::Tokeniser;
use compsem_files::{OutputGate, write_atomically};
use compsem_tensor::check_range;
use compsem_training::{
    Columns, Dataset, Error, RESULT_FILE, Runtime, SETTINGS_FILE, Training, VectorSource, WordLoss,
    check_folder, tokeniser_to_resume,
};
use flags::{ModelFlags, ScheduleFlags};
use settings::Given;

use crate::input::ExampleFlags;
use crate::options::{Common, Lengths};
use crate::progress::TrainingBar;

const RESULT_VERSION: u32 = 1;
/// The thesis holds out 128 batches of definitions (§7.2.2). Running text gets as many examples.
const MAX_HELD_OUT_DEFINITIONS: usize = 2048;
const MAX_HELD_OUT: usize = 10_000;

/// What a file of examples is read for.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Training,
    /// The running text of --text.
    Text,
    /// Any file that is not trained on.
    Scoring,
}

#[derive(Args)]
#[command(mut_args = unused::name_encoders)]
pub(crate) struct Train {
    /// Training data, which may be repeated: CSV, TSV or JSON Lines; ListOps; the Sentiment
    /// Treebank; labelled CoNLL-U; or definitions. Plain, .gz or .zst
    #[arg(long, value_name = "FILE", required_unless_present_any = ["config", "text"])]
    train: Vec<PathBuf>,
    /// Running text for --objective, as `compsem vectors train` reads it. With --train, both are learned
    #[arg(long, value_name = "CORPUS")]
    text: Option<PathBuf>,
    /// Examples that pick the best model and stop training [default: some of the training data]
    #[arg(long, value_name = "FILE")]
    dev: Option<PathBuf>,
    #[arg(long, value_name = "SHARE", default_value_t = 0.1, help = format!(
        "Without --dev, the share to hold out, up to {MAX_HELD_OUT} examples; with 0 the last model is kept"
    ))]
    holdout: f64,
    /// Examples to score once at the end; they have no effect on the model
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// The folder for the model and its checkpoint
    #[arg(long, value_name = "MODEL", required_unless_present = "config")]
    out: Option<PathBuf>,
    /// A TOML file of these flags, such as `dim = 50`; those given here win
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Start afresh, and when the run ends replace the model and checkpoint in that folder
    #[arg(long)]
    overwrite: bool,
    /// Read the first N examples of each training file only, and N sentences of --text
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Train a reverse dictionary: each label is a word, whose vector in this file is the target
    #[arg(long, value_name = "FILE")]
    targets: Option<PathBuf>,
    /// Train on neither the words nor the definitions of this file; may be repeated
    #[arg(long, value_name = "FILE")]
    unseen: Vec<PathBuf>,
    /// Read the Sentiment Treebank as negative against positive, without the neutral items
    #[arg(long)]
    binary: bool,
    /// Train on every distinct phrase of the Sentiment Treebank, and not only on its sentences
    #[arg(long)]
    phrases: bool,
    #[command(flatten)]
    columns: ExampleFlags,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    schedule: ScheduleFlags,
    #[command(flatten)]
    lengths: Lengths,
}

impl Train {
    pub(crate) fn run(self, common: &Common, given: &Given) -> anyhow::Result<()> {
        let matches = given.matches.subcommand_matches("train").expect("it is training");
        if let Some((flag, reason)) = self.unused_flags(matches).first() {
            bail!("--{flag} would have no effect: {reason}");
        }
        let folder = self.out.as_deref().context("give --out, or `out` in the TOML file")?;
        let (runtime, threads) = common.start()?;
        common.check_backend(&self.model.config())?;
        ensure!(
            self.text.is_some() == self.model.config().head.pretext.is_some(),
            "--text and --objective go together"
        );
        check_folder(folder, &self.gate(folder))?;
        let (train, dev) = self.train_and_dev(runtime)?;
        ensure!(
            !(self.binary || self.phrases) || train.is_sentiment_treebank() || given.is_stored,
            "--binary and --phrases would have no effect: they are only for the Sentiment Treebank"
        );
        let text = self.text.as_ref().filter(|_| !self.train.is_empty());
        let text = text.map(|path| self.read(path, runtime, Role::Text)).transpose()?;
        let test =
            self.test.as_ref().map(|path| self.read(path, runtime, Role::Scoring)).transpose()?;

        let mut training = match &self.targets {
            Some(targets) => Training::dictionary(&train, VectorSource::File(targets)),
            None => Training::new(&train),
        };
        training.dev = dev.as_ref();
        training.test = test.as_ref();
        training.runtime = runtime;
        training.overwrite = self.overwrite;
        training.schedule.seed = common.seed;
        training.text = text.as_ref();
        self.model.apply(&mut training);
        if training.model.head.word_loss == WordLoss::Softmax {
            training.use_softmax();
        }
        self.schedule.apply(&mut training);

        let settings = settings::to_toml(matches)?;
        training.settings = Some(&settings);

        let mut bar = TrainingBar::new(train.unit());
        let outcome =
            training.run(folder, |progress| bar.show("training", progress.done, progress.total));
        drop(bar);
        let outcome = outcome.map_err(|error| self.name_file(error))?;

        let mut summary = summary::of(folder, &training, &outcome, threads);
        if let Some(test) = &test {
            let model = &outcome.model;
            summary.add_evaluation("test", &model.evaluate(test)?, model.labels().len());
        }
        let mut result = summary.json().clone();
        result["format_version"] = RESULT_VERSION.into();
        write_atomically(&folder.join(RESULT_FILE), format!("{result:#}\n").as_bytes())?;
        Ok(summary.print(common.json)?)
    }

    /// A gate that protects every file that the run reads.
    fn gate(&self, folder: &Path) -> OutputGate {
        let mut gate = OutputGate::new(&self.text);
        let others = [&self.dev, &self.test, &self.targets, &self.model.vectors];
        let inputs = self.train.iter().chain(&self.unseen).chain(others.into_iter().flatten());
        // WordNet's folder may hold the model, since only its own files are read from it.
        gate.protect(inputs.filter(|input| !input.is_dir()));
        // A run may be repeated from the settings that it stored, and then stores them again.
        let stored = folder.join(SETTINGS_FILE).canonicalize().ok();
        gate.protect(self.config.iter().filter(|config| config.canonicalize().ok() != stored));
        gate
    }

    /// The first release's tokeniser, if this call resumes one of that release's runs.
    fn first_release_tokeniser(&self) -> Option<Tokeniser> {
        self.out.as_deref().filter(|_| !self.overwrite).and_then(tokeniser_to_resume)
    }

    /// Adds the file's name to an error about a set that the library knows only by its role.
    fn name_file(&self, error: Error) -> anyhow::Error {
        let file = match error {
            Error::DevSet(_) => self.dev.as_ref(),
            Error::TestSet(_) => self.test.as_ref(),
            _ => None,
        };
        match file {
            Some(file) => anyhow::Error::new(error).context(file.display().to_string()),
            None => error.into(),
        }
    }

    fn read(&self, path: &Path, runtime: Runtime, role: Role) -> anyhow::Result<Dataset> {
        let model = self.model.config();
        let mut options = self.lengths.read_options(&model, runtime);
        options.binary_sentiment = self.binary;
        if role != Role::Scoring {
            options.parses = model.parses_to_train();
            options.limit = self.limit;
            options.phrases = self.phrases;
        }
        self.columns.apply(&Columns::default(), &mut options);
        options.tokeniser = self.first_release_tokeniser().unwrap_or(options.tokeniser);
        let is_text = role == Role::Text || self.train.is_empty();
        Ok(match model.head.pretext.filter(|_| is_text) {
            Some(pretext) => Dataset::read_text(path, pretext, &options)?,
            None => Dataset::read(path, &options)?,
        })
    }

    fn train_and_dev(&self, runtime: Runtime) -> anyhow::Result<(Dataset, Option<Dataset>)> {
        check_range("--holdout", self.holdout, 0.0..1.0)?;
        let files = if self.train.is_empty() { self.text.as_slice() } else { &self.train };
        let (first, more) =
            files.split_first().context("give --train, or `train` in the TOML file")?;
        let mut train = self.read(first, runtime, Role::Training)?;
        for path in more {
            train.append(self.read(path, runtime, Role::Training)?)?;
        }
        // Synonyms share a definition. A run of the first release must keep its split to resume.
        let splits_by_text = self.targets.is_some() && self.first_release_tokeniser().is_none();
        for path in &self.unseen {
            let unseen = self.read(path, runtime, Role::Scoring)?;
            let removed = train.exclude_labels_of(&unseen);
            tracing::info!("left out {removed} definitions of the words in {}", path.display());
            if splits_by_text {
                let removed = train.exclude_texts_of(&unseen);
                tracing::info!("left out {removed} copies of its definitions under other words");
            }
        }
        if let Some(path) = &self.dev {
            return Ok((train, Some(self.read(path, runtime, Role::Scoring)?)));
        }
        let is_classifier = self.targets.is_none() && !self.train.is_empty();
        let most = if is_classifier { MAX_HELD_OUT } else { MAX_HELD_OUT_DEFINITIONS };
        let count = most.min((self.holdout * train.len() as f64) as usize);
        let hold_out = if splits_by_text { Dataset::hold_out_by_text } else { Dataset::hold_out };
        let dev = (count > 0).then(|| hold_out(&mut train, count));
        Ok((train, dev.filter(|dev| !dev.is_empty())))
    }
}
