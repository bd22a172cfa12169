//! Table 7.4: the reverse dictionary.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use compsem_embeddings::Model;
use compsem_training::{Dataset, EncoderSpec, ModelConfig, Parses, ReadOptions, TooLong, encoders};

use super::Plan;
use super::inference::Reader;
use super::sources::{Found, Sources};
use crate::table::{Metric, Row, Table};
use crate::work::classifier::ClassifierJob;
use crate::work::dictionary::{Definitions, DictionaryJob};
use crate::work::vectors::VectorJob;
use crate::work::{Experiment, Report};
use crate::{Error, Profile};

pub(super) const NAME: &str = "reverse-dictionary";

/// Each test set's name in the catalogue and in the table.
const SETS: [(&str, &str); 3] = [
    ("dictionary-seen", "seen"),
    ("dictionary-unseen", "unseen"),
    ("dictionary-concepts", "concepts"),
];

/// For each set: the median rank, and the top-10 and top-100 percentages.
type Published = [[f64; 3]; 3];
const SYSTEMS: [(&str, &'static EncoderSpec, Published); 6] = [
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
/// 128 batches.
const HELD_OUT: usize = 2048;
const QUICK_DEFINITIONS: usize = 40_000;
const QUICK_SIZE: usize = 100;
/// Enough for the parser that stands in for Stanford's.
const PARSER_PAIRS: usize = 20_000;

/// For each system, its job and a description of its data.
struct ReverseDictionary(Vec<Found<(DictionaryJob, String)>>);

struct Shared {
    definitions: Rc<Definitions>,
    vectors: Rc<VectorJob>,
    description: String,
}

pub(super) fn plan(sources: &Sources) -> Result<Plan, Error> {
    let (settings, shared) = (sources.settings, shared(sources)?);
    let (epochs, size) = match settings.profile {
        Profile::Quick => (1, Some(QUICK_SIZE)),
        Profile::Standard => (10, None),
        Profile::Full => (30, None),
    };
    let job = |encoder| {
        let Shared { definitions, vectors, description } = match &shared {
            Ok(shared) => shared,
            Err(advice) => return Ok(Err(advice.clone())),
        };
        let parser =
            (encoder == &encoders::SUPERVISED).then(|| parser(sources)).transpose()?.transpose();
        Ok(parser.map(|parser| {
            let trees = if parser.is_some() {
                "; trees from SPINN, trained here on SNLI's parses"
            } else {
                ""
            };
            let job = DictionaryJob {
                encoder,
                definitions: definitions.clone(),
                vectors: vectors.clone(),
                parser,
                size,
                epochs: settings.epochs.unwrap_or(epochs),
                seed: settings.seed,
                runtime: settings.runtime,
            };
            (job, format!("{description}{trees}"))
        }))
    };
    let jobs = SYSTEMS.iter().map(|&(_, encoder, _)| job(encoder)).collect::<Result<_, Error>>()?;
    Ok(Box::new(ReverseDictionary(jobs)))
}

fn parser(sources: &Sources) -> Result<Found<ClassifierJob>, Error> {
    Ok(Reader::always(sources, [PARSER_PAIRS, 500, 500]).snli(Parses::Binary)?.map(
        |(inputs, _)| {
            let mut model = ModelConfig::default();
            model.encoder = &encoders::SPINN;
            let mut job = super::classifier(sources.settings, inputs, model);
            // Only the last model is of interest: dev scores its labels, not its trees.
            (job.runs, job.schedule.epochs, job.schedule.check_every) = (1, 1, PARSER_PAIRS);
            job
        },
    ))
}

/// Hill et al.'s definitions if the user has them, and else WordNet's.
fn training_file(sources: &Sources) -> Result<Found<(PathBuf, &'static str)>, Error> {
    if let Some(hill) = sources.store.locate("hill-definitions")? {
        return Ok(Ok((hill.path("data")?.to_owned(), "Hill et al.'s definitions")));
    }
    Ok(match sources.obtain("wordnet")? {
        Ok(wordnet) => Ok((
            wordnet.path("noun")?.with_file_name(""),
            "WordNet's glosses, in place of Hill et al.'s definitions",
        )),
        Err(advice) => Err(advice),
    })
}

fn shared(sources: &Sources) -> Result<Found<Shared>, Error> {
    let (settings, is_quick) = (sources.settings, sources.settings.profile == Profile::Quick);
    if settings.is_hurried() {
        return Ok(Err(super::left_out(NAME)));
    }
    let paths: Found<Vec<PathBuf>> =
        SETS.iter().map(|(set, _)| sources.path(set)).collect::<Result<_, _>>()?;
    let model = if is_quick { Model::SkipGram } else { Model::Cbow };
    let (paths, (file, source), (vectors, corpus)) =
        match (paths, training_file(sources)?, sources.vectors(model)?) {
            (Ok(paths), Ok(file), Ok(vectors)) => (paths, file, vectors),
            (Err(advice), ..) | (_, Err(advice), _) | (.., Err(advice)) => return Ok(Err(advice)),
        };
    let mut options = ReadOptions::default();
    (options.max_tokens, options.too_long, options.skip_empty) =
        (ModelConfig::default().max_tokens(settings.runtime), TooLong::Truncate, true);
    let read = |path: &Path| Dataset::read(path, &options);
    let tests @ [seen, unseen, _] = &[read(&paths[0])?, read(&paths[1])?, read(&paths[2])?];

    let mut train = read(&file)?;
    train.exclude_labels_of(unseen);
    let dev = train.hold_out(HELD_OUT.min(train.len().div_ceil(10)));
    // A random part, since a dictionary comes in order.
    let limit = settings.capped(if is_quick { QUICK_DEFINITIONS } else { usize::MAX });
    let part = if limit < train.len() { "Part of " } else { "" };
    train.hold_out(train.len().saturating_sub(limit));
    train.append(seen.clone())?;

    let (vectors, kind) = if is_quick {
        (vectors, "100D skip-gram")
    } else {
        (Rc::new(vectors.resized(TARGET_SIZE)), "500D CBOW")
    };
    let description = format!(
        "{part}{source}, with the seen set and without the unseen set's words; {kind} targets trained here on {corpus}"
    );
    Ok(Ok(Shared {
        definitions: Rc::new(Definitions { train, dev, tests: tests.clone() }),
        vectors,
        description,
    }))
}

impl Experiment for ReverseDictionary {
    fn estimate(&self, results: &Path) -> Result<Duration, Error> {
        self.0.iter().flatten().map(|(job, _)| job.estimate(results)).sum()
    }

    fn run(self: Box<Self>, results: &Path, report: Report) -> Result<Vec<Table>, Error> {
        let mut rows = Vec::new();
        for (job, (system, _, published)) in self.0.into_iter().zip(SYSTEMS) {
            let (measured, data) = match job {
                Ok((job, data)) => (job.run(results, report)?, data),
                Err(advice) => (Vec::new(), advice),
            };
            let mut measured = measured.into_iter();
            for (at, ((_, set), [median, ten, hundred])) in
                SETS.into_iter().zip(published).enumerate()
            {
                let mut ours = measured.next();
                if let Some(ours) = &mut ours {
                    ours.details.insert(
                        1,
                        (
                            "Published top 10, top 100".to_owned(),
                            format!("{ten:.1}%, {hundred:.1}%"),
                        ),
                    );
                    // One learning curve for each model.
                    ours.history.checks.retain(|_| at == 0);
                }
                rows.push(Row {
                    system: format!("{system}: {set}"),
                    published: Some(median),
                    data: data.clone(),
                    ours,
                });
            }
        }
        let note = "The median rank of the defined word; lower is better. A definition whose word has no vector is left \
                    out: see the coverage. The seen and unseen sets are MultiRD's (Zhang et al. 2020), not Hill et al.'s. \
                    The published figures are Maillard's (2019), from 852,000 definitions and 66,000 ranked words, and are \
                    not comparable.";
        let (title, note) = ("The reverse dictionary (Table 7.4)", note.to_owned());
        Ok(vec![Table {
            name: NAME,
            title,
            metric: Metric::MedianRank,
            note,
            rows,
            figures: Vec::new(),
        }])
    }
}
