//! Training a reverse dictionary and scoring it on its three test sets.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use compsem_training::{
    Dataset, EncoderSpec, Evaluation, ModelConfig, Runtime, Schedule, Training, VectorSource,
    encoders,
};
use serde_json::json;

use super::classifier::ClassifierJob;
use super::vectors::VectorJob;
use super::{Runner, Work, step_folder};
use crate::Error;
use crate::table::{Measurement, grouped, percent};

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
    pub(crate) definitions: Rc<Definitions>,
    pub(crate) vectors: Rc<VectorJob>,
    /// The parser that gives the supervised encoder its trees.
    pub(crate) parser: Option<ClassifierJob>,
    /// The length of the word vectors and the states.
    pub(crate) size: usize,
    pub(crate) epochs: usize,
    pub(crate) seed: u64,
    pub(crate) runtime: Runtime,
}

impl DictionaryJob {
    pub(crate) fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        if runner.stored::<Vec<Measurement>>(&self.folder()).is_some() {
            return Ok(Duration::ZERO);
        }
        let mut trial = self.training(&self.definitions, Path::new(""));
        let mut time = Duration::ZERO;
        if let Some(parser) = &self.parser {
            // The parses are not made yet, and any tree costs the same.
            trial.model.encoder = &encoders::RANDOM;
            time = parser.estimate(runner)?;
        }
        Ok(time + self.vectors.estimate(runner)? + trial.estimate()?)
    }

    /// The median rank on each test set, with the accuracies as details.
    pub(crate) fn run(&self, runner: Runner) -> Result<Vec<Measurement>, Error> {
        let folder = self.folder();
        runner.cached(&folder, || {
            let (targets, _) = self.vectors.file(runner)?;
            let definitions = self.parsed(runner)?;
            let mut test_words = definitions.tests[0].clone();
            definitions.tests[1..].iter().try_for_each(|test| test_words.append(test.clone()))?;
            let extra_words = Some(&test_words);
            let training = Training { extra_words, ..self.training(&definitions, &targets) };
            let outcome = runner.train(&folder, training)?;

            let measure = |test: &Dataset| {
                let Evaluation::Words { ranks, .. } = outcome.model.evaluate(test)? else {
                    unreachable!("a dictionary is scored by ranks")
                };
                let mut run = Measurement::of_run(&outcome, self.seed, &folder);
                run.value = ranks.median();
                run.coverage = Some([ranks.questions(), test.len()]);
                let accuracies = [10, 100].map(|top| percent(ranks.accuracy_at(top)));
                run.add("Top 10, top 100", accuracies.join(", "));
                run.add("Words ranked", grouped(outcome.model.labels().len()));
                run.add("Definitions trained on", grouped(outcome.examples));
                Ok(run)
            };
            definitions.tests.iter().map(measure).collect()
        })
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

    fn training<'a>(&self, definitions: &'a Definitions, targets: &'a Path) -> Training<'a> {
        let &Self { encoder, size, epochs, seed, runtime, .. } = self;
        let thesis = Training::dictionary(&definitions.train, VectorSource::File(targets));
        let model = ModelConfig { encoder, word_size: size, hidden_size: size, ..thesis.model };
        let schedule = Schedule { epochs, seed, ..thesis.schedule };
        Training { dev: Some(&definitions.dev), model, schedule, runtime, ..thesis }
    }

    fn folder(&self) -> String {
        let Training { model, schedule, .. } = self.training(&self.definitions, Path::new(""));
        let Definitions { train, dev, tests } = &*self.definitions;
        let data: Vec<_> = tests.iter().chain([train, dev]).map(Dataset::fingerprint).collect();
        let folders = |job: &ClassifierJob| job.seeds().map(|seed| job.folder(seed)).collect();
        let parser: Option<Vec<String>> = self.parser.as_ref().map(folders);
        let backend = self.runtime.backend();
        step_folder(json!([model, schedule, backend, self.vectors.folder, parser, data]))
    }
}
