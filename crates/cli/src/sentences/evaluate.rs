//! `compsem sentences evaluate` and `compsem sentences list`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use compsem_datasets::{Store, StoreOptions};
use compsem_embeddings::{
    Format, Harness, SentenceEncoder, SentenceTask, StoredVectors, TaskScore,
};
use compsem_experiments::distillation::read_harness;
use serde_json::{Value, json};

use crate::encoder::{ENCODER_HELP, Method};
use crate::options::Common;
use crate::output::Summary;

#[derive(Args)]
pub(crate) struct Tasks {
    /// Use only these tasks; may be repeated [default: all but paws, semantoneg and roles]
    #[arg(long, value_name = "TASK", value_delimiter = ',', value_parser = task_names())]
    tasks: Vec<SentenceTask>,
    /// Use every task
    #[arg(long, conflicts_with = "tasks")]
    all_tasks: bool,
    #[command(flatten)]
    data: StoreOptions,
}

fn task_names() -> impl TypedValueParser<Value = SentenceTask> {
    PossibleValuesParser::new(SentenceTask::ALL.map(SentenceTask::name)).map(|name| {
        SentenceTask::ALL.into_iter().find(|task| task.name() == name).expect("clap checked it")
    })
}

impl Tasks {
    fn read(&self) -> anyhow::Result<Harness> {
        let is_wanted = |task: &SentenceTask| match &self.tasks[..] {
            [] => self.all_tasks || !task.tests_composition(),
            named => named.contains(task),
        };
        let tasks = Vec::from_iter(SentenceTask::ALL.into_iter().filter(is_wanted));
        Ok(read_harness(&Store::open(&self.data, ".".as_ref())?, &tasks)?)
    }

    pub(super) fn list(&self, common: &Common) -> anyhow::Result<()> {
        let mut output = BufWriter::new(io::stdout().lock());
        for text in self.read()?.sentences().words() {
            if common.json {
                writeln!(output, "{}", json!(text))?;
            } else {
                writeln!(output, "{text}")?;
            }
        }
        Ok(output.flush()?)
    }
}

#[derive(Args)]
pub(crate) struct Evaluate {
    #[arg(help = format!("{ENCODER_HELP}; or a .npy matrix with a row for each line of `compsem sentences list`"))]
    encoder: PathBuf,
    #[command(flatten)]
    tasks: Tasks,
    #[command(flatten)]
    method: Method,
}

impl Evaluate {
    /// The encoder, and its method's name.
    fn open_encoder(
        &self,
        harness: &Harness,
        common: &Common,
    ) -> anyhow::Result<(Box<dyn SentenceEncoder>, &str)> {
        let path = &self.encoder;
        let has_words = self.method.is_given() || path.with_extension("vocab").exists();
        if Format::from_name(path) == Some(Format::Npy) && !has_words {
            common.start()?;
            return Ok((Box::new(StoredVectors::load(path, harness)?), "stored"));
        }
        let encoder = self.method.open(path, common, &self.tasks.data, &Default::default())?;
        let method = encoder.method;
        Ok((Box::new(encoder), method))
    }

    pub(super) fn run(self, common: &Common) -> anyhow::Result<()> {
        let harness = self.tasks.read()?;
        let (encoder, method) = self.open_encoder(&harness, common)?;
        let scores = harness.score(&*encoder, common.seed)?;

        let mut summary = Summary::default();
        let name = self.encoder.display().to_string();
        let facts = json!({ "encoder": name, "method": method, "seed": common.seed });
        let measures = "Spearman's ρ or accuracy, on test";
        summary.add("encoder", format!("{name}, seed {}; {measures}", common.seed), facts);
        let titles = Vec::from_iter(scores.iter().map(|(task, _)| task.to_string()));
        let headings =
            Vec::from_iter(["method"].into_iter().chain(titles.iter().map(String::as_str)));
        let row = |name: &str, found: &[(SentenceTask, TaskScore)]| {
            let cell = |(task, _): &(SentenceTask, _)| {
                let score = found.iter().find(|(other, _)| other == task);
                score.map(|(_, score)| score.to_string()).unwrap_or_default()
            };
            Vec::from_iter([name.to_owned()].into_iter().chain(scores.iter().map(cell)))
        };
        let mut rows = vec![row(method, &scores)];
        let rules = harness.score_rules();
        if !rules.is_empty() {
            rows.push(row("a rule on shared words", &rules));
            summary.add_to_json(json!({ "rules": by_task(&rules) }));
        }
        summary.add_table("tasks", &headings, rows, by_task(&scores));
        Ok(summary.print(common.json)?)
    }
}

fn by_task(scores: &[(SentenceTask, TaskScore)]) -> Value {
    scores.iter().map(|(task, score)| (task.name(), json!(score))).collect()
}
