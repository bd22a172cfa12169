//! `compsem evaluate`.

use std::path::PathBuf;

use clap::Args;
use compsem_sentence_encoders::bert::Heads;
use compsem_training::{Dataset, Omissions, Parses, Pretext, Task, is_unfinished};
use serde_json::json;

use crate::input::ExampleFlags;
use crate::options::{Common, Lengths};
use crate::output::Summary;
use crate::trees::source::TreesFrom;

#[derive(Args)]
pub(crate) struct Evaluate {
    /// The folder that `compsem train` wrote
    model: PathBuf,
    /// Labelled examples, in any form that `compsem train` reads, or text if the model learned only from that [default: standard input]
    #[arg(default_value = "-", hide_default_value = true)]
    file: PathBuf,
    /// Score the first N examples only
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Make these heads of a fine-tuned BERT attend evenly: 3.10,12 is head 10 of layer 3, and all of layer 12
    #[arg(long, value_name = "HEADS")]
    off: Option<Heads>,
    #[command(flatten)]
    trees: TreesFrom,
    #[command(flatten)]
    columns: ExampleFlags,
    #[command(flatten)]
    lengths: Lengths,
}

impl Evaluate {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        let (mut model, runtime) = common.load(&self.model)?;
        self.off.iter().try_for_each(|heads| model.switch_off(heads))?;
        let mut options = self.lengths.read_options(model.config(), runtime);
        options.limit = self.limit;
        options.binary_sentiment = model.labels().len() == 2;
        options.tokeniser = model.tokeniser();
        self.columns.apply(model.columns(), &mut options);
        let pretext = model.config().pretext().filter(|_| model.task() == Task::Text);
        let parser = self.trees.open(options.parses, model.tree_source(), runtime)?;
        if parser.is_some() {
            options.parses = Parses::Ignored;
        }
        let mut examples = match pretext {
            None if model.task() == Task::Answers => Dataset::read_questions(&self.file, &options)?,
            None if model.task() == Task::Trees => Dataset::read_trees(&self.file, &options)?,
            None | Some(Pretext::Adnet) => Dataset::read(&self.file, &options)?,
            Some(pretext) => Dataset::read_text(&self.file, pretext, &options)?,
        };
        parser.iter().try_for_each(|parser| parser.annotate(&mut examples))?;

        let mut summary = Summary::default();
        let evaluation = model.evaluate(&examples)?;
        summary.add_evaluation("score", &evaluation, model.labels().len());
        if pretext == Some(Pretext::Adnet) {
            let probes = model.probe_forms(&examples, common.seed)?;
            for (half, scores) in ["meaning", "form"].into_iter().zip(probes) {
                let [logistic, network] = scores.map(|score| score.value());
                let total = scores[0].total();
                let text = format!(
                    "tells the form to fresh classifiers: {:.1}% by logistic regression, {:.1}% with a hidden layer ({total} sentences)",
                    100.0 * logistic,
                    100.0 * network
                );
                let figures = json!({ "logistic": logistic, "network": network, "total": total });
                summary.add(half, text, json!({ half: figures }));
            }
        }
        let omissions @ Omissions { unlabelled, skipped, truncated, empty } = examples.omissions();
        let text = format!(
            "{unlabelled} without a label, {empty} empty, {skipped} too long ({truncated} truncated and kept)"
        );
        summary.add("skipped", text, json!({ "omissions": omissions }));
        summary.add("back end", model.backend().to_string(), json!({ "backend": model.backend() }));
        let is_unfinished = is_unfinished(&self.model);
        summary.add_to_json(json!({ "unfinished": is_unfinished }));
        if is_unfinished {
            let text = "unfinished: this is the best model so far, and `compsem train` resumes it";
            summary.add_line("training", text);
        }
        summary.add_label_tables(&evaluation);
        Ok(summary.print(common.json)?)
    }
}
