//! ListOps from the answers alone, by the length of an expression and its number of arguments.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::rc::Rc;

use compsem_corpora::synthetic::{ListOps, ListOpsItem};
use compsem_corpora::{LabelledOptions, LabelledReader};
use compsem_training::{CellKind, Dataset, EncoderSpec, ModelConfig, Schedule, encoders};

use super::Plan;
use super::sources::{Found, Sources, or_advice};
use crate::table::{Metric, Row, SET_LAST, Table, grouped, percent};
use crate::work::classifier::{ClassifierJob, Inputs, Start};
use crate::work::other_test::OtherTest;
use crate::{Error, Settings};

pub(super) const NAME: &str = "listops";

const SYSTEMS: [(&str, &EncoderSpec); 3] = [
    ("beam tree", &encoders::BEAM_TREE),
    ("given trees", &encoders::SUPERVISED),
    ("LSTM", &encoders::LSTM),
];

const TRAINING_TOKENS: usize = 100;
const TRAINING_ITEMS: usize = 2_400_000;
const QUICK_TRAINING_ITEMS: usize = 300_000;
/// Training begins with short items, which are one in [`SHORT_EVERY`] of all.
const SHORT_TOKENS: usize = 20;
const SHORT_EVERY: usize = 6;
/// The authors drew this many different items, so their test set has few of the shortest.
const AUTHORS_ITEMS: usize = 100_000;
const DEV_ITEMS: usize = 2000;

/// The generated test sets: each one's name, its range of tokens, and the most arguments of a list.
const GENERATED: [(&str, RangeInclusive<usize>, usize); 4] = [
    ("300 to 500 tokens", 300..=500, 5),
    ("500 to 1,000 tokens", 500..=1000, 5),
    ("10 arguments", 21..=TRAINING_TOKENS, 10),
    ("15 arguments", 21..=TRAINING_TOKENS, 15),
];
const GENERATED_ITEMS: usize = 500;

/// The seeds of the data, which stays the same whatever the seed of the run.
const TRAINING_SEED: u64 = 0;
const DEV_SEED: u64 = 1;
const TEST_SEED: u64 = 2;
const SHORT_SEED: u64 = 3;

