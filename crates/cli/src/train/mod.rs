//! `compsem train`.

mod balance;
mod data;
mod encoder_options;
mod flags;
mod heads;
pub(crate) mod settings;
mod start;
mod summary;
mod unused;

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use balance::BalanceFlags;
use clap::Args;
use clap::builder::BoolishValueParser;
use compsem_corpora::Tokeniser;
use compsem_files::{OutputGate, write_atomically};
use compsem_training::{
    Dataset, Error, RESULT_FILE, SETTINGS_FILE, SentenceModel, Training, VectorSource, WordLoss,
    check_folder, tokeniser_to_resume,
};
use data::Data;
use flags::{ModelFlags, ScheduleFlags};
use settings::Given;
use start::StartFlags;

use crate::input::ExampleFlags;
use crate::options::{Common, Lengths};
use crate::progress::TrainingBar;
use crate::trees::source::TreesFrom;

const RESULT_VERSION: u32 = 1;

#[derive(Args)]
#[command(mut_args = unused::name_encoders, after_help = "\
--pretrained, documents and unbalanced labels each change some defaults: see docs/classifiers.md.")]
pub(crate) struct Train {
    /// Training data, which may be repeated: CSV, TSV or JSON Lines; ListOps; the Sentiment
    /// Treebank; labelled CoNLL-U; definitions; or HotpotQA's questions. Plain, .gz or .zst
    #[arg(long, value_name = "FILE", required_unless_present_any = ["config", "text"])]
    train: Vec<PathBuf>,
    /// Running text for --objective, as `compsem vectors train` reads it, or pairs for seq2seq. With --train, both are learned
    #[arg(long, value_name = "CORPUS")]
    text: Option<PathBuf>,
    /// Examples that pick the best model and stop training [default: some of the training data]
    #[arg(long, value_name = "FILE")]
    dev: Option<PathBuf>,
    #[arg(long, value_name = "SHARE", default_value_t = 0.1, help = format!(
        "Without --dev, the share to hold out, up to {} examples; with 0 the last model is kept", Dataset::MAX_HELD_OUT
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
    /// Learn only to parse, from a treebank that needs no labels [only for spinn, cky, cky-st]
    #[arg(long, conflicts_with_all = ["targets", "text", "trees_from", "binary", "phrases", "from_model"])]
    only_trees: bool,
    #[command(flatten)]
    trees: TreesFrom,
    /// Cut every text into sentences and average them [default: yes, if the texts have two sentences and over 50 tokens on average]
    #[arg(long, value_name = "YES|NO", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    documents: Option<bool>,
    #[command(flatten)]
    columns: ExampleFlags,
    #[command(flatten)]
    start: StartFlags,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    balance: BalanceFlags,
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
        let earlier = self.start.earlier_model(runtime)?;
        let config =
            earlier.as_ref().map_or_else(|| self.model.config(), SentenceModel::config_to_continue);
        common.check_backend(&config)?;
        ensure!(
            self.text.is_some() == config.head.pretext.is_some(),
            "--text and --objective go together"
        );
        check_folder(folder, &self.gate(folder))?;
        let Data { train, dev, test, text, are_documents } =
            self.read_data(config, earlier.as_ref(), runtime)?;
        ensure!(
            !(self.binary || self.phrases) || train.is_sentiment_treebank() || given.is_stored,
            "--binary and --phrases would have no effect: they are only for the Sentiment Treebank"
        );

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
        if let Some(earlier) = &earlier {
            training.continue_from(earlier);
        }
        // The presets depend on the encoder and the words, and the flags then win over the presets.
        training.schedule.freeze_words = self.schedule.freeze_words;
        self.model.apply(&mut training);
        if let Some(pretrained) = self.start.open_pretrained(runtime)? {
            training.use_pretrained(pretrained);
        }
        let cache = training.pretrained.as_ref().map(|_| self.start.cache()).transpose()?;
        training.cache = cache.as_deref();
        training.model.options.documents = false;
        self.balance.apply(&mut training.schedule, self.phrases);
        if training.model.answers_questions() {
            training.use_questions();
        } else if are_documents {
            training.use_documents();
        } else if training.has_rare_labels() && self.first_release_tokeniser().is_none() {
            tracing::info!(
                "the labels are unbalanced, so each counts the same: see --class-weights"
            );
            training.use_rare_labels();
        }
        self.model.apply(&mut training);
        if self.only_trees {
            training.model.learn_trees();
        }
        // On little data, the thesis's cosine loss is no better than no training.
        let is_default_dictionary = self.targets.is_some()
            && self.model.heads.loss.is_none()
            && self.first_release_tokeniser().is_none();
        if is_default_dictionary {
            training.model.head.from_average |= training.can_start_from_average();
        }
        if is_default_dictionary || training.model.head.word_loss == WordLoss::Softmax {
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
            let evaluation = model.evaluate(test)?;
            summary.add_evaluation("test", &evaluation, model.labels().len());
            summary.add_label_tables(&evaluation);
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
        gate.protect(self.start.inputs());
        gate.protect(self.trees.inputs());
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
}
