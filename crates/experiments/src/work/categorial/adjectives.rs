//! Tables 5.1, 5.2 and 5.3.
//!
//! The first set is always Mitchell and Lapata's. Its noun-noun and verb-object pairs are the dev
//! set, so no adjective's rating takes part in tuning.

use compsem_categorial::{
    Benchmark, Composer, Coverage, Form, Learner, Lexicon, Model, PhraseSimilarity, WordPairs,
};
use compsem_corpora::PhraseKind::{self, *};
use compsem_eval_metrics::Mean;

use super::scores::{LEARNERS, TUNED};
use super::study::What;
use super::{Bench, Data, Scored};
use crate::Error;
use crate::table::p_value;

const DEV_KINDS: &[PhraseKind] = &[NounNoun, VerbObject];
const ADJECTIVES: What = (Form::Matrix, &[AdjectiveNoun]);
/// The names that these tables give to `LEARNERS`.
const NAMES: [&str; 4] = ["LR", "LR, shrunk", "TBSG", "TBSG, shrunk"];

pub(super) fn similarity_sets(data: &Data) -> Result<&[PhraseSimilarity], Error> {
    match &data.set {
        Benchmark::Similarity(sets) => Ok(sets),
        _ => Err(Error::WrongSet("rated pairs of phrases")),
    }
}

/// The dev set, and the adjective-noun pairs.
fn split(data: &Data) -> Result<(Benchmark, &PhraseSimilarity), Error> {
    let (test, dev): (Vec<_>, Vec<_>) =
        similarity_sets(data)?.iter().partition(|set| set.kind() == AdjectiveNoun);
    let test = test.first().ok_or(Error::WrongSet("adjective-noun pairs"))?;
    Ok((Benchmark::Similarity(dev.into_iter().cloned().collect()), test))
}

/// Each learner's matrices for the adjectives of `wanted`, with its name and its penalty or rate.
fn learn(
    bench: Bench,
    divisor: usize,
    tuning: &Data,
    wanted: &Benchmark,
) -> Result<Vec<(&'static str, Lexicon, f32)>, Error> {
    let stage = bench.stage(divisor)?;
    let strengths: Vec<f32> = bench.step("adjective-tuning", divisor, &[tuning], || {
        let (dev, _) = split(tuning)?;
        let what: What = (Form::Matrix, DEV_KINDS);
        let tune =
            |learner| Ok(stage.tune(&stage.trainer.lexicon(learner), what, Model::Plf, &dev)?.0);
        LEARNERS.into_iter().map(tune).collect()
    })?;
    let words = wanted.functor_words();
    let learn = |((name, learner), strength)| {
        let base = stage.trainer.lexicon(learner);
        Ok((name, stage.learn(&base, ADJECTIVES, &words, strength)?, strength))
    };
    NAMES.into_iter().zip(LEARNERS).zip(strengths).map(learn).collect()
}

/// Table 5.1, from MEN's test pairs for nouns and from all its pairs for adjectives.
pub(crate) fn words(bench: Bench, sets: &[Data]) -> Result<Vec<Vec<Scored>>, Error> {
    let pairs = |at: usize| -> Result<&WordPairs, Error> {
        let Benchmark::Words(pairs) = &sets[at].set else {
            return Err(Error::WrongSet("MEN's lemma form"));
        };
        Ok(pairs)
    };
    let stage = bench.stage(1)?;
    let nouns = pairs(1)?;
    let adjectives = pairs(2)?;
    let both = [sets[1].set.words(), sets[2].set.words()];
    let (baseline, source) =
        bench.baseline(&stage, &both.iter().flat_map(|words| words.words()).collect())?;
    let mut rows = vec![
        stage.correlation("Nouns: baseline skip-gram", &nouns.nouns(&baseline)).on(&source),
        stage.correlation("Nouns: TBSG", &nouns.nouns(&stage.words())),
        stage
            .correlation("Adjectives: baseline skip-gram", &adjectives.adjectives(&baseline))
            .on(&source),
    ];
    for (name, lexicon, strength) in learn(bench, 1, &sets[0], &sets[2].set)? {
        let score = adjectives.matsim(&lexicon, stage.config.seed);
        rows.push(stage.correlation(&format!("Adjectives: {name}"), &score).with(TUNED, strength));
    }
    Ok(vec![rows])
}

