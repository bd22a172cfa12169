//! One run, from data and settings to a saved model.

use std::mem;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use compsem_files::OutputGate;
use compsem_tensor::{CancelFlag, Progress, Tensor};

use super::History;
use super::checkpoint::rules_to_resume;
use super::folder::RunFolder;
use super::memory::Weights;
use super::start::{Start, Vectors};
use super::trainer::Trainer;
use crate::config::{DevMetric, Optimiser, Rules, Runtime, Schedule, WordLoss};
use crate::data::{Dataset, Pretrained, VectorSource};
use crate::encoders::ModelConfig;
use crate::error::Error;
use crate::model::folder::ModelWriter;
use crate::model::folder::ownership::check_folder;
use crate::model::{Leaves, SentenceModel};

/// A run, described. Start from [`Training::new`] and change what you need.
#[derive(Debug, Clone)]
pub struct Training<'a> {
    /// The examples to learn from.
    pub train: &'a Dataset,
    /// The examples that pick the model to keep, and stop training early. Without them the last model is kept.
    pub dev: Option<&'a Dataset>,
    /// Word vectors to start from, in place of random vectors.
    pub vectors: Option<VectorSource<'a>>,
    /// A frozen model that gives the leaves, or the BERT to fine-tune. See [`use_pretrained`](Self::use_pretrained).
    pub pretrained: Option<Rc<Pretrained>>,
    /// A folder that keeps a BERT's vectors of the data, for the next run on it.
    pub cache: Option<&'a Path>,
    /// A trained model to start from. See [`continue_from`](Self::continue_from).
    pub from_model: Option<&'a SentenceModel>,
    /// Word vectors that make this a reverse dictionary: each label is a word, and the
    /// model learns to give its vector. Without `vectors`, the inputs start from these too, reduced
    /// by PCA to the word size.
    pub targets: Option<VectorSource<'a>>,
    /// The examples that the model will be scored on. They are refused before the first step if
    /// they are for another task, and have no effect on the model.
    pub test: Option<&'a Dataset>,
    /// More data whose words keep their vector from `vectors`, whatever `kept_words` is. A reverse
    /// dictionary also ranks the words that this data defines.
    pub extra_words: Option<&'a Dataset>,
    /// How many words from the start of `vectors` the saved model knows besides those of the data.
    /// `None` keeps them all.
    pub kept_words: Option<usize>,
    /// Running text, from which the model learns its pretext beside the labels of `train`. Without
    /// it, a model with a pretext learns only that, from `train`.
    pub text: Option<&'a Dataset>,
    /// The model's shape.
    pub model: ModelConfig,
    /// How to train it.
    pub schedule: Schedule,
    /// Where to train it.
    pub runtime: Runtime,
    /// The most work that a kill can lose.
    pub checkpoint_every: Duration,
    /// Whether to start afresh. The folder's model and checkpoint stay until this run has ended.
    pub overwrite: bool,
    /// The text of a TOML file that repeats this run, to store in the folder.
    pub settings: Option<&'a str>,
    /// A flag that stops the run with [`Error::Cancelled`]. A run in a folder saves its checkpoint first.
    pub cancel: CancelFlag,
}

/// The result of a run.
pub struct Outcome {
    /// The model that was kept.
    pub model: SentenceModel,
    /// The learning curve and the time taken.
    pub history: History,
    /// The number of training examples, without the definitions of words without a target vector.
    pub examples: usize,
    /// Where the model's words came from.
    pub words: WordCounts,
    /// What a classifier's scores on dev are.
    pub metric: DevMetric,
}

/// The number of words that a model knows, by their source.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WordCounts {
    /// The words from the training set and the dev set.
    pub from_data: usize,
    /// How many of the data's words started from a pretrained vector.
    pub pretrained: usize,
    /// The other words that were kept from the pretrained vectors.
    pub untrained: usize,
}

impl WordCounts {
    fn of(Start { table, untrained, .. }: &Start) -> Self {
        let from_data = table.vocab.len() - 1;
        Self { from_data, pretrained: table.pretrained, untrained: untrained.words.len() }
    }
}

/// A run that takes one step at a time. See [`Training::steps`].
pub struct Steps<'a>(Trainer<'a>);

impl Steps<'_> {
    /// The next batch: forward, backward and update.
    pub fn take(&mut self) -> Result<(), Error> {
        self.0.step()
    }

    /// The model as the steps so far have left it.
    pub fn model(&self) -> &SentenceModel {
        &self.0.model
    }
}

