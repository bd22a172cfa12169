//! `compsem reproduce`, which `cargo xtask reproduce` builds and starts.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;
use compsem_datasets::{Store, StoreOptions};
use compsem_experiments::{Profile, Reproduction, Settings, table_names};
use indicatif::HumanDuration;
use serde_json::json;

use crate::options::{Choice, Common, one_of};
use crate::progress::TrainingBar;

const PROFILES: &[Choice<Profile>] = &[
    ("quick", Profile::Quick, "less data and fewer epochs: within 15 minutes on two cores"),
    (
        "standard",
        Profile::Standard,
        "every table, and three seeds for each claim: about six hours on two cores",
    ),
    ("full", Profile::Full, "the thesis's protocol, with up to five seeds: many days"),
];

/// The modules that describe each file that they read. Many tables read the same files, and the
/// report describes their data.
pub(crate) const QUIET_MODULES: &[&str] = &["compsem_training::data", "compsem_corpora::labelled"];

#[derive(Args)]
pub(crate) struct Reproduce {
    /// Run only this table; may be repeated
    #[arg(long, value_name = "TABLE", value_delimiter = ',', value_parser = PossibleValuesParser::new(table_names()))]
    only: Vec<String>,
    /// How much time to spend
    #[arg(long, default_value = "quick", value_parser = one_of(PROFILES))]
    profile: Profile,
    /// Train each model on at most N examples, and word vectors on 100 N tokens
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Train sentence models for N epochs [default: the profile's]
    #[arg(long, value_name = "N")]
    epochs: Option<NonZeroUsize>,
    /// Train each sentence model on N seeds [default: the profile's]
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroUsize>,
    /// Train word vectors on this file or folder [default: text8, unless you have a set `wikipedia-parsed`]
    #[arg(long, value_name = "PATH")]
    corpus: Option<PathBuf>,
    /// Keep the tables that the folder already has from these settings, whichever commit and
    /// machine made them
    #[arg(long)]
    resume: bool,
    /// The folder for the report, the tables and the cache of finished steps [default: results]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// The folder that the default folders are relative to
    #[arg(long, hide = true, default_value = ".")]
    root: PathBuf,
    #[command(flatten)]
    data: StoreOptions,
}

impl Reproduce {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        let settings = Settings {
            only: self.only,
            profile: self.profile,
            seed: common.seed,
            limit: self.limit.map(NonZeroUsize::get),
            epochs: self.epochs.map(NonZeroUsize::get),
            runs: self.runs,
            corpus: self.corpus,
            resume: self.resume,
            commit: option_env!("COMPSEM_COMMIT").map(str::to_owned),
            runtime: common.start()?.0,
            ..Settings::default()
        };
        let folder = self.out.unwrap_or_else(|| self.root.join("results"));

        // Finding the data can take minutes, and the closer estimate needs it.
        if let Some((name, _, time)) = PROFILES.iter().find(|choice| choice.1 == self.profile) {
            tracing::info!("profile {name} ({time}); a closer estimate follows");
        }
        let reproduction =
            Reproduction::plan(settings, &Store::open(&self.data, &self.root)?, &folder)?;
        let time = HumanDuration(reproduction.estimate()?);
        tracing::info!("estimated time: {time}, or less if training stops early");
        let mut bar = TrainingBar::new("items");
        let report = reproduction.run(move |step, done, total| bar.show(step, done, total))?;

        if common.json {
            tracing::info!("wrote {}", folder.join("report.html").display());
            return Ok(writeln!(io::stdout(), "{}", json!(report))?);
        }
        Ok(writeln!(io::stdout(), "{report}")?)
    }
}
