//! Table 7.4: the reverse dictionary.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use compsem_corpora::Sentence;
use compsem_embeddings::Model;
use compsem_eval_metrics::paired_permutation;
use compsem_training::{
    Dataset, EncoderSpec, ModelConfig, Parses, ReadOptions, Schedule, SentenceModel, TooLong,
    Training, encoders,
};

use super::Plan;
use super::inference::{Limits, Reader};
use super::sources::{Found, NotFound, Sources, or_advice};
use crate::Error;
use crate::claims::{Claim, Comparison, Paper};
use crate::table::{Measurement, Metric, Row, SET_LAST, Table, p_value};
use crate::work::classifier::ClassifierJob;
use crate::work::dictionary::{Definitions, DictionaryJob, Recipe};
use crate::work::parsed_dev::tree_figure;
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
const THESIS_SYSTEMS: [(&str, &EncoderSpec, Published); 6] = [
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

/// The systems that the thesis lacks.
const OTHER_SYSTEMS: [(&str, &EncoderSpec, Recipe); 4] = [
    ("Right-branching, softmax", &encoders::RIGHT, Recipe::Softmax),
    ("Bag of words, softmax, from the average", &encoders::BOW, Recipe::FromAverage),
    ("Right-branching, softmax, from the average", &encoders::RIGHT, Recipe::FromAverage),
    ("CKY, softmax, from the average", &encoders::CKY, Recipe::FromAverage),
];

const CKY_UNSEEN: &[&str] = &["CKY tree-LSTM: unseen"];
pub(super) const CLAIMS: &[Claim] = &[Claim {
    id: "cky-finds-unseen-words",
    paper: Paper::Thesis,
    place: "Table 7.4",
    statement: "As a reverse dictionary, CKY beats the bag of words and fixed trees",
    tables: &[NAME],
    comparisons: &[
        Comparison::beats(CKY_UNSEEN, &["Bag of words: unseen"]),
        Comparison::beats(CKY_UNSEEN, &["Left-branching tree-LSTM: unseen"]),
        Comparison::beats(CKY_UNSEEN, &["Right-branching tree-LSTM: unseen"]),
    ],
}];

/// Definitions of the three kinds that Figure 7.3 and its text discuss: a pointer to another word,
/// a verb's and a noun's.
const PICTURED: [&str; 3] = [
    "another name for the gray wolf",
    "to move slowly and without any noise",
    "a small tool for cutting paper or cloth",
];

const TARGET_SIZE: usize = 500;
/// The most definitions to hold out for dev: 128 batches.
const HELD_OUT: usize = 2048;
/// Only the full profile has the thesis's sizes, which take six times as long for each step.
const SMALL_DEFINITIONS: usize = 250_000;
const SMALL_EPOCHS: usize = 2;
const SMALL_SIZE: usize = 100;
/// The data of the parser that stands in for Stanford's.
const PARSER_PAIRS: Limits = Limits { train: 20_000, dev: 500, test: 500 };

/// The untrained average and then each system. Each becomes a row for each test set.
struct ReverseDictionary(Vec<(Row<DictionaryJob>, Option<Published>)>);

pub(super) fn plan(sources: &Sources) -> Result<Plan, Error> {
    let shared = or_advice(shared_job(sources))?;
    let job = |system: &str, encoder, recipe| {
        let (job, mut description) = shared.clone().map_err(NotFound::Missing)?;
        let is_compared = super::is_compared(NAME, &format!("{system}: {}", SETS[1].1));
        let runs = super::runs(sources.settings, encoder, is_compared);
        let mut job = DictionaryJob { encoder, recipe, runs, ..job };
        if encoder == &encoders::SUPERVISED {
            job.parser = Some(parser(sources)?);
            description += "; trees from SPINN, trained here on SNLI's parses";
        }
        Ok((job, description))
    };
    let row = |system, encoder, recipe| {
        Ok::<_, Error>(Row::new(system, None, or_advice(job(system, encoder, recipe))?))
    };
    let mut rows = vec![(row("Untrained average", &encoders::BOW, Recipe::Untrained)?, None)];
    for (system, encoder, published) in THESIS_SYSTEMS {
        rows.push((row(system, encoder, Recipe::Thesis)?, Some(published)));
    }
    for (system, encoder, recipe) in OTHER_SYSTEMS {
        rows.push((row(system, encoder, recipe)?, None));
    }
    Ok(Box::new(ReverseDictionary(rows)))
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
    let is_small = !settings.is_full();
    let paths = SETS.iter().map(|(set, _)| sources.path(set)).collect::<Found<Vec<_>>>()?;
    let (file, source) = training_file(sources)?;
    let (vectors, corpus) =
        sources.vectors(if is_small { Model::SkipGram } else { Model::Cbow })?;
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
    // Synonyms share a gloss, so a held-out definition must not stay under another word.
    train.exclude_texts_of(unseen);
    let mut dev = train.hold_out_by_text(HELD_OUT.min(train.len().div_ceil(10)));
    // The part that is kept is random, since a dictionary comes in order.
    let limit = settings.capped(if is_small { SMALL_DEFINITIONS } else { usize::MAX });
    let part = if limit < train.len() { "Part of " } else { "" };
    train.hold_out(train.len().saturating_sub(limit));
    // The seen set may itself share a gloss with the unseen set or with dev.
    train.append(seen.clone())?;
    train.exclude_texts_of(unseen);
    dev.exclude_texts_of(seen);

    let kind = if is_small { "100D skip-gram" } else { "500D CBOW" };
    let size = if is_small { SMALL_SIZE } else { Training::DICTIONARY_SIZE };
    let epochs = if is_small {
        settings.epochs.unwrap_or(SMALL_EPOCHS)
    } else {
        settings.epochs(train.len())
    };
    let description = format!(
        "{part}{source}, with the seen set and without the unseen set's words or definitions; {kind} targets trained \
         here on {corpus}; {size}D states; epochs: at most {epochs}"
    );
    let job = DictionaryJob {
        encoder: &encoders::BOW,
        definitions: Rc::new(Definitions { train, dev, tests }),
        vectors: if is_small { vectors } else { Rc::new(vectors.resized(TARGET_SIZE)) },
        parser: None,
        recipe: Recipe::Thesis,
        size,
        epochs,
        runs: 1,
        seed: settings.seed,
        runtime: settings.runtime,
    };
    Ok((job, description))
}

impl Experiment for ReverseDictionary {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        self.0.iter().flat_map(|(row, _)| &row.ours).map(|job| job.estimate(runner)).sum()
    }

    fn run(&self, runner: Runner) -> Result<Vec<Table>, Error> {
        let note = "The median rank of the defined word; lower is better. Rows with a published figure follow the thesis: \
                    the cosine loss and plain gradient descent. The untrained row is a weighted average of the \
                    definition's words, and p is from a paired permutation test of the ranks' logarithms against it. A \
                    definition whose word has no vector is left out: see the coverage. The seen and unseen sets are \
                    MultiRD's (Zhang et al. 2020), not Hill et al.'s. The published figures are Maillard's (2019), from \
                    852,000 definitions and 66,000 ranked words, and are not comparable.";
        let title = "The reverse dictionary (Table 7.4, Figure 7.3)";
        let mut table = Table::new(NAME, title, Metric::MedianRank, note, Vec::new());
        table.place = SET_LAST;
        for (planned, published) in &self.0 {
            let mut measured = Vec::new();
            if let Some(job) = &planned.ours {
                measured = job.run(runner)?;
                if job.encoder.is_parser {
                    let model =
                        SentenceModel::load(&runner.results.join(&measured[0].model), job.runtime)?;
                    let sentences = PICTURED.map(Sentence::from_text);
                    table.figures.push(tree_figure(&planned.system, &model, &sentences)?);
                }
            }
            for (at, (_, set)) in SETS.into_iter().enumerate() {
                let published = published.map(|figures| figures[at]);
                let untrained = table.rows.get(at).and_then(|row| row.ours.as_ref());
                let ours =
                    measured.get(at).map(|ours| compared(ours.clone(), published, untrained));
                table.rows.push(Row {
                    system: format!("{}: {set}", planned.system),
                    published: published.map(|[median, ..]| median),
                    data: planned.data.clone(),
                    ours,
                });
            }
        }
        Ok(vec![table])
    }
}

/// Adds the published accuracies, and the significance of the difference from the untrained row.
fn compared(
    mut ours: Measurement,
    published: Option<[f64; 3]>,
    untrained: Option<&Measurement>,
) -> Measurement {
    if let Some([_, ten, hundred]) = published {
        ours.add("Published top 10", format!("{ten:.1}%"));
        ours.add("Published top 100", format!("{hundred:.1}%"));
    }
    if let Some(untrained) = untrained {
        let pairs =
            ours.evidence.items.iter().copied().zip(untrained.evidence.items.iter().copied());
        ours.add("p against untrained", p_value(paired_permutation(pairs, ours.seed)));
    }
    ours
}
