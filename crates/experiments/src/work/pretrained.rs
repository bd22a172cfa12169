//! Pretrained models as reference rows.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::rc::Rc;

use compsem_categorial::Benchmark;
use compsem_datasets::file_sha256;
use compsem_embeddings::SentenceTask;
use compsem_sentence_encoders::bert::{Bert, Checkpoint};
use compsem_training::Runtime;
use serde_json::{Value, json};

use super::leaderboard::{Cost, Entrant, Trained};
use super::{Runner, Work, step_folder};
use crate::table::Measurement;
use crate::{Error, bert_encoder};

#[derive(Clone)]
pub(crate) struct Pretrained {
    pub(crate) checkpoint: Rc<Checkpoint>,
    /// The checksums of its files, once they have been asked for.
    pub(crate) checksums: Rc<OnceCell<Value>>,
    pub(crate) tasks: &'static [SentenceTask],
    pub(crate) runtime: Runtime,
}

impl Pretrained {
    pub(super) fn key(&self) -> Result<Value, Error> {
        if let Some(checksums) = self.checksums.get() {
            return Ok(checksums.clone());
        }
        let hashes = self.checkpoint.files().iter().map(|file| file_sha256(file));
        let checksums = hashes.collect::<Result<_, _>>()?;
        Ok(self.checksums.get_or_init(|| checksums).clone())
    }

    pub(super) fn load(&self) -> Result<Bert, Error> {
        self.runtime.give_threads_to_libtorch();
        Ok(Bert::new(&self.checkpoint, self.runtime.device())?)
    }
}

impl Entrant for Pretrained {
    fn train(&self, _: Runner) -> Result<Trained, Error> {
        let key = json!([self.key()?, Vec::from_iter(self.tasks.iter().map(|task| task.name()))]);
        let encoder = Box::new(bert_encoder(self.load()?));
        let cost = Cost::OfFiles(self.checkpoint.files().to_vec());
        Ok(Trained { encoder, run: Measurement::default(), key, cost })
    }

    fn tasks(&self) -> &[SentenceTask] {
        self.tasks
    }
}

/// Scores a model on the RELPRON file at `path`.
pub(crate) struct RelpronJob {
    pub(crate) model: Pretrained,
    pub(crate) path: PathBuf,
}

impl Work for RelpronJob {
    fn run(&self, runner: Runner) -> Result<Option<Measurement>, Error> {
        runner.cached(&step_folder(json!([self.model.key()?, file_sha256(&self.path)?])), || {
            let Benchmark::Relpron(set) = Benchmark::read(&self.path)? else {
                return Err(Error::WrongSet("RELPRON"));
            };
            let score = set.score_texts(&bert_encoder(self.model.load()?))?;
            let run = Measurement::default().scored(score.map().value(), score.map().interval());
            Ok(Some(run.with("MRR", format!("{:.3}", score.mrr))))
        })
    }
}
