//! `compsem evaluate`.

use std::path::PathBuf;

use clap::Args;
use compsem_training::{Classifier, Dataset, Omissions};
use serde_json::json;

use crate::options::{Common, Lengths};
use crate::output::Summary;

#[derive(Args)]
pub(crate) struct Evaluate {
    /// The folder that `compsem train` wrote
    model: PathBuf,
    /// Labelled pairs, in any form that `compsem train` reads
    file: PathBuf,
    /// Score the first N pairs only
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    lengths: Lengths,
}

impl Evaluate {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        let (runtime, _) = common.start()?;
        let model = Classifier::load(&self.model, runtime)?;
        let pairs = Dataset::read_nli(&self.file, &self.lengths.read_options(runtime, self.limit))?;

        let mut summary = Summary::default();
        summary.add_accuracy("accuracy", model.evaluate(&pairs)?);
        let omissions @ Omissions { unlabelled, skipped, truncated, .. } = pairs.omissions();
        let text =
            format!("{unlabelled} labelled -, {skipped} too long ({truncated} truncated and kept)");
        summary.add("skipped", text, json!({ "omissions": omissions }));
        summary.add(
            "back end",
            runtime.backend().to_string(),
            json!({ "backend": runtime.backend() }),
        );
        Ok(summary.print(common.json)?)
    }
}