/// Table 5.2.
pub(crate) fn phrases(bench: Bench, sets: &[Data]) -> Result<Vec<Vec<Scored>>, Error> {
    let mut rows = at(bench, 1, &sets[0])?;
    let stage = bench.stage(1)?;
    let (dev, test) = split(&sets[0])?;
    let addition = test.score(Composer::new(&stage.words(), Model::Addition))?;
    let row = |name: &str, lexicon: &Lexicon, model| {
        Ok::<_, Error>(stage.compared(name, &test.score(Composer::new(lexicon, model))?, &addition))
    };
    for (name, learner) in
        [("Full additive", Learner::Ridge), ("Full additive, shrunk", Learner::ShrunkRidge)]
    {
        let base = stage.trainer.lexicon(learner);
        let (penalty, _) = stage.tune(&base, (Form::Pair, DEV_KINDS), Model::FullAddition, &dev)?;
        let lexicon =
            stage.learn(&base, (Form::Pair, &[AdjectiveNoun]), &Default::default(), penalty)?;
        rows.push(row(name, &lexicon, Model::FullAddition)?.with(TUNED, penalty));
    }
    let (baseline, source) = bench.baseline(&stage, &sets[0].set.words())?;
    rows.extend([
        row("Multiplication", &stage.words(), Model::Multiplication)?,
        row("Noun only", &stage.words(), Model::Head)?,
        row("Baseline skip-gram, addition", &baseline, Model::Addition)?.on(&source),
        row("Baseline skip-gram, noun only", &baseline, Model::Head)?.on(&source),
    ]);
    Ok(vec![rows])
}

/// Addition and each learner on adjective-noun similarity, from the first 1/`divisor` of the corpus.
pub(super) fn at(bench: Bench, divisor: usize, data: &Data) -> Result<Vec<Scored>, Error> {
    bench.step("adjective-noun", divisor, &[data], || {
        let stage = bench.stage(divisor)?;
        let (_, test) = split(data)?;
        let addition = test.score(Composer::new(&stage.words(), Model::Addition))?;
        let mut rows = vec![stage.correlation("Addition", &addition)];
        let wanted = Benchmark::Similarity(vec![test.clone()]);
        for (name, lexicon, strength) in learn(bench, divisor, data, &wanted)? {
            let score = test.score(Composer::new(&lexicon, Model::Plf))?;
            rows.push(stage.compared(name, &score, &addition).with(TUNED, strength));
        }
        Ok(rows)
    })
}

/// Table 5.3: both measures controlled for the words, and then both as the thesis tests them.
pub(crate) fn anomaly(bench: Bench, sets: &[Data]) -> Result<Vec<Vec<Scored>>, Error> {
    let stage = bench.stage(1)?;
    let set = &sets[1].set;
    let Benchmark::Anomaly(phrases) = set else {
        return Err(Error::WrongSet("phrases with their acceptability"));
    };
    let (baseline, source) = bench.baseline(&stage, &set.words())?;
    let learned = learn(bench, 1, &sets[0], set)?;
    let functors =
        learned.iter().map(|(name, lexicon, _)| (*name, lexicon, Model::Plf, &stage.data));
    let arithmetic = [("addition", Model::Addition), ("multiplication", Model::Multiplication)];
    let arithmetic = arithmetic.map(|(name, model)| (name, &baseline, model, &source));

    let row = |system: String, test: Option<[f64; 2]>, coverage: &Coverage, data: &str| {
        let Some([t, p]) = test else { return stage.row(&system, None, coverage) };
        let score = (t, Mean::standard_normal(t).interval());
        stage.row(&system, Some(score), coverage).with("p", p_value(p)).on(data)
    };
    let mut controlled = Vec::new();
    let mut uncontrolled = Vec::new();
    for (name, lexicon, model, data) in functors.chain(arithmetic) {
        let score = phrases.score(Composer::new(lexicon, model))?;
        for (measure, tests) in [("Cosine", score.cosine), ("Density", score.density)] {
            let test = tests.controlled.map(|test| [test.t, test.p]);
            controlled.push(row(format!("{measure}: {name}"), test, &score.coverage, data));
            let test = tests.welch.map(|test| [test.t, test.p]);
            let system = format!("{measure}, uncontrolled: {name}");
            uncontrolled.push(row(system, test, &score.coverage, data));
        }
    }
    // These compose nothing, so their t shows how far the two groups differ in their words.
    for (name, model) in [("the noun alone", Model::Head), ("the adjective alone", Model::Verb)] {
        let score = phrases.score(Composer::new(&baseline, model))?;
        let test = score.density.welch.map(|test| [test.t, test.p]);
        let system = format!("Density, uncontrolled: {name}");
        uncontrolled.push(row(system, test, &score.coverage, &source));
    }
    Ok(vec![[controlled, uncontrolled].concat()])
}
