//! ADNet's rewrites of SNLI's sentences, between `a man is walking` and `a man walks`.

use std::collections::HashSet;
use std::rc::Rc;

use compsem_corpora::Sentence;
use compsem_training::{Dataset, ModelConfig, encoders};

use super::Plan;
use super::sources::{Found, NotFound, Sources, or_advice};
use crate::Error;
use crate::claims::{Claim, Comparison, Paper};
use crate::table::{Metric, Row, SET_FIRST, Table, grouped};
use crate::work::classifier::{ClassifierJob, Inputs, Start};
use crate::work::parsed_dev::read_pairs;
use crate::work::rewrites::{Forms, Measure, Output, RewriteJob};

pub(super) const NAME: &str = "adnet-rewrites";

const FORMS: [&str; 2] = ["progressive", "simple"];
/// The sentences of each form that are read, and that dev and test each take of those.
const SENTENCES: usize = 22_000;
const HELD_OUT: usize = 500;
/// How many training sentences give a form its vector.
const EXAMPLES: usize = 1000;
const LENGTHS: std::ops::RangeInclusive<usize> = 4..=12;
const EPOCHS: usize = 6;

const MEASURES: [(&str, Measure); 2] =
    [("Taken for the other form", Measure::Fooled), ("Words kept", Measure::WordsKept)];
const OUTPUTS: [(&str, Output); 4] = [
    ("unchanged", Output::Unchanged),
    ("decoded in its own form", Output::Decoded),
    ("rewritten", Output::Rewritten),
    ("a random sentence of the other form", Output::Random),
];

pub(super) const CLAIMS: &[Claim] = &[Claim {
    id: "adnet-rewrites",
    paper: Paper::Tutorial,
    place: "Modular architectures",
    statement: "ADNet changes a sentence's form, and keeps some of what it says",
    tables: &[NAME],
    comparisons: &[
        Comparison::beats(
            &["Taken for the other form: rewritten"],
            &["Taken for the other form: unchanged"],
        ),
        Comparison::beats(
            &["Words kept: rewritten"],
            &["Words kept: a random sentence of the other form"],
        ),
    ],
}];

pub(super) fn plan(sources: &Sources) -> Result<Plan, Error> {
    let found = or_advice(job(sources))?;
    let mut rows = Vec::new();
    for (set, measure) in MEASURES {
        for (method, output) in OUTPUTS {
            let row = |(adnet, forms, data)| (RewriteJob { adnet, forms, output, measure }, data);
            rows.push(Row::new(&format!("{set}: {method}"), None, found.clone().map(row)));
        }
    }
    let note = "A progressive sentence has “is” or “are” before a word in -ing, and a simple one has none of these. \
                Each test sentence is decoded from its own meaning vector and the other form's mean vector. The judge of \
                form is an LSTM trained apart on the same sentences. Words kept is the F1 of an output's words against \
                those of its source.";
    let table = Table::new(NAME, "ADNet's rewrites", Metric::Share, note, rows);
    Ok(Box::new(Table { place: SET_FIRST, ..table }))
}

fn job(sources: &Sources) -> Found<(ClassifierJob, Rc<Forms>, String)> {
    sources.check_time(NAME)?;
    let settings = sources.settings;
    let mut train = sentences(sources)?;
    let held_out = HELD_OUT.min(train[0].len() / 10);
    if held_out == 0 {
        return Err(NotFound::Missing(
            "Missing: ADNet needs 10 sentences of each form.".to_owned(),
        ));
    }
    let [test, dev] =
        [(); 2].map(|()| train.each_mut().map(|own| own.split_off(own.len() - held_out)));
    let [train_set, dev_set, test_set] = [&train, &dev, &test].map(|[first, second]| {
        let pairs = first.iter().zip(second).map(<[_; 2]>::from);
        Dataset::from_labelled(pairs.flat_map(|pair| pair.into_iter().cloned().zip(FORMS)))
    });
    let inputs = Inputs::new([train_set?, dev_set?, test_set?], Start::Random)?;
    let sizes = [&inputs.train, &inputs.test].map(|split| grouped(split.len()));
    let description = format!(
        "SNLI's sentences, progressive and simple: {} training and {} test sentences",
        sizes[0], sizes[1]
    );

    let model =
        ModelConfig { hidden_size: 256, head_size: 256, ..ModelConfig::new(&encoders::ADNET) };
    let mut job = super::classifier(settings, inputs, model);
    job.runs = super::runs_for(settings, true);
    job.schedule.epochs = settings.epochs.unwrap_or(EPOCHS);
    job.schedule.half_life = Some(job.schedule.epochs as f64 / 2.4);
    job.schedule.batch_size = 64;
    job.schedule.learning_rate = 0.003;
    job.schedule.check_every = job.inputs.train.len();
    train.iter_mut().for_each(|own| own.truncate(EXAMPLES));
    Ok((job, Rc::new(Forms { names: FORMS, examples: train, test }), description))
}

/// The place among [`FORMS`] of a sentence's form, if it has one of them.
fn form_of(tokens: &[String]) -> Option<usize> {
    let is_auxiliary = |token: &String| ["is", "are"].contains(&token.to_lowercase().as_str());
    let is_participle = |token: &String| token.to_lowercase().ends_with("ing");
    if tokens.windows(2).any(|pair| is_auxiliary(&pair[0]) && is_participle(&pair[1])) {
        return Some(0);
    }
    (!tokens.iter().any(|token| is_auxiliary(token) || is_participle(token))).then_some(1)
}

/// As many sentences of one form as of the other. No two of all these have the same words.
fn sentences(sources: &Sources) -> Found<[Vec<Sentence>; 2]> {
    let count = sources.settings.capped(SENTENCES);
    let mut seen = HashSet::new();
    let mut forms = [Vec::new(), Vec::new()];
    for pair in read_pairs(sources.obtain("snli")?.path("train")?)? {
        for Sentence { tokens, .. } in pair? {
            let Some(kept) = form_of(&tokens).map(|form| &mut forms[form]) else { continue };
            let letters = tokens
                .concat()
                .to_lowercase()
                .replace(|letter: char| !letter.is_alphanumeric(), "");
            if kept.len() < count && LENGTHS.contains(&tokens.len()) && seen.insert(letters) {
                kept.push(Sentence::from_tokens(tokens));
            }
        }
    }
    let shared = forms[0].len().min(forms[1].len());
    forms.iter_mut().for_each(|kept| kept.truncate(shared));
    Ok(forms)
}
