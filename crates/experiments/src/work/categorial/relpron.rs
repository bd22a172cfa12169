//! Tables 4.1 and 4.2.

use compsem_categorial::{
    Benchmark, Composer, Form, Learner, Lexicon, Model, Relpron, RelpronScore, TrainConfig,
    Weighting,
};
use compsem_corpora::PhraseKind::{self, *};
use compsem_corpora::Vocab;

use super::scores::{LEARNERS, TUNED, system};
use super::study::{Stage, What};
use super::{Bench, Data, Scored};
use crate::Error;
use crate::table::percent;

const VERBS: What = (Form::Matrix, &[SubjectVerb, VerbObject]);
const RELATIVES: [PhraseKind; 2] = [SubjectRelative, ObjectRelative];
const RECALL_RANK: usize = 10;

/// A model with its functors, and the penalty or rate that was chosen for them.
struct System {
    name: String,
    lexicon: Lexicon,
    model: Model,
    strength: Option<f32>,
}

impl System {
    fn score(&self, set: &Relpron) -> Result<RelpronScore, Error> {
        Ok(set.score(Composer::new(&self.lexicon, self.model))?)
    }
}

fn relpron(data: &Data) -> Result<&Relpron, Error> {
    match &data.set {
        Benchmark::Relpron(set) => Ok(set),
        _ => Err(Error::WrongSet("RELPRON")),
    }
}

/// The tables: dev, test, dev by grammatical function, test by head noun, and the weights of regression.
pub(crate) fn measure(bench: Bench, sets: &[Data]) -> Result<Vec<Vec<Scored>>, Error> {
    let mut tables = at(bench, 1, [&sets[0], &sets[1]])?;
    tables.push(weights(&*bench.stage(1)?, &sets[0])?);
    Ok(tables)
}

/// The first four tables, from the first 1/`divisor` of the corpus.
pub(super) fn at(
    bench: Bench,
    divisor: usize,
    sets: [&Data; 2],
) -> Result<Vec<Vec<Scored>>, Error> {
    bench.step("relpron", divisor, &sets, || {
        let stage = bench.stage(divisor)?;
        let dev = relpron(sets[0])?;
        let test = relpron(sets[1])?;
        let systems = systems(&stage, sets, divisor == 1)?;
        let on_dev = rows(&stage, &systems, dev, "")?;
        let mut on_test = rows(&stage, &systems, test, "")?;
        let value = |at: usize| on_dev[at].ours.as_ref().map_or(0.0, |ours| ours.value);
        let best =
            (0..systems.len()).rev().max_by(|&a, &b| value(a).total_cmp(&value(b))).unwrap_or(0);
        let system = format!("Best on dev: {}", systems[best].name);
        on_test.push(Scored { system, ..on_test[best].clone() });

        let mut by_function = Vec::new();
        for (kind, prefix) in RELATIVES.into_iter().zip(["Subject: ", "Object: "]) {
            if let Some(set) = dev.only(kind) {
                by_function.extend(rows(&stage, &systems, &set, prefix)?);
            }
        }
        let by_head = systems.iter().map(|system| {
            let score = system.score(test)?;
            let mut row = map_row(&stage, &system.name, &score);
            row.ours.iter_mut().for_each(|ours| ours.details.clear());
            let heads = score.by_head().into_iter();
            Ok(heads.fold(row, |row, (head, map)| row.with(head, percent(map))))
        });
        Ok(vec![on_dev, on_test, by_function, by_head.collect::<Result<_, Error>>()?])
    })
}