impl<'a> Training<'a> {
    /// The length of a reverse dictionary's inputs and states (§7.2.2).
    pub const DICTIONARY_SIZE: usize = 256;
    /// The optimiser of a reverse dictionary (§7.2.2).
    pub const DICTIONARY_OPTIMISER: Optimiser = Optimiser::Sgd;
    /// The batch size that [`use_softmax`](Self::use_softmax) sets.
    pub const SOFTMAX_BATCH: usize = 128;
    /// The first learning rate that it sets.
    pub const SOFTMAX_RATE: f64 = 0.008;
    /// The number of epochs over which that rate halves.
    pub const SOFTMAX_HALF_LIFE: f64 = 1.0;
    /// The default of [`checkpoint_every`](Self::checkpoint_every).
    pub const CHECKPOINT_EVERY: Duration = Duration::from_secs(60);

    /// The thesis's model and the default schedule, from random word vectors.
    pub fn new(train: &'a Dataset) -> Self {
        Self {
            train,
            dev: None,
            vectors: None,
            pretrained: None,
            cache: None,
            from_model: None,
            targets: None,
            test: None,
            extra_words: None,
            kept_words: None,
            text: None,
            model: ModelConfig::default(),
            schedule: Schedule::default(),
            runtime: Runtime::default(),
            checkpoint_every: Self::CHECKPOINT_EVERY,
            overwrite: false,
            settings: None,
            cancel: CancelFlag::default(),
        }
    }

    /// The reverse dictionary of §7.2.2: 256D inputs and states, and plain gradient descent.
    pub fn dictionary(definitions: &'a Dataset, targets: VectorSource<'a>) -> Self {
        let optimiser = Self::DICTIONARY_OPTIMISER;
        let learning_rate = optimiser.usual_rate();
        let size = Self::DICTIONARY_SIZE;
        Self {
            targets: Some(targets),
            model: ModelConfig { word_size: size, hidden_size: size, ..ModelConfig::default() },
            schedule: Schedule { optimiser, learning_rate, ..Schedule::default() },
            ..Self::new(definitions)
        }
    }

    /// Gives a reverse dictionary the softmax loss, and the schedule that suits it: Adam on large
    /// batches, at a rate that falls.
    pub fn use_softmax(&mut self) {
        self.model.head.word_loss = WordLoss::Softmax;
        self.schedule.optimiser = Optimiser::Adam;
        self.schedule.batch_size = Self::SOFTMAX_BATCH;
        self.schedule.learning_rate = Self::SOFTMAX_RATE;
        self.schedule.half_life = Some(Self::SOFTMAX_HALF_LIFE);
    }

    /// Trains, keeping the best model in `folder`, and calls `report` before each step.
    ///
    /// If the folder holds a checkpoint of the same run, training goes on from there. On the CPU
    /// with the same number of threads, it ends in the same bits as if it had never stopped. The
    /// epochs and the patience may differ, to train a finished run further.
    pub fn run(&self, folder: &Path, report: impl FnMut(Progress)) -> Result<Outcome, Error> {
        let inputs = self.vectors.into_iter().chain(self.targets).map(VectorSource::name);
        check_folder(folder, &OutputGate::new(inputs))?;
        let rules = if self.overwrite { Rules::Current } else { rules_to_resume(folder) };
        let mut start = self.prepare(rules, Vectors::AsGiven)?;
        let fingerprint = self.fingerprint(&start)?;
        let words = WordCounts::of(&start);
        let untrained = mem::take(&mut start.untrained);
        let mut trainer = self.trainer(start)?;

        let weights = Weights::of(&trainer.model);
        let bytes = weights.disk_bytes(self.schedule.optimiser, untrained.rows.len());
        let writer = ModelWriter::new(&trainer.model, untrained, Some(&self.schedule));
        let mut run_folder = RunFolder::claim(folder, fingerprint, self.overwrite, writer)?;
        run_folder.check_room(bytes)?;
        run_folder.resume(&mut trainer, self.settings)?;
        self.remember_leaves(&mut trainer)?;
        trainer.run(&self.cancel, self.checkpoint_every, |state| run_folder.save(state), report)?;
        run_folder.finish()?;

        let examples = trainer.objective.examples().len();
        let history = mem::take(&mut trainer.position.history);
        let metric = trainer.balance.metric;
        // The best model takes the memory that training has held.
        drop(trainer);
        let model = SentenceModel::load_with(folder, self.runtime, &[self.model.encoder])?;
        Ok(Outcome { model, history, examples, words, metric })
    }

