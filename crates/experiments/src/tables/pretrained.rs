//! BERT and MiniLM, as modern references in the leaderboard and in RELPRON's tables.

use std::rc::Rc;

use compsem_datasets::Error as DataError;
use compsem_embeddings::SentenceTask;
use compsem_sentence_encoders::bert::{Checkpoint, Error as BertError, Purpose};

use super::sources::{Found, NotFound, Sources, or_advice};
use super::{Plan, categorial};
use crate::Error;
use crate::hub::{locate_checkpoint, obtain_checkpoint};
use crate::table::Row;
use crate::work::Extended;
use crate::work::pretrained::{Pretrained, RelpronJob};

/// BERT's tasks. The others would take half an hour of one core.
const CORRELATIONS: &[SentenceTask] =
    &[SentenceTask::Sts, SentenceTask::SickRelatedness, SentenceTask::SickEntailment];

pub(super) struct Reference {
    system: &'static str,
    /// The model's name on the hub.
    name: &'static str,
    /// The commit that the documented figures are from.
    commit: &'static str,
    tasks: &'static [SentenceTask],
}

pub(super) const BERT: Reference = Reference {
    system: "BERT base, mean-pooled",
    name: "google-bert/bert-base-uncased",
    commit: "86b5e0934494bd15c9632b12f734a8a67f723594",
    tasks: CORRELATIONS,
};

pub(super) const MINILM: Reference = Reference {
    system: "all-MiniLM-L6-v2",
    name: "sentence-transformers/all-MiniLM-L6-v2",
    commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    tasks: &SentenceTask::ALL,
};

impl Reference {
    /// The quick profile uses a model that is at hand, and downloads none.
    fn find(&self, sources: &Sources) -> Found<Checkpoint> {
        let &Self { name, commit, .. } = self;
        let advice =
            format!("Missing: run `--profile standard` when online, which downloads {name}.");
        if sources.settings.is_quick() {
            let checkpoint = locate_checkpoint(sources.store, name, commit, Purpose::Vectors)?;
            return checkpoint.ok_or(NotFound::Missing(advice));
        }
        match obtain_checkpoint(sources.store, name, commit, Purpose::Vectors) {
            Err(
                reason @ (Error::Data(DataError::Download { .. })
                | Error::Pretrained(BertError::Fetch(_))),
            ) => {
                tracing::warn!("{reason}");
                Err(NotFound::Missing(advice))
            }
            checkpoint => Ok(checkpoint?),
        }
    }

    pub(super) fn model(&self, sources: &Sources) -> Found<Pretrained> {
        let checkpoint = Rc::new(self.find(sources)?);
        Ok(Pretrained {
            checkpoint,
            checksums: Rc::default(),
            tasks: self.tasks,
            runtime: sources.settings.runtime,
        })
    }

    /// A copy under `models/NAME` may be of any commit.
    fn describe(&self, checkpoint: &Checkpoint) -> String {
        let is_pinned = checkpoint.files()[0].iter().any(|part| part == self.commit);
        let source =
            if is_pinned { format!("at {}", &self.commit[..7]) } else { "(your copy)".to_owned() };
        format!("Pretrained elsewhere: {} {source}", self.name)
    }
}

pub(super) fn rows(sources: &Sources, table: &str) -> Result<Vec<Row<Pretrained>>, Error> {
    let model = |reference: &Reference| {
        sources.check_time(table)?;
        let model = reference.model(sources)?;
        let description = reference.describe(&model.checkpoint);
        Ok((model, description))
    };
    let row = |each: &Reference| Ok(Row::new(each.system, None, or_advice(model(each))?));
    [BERT, MINILM].iter().map(row).collect()
}

/// RELPRON's tables, with these models in the first two. They read a property as its lemmas.
pub(super) fn relpron(sources: &Sources) -> Result<Plan, Error> {
    let tables = categorial::relpron(sources)?;
    let paths = ["relpron-dev", "relpron-test"].map(|set| sources.local_path(set));
    let [Ok(Some(dev)), Ok(Some(test))] = paths else { return Ok(tables) };
    let models = rows(sources, categorial::RELPRON)?;
    let rows = [dev, test].map(|path| {
        let job = |model| RelpronJob { model, path: path.clone() };
        models.iter().map(|row| row.clone().map(job)).collect()
    });
    Ok(Box::new(Extended { tables, rows: rows.into() }))
}
