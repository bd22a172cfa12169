//! Table 7.4: the reverse dictionary.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use compsem_embeddings::Model;
use compsem_training::{
    Dataset, EncoderSpec, ModelConfig, Parses, ReadOptions, Schedule, TooLong, Training, encoders,
};

use super::Plan;
use super::inference::{Limits, Reader};
use super::sources::{Found, NotFound, Sources, or_advice};
use crate::Error;
use crate::table::{Metric, Row, Table};
use crate::work::classifier::ClassifierJob;
use crate::work::dictionary::{Definitions, DictionaryJob};
use crate::work::{Experiment, Runner};

pub(super) const NAME: &str = "reverse-dictionary";

/// Each test set's name in the catalogue and in the table.
const SETS: [(&str, &str); 3] = [
    ("dictionary-seen", "seen"),
    ("dictionary-unseen", "unseen"),
    ("dictionary-concepts", "concepts"),
];

/// For each set: the median rank, and the top-10 and top-100 percentages.
type Published = [[f64; 3]; 3];
const SYSTEMS: [(&str, &EncoderSpec, Published); 6] = [
    ("Bag of words", &encoders::BOW, [[75.0, 30.3, 53.7], [66.0, 29.9, 55.2], [70.5, 25.8, 56.6]]),
    ("LSTM", &encoders::LSTM, [[57.5, 28.9, 55.3], [59.0, 29.7, 56.8], [48.5, 29.3, 57.1]]),
    (
        "Left-branching tree-LSTM",
        &encoders::LEFT,
        [[78.0, 28.9, 52.7], [64.0, 28.3, 54.8], [48.0, 28.8, 61.1]],
    ),
    (
        "Right-branching tree-LSTM",
        &encoders::RIGHT,
        [[70.5, 30.1, 54.5], [51.0, 30.9, 58.0], [42.5, 29.8, 62.1]],
    ),
    (
        "Supervised tree-LSTM",
        &encoders::SUPERVISED,
        [[108.5, 23.1, 49.0], [79.0, 26.9, 52.9], [160.5, 20.2, 42.4]],
    ),
    ("CKY tree-LSTM", &encoders::CKY, [[58.5, 30.9, 56.1], [40.0, 33.4, 57.1], [40.0, 30.3, 62.6]]),
];

const TARGET_SIZE: usize = 500;
/// The most definitions to hold out for dev: 128 batches.
const HELD_OUT: usize = 2048;
const QUICK_DEFINITIONS: usize = 40_000;
const QUICK_SIZE: usize = 100;
/// The data of the parser that stands in for Stanford's.
const PARSER_PAIRS: Limits = Limits { train: 20_000, dev: 500, test: 500 };

/// One row for each system, which becomes a row for each test set when it is measured.
struct ReverseDictionary(Vec<Row<DictionaryJob>>);

pub(super) fn plan(sources: &Sources) -> Result<Plan, Error> {
    let shared = or_advice(shared_job(sources))?;
    let job = |encoder| {
        let (job, mut description) = shared.clone().map_err(NotFound::Missing)?;
        let mut job = DictionaryJob { encoder, ..job };
        if encoder == &encoders::SUPERVISED {
            job.parser = Some(parser(sources)?);
            description += "; trees from SPINN, trained here on SNLI's parses";
        }
        Ok((job, description))
    };
    let row = |(system, encoder, _)| Ok(Row::new(system, None, or_advice(job(encoder))?));
    Ok(Box::new(ReverseDictionary(SYSTEMS.into_iter().map(row).collect::<Result<_, Error>>()?)))
}

fn parser(sources: &Sources) -> Found<ClassifierJob> {
    let (inputs, _) = Reader::always(sources, PARSER_PAIRS).snli(Parses::Binary)?;
    let model = ModelConfig { encoder: &encoders::SPINN, ..ModelConfig::default() };
    let job = super::classifier(sources.settings, inputs, model);
    // Only the last model is of interest: dev scores its labels, not its trees.
    let schedule = Schedule { epochs: 1, check_every: PARSER_PAIRS.train, ..job.schedule };
    Ok(ClassifierJob { runs: 1, schedule, ..job })
}

