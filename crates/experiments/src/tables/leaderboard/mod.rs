//! Every way of turning a sentence into a vector, on the same tasks.

mod students;
mod unsupervised;

use std::rc::Rc;

use compsem_embeddings::{Harness, SentenceTask};

use super::sources::{Found, NotFound, Sources, or_advice};
use super::{Plan, neural, pretrained};
use crate::Error;
use crate::table::{Metric, Row, Table};
use crate::work::leaderboard::words::WithAffixMaps;
use crate::work::leaderboard::{Entrant, Entry};

pub(super) const NAME: &str = "leaderboard";

const NOTE: &str = "The score is Spearman's correlation of cosines with the ratings of the STS benchmark's test set, and \
    SICK-R is the same on SICK. SST-2, SICK-E and MSRP are test accuracies of logistic regression on the frozen \
    vectors. Length, Content and Order are Adi et al.'s probes, on the Sentiment Treebank's sentences; chance is 50% \
    for the last two. PAWS, SemAntoNeg and Roles are accuracies of the cosine alone, where the words mislead. The time \
    is that of training, with the word vectors that a method starts from, but without a student's teacher. The \
    speed is that of encoding the row's tasks, with any parsing.";

pub(super) fn plan(sources: &Sources) -> Result<Plan, Error> {
    let title = "Sentence vectors: the leaderboard";
    let mut table = Table::new(NAME, title, Metric::Spearman, NOTE, Vec::new());
    let harness = match or_advice(harness(sources, &mut table.note))? {
        Ok(harness) => Rc::new(harness),
        Err(advice) => {
            table.rows.push(Row::new("All", None, Err(advice)));
            return Ok(Box::new(table));
        }
    };
    for (task, score) in harness.score_rules() {
        table.note += &format!(" On {task}, a rule on shared words scores {score}.");
    }
    let seed = sources.settings.seed;
    let vectors = unsupervised::mapped(sources)?;
    table.rows.extend(entries(unsupervised::rows(sources)?, &harness, seed));
    table.rows.extend(entries(unsupervised::lexicon_rows(sources)?, &harness, seed));
    table.rows.extend(entries(neural::encoders(sources)?, &harness, seed));
    table.rows.extend(entries(students::rows(sources)?, &harness, seed));
    table.rows.extend(entries(vec![students::rival(&harness)], &harness, seed));
    table.rows.extend(entries(pretrained::rows(sources, NAME)?, &harness, seed));
    Ok(Box::new(WithAffixMaps { table, vectors, seed }))
}

fn entries(
    rows: Vec<Row<impl Entrant + 'static>>,
    harness: &Rc<Harness>,
    seed: u64,
) -> Vec<Row<Entry>> {
    let entry = |entrant| Entry { entrant: Box::new(entrant), harness: harness.clone(), seed };
    // A model's published figure is for its own task, so it is left out.
    rows.into_iter().map(|row| Row { published: None, ..row.map(entry) }).collect()
}

/// The tasks whose data can be had, which must include STS. Advice on the others is added to `note`.
fn harness(sources: &Sources, note: &mut String) -> Found<Harness> {
    sources.check_time(NAME)?;
    let mut tasks = Vec::new();
    for task in SentenceTask::ALL {
        let paths =
            task.files().iter().map(|[set, role]| Ok(sources.obtain(set)?.path(role)?.to_owned()));
        match paths.collect::<Found<Vec<_>>>() {
            Ok(paths) => tasks.push((task, paths)),
            Err(NotFound::Missing(advice)) if task != SentenceTask::Sts => {
                *note += &format!(" {task}: {advice}");
            }
            Err(reason) => return Err(reason),
        }
    }
    Ok(Harness::read(tasks)?)
}
