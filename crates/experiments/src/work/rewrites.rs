//! Rewriting sentences in the other of two forms with ADNet, and judging the results.

use std::rc::Rc;
use std::time::Duration;

use compsem_corpora::{Sentence, is_punctuation};
use compsem_eval_metrics::overlap_f1;
use compsem_training::{ModelConfig, Search, SentenceModel, Training, VectorSource, encoders};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::classifier::{ClassifierJob, with_each_seed};
use super::{Runner, Work, step_folder};
use crate::Error;
use crate::table::{Measurement, Metric};

/// The sentences of the two forms.
pub(crate) struct Forms {
    pub(crate) names: [&'static str; 2],
    /// Training sentences, whose mean is each form's vector.
    pub(crate) examples: [Vec<Sentence>; 2],
    /// The sentences to rewrite. There are as many of each form.
    pub(crate) test: [Vec<Sentence>; 2],
}

/// What stands for a test sentence.
#[derive(Clone, Copy)]
pub(crate) enum Output {
    Unchanged,
    /// What ADNet writes with the sentence's own form vector.
    Decoded,
    Rewritten,
    /// An unrelated test sentence of the other form.
    Random,
}

#[derive(Clone, Copy)]
pub(crate) enum Measure {
    /// Whether a fresh classifier takes the output for the other form.
    Fooled,
    /// The F1 of the output's words against the sentence's.
    WordsKept,
}

/// One seed's run, and for each [`Output`] and each [`Measure`] the score of each test sentence.
#[derive(Serialize, Deserialize)]
struct Judged {
    run: Measurement,
    scores: [[Vec<f64>; 2]; 4],
}

pub(crate) struct RewriteJob {
    pub(crate) adnet: ClassifierJob,
    pub(crate) forms: Rc<Forms>,
    pub(crate) output: Output,
    pub(crate) measure: Measure,
}

impl RewriteJob {
    /// An LSTM that learns the forms from ADNet's training sentences, and never sees its vectors.
    fn judge(&self, seed: u64, runner: Runner) -> Result<SentenceModel, Error> {
        let inputs = &self.adnet.inputs;
        let mut training = Training {
            dev: Some(&inputs.dev),
            model: ModelConfig {
                word_size: 50,
                hidden_size: 50,
                ..ModelConfig::new(&encoders::LSTM)
            },
            runtime: self.adnet.runtime,
            cancel: runner.cancel.clone(),
            ..Training::new(&inputs.train)
        };
        training.schedule.seed = seed;
        training.schedule.epochs = 1;
        training.schedule.batch_size = 64;
        training.schedule.learning_rate = 0.005;
        Ok(training.fit(|_| {})?.model)
    }

    fn judged(&self, seed: u64, folder: &str, runner: Runner) -> Result<Judged, Error> {
        let file = self.adnet.inputs.vectors(runner)?;
        let vectors = file.as_deref().map(VectorSource::File);
        let training = Training { vectors, kept_words: Some(0), ..self.adnet.training(seed) };
        let outcome = runner.train(folder, training)?;
        let judge = self.judge(seed, runner)?;

        let Forms { names, examples, test } = &*self.forms;
        let mut scores: [[Vec<f64>; 2]; 4] = Default::default();
        for (own, other) in [(0, 1), (1, 0)] {
            let write = |form| -> Result<Vec<Sentence>, Error> {
                Ok(outcome.model.generate(&test[own], form, Search::default())?.concat())
            };
            let form = outcome.model.form_of(&examples[other])?;
            let mut unrelated = test[other].clone();
            unrelated.rotate_left(test[other].len() / 2);
            let outputs = [test[own].clone(), write(None)?, write(Some(&form))?, unrelated];
            for (outputs, [fooled, kept]) in outputs.iter().zip(&mut scores) {
                let answers = judge.predict(outputs)?;
                fooled.extend(
                    answers.iter().map(|answer| f64::from(answer.verdict().0 == names[other])),
                );
                let pairs = outputs.iter().zip(&test[own]);
                kept.extend(
                    pairs.map(|(output, source)| overlap_f1(&words(output), &words(source))),
                );
            }
        }
        Ok(Judged { run: Measurement::of_run(&outcome, seed, folder), scores })
    }

    fn folder(&self, seed: u64) -> String {
        step_folder(json!(["rewrites", self.adnet.folder(seed)]))
    }
}

fn words(sentence: &Sentence) -> Vec<String> {
    let words = sentence.tokens.iter().filter(|token| !is_punctuation(token));
    words.map(|word| word.to_lowercase()).collect()
}

impl Work for RewriteJob {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        let is_first = matches!((self.output, self.measure), (Output::Unchanged, Measure::Fooled));
        let is_done = |seed| runner.stored::<Judged>(&self.folder(seed)).is_some();
        if is_first && !self.adnet.seeds().all(is_done) {
            return self.adnet.estimate(runner);
        }
        Ok(Duration::ZERO)
    }

    fn run(&self, runner: Runner) -> Result<Option<Measurement>, Error> {
        let mut runs = Vec::new();
        for seed in self.adnet.seeds() {
            let folder = self.folder(seed);
            let Judged { run, scores } =
                runner.cached(&folder, || self.judged(seed, &folder, runner))?;
            let items = scores[self.output as usize][self.measure as usize].clone();
            runs.extend(run.of_items(items).map(Measurement::seeded));
        }
        let best = with_each_seed(&runs, Metric::Share);
        Ok(match (self.output, self.measure) {
            (Output::Rewritten, Measure::Fooled) => best,
            _ => best.map(Measurement::without_training),
        })
    }
}
