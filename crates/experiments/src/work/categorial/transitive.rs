//! Table 3.1, with GS2011 beside it.

use compsem_categorial::{Composer, Form, Learner, Lexicon, Model};
use compsem_corpora::PhraseKind::*;

use super::adjectives::similarity_sets;
use super::scores::{LEARNERS, TUNED, chosen, system};
use super::study::{Stage, What};
use super::{Bench, Data, Scored};
use crate::Error;

pub(crate) const SETS: [&str; 3] = ["ANVAN1", "ANVAN2", "GS2011"];
const MATRICES: What = (Form::Matrix, &[AdjectiveNoun, SubjectVerb, VerbObject]);
const RELATIONAL: What = (Form::Relational, &[SubjectVerbObject]);
/// The models that need no tuning.
const FIXED: [(&str, Model); 5] = [
    ("addition", Model::Addition),
    ("multiplication", Model::Multiplication),
    ("verb only", Model::Verb),
    ("relational", Model::Relational),
    ("Kronecker", Model::Kronecker),
];

pub(crate) fn measure(bench: Bench, sets: &[Data]) -> Result<Vec<Vec<Scored>>, Error> {
    let stage = bench.stage(1)?;
    let mut rows = Vec::new();
    for (name, data) in SETS.into_iter().zip(sets) {
        rows.extend(fixed(&stage, name, data, "")?);
        for learner in LEARNERS {
            rows.extend(learned(&stage, name, data, learner)?);
        }
    }
    // Grefenstette and Sadrzadeh's models multiply, so they were made for vectors with no negative values.
    rows.extend(fixed(&bench.counts()?, SETS[2], &sets[2], ", count vectors")?);
    Ok(vec![rows])
}

/// One set's rows for the models that need no tuning.
fn fixed(stage: &Stage, name: &str, data: &Data, suffix: &str) -> Result<Vec<Scored>, Error> {
    let set = &similarity_sets(data)?[0];
    let addition = set.score(Composer::new(&stage.words(), Model::Addition))?;
    let lexicon = stage.learn(&stage.words(), RELATIONAL, &data.set.functor_words(), 0.0)?;
    let row = |(system, model)| {
        let score = set.score(Composer::new(&lexicon, model))?;
        Ok(stage.compared(&format!("{name}: {system}{suffix}"), &score, &addition))
    };
    FIXED.into_iter().map(row).collect()
}

/// One set's rows for the models whose functors `learner` learns.
fn learned(stage: &Stage, name: &str, data: &Data, learner: Learner) -> Result<Vec<Scored>, Error> {
    let set = &similarity_sets(data)?[0];
    let addition = set.score(Composer::new(&stage.words(), Model::Addition))?;
    let row = |model_name: &str, model, lexicons: &[Lexicon], form| {
        let composers: Vec<_> = lexicons.iter().map(|each| Composer::new(each, model)).collect();
        let (score, folds) = set.cross_validate(&composers)?;
        let grid = learner.grid(form, SubjectVerbObject);
        let strengths = chosen(folds.into_iter().map(|at| grid[at]));
        let system = format!("{name}: {}", system(model_name, learner));
        Ok::<_, Error>(stage.compared(&system, &score, &addition).with(TUNED, strengths))
    };
    let words = data.set.functor_words();
    let base = stage.trainer.lexicon(learner);
    // A lexicon for each penalty or rate that cross-validation chooses from.
    let candidates = |base: &Lexicon, what @ (form, kinds): What| {
        stage.trainer.sweep(base, what, &words, learner.grid(form, kinds[0]), &stage.config)
    };
    let lexicons = candidates(&base, MATRICES)?;
    let mut rows = Vec::new();
    if learner == Learner::Ridge {
        rows.push(row("PLF with the words' vectors", Model::PlfOriginal, &lexicons, Form::Matrix)?);
    }
    rows.push(row("PLF", Model::Plf, &lexicons, Form::Matrix)?);
    if learner.is_skipgram() {
        return Ok(rows);
    }
    // The adjectives under a verb's tensor have the default penalty, so that the folds stay apart.
    let base =
        stage.learn(&base, (Form::Matrix, &[AdjectiveNoun]), &words, stage.config.penalty)?;
    let tensors = |form| candidates(&base, (form, &[SubjectVerbObject]));
    rows.push(row("multi-step", Model::MultiStep, &tensors(Form::Tensor)?, Form::Tensor)?);
    rows.push(row("low-rank", Model::LowRank, &tensors(Form::LowRank)?, Form::LowRank)?);
    Ok(rows)
}