/// The path and the name of Hill et al.'s definitions if the user has them, and else of WordNet's.
fn training_file(sources: &Sources) -> Found<(PathBuf, &'static str)> {
    if let Some(hill) = sources.local_path("hill-definitions")? {
        return Ok((hill, "Hill et al.'s definitions"));
    }
    let folder = sources.obtain("wordnet")?.path("noun")?.with_file_name("");
    Ok((folder, "WordNet's glosses, in place of Hill et al.'s definitions"))
}

/// The job of the bag of words, which the other systems vary, and a description of its data.
fn shared_job(sources: &Sources) -> Found<(DictionaryJob, String)> {
    sources.check_time(NAME)?;
    let settings = sources.settings;
    let is_quick = settings.is_quick();
    let paths = SETS.iter().map(|(set, _)| sources.path(set)).collect::<Found<Vec<_>>>()?;
    let (file, source) = training_file(sources)?;
    let (vectors, corpus) =
        sources.vectors(if is_quick { Model::SkipGram } else { Model::Cbow })?;
    let options = ReadOptions {
        max_tokens: ModelConfig::default().max_tokens(settings.runtime),
        too_long: TooLong::Truncate,
        skip_empty: true,
        ..ReadOptions::default()
    };
    let read = |path: &PathBuf| Dataset::read(path, &options);
    let tests = [read(&paths[0])?, read(&paths[1])?, read(&paths[2])?];
    let [seen, unseen, _] = &tests;

    let mut train = read(&file)?;
    train.exclude_labels_of(unseen);
    let dev = train.hold_out(HELD_OUT.min(train.len().div_ceil(10)));
    // The part that is kept is random, since a dictionary comes in order.
    let limit = settings.capped(if is_quick { QUICK_DEFINITIONS } else { usize::MAX });
    let part = if limit < train.len() { "Part of " } else { "" };
    train.hold_out(train.len().saturating_sub(limit));
    train.append(seen.clone())?;

    let kind = if is_quick { "100D skip-gram" } else { "500D CBOW" };
    let description = format!(
        "{part}{source}, with the seen set and without the unseen set's words; {kind} targets trained here on {corpus}"
    );
    let job = DictionaryJob {
        encoder: &encoders::BOW,
        definitions: Rc::new(Definitions { train, dev, tests }),
        vectors: if is_quick { vectors } else { Rc::new(vectors.resized(TARGET_SIZE)) },
        parser: None,
        size: if is_quick { QUICK_SIZE } else { Training::DICTIONARY_SIZE },
        epochs: settings.epochs(),
        seed: settings.seed,
        runtime: settings.runtime,
    };
    Ok((job, description))
}

impl Experiment for ReverseDictionary {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        self.0.iter().flat_map(|row| &row.ours).map(|job| job.estimate(runner)).sum()
    }

    fn run(&self, runner: Runner) -> Result<Vec<Table>, Error> {
        let mut rows = Vec::new();
        for (planned, (system, _, published)) in self.0.iter().zip(SYSTEMS) {
            let measured = planned.ours.as_ref().map(|job| job.run(runner)).transpose()?;
            for (at, [median, ten, hundred]) in published.into_iter().enumerate() {
                let mut ours = measured.as_ref().and_then(|runs| runs.get(at)).cloned();
                if let Some(ours) = &mut ours {
                    let heading = "Published top 10, top 100".to_owned();
                    ours.details.insert(1, (heading, format!("{ten:.1}%, {hundred:.1}%")));
                    // A model's learning curve is drawn once.
                    ours.history.checks.retain(|_| at == 0);
                }
                let system = format!("{system}: {}", SETS[at].1);
                let data = planned.data.clone();
                rows.push(Row { system, published: Some(median), data, ours });
            }
        }
        let note = "The median rank of the defined word; lower is better. A definition whose word has no vector is left \
                    out: see the coverage. The seen and unseen sets are MultiRD's (Zhang et al. 2020), not Hill et al.'s. \
                    The published figures are Maillard's (2019), from 852,000 definitions and 66,000 ranked words, and are \
                    not comparable.";
        let title = "The reverse dictionary (Table 7.4)";
        Ok(vec![Table::new(NAME, title, Metric::MedianRank, note, rows)])
    }
}
