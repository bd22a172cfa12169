//! Jiang and Bansal's network and a one-hop control, on generated questions and on HotpotQA.

use std::rc::Rc;

use compsem_corpora::synthetic::{Split, TwoHops};
use compsem_training::{
    Dataset, EncoderSpec, ModelConfig, ReadOptions, TooLong, Training, encoders,
};

use super::Plan;
use super::inference::{Data, word_vectors};
use super::sources::{Found, Sources, or_advice};
use crate::claims::{Claim, Comparison, Paper};
use crate::table::{Metric, OrAdvice, Row, Table, grouped};
use crate::work::classifier::{ClassifierJob, Inputs, Start};
use crate::work::{Majority, Work};
use crate::{Error, Settings};

pub(super) const GENERATED: &str = "multi-hop";
pub(super) const HOTPOTQA: &str = "hotpotqa";

const TWO_HOPS: &str = "Modular network";
const ONE_HOP: &str = "One hop";
/// The generated data stays the same whatever the seed of the run.
const DATA_SEED: u64 = 0;
const GENERATED_SIZES: [(Split, usize); 3] =
    [(Split::Train, 30_000), (Split::Dev, 1000), (Split::Test, 2000)];
/// The most questions of HotpotQA that are trained on, and scored, outside the full profile.
const MOST_QUESTIONS: [usize; 2] = [5000, 1000];
/// Jiang and Bansal's exact match on dev, from all 90,447 training questions.
const PUBLISHED: f64 = 0.5067;

pub(super) const CLAIMS: &[Claim] = &[Claim {
    id: "modules-assemble-two-hops",
    paper: Paper::Tutorial,
    place: "Modular architectures",
    statement: "On questions that take two hops, the self-assembling network beats one hop",
    tables: &[GENERATED],
    comparisons: &[Comparison::beats(&[TWO_HOPS], &[ONE_HOP])],
}];

pub(super) fn generated(sources: &Sources) -> Result<Plan, Error> {
    let rows = rows(sources, or_advice(generate(sources))?, true);
    let note = "The share of exact answers, and the commonest layout for each type of question. No name of a person, \
                a work or a place is in two splits. The control runs one Find, and has the same layers above it.";
    let title = "The multi-hop network, on generated questions";
    Ok(Box::new(Table::new(GENERATED, title, Metric::Accuracy, note, rows)))
}

pub(super) fn hotpotqa(sources: &Sources) -> Result<Plan, Error> {
    let mut rows = rows(sources, or_advice(read_hotpotqa(sources))?, false);
    rows[0].published = Some(PUBLISHED);
    let note = "The share of exact answers on dev, in the distractor setting. A tenth of the training questions picks \
                the model. The published figure is Jiang and Bansal's as others quote it, from all 90,447 training \
                questions: a few thousand cannot approach it.";
    Ok(Box::new(Table::new(
        HOTPOTQA,
        "The multi-hop network, on HotpotQA",
        Metric::Accuracy,
        note,
        rows,
    )))
}

fn rows(sources: &Sources, data: OrAdvice<Data>, is_compared: bool) -> Vec<Row<Box<dyn Work>>> {
    let row = |name, work: &dyn Fn(Rc<Inputs>) -> Box<dyn Work>| {
        Row::new(name, None, data.clone().map(|(inputs, description)| (work(inputs), description)))
    };
    let network = |encoder, inputs| Box::new(job(sources.settings, encoder, inputs, is_compared));
    vec![
        row(TWO_HOPS, &|inputs| network(&encoders::MULTI_HOP, inputs)),
        row(ONE_HOP, &|inputs| network(&encoders::ONE_HOP, inputs)),
        row("The commonest answer", &|inputs| Box::new(Majority(inputs))),
    ]
}

fn job(
    settings: &Settings,
    encoder: &'static EncoderSpec,
    inputs: Rc<Inputs>,
    is_compared: bool,
) -> ClassifierJob {
    let mut training =
        Training { model: ModelConfig::new(encoder), ..Training::new(&inputs.train) };
    training.use_questions();
    let Training { model, mut schedule, .. } = training;
    schedule.seed = settings.seed;
    schedule.epochs = settings.epochs.unwrap_or(schedule.epochs);
    let runs = super::runs_for(settings, is_compared);
    ClassifierJob { schedule, runs, ..super::classifier(settings, inputs, model) }
}

fn read_options(sources: &Sources, limit: usize) -> ReadOptions {
    let usual = ModelConfig::new(&encoders::MULTI_HOP).read_options(sources.settings.runtime);
    ReadOptions { limit: Some(limit), too_long: TooLong::Truncate, ..usual }
}

fn generate(sources: &Sources) -> Found<Data> {
    sources.check_time(GENERATED)?;
    let [train, dev, test] = GENERATED_SIZES.map(|(split, size)| {
        let options = read_options(sources, sources.settings.capped(size));
        Dataset::from_questions(TwoHops::new(split, DATA_SEED), &options)
    });
    let inputs = Inputs::new([train?, dev?, test?], Start::Random)?;
    let [train, test] = [&inputs.train, &inputs.test].map(|split| grouped(split.len()));
    Ok((
        inputs,
        format!("Synthetic: {train} training and {test} test questions, half of them bridges"),
    ))
}

fn read_hotpotqa(sources: &Sources) -> Found<Data> {
    sources.check_time(HOTPOTQA)?;
    let settings = sources.settings;
    let [trained, scored] = if settings.is_full() { [usize::MAX; 2] } else { MOST_QUESTIONS };
    let training_set = sources.obtain("hotpotqa-train")?;
    let dev_path = sources.path("hotpotqa-dev")?;
    let mut train = Dataset::read_questions(
        training_set.path("data")?,
        &read_options(sources, settings.capped(trained)),
    )?;
    let dev = train.hold_out(train.len().div_ceil(10));
    let test = Dataset::read_questions(&dev_path, &read_options(sources, scored))?;
    let (start, words) = word_vectors(sources)?;
    let caveat = training_set.caveat().map(|caveat| format!(" ({caveat})")).unwrap_or_default();
    let description = format!(
        "HotpotQA: {} training questions{caveat}; {} of its dev questions; {words}",
        grouped(train.len()),
        grouped(test.len())
    );
    Ok((Inputs::new([train, dev, test], start)?, description))
}
