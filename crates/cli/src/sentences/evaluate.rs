//! `compsem sentences evaluate` and `compsem sentences list`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use compsem_datasets::{Store, StoreOptions};
use compsem_embeddings::{Format, Harness, SentenceEncoder, SentenceTask, StoredVectors};
use compsem_experiments::bert_encoder;
use compsem_sentence_encoders::bert::Purpose;
use serde_json::{Map, json};

use crate::bert;
use crate::encoder::{Method, Named};
use crate::options::Common;
use crate::output::Summary;

#[derive(Args)]
pub(crate) struct Tasks {
    /// Use only these tasks; may be repeated [default: all]
    #[arg(long, value_name = "TASK", value_delimiter = ',', value_parser = task_names())]
    tasks: Vec<SentenceTask>,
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
        let store = Store::open(&self.data, ".".as_ref())?;
        let path = |[set, role]: &[&str; 2]| Ok(store.obtain(set)?.path(role)?.to_owned());
        let with_paths = |&task: &SentenceTask| {
            Ok((task, task.files().iter().map(path).collect::<anyhow::Result<_>>()?))
        };
        let tasks = if self.tasks.is_empty() { &SentenceTask::ALL[..] } else { &self.tasks };
        Ok(Harness::read(tasks.iter().map(with_paths).collect::<anyhow::Result<Vec<_>>>()?)?)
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
    /// A file of word vectors, a folder from `compsem train`, a BERT's folder or name on the Hugging Face
    /// hub, or a .npy matrix with a row for each line of `compsem sentences list`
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
        match self.method.kind_of(path)? {
            Named::Model => return Ok((Box::new(common.load(path)?.0), "model")),
            Named::Bert => {
                let bert =
                    bert::open(path, Purpose::Vectors, &self.tasks.data, bert::start(common)?)?;
                return Ok((Box::new(bert_encoder(bert)), "bert"));
            }
            Named::Vectors => {}
        }
        common.start()?;
        let has_words = self.method.is_given() || path.with_extension("vocab").exists();
        if Format::from_name(path) == Some(Format::Npy) && !has_words {
            return Ok((Box::new(StoredVectors::load(path, harness)?), "stored"));
        }
        let (encoder, method) = self.method.load(path, common.seed, &Default::default())?;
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
        let cells = scores.iter().map(|(_, score)| score.to_string());
        let objects: Map<_, _> =
            scores.iter().map(|(task, score)| (task.name().to_owned(), json!(score))).collect();
        let row = [method.to_owned()].into_iter().chain(cells).collect();
        summary.add_table("tasks", &headings, [row], objects.into());
        Ok(summary.print(common.json)?)
    }
}