/// The tuned systems, with addition first. Part of the corpus gets only those that the curves need.
fn systems(stage: &Stage, [dev, test]: [&Data; 2], is_whole: bool) -> Result<Vec<System>, Error> {
    let arithmetic = [
        ("Addition", Model::Addition),
        ("Multiplication", Model::Multiplication),
        ("Argument only", Model::Argument),
        ("Verb only", Model::Verb),
    ];
    let plain = |(name, model): (&str, _)| System {
        name: name.to_owned(),
        lexicon: stage.words(),
        model,
        strength: None,
    };
    let mut systems = Vec::from(arithmetic.map(plain));

    for learner in LEARNERS.into_iter().filter(|&learner| is_whole || learner != Learner::Skipgram)
    {
        let (strength, lexicon) =
            stage.tune(&stage.trainer.lexicon(learner), VERBS, Model::Splf, &dev.set)?;
        let mut lexicon = stage.learn(&lexicon, VERBS, &test.set.functor_words(), strength)?;
        let mut add = |name, model, lexicon: &Lexicon, strength| {
            let name = system(name, learner);
            let lexicon = lexicon.clone();
            systems.push(System { name, lexicon, model, strength: Some(strength) });
        };
        add("SPLF", Model::Splf, &lexicon, strength);
        add("PLF", Model::Plf, &lexicon, strength);
        if learner == Learner::Ridge {
            add("VArg", Model::Varg, &lexicon, strength);
            add("VHn", Model::Vhn, &lexicon, strength);
        }
        if learner.is_skipgram() || learner.is_shrunk() && !is_whole {
            continue;
        }

        // The pronoun's functors are trained over the matrix of each relative clause's verb.
        for (kind, role) in RELATIVES.into_iter().zip([VerbObject, SubjectVerb]) {
            let verbs: Vocab = stage.trainer.functor_words(kind, 1).into_iter().collect();
            lexicon = stage.learn(&lexicon, (Form::Matrix, &[role]), &verbs, strength)?;
        }
        for (name, model, form) in
            [("FPLF", Model::Fplf, Form::Pair), ("RPTensor", Model::RpTensor, Form::Tensor)]
        {
            let (penalty, lexicon) = stage.tune(&lexicon, (form, &RELATIVES), model, &dev.set)?;
            add(name, model, &lexicon, penalty);
        }
    }
    Ok(systems)
}

fn rows(
    stage: &Stage,
    systems: &[System],
    set: &Relpron,
    prefix: &str,
) -> Result<Vec<Scored>, Error> {
    let addition = systems[0].score(set)?;
    let row = |system: &System| {
        let score = system.score(set)?;
        let row = map_row(stage, &format!("{prefix}{}", system.name), &score)
            .against_addition(score.significance(&addition, stage.config.seed))
            .with("MRR", format!("{:.3}", score.mrr))
            .with(&format!("Recall at {RECALL_RANK}"), percent(score.recall_at(RECALL_RANK)));
        Ok(system.strength.iter().fold(row, |row, strength| row.with(TUNED, strength)))
    };
    systems.iter().map(row).collect()
}

fn map_row(stage: &Stage, system: &str, score: &RelpronScore) -> Scored {
    let map = Some((score.map().value(), score.map().interval()));
    let row = stage.row(system, map.filter(|_| score.coverage.covered > 0), &score.coverage);
    row.by_item(score.terms.iter().map(|term| term.ranking.average_precision()))
}

fn weights(stage: &Stage, dev: &Data) -> Result<Vec<Scored>, Error> {
    let weightings = [
        ("None", Weighting::None),
        ("Count", Weighting::Count),
        ("Square root of the count", Weighting::Power(0.5)),
        ("Logarithm", Weighting::Log),
        ("Its square", Weighting::LogSquared),
    ];
    let row = |(name, weighting)| {
        let config = TrainConfig { weighting, ..stage.config.clone() };
        let (penalty, lexicon) =
            stage.trainer.tune(&stage.words(), VERBS, Model::Splf, &dev.set, &config)?;
        let score = relpron(dev)?.score(Composer::new(&lexicon, Model::Splf))?;
        Ok(map_row(stage, name, &score).with(TUNED, penalty))
    };
    weightings.into_iter().map(row).collect()
}
