//! Training a reverse dictionary and scoring it on its three test sets.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use compsem_training::{
    Dataset, EncoderSpec, Evaluation, Runtime, Training, VectorSource, encoders,
};
use serde_json::json;

use super::classifier::{ClassifierJob, best_on_dev};
use super::vectors::VectorJob;
use super::{Report, Work, cached, step_folder, stored, train_in};
use crate::Error;
use crate::table::{Measurement, grouped, percent};

#[derive(Clone)]
pub(crate) struct Definitions {
    pub(crate) train: Dataset,
    pub(crate) dev: Dataset,
    /// Seen, unseen and concepts.
    pub(crate) tests: [Dataset; 3],
}

pub(crate) struct DictionaryJob {
    pub(crate) encoder: &'static EncoderSpec,
    pub(crate) definitions: Rc<Definitions>,
    pub(crate) vectors: Rc<VectorJob>,
    /// What gives the supervised encoder its trees.
    pub(crate) parser: Option<ClassifierJob>,
    /// In place of the thesis's 256.
    pub(crate) size: Option<usize>,
    pub(crate) epochs: usize,
    pub(crate) seed: u64,
    pub(crate) runtime: Runtime,
}

impl DictionaryJob {
    pub(crate) fn estimate(&self, results: &Path) -> Result<Duration, Error> {
        if stored::<Vec<Measurement>>(&results.join(self.folder())).is_some() {
            return Ok(Duration::ZERO);
        }
        let mut trial = self.training(&self.definitions, Path::new(""));
        let parser = self.parser.as_ref().map_or(Ok(Duration::ZERO), |parser| {
            // The parses are not made yet, and any tree costs the same.
            trial.model.encoder = &encoders::RANDOM;
            parser.estimate(results)
        })?;
        Ok(self.vectors.estimate(results)? + parser + trial.estimate()?)
    }

    /// The median rank on each test set, with the accuracies as details.
    pub(crate) fn run(&self, results: &Path, report: Report) -> Result<Vec<Measurement>, Error> {
        let model = self.folder();
        cached(&results.join(&model), || {
            let (targets, definitions) =
                (self.vectors.file(results, report)?.0, self.parsed(results, report)?);
            let mut test_words = definitions.tests[0].clone();
            definitions.tests[1..].iter().try_for_each(|test| test_words.append(test.clone()))?;
            let mut training = self.training(&definitions, &targets);
            training.extra_words = Some(&test_words);
            let outcome = train_in(results, &model, training, report)?;

            let measure = |test: &Dataset| {
                let Evaluation::Words { ranks, .. } = outcome.model.evaluate(test)? else {
                    unreachable!("a dictionary is scored by ranks")
                };
                let details = [
                    (
                        "Top 10, top 100",
                        [10, 100].map(|top| percent(ranks.accuracy_at(top))).join(", "),
                    ),
                    ("Words ranked", grouped(outcome.model.labels().len())),
                    ("Definitions trained on", grouped(outcome.examples)),
                ];
                Ok(Measurement {
                    value: ranks.median(),
                    details: details.map(|(heading, cell)| (heading.to_owned(), cell)).into(),
                    coverage: Some([ranks.questions(), test.len()]),
                    ..Measurement::of_run(&outcome, self.seed, &model)
                })
            };
            definitions.tests.iter().map(measure).collect()
        })
    }

    fn parsed(&self, results: &Path, report: Report) -> Result<Rc<Definitions>, Error> {
        let Some(job) = &self.parser else { return Ok(self.definitions.clone()) };
        let best = best_on_dev(&job.run_all(results, report)?).expect("a job has a run");
        let (parser, mut definitions) =
            (job.load(&best, results)?, Definitions::clone(&self.definitions));
        let Definitions { train, dev, tests } = &mut definitions;
        tests.iter_mut().chain([train, dev]).try_for_each(|split| parser.annotate(split))?;
        Ok(Rc::new(definitions))
    }

    fn training<'a>(&self, definitions: &'a Definitions, targets: &'a Path) -> Training<'a> {
        let mut training = Training::dictionary(&definitions.train, VectorSource::File(targets));
        (training.dev, training.runtime, training.model.encoder) =
            (Some(&definitions.dev), self.runtime, self.encoder);
        (training.schedule.epochs, training.schedule.seed) = (self.epochs, self.seed);
        if let Some(size) = self.size {
            (training.model.word_size, training.model.hidden_size) = (size, size);
        }
        training
    }

    fn folder(&self) -> String {
        let (Definitions { train, dev, tests }, training) =
            (&*self.definitions, self.training(&self.definitions, Path::new("")));
        let data: Vec<String> =
            tests.iter().chain([train, dev]).map(Dataset::fingerprint).collect();
        let parser = self.parser.as_ref().map(ClassifierJob::folders);
        step_folder(json!([
            training.model,
            training.schedule,
            self.runtime.backend(),
            self.vectors.folder,
            parser,
            data
        ]))
    }
}