    /// Trains in memory, with no folder and so no checkpoint, and calls `report` before each step.
    /// The model has the same weights as [`run`](Self::run) gives, and can be
    /// [saved](SentenceModel::save) later.
    pub fn fit(&self, report: impl FnMut(Progress)) -> Result<Outcome, Error> {
        let mut start = self.prepare(Rules::Current, Vectors::AsGiven)?;
        let words = WordCounts::of(&start);
        let untrained = mem::take(&mut start.untrained);
        let mut trainer = self.trainer(start)?;

        self.remember_leaves(&mut trainer)?;

        let parameters =
            [trainer.model.dense_parameters(), vec![trainer.model.words.clone()]].concat();
        let mut best: Vec<Tensor> = Vec::new();
        let mut calibration = None;
        let keep_if_best = |state: &Trainer| {
            if state.is_best() {
                best = parameters.iter().map(|parameter| parameter.detach().copy()).collect();
                calibration.clone_from(&state.model.calibration);
            }
            Ok(())
        };
        trainer.run(&self.cancel, Duration::MAX, keep_if_best, report)?;

        let Trainer { mut model, position, objective, balance, .. } = trainer;
        for (parameter, values) in parameters.iter().zip(&best) {
            parameter.detach().copy_(values);
        }
        let history = position.history;
        model.epochs_done = history.best().map_or(0.0, |check| check.epochs);
        model.calibration = calibration;
        model.leaves = self.leaf_source().cloned().map(Leaves::new);
        model.add_untrained(untrained);
        Ok(Outcome {
            model,
            history,
            examples: objective.examples().len(),
            words,
            metric: balance.metric,
        })
    }

    fn remember_leaves(&self, trainer: &mut Trainer) -> Result<(), Error> {
        let Some(pretrained) = self.leaf_source().filter(|_| !trainer.is_finished()) else {
            return Ok(());
        };
        let cache = self.cache.map(|cache| cache.join(format!("{:08x}", pretrained.checksum())));
        let model = &mut trainer.model;
        model.remember_leaves(self.train, cache.as_deref(), &self.cancel)?;
        if model.epochs_done == 0.0 && self.from_model.is_none() {
            model.centre_leaves();
        }
        self.dev.map_or(Ok(()), |dev| model.remember_leaves(dev, cache.as_deref(), &self.cancel))
    }

    /// The model as it would be before its first step, with the words of its data only.
    pub fn untrained(&self) -> Result<SentenceModel, Error> {
        Ok(self.trainer(self.prepare(Rules::Current, Vectors::AsGiven)?)?.model)
    }

    /// How long all the epochs would take, judged from half a second of real steps.
    pub fn estimate(&self) -> Result<Duration, Error> {
        let Steps(mut trainer) = self.steps()?;
        // The first step pays for memory and threads.
        trainer.step()?;
        let started = Instant::now();
        let warm_up = trainer.position.history.examples;
        for _ in (0..=self.train.len()).step_by(self.schedule.batch_size) {
            trainer.step()?;
            if started.elapsed() > Duration::from_millis(500) {
                break;
            }
        }
        let timed = trainer.position.history.examples - warm_up;
        let seconds = trainer.epoch_seconds(timed, started.elapsed()) * self.schedule.epochs as f64;
        Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    }

    /// The run one step at a time, with no file read or written, for timing.
    pub fn steps(&self) -> Result<Steps<'_>, Error> {
        Ok(Steps(self.trainer(self.prepare(Rules::Current, Vectors::MadeUp)?)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_estimate_allows_for_the_short_start_of_a_curriculum() {
        let examples = [("a", "x"), ("b", "y"), ("a b a b a", "x"), ("b a b a b", "y")];
        let train = Dataset::from_labelled(examples).unwrap();
        let epoch_seconds = |curriculum| {
            let schedule = Schedule { curriculum, batch_size: 2, ..Schedule::default() };
            let training = Training { schedule, ..Training::new(&train) };
            let Steps(mut trainer) = training.steps().unwrap();
            trainer.step().unwrap();
            trainer.epoch_seconds(2, Duration::from_secs(1))
        };
        // The first batch has half of the examples, and a sixth of the tokens.
        assert_eq!([false, true].map(epoch_seconds), [2.0, 6.0]);
    }
}
