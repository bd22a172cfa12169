//! Pretrained models as reference rows.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use compsem_categorial::Benchmark;
use compsem_datasets::file_sha256;
use compsem_embeddings::SentenceTask;
use compsem_sentence_encoders::bert::{Bert, Checkpoint};
use compsem_training::Runtime;
use serde_json::{Value, json};

use super::leaderboard::{Entrant, Trained};
use super::{Experiment, Report, Work, cached, step_folder};
use crate::table::{Measurement, Table};
use crate::{Error, bert_encoder};

#[derive(Clone)]
pub(crate) struct Pretrained {
    pub(crate) checkpoint: Rc<Checkpoint>,
    pub(crate) tasks: &'static [SentenceTask],
    pub(crate) runtime: Runtime,
}

impl Pretrained {
    fn key(&self) -> Result<Value, Error> {
        let hashes = self.checkpoint.files().iter().map(|file| file_sha256(file));
        Ok(hashes.collect::<Result<_, _>>()?)
    }

    fn load(&self) -> Result<Bert, Error> {
        self.runtime.give_threads_to_libtorch();
        Ok(Bert::new(&self.checkpoint, self.runtime.device())?)
    }
}

impl Entrant for Pretrained {
    fn estimate(&self, _: &Path) -> Result<Duration, Error> {
        Ok(Duration::ZERO)
    }

    fn train(&self, _: &Path, _: Report) -> Result<Trained, Error> {
        let key = json!([self.key()?, Vec::from_iter(self.tasks.iter().map(|task| task.name()))]);
        Ok(Trained {
            encoder: Box::new(bert_encoder(self.load()?)),
            run: Measurement::default(),
            key,
        })
    }

    fn tasks(&self) -> &[SentenceTask] {
        self.tasks
    }
}

/// A model's score on the RELPRON file at a path.
pub(crate) struct RelpronJob(pub(crate) Pretrained, pub(crate) PathBuf);

impl Work for RelpronJob {
    /// It takes seconds.
    fn estimate(&self, _: &Path) -> Result<Duration, Error> {
        Ok(Duration::ZERO)
    }

    fn run(&self, results: &Path, _: Report) -> Result<Option<Measurement>, Error> {
        let Self(model, path) = self;
        cached(&results.join(step_folder(json!([model.key()?, file_sha256(path)?]))), || {
            let Benchmark::Relpron(set) = Benchmark::read(path)? else {
                return Err(Error::WrongSet("RELPRON"));
            };
            let score = set.score_texts(&bert_encoder(model.load()?))?;
            let details = vec![("MRR".to_owned(), format!("{:.3}", score.mrr))];
            Ok(Some(Measurement {
                value: score.map().value(),
                interval: score.map().interval(),
                details,
                ..Measurement::default()
            }))
        })
    }
}

/// Tables, and more rows for the first few of them.
pub(crate) struct Extended(pub(crate) Box<dyn Experiment>, pub(crate) Vec<Table<Box<dyn Work>>>);

impl Experiment for Extended {
    fn estimate(&self, results: &Path) -> Result<Duration, Error> {
        self.1.iter().map(|more| more.estimate(results)).chain([self.0.estimate(results)]).sum()
    }

    fn run(self: Box<Self>, results: &Path, report: Report) -> Result<Vec<Table>, Error> {
        let mut tables = self.0.run(results, report)?;
        for (table, more) in tables.iter_mut().zip(self.1) {
            table.rows.extend(
                Box::new(more).run(results, report)?.into_iter().flat_map(|more| more.rows),
            );
        }
        Ok(tables)
    }
}