/// A test set's name and its items.
type Test = (&'static str, Rc<Dataset>);

pub(super) fn plan(sources: &Sources) -> Result<Plan, Error> {
    let mut rows = Vec::new();
    match or_advice(data(sources))? {
        Err(advice) => rows.push(Row::new("All models", None, Err(advice))),
        Ok((inputs, tests)) => {
            for (system, encoder) in SYSTEMS {
                let job = job(sources.settings, inputs.clone(), encoder);
                for (at, (set, test)) in tests.iter().enumerate() {
                    let data = format!(
                        "{} training and {} test items; the commonest answer scores {}",
                        grouped(inputs.train.len()),
                        grouped(test.len()),
                        percent(test.majority_share())
                    );
                    let work =
                        OtherTest { job: job.clone(), test: test.clone(), is_first: at == 0 };
                    rows.push(Row::new(&format!("{system}: {set}"), None, Ok((work, data))));
                }
            }
        }
    }
    let note = "The training items are generated, with up to 100 tokens and 5 arguments in a list, and none is in dev \
                or a test set. The first sixth have up to 20 tokens. The beam tree sees only tokens and answers. The first two test sets are Nangia and \
                Bowman's (2018), and the others are generated.";
    let table = Table::new(NAME, "ListOps", Metric::Accuracy, note, rows);
    Ok(Box::new(Table { place: SET_LAST, ..table }))
}

/// Ray Chowdhury and Caragea's (2023) recipe at half their width, with Adam at a higher rate, on
/// items that are each seen once.
fn job(settings: &Settings, inputs: Rc<Inputs>, encoder: &'static EncoderSpec) -> ClassifierJob {
    let mut model = ModelConfig { word_size: 64, hidden_size: 64, ..ModelConfig::new(encoder) };
    if encoder != &encoders::LSTM {
        model.options.cell = CellKind::Gated;
    }
    if encoder.is_parser {
        model.options.scorer_size = Some(32);
        // With more noise the parser mixes left and right branching, which fails on long items.
        model.options.noise = Some(0.3);
    }
    let job = super::classifier(settings, inputs, model);
    let epochs = settings.epochs.unwrap_or(1);
    let schedule = Schedule {
        epochs,
        curriculum: true,
        check_every: 100_000,
        batch_size: 128,
        learning_rate: 0.003,
        half_life: Some(epochs as f64 / 4.5),
        weight_decay: 0.01,
        max_gradient_norm: 1.0,
        ..job.schedule
    };
    ClassifierJob { schedule, ..job }
}

fn data(sources: &Sources) -> Found<(Rc<Inputs>, Vec<Test>)> {
    let settings = sources.settings;
    let authors = authors_test(sources)?;
    sources.check_time(NAME)?;
    let is_short = |item: &ListOpsItem| item.expression.tokens.len() <= TRAINING_TOKENS;
    let (short, long): (Vec<_>, Vec<_>) = authors.into_iter().partition(is_short);
    let mut tests = vec![("up to 100 tokens", short), ("over 100 tokens", long)];
    for (name, tokens, arguments) in GENERATED {
        let items = ListOps::new(TEST_SEED, *tokens.end()).with_arguments(arguments);
        let items = items.filter(|item| tokens.contains(&item.expression.tokens.len()));
        tests.push((name, items.take(settings.capped(GENERATED_ITEMS)).collect()));
    }
    tests.retain(|(_, items)| !items.is_empty());

    let mut held_out = HashSet::from_iter(tests.iter().flat_map(|(_, items)| items).map(spelling));
    let dev = dev(settings, &mut held_out);
    let count = if settings.is_quick() { QUICK_TRAINING_ITEMS } else { TRAINING_ITEMS };
    let train = training_items(&held_out, settings.capped(count));
    let as_test = |(name, items): (_, Vec<_>)| (name, Rc::new(Dataset::from_listops(items)));
    let tests: Vec<Test> = tests.into_iter().map(as_test).collect();
    let splits = [Dataset::from_listops(train), Dataset::from_listops(dev), (*tests[0].1).clone()];
    Ok((Inputs::new(splits, Start::Random)?, tests))
}

fn spelling(item: &ListOpsItem) -> String {
    item.expression.tokens.concat()
}

/// Draws dev as the authors drew their test set, and adds it to the items that are `held_out`.
fn dev(settings: &Settings, held_out: &mut HashSet<String>) -> Vec<ListOpsItem> {
    let mut seen = held_out.clone();
    let distinct =
        ListOps::new(DEV_SEED, TRAINING_TOKENS).filter(|item| seen.insert(spelling(item)));
    let dev = distinct.step_by(AUTHORS_ITEMS / DEV_ITEMS).take(settings.capped(DEV_ITEMS));
    let dev = Vec::from_iter(dev);
    held_out.extend(dev.iter().map(spelling));
    dev
}

/// Short expressions first, with repeats, from which the operators are quickly learned. The rest are
/// distinct, and so longer and more deeply nested.
fn training_items(held_out: &HashSet<String>, count: usize) -> impl Iterator<Item = ListOpsItem> {
    let is_allowed = |item: &ListOpsItem| !held_out.contains(&spelling(item));
    let short = ListOps::new(SHORT_SEED, SHORT_TOKENS).filter(is_allowed);
    let mut seen = HashSet::new();
    let rest = ListOps::new(TRAINING_SEED, TRAINING_TOKENS).filter(is_allowed);
    let rest = rest.filter(move |item| seen.insert(spelling(item)));
    short.take(count / SHORT_EVERY).chain(rest).take(count)
}

fn authors_test(sources: &Sources) -> Found<Vec<ListOpsItem>> {
    let mut items = Vec::new();
    for example in LabelledReader::open(&sources.path(NAME)?, &LabelledOptions::default())? {
        let mut example = example?;
        let parts = example.sentences.pop().zip(example.label.parse().ok());
        let (expression, answer) = parts.ok_or(Error::WrongSet("ListOps expressions"))?;
        items.push(ListOpsItem { expression, answer });
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_training_item_is_in_dev_or_test() {
        let test = Vec::from_iter(ListOps::new(TRAINING_SEED, TRAINING_TOKENS).take(50));
        let mut held_out = HashSet::from_iter(test.iter().map(spelling));
        let dev = dev(&Settings { limit: Some(50), ..Settings::default() }, &mut held_out);
        assert!(dev.len() == 50 && dev.iter().all(|item| !test.contains(item)));
        let mut train = training_items(&held_out, 5000);
        assert!(train.all(|item| !dev.contains(&item) && !test.contains(&item)));
    }
}
