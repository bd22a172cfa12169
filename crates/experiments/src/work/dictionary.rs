//! Training a reverse dictionary and scoring it on its three test sets.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use compsem_eval_metrics::Ranks;
use compsem_training::{
    Dataset, EncoderSpec, ModelConfig, Runtime, Schedule, SentenceModel, Training, VectorSource,
    encoders,
};
use serde::Serialize;
use serde_json::json;

use super::classifier::{ClassifierJob, best_on_dev};
use super::vectors::VectorJob;
use super::{Runner, Work, step_folder};
use crate::Error;
use crate::claims::Evidence;
use crate::table::{Measurement, grouped, percent};

#[derive(Clone, Copy, PartialEq, Serialize)]
pub(crate) enum Recipe {
    /// The start from the average, with no step taken.
    Untrained,
    /// The cosine loss and plain gradient descent (§7.2.2).
    Thesis,
    /// The sampled softmax and Adam.
    Softmax,
    /// The softmax, with a start from the average.
    FromAverage,
}

#[derive(Clone)]
pub(crate) struct Definitions {
    pub(crate) train: Dataset,
    pub(crate) dev: Dataset,
    /// The seen, unseen and concepts sets.
    pub(crate) tests: [Dataset; 3],
}

#[derive(Clone)]
pub(crate) struct DictionaryJob {
    pub(crate) encoder: &'static EncoderSpec,
    pub(crate) recipe: Recipe,
    pub(crate) definitions: Rc<Definitions>,
    pub(crate) vectors: Rc<VectorJob>,
    /// The parser that gives the supervised encoder its trees.
    pub(crate) parser: Option<ClassifierJob>,
    /// The length of the word vectors and the states.
    pub(crate) size: usize,
    pub(crate) epochs: usize,
    pub(crate) seed: u64,
    /// How many seeds to train, from `seed` upwards.
    pub(crate) runs: usize,
    pub(crate) runtime: Runtime,
}

impl DictionaryJob {
    pub(crate) fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        let is_pending =
            |&seed: &u64| runner.stored::<Vec<Measurement>>(&self.folder(seed)).is_none();
        let pending = self.seeds().filter(is_pending).count() as u32;
        if pending == 0 || self.recipe == Recipe::Untrained {
            return Ok(Duration::ZERO);
        }
        let mut trial = self.training(&self.definitions, Path::new(""), self.seed);
        let mut time = Duration::ZERO;
        if let Some(parser) = &self.parser {
            // The parses are not made yet, and any tree costs the same.
            trial.model.encoder = &encoders::RANDOM;
            time = parser.estimate(runner)?;
        }
        Ok(time + self.vectors.estimate(runner)? + trial.estimate()? * pending)
    }

    /// The median rank on each test set of the seed that did best on dev.
    pub(crate) fn run(&self, runner: Runner) -> Result<Vec<Measurement>, Error> {
        let mut by_set = [Vec::new(), Vec::new(), Vec::new()];
        for seed in self.seeds() {
            let measured = runner.cached(&self.folder(seed), || self.run_one(seed, runner))?;
            by_set.iter_mut().zip(measured).for_each(|(runs, run)| runs.push(run));
        }
        let mut best: Vec<_> = by_set.iter().filter_map(|runs| best_on_dev(runs)).collect();
        // A model's learning curve is drawn once.
        best.iter_mut().skip(1).for_each(|run| run.history.checks.clear());
        Ok(best)
    }

    fn run_one(&self, seed: u64, runner: Runner) -> Result<Vec<Measurement>, Error> {
        let (targets, _) = self.vectors.file(runner)?;
        let definitions = self.parsed(runner)?;
        let mut test_words = definitions.tests[0].clone();
        definitions.tests[1..].iter().try_for_each(|test| test_words.append(test.clone()))?;
        let extra_words = Some(&test_words);
        let training = Training { extra_words, ..self.training(&definitions, &targets, seed) };
        let (model, run) = if self.recipe == Recipe::Untrained {
            (training.untrained()?, Measurement::of_seed(seed))
        } else {
            let folder = self.folder(seed);
            let outcome = runner.train(&folder, training)?;
            let run = Measurement::of_run(&outcome, seed, &folder);
            (outcome.model, run.with("Definitions trained on", grouped(outcome.examples)))
        };
        definitions.tests.iter().map(|test| score(&model, test, run.clone())).collect()
    }

    fn seeds(&self) -> impl Iterator<Item = u64> {
        let runs = if self.recipe == Recipe::Untrained { 1 } else { self.runs as u64 };
        (0..runs).map(|run| self.seed.wrapping_add(run))
    }

    /// The definitions, with the parser's trees if there is a parser.
    fn parsed(&self, runner: Runner) -> Result<Rc<Definitions>, Error> {
        let Some(job) = &self.parser else { return Ok(self.definitions.clone()) };
        let parser = job.load(&job.run(runner)?.expect("a job has a run"), runner)?;
        let mut definitions = Definitions::clone(&self.definitions);
        let Definitions { train, dev, tests } = &mut definitions;
        tests.iter_mut().chain([train, dev]).try_for_each(|split| parser.annotate(split))?;
        Ok(Rc::new(definitions))
    }

    fn training<'a>(
        &self,
        definitions: &'a Definitions,
        targets: &'a Path,
        seed: u64,
    ) -> Training<'a> {
        let &Self { encoder, recipe, size, epochs, runtime, .. } = self;
        let thesis = Training::dictionary(&definitions.train, VectorSource::File(targets));
        let model = ModelConfig { encoder, word_size: size, hidden_size: size, ..thesis.model };
        let schedule = Schedule { epochs, seed, ..thesis.schedule };
        let mut training =
            Training { dev: Some(&definitions.dev), model, schedule, runtime, ..thesis };
        if recipe != Recipe::Thesis {
            training.use_softmax();
            training.model.head.from_average = recipe != Recipe::Softmax;
        }
        training
    }

    fn folder(&self, seed: u64) -> String {
        let Training { model, schedule, .. } =
            self.training(&self.definitions, Path::new(""), seed);
        let Definitions { train, dev, tests } = &*self.definitions;
        let data: Vec<_> = tests.iter().chain([train, dev]).map(Dataset::fingerprint).collect();
        let folders = |job: &ClassifierJob| job.seeds().map(|seed| job.folder(seed)).collect();
        let parser: Option<Vec<String>> = self.parser.as_ref().map(folders);
        let backend = self.runtime.backend();
        step_folder(json!([
            self.recipe,
            model,
            schedule,
            backend,
            self.vectors.folder,
            parser,
            data
        ]))
    }
}

/// Adds to `run` the model's median rank on `test`, with the accuracies as details.
fn score(
    model: &SentenceModel,
    test: &Dataset,
    mut run: Measurement,
) -> Result<Measurement, Error> {
    let each = model.ranks(test)?;
    run.evidence = Evidence::of_run(each.iter().map(|&rank| -(rank as f64).ln()));
    let ranks = Ranks::new(each).ok_or(Error::WrongSet("words that have vectors"))?;
    run.coverage = Some([ranks.questions(), test.len()]);
    run.add("Top 10", percent(ranks.accuracy_at(10)));
    run.add("Top 100", percent(ranks.accuracy_at(100)));
    run.add("Words ranked", grouped(model.labels().len()));
    Ok(run.scored(ranks.median(), ranks.median_interval()))
}
