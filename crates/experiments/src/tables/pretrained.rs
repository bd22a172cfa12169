//! BERT and MiniLM, as modern references in the leaderboard and in RELPRON's tables.

use std::rc::Rc;

use compsem_datasets::Error as DataError;
use compsem_embeddings::SentenceTask;
use compsem_sentence_encoders::bert::{Checkpoint, Error as BertError, Purpose};

use super::sources::{Found, Sources};
use super::{Plan, categorial, left_out};
use crate::hub::{locate_checkpoint, obtain_checkpoint};
use crate::table::{Metric, Row, Table};
use crate::work::Work;
use crate::work::pretrained::{Extended, Pretrained, RelpronJob};
use crate::{Error, Profile};

/// The other tasks would take BERT half an hour of one core.
const CORRELATIONS: &[SentenceTask] =
    &[SentenceTask::Sts, SentenceTask::SickRelatedness, SentenceTask::SickEntailment];

struct Reference {
    system: &'static str,
    /// Its name on the hub, and the commit that the documented figures are from.
    name: &'static str,
    commit: &'static str,
    tasks: &'static [SentenceTask],
}

const REFERENCES: [Reference; 2] = [
    Reference {
        system: "BERT base, mean-pooled",
        name: "google-bert/bert-base-uncased",
        commit: "86b5e0934494bd15c9632b12f734a8a67f723594",
        tasks: CORRELATIONS,
    },
    Reference {
        system: "all-MiniLM-L6-v2",
        name: "sentence-transformers/all-MiniLM-L6-v2",
        commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        tasks: &SentenceTask::ALL,
    },
];

impl Reference {
    /// The quick profile uses a model that is at hand, and downloads none.
    fn find(&self, sources: &Sources) -> Result<Found<Checkpoint>, Error> {
        let &Self { name, commit, .. } = self;
        let missing =
            format!("Missing: run `--profile standard` when online, which downloads {name}.");
        if sources.settings.profile == Profile::Quick {
            let checkpoint = locate_checkpoint(sources.store, name, commit, Purpose::Vectors)?;
            return Ok(checkpoint.ok_or(missing));
        }
        match obtain_checkpoint(sources.store, name, commit, Purpose::Vectors) {
            Err(
                reason @ (Error::Data(DataError::Download { .. })
                | Error::Pretrained(BertError::Fetch(_))),
            ) => {
                tracing::warn!("{reason}");
                Ok(Err(missing))
            }
            checkpoint => Ok(Ok(checkpoint?)),
        }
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
    let settings = sources.settings;
    let row = |reference: &Reference| {
        let found =
            if settings.is_hurried() { Err(left_out(table)) } else { reference.find(sources)? };
        let data = found.as_ref().map_or_else(String::clone, |found| reference.describe(found));
        let ours = found.ok().map(|checkpoint| Pretrained {
            checkpoint: Rc::new(checkpoint),
            tasks: reference.tasks,
            runtime: settings.runtime,
        });
        Ok(Row { system: reference.system.to_owned(), published: None, data, ours })
    };
    REFERENCES.iter().map(row).collect()
}

/// RELPRON's tables, with these models in the first two. They read a property as its lemmas.
pub(super) fn relpron(sources: &Sources) -> Result<Plan, Error> {
    let (tables, mut more) = (categorial::relpron(sources)?, Vec::new());
    let paths = ["relpron-dev", "relpron-test"].map(|set| sources.store.locate(set));
    if let [Ok(Some(dev)), Ok(Some(test))] = paths {
        let models = rows(sources, categorial::RELPRON)?;
        for path in [dev.path("data")?, test.path("data")?] {
            let rows = models.iter().map(|row| Row {
                system: row.system.clone(),
                published: None,
                data: row.data.clone(),
                ours: row
                    .ours
                    .clone()
                    .map(|model| Box::new(RelpronJob(model, path.to_owned())) as Box<dyn Work>),
            });
            let (name, note, figures) = (categorial::RELPRON, String::new(), Vec::new());
            more.push(Table {
                name,
                title: "",
                metric: Metric::Map,
                note,
                rows: rows.collect(),
                figures,
            });
        }
    }
    Ok(Box::new(Extended(tables, more)))
}
