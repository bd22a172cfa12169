//! One run, from data and settings to a saved model.

use std::mem;
use std::path::Path;
use std::time::{Duration, Instant};

use compsem_corpora::Tokeniser;
use compsem_embeddings::WordVectors;
use compsem_files::OutputGate;
use compsem_tensor::Random;

use crate::blueprint::Blueprint;
use crate::folder::{Claim, ModelWriter, RunFolder, rules_to_resume};
use crate::memory::Weights;
use crate::objective::{Objective, Supervised};
use crate::pretext::{MultiTask, Unsupervised};
use crate::rules::Rules;
use crate::settings::require;
use crate::spelling::Spelling;
use crate::targets::Targets;
use crate::trainer::Trainer;
use crate::word_table::{UntrainedWords, WordSources, WordTable};
use crate::{
    Dataset, Error, History, ModelConfig, Optimiser, PairHead, Parses, Progress, Runtime, Schedule,
    SentenceModel, Task, check_folder,
};

/// A run, described. Start from [`Training::new`] and change what you need.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Training<'a> {
    /// What to learn from.
    pub train: &'a Dataset,
    /// Picks the model to keep, and stops training early. Without it the last model is kept.
    pub dev: Option<&'a Dataset>,
    /// A file of word vectors to start from, in place of random vectors.
    pub vectors: Option<&'a Path>,
    /// A file of word vectors that makes this a reverse dictionary: each label is a word, and the
    /// model learns to give its vector. Without `vectors`, the inputs start from these too, reduced
    /// by PCA to the word size.
    pub targets: Option<&'a Path>,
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
    /// Start afresh. The model and checkpoint in the folder stay until this run has ended.
    pub overwrite: bool,
    /// The text of a TOML file that repeats this run, to store in the folder.
    pub settings: Option<&'a str>,
}

/// The result of a run.
#[non_exhaustive]
pub struct Outcome {
    /// The model that was kept.
    pub model: SentenceModel,
    /// The learning curve and the time taken.
    pub history: History,
    /// How many examples it trained on: not the definitions of words without a target vector.
    pub examples: usize,
    /// How many words training and the dev set have given the model.
    pub words: usize,
    /// How many of those words started from a vector in the file.
    pub pretrained_words: usize,
    /// How many more words of that file the model knows.
    pub untrained_words: usize,
}

/// The vectors that a run starts from and aims at.
pub(crate) struct Start {
    pub(crate) rules: Rules,
    pub(crate) table: WordTable,
    pub(crate) untrained: UntrainedWords,
    pub(crate) targets: Option<Targets>,
    random: Random,
}

#[doc(hidden)]
pub struct Steps<'a>(Trainer<'a>);

impl Steps<'_> {
    /// The next batch: forward, backward and update.
    pub fn take(&mut self) -> Result<(), Error> {
        self.0.step()
    }

    pub fn model(&self) -> &SentenceModel {
        &self.0.model
    }
}

impl<'a> Training<'a> {
    /// The thesis's model and the default schedule, from random word vectors.
    pub fn new(train: &'a Dataset) -> Self {
        Self {
            train,
            dev: None,
            vectors: None,
            targets: None,
            test: None,
            extra_words: None,
            kept_words: None,
            text: None,
            model: ModelConfig::default(),
            schedule: Schedule::default(),
            runtime: Runtime::default(),
            checkpoint_every: Duration::from_secs(60),
            overwrite: false,
            settings: None,
        }
    }

    /// The reverse dictionary of §7.2.2: 256D inputs and states, and plain gradient descent.
    pub fn dictionary(definitions: &'a Dataset, targets: &'a Path) -> Self {
        let mut training = Self { targets: Some(targets), ..Self::new(definitions) };
        (training.model.word_size, training.model.hidden_size) = (256, 256);
        (training.schedule.optimiser, training.schedule.learning_rate) =
            (Optimiser::Sgd, Optimiser::Sgd.usual_rate());
        training
    }

    /// Trains, keeping the best model in `folder`, and calls `report` before each step.
    ///
    /// If the folder holds a checkpoint of the same run, training goes on from there. On the CPU
    /// with the same number of threads, it ends in the same bits as if it had never stopped. The
    /// epochs and the patience may differ, to train a finished run further.
    pub fn run(&self, folder: &Path, mut report: impl FnMut(Progress)) -> Result<Outcome, Error> {
        let vector_files = self.vectors.into_iter().chain(self.targets);
        check_folder(folder, &OutputGate::new(vector_files))?;
        let rules = if self.overwrite { Rules::Current } else { rules_to_resume(folder) };
        let mut start = self.prepare(rules, false)?;
        let fingerprint = self.fingerprint(&start);
        let untrained = mem::take(&mut start.untrained);
        let words = start.table.vocab.len() - 1;
        let pretrained_words = start.table.pretrained;
        let untrained_words = untrained.words.len();
        let mut trainer = self.trainer(start)?;

        let weights = Weights::of(&trainer.model);
        let bytes = weights.disk_bytes(self.schedule.optimiser, untrained.rows.len());
        let claim =
            Claim { fingerprint, overwrite: self.overwrite, settings: self.settings, bytes };
        let writer = ModelWriter::new(&trainer.model, untrained, &self.schedule);
        let mut run_folder = RunFolder::claim(folder, claim, writer)?;
        trainer.run(&mut run_folder, self.checkpoint_every, &mut report)?;
        run_folder.finish()?;

        let examples = trainer.objective.examples();
        let history = mem::take(&mut trainer.position.history);
        // The best model takes the memory that training has held.
        drop(trainer);
        let model = SentenceModel::load(folder, self.runtime)?;
        Ok(Outcome { model, history, examples, words, pretrained_words, untrained_words })
    }

    /// The model as it would be before its first step, with the words of its data only.
    pub fn untrained(&self) -> Result<SentenceModel, Error> {
        Ok(self.trainer(self.prepare(Rules::Current, false)?)?.model)
    }

    /// How long all the epochs would take, judged from half a second of real steps.
    pub fn estimate(&self) -> Result<Duration, Error> {
        let Steps(mut trainer) = self.steps()?;
        // The first step pays for memory and threads.
        trainer.step()?;
        let (started, warm_up) = (Instant::now(), trainer.position.history.examples);
        for _ in (0..=self.train.len()).step_by(self.schedule.batch_size) {
            trainer.step()?;
            if started.elapsed() > Duration::from_millis(500) {
                break;
            }
        }
        let per_example =
            started.elapsed().div_f64((trainer.position.history.examples - warm_up) as f64);
        // Scoring is the forward third of a step.
        let dev =
            self.dev.map_or(0, Dataset::len) * self.schedule.checks_per_epoch(self.train.len()) / 3;
        let seconds = per_example.as_secs_f64()
            * (self.train.len() + dev) as f64
            * self.schedule.epochs as f64;
        Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    }

    /// The run one step at a time, with no file read or written, for timing.
    #[doc(hidden)]
    pub fn steps(&self) -> Result<Steps<'_>, Error> {
        Ok(Steps(self.trainer(self.prepare(Rules::Current, true)?)?))
    }

    fn check(&self, is_trial: bool) -> Result<(), Error> {
        self.model.check()?;
        self.schedule.check()?;
        require(!self.train.is_empty(), "there are no training examples")?;
        require(!self.dev.is_some_and(Dataset::is_empty), "the dev set has no examples")?;
        require(
            self.targets.is_none() || !self.train.has_scores,
            "a reverse dictionary needs words, not scores",
        )?;
        let mut sentences = self.train.examples.iter().flat_map(|example| &example.sentences);
        require(
            self.model.parses(true) != Parses::Optional
                || sentences.any(|text| text.tree.is_some()),
            "the tree loss needs parses, and no training sentence has one",
        )?;

        let has_pretext = self.model.pretext().is_some();
        require(has_pretext || self.text.is_none(), "running text needs an objective")?;
        require(
            !has_pretext || self.targets.is_none(),
            "a reverse dictionary learns only from definitions",
        )?;
        require(
            is_trial || self.kept_words.unwrap_or(0) == 0 || self.vectors.is_some(),
            "there are no word vectors to keep",
        )
    }

    fn tokeniser(&self, rules: Rules) -> Tokeniser {
        match rules {
            Rules::FirstRelease => Tokeniser::FirstRelease,
            Rules::Current => self.train.tokeniser(),
        }
    }

    /// Reads the vectors. A trial makes them up.
    fn prepare(&self, rules: Rules, is_trial: bool) -> Result<Start, Error> {
        self.check(is_trial)?;
        let ModelConfig { word_size, lowercase, .. } = self.model;
        let spelling = Spelling { tokeniser: self.tokeniser(rules), lowercase };
        // A decoder takes the first words for the commonest.
        let sets: Vec<&Dataset> = [self.train].into_iter().chain(self.text).collect();
        let counted = self.model.pretext().map(|_| Dataset::words_by_count(spelling, &sets));
        let test = self.test.filter(|_| rules == Rules::FirstRelease);
        let sources = WordSources {
            spelling,
            rules,
            train: counted.as_ref().unwrap_or(self.train),
            others: self.dev.into_iter().chain(self.extra_words).chain(test).collect(),
        };

        let mut random = Random::new(self.schedule.seed);
        let mut untrained = UntrainedWords::default();
        if is_trial {
            let table = sources.random(word_size, &mut random);
            let targets = self.targets.map(|_| Targets::stand_in(self.train));
            return Ok(Start { rules, table, untrained, targets, random });
        }
        let outputs = self.targets.map(WordVectors::load).transpose()?.zip(self.targets);
        let table = match (self.vectors, &outputs) {
            (Some(path), _) => {
                let (table, rest) =
                    sources.with_file(path, self.kept_words, self.model.word_extras())?;
                untrained = rest;
                table
            }
            (None, Some((vectors, path))) => sources.with_targets(vectors, path, word_size)?,
            (None, None) => {
                let words = sources.train.words.len().saturating_mul(self.model.row_size());
                self.check_memory(Weights { dense: 0, words }, 0)?;
                sources.random(word_size, &mut random)
            }
        };
        let defining: Vec<&Dataset> = [self.train].into_iter().chain(sources.others).collect();
        let targets =
            outputs.map(|(vectors, path)| Targets::new(&vectors, path, &defining)).transpose()?;
        Ok(Start { rules, table, untrained, targets, random })
    }

    /// Refuses weights that cannot be trained in memory, where `held` copies of them already are.
    fn check_memory(&self, weights: Weights, held: usize) -> Result<(), Error> {
        weights.check_training(&self.model, self.schedule.optimiser, self.runtime, held)
    }

    fn blueprint(&self, start: &Start) -> Blueprint {
        let (task, labels) = match &start.targets {
            Some(Targets { words, vectors }) => {
                (Task::Words { size: vectors.size()[1] as usize }, words)
            }
            None if self.model.pretext().is_some() && self.text.is_none() => {
                (Task::Text, &self.train.labels)
            }
            None if self.train.has_scores && self.model.pair_head() == PairHead::Manhattan => {
                (Task::of_similarities(self.train), &self.train.labels)
            }
            None if self.train.has_scores => (Task::of_scores(self.train), &self.train.labels),
            None => (Task::Labels, &self.train.labels),
        };
        Blueprint {
            model: ModelConfig { word_size: start.table.size, ..self.model.clone() },
            labels: labels.names().to_vec(),
            sentences_per_example: self.train.sentences_per_example,
            task,
            columns: self.train.columns.clone(),
            tokeniser: self.tokeniser(start.rules),
            has_file_spellings: start.rules == Rules::Current && start.table.pretrained > 0,
            untrained_words: 0,
            rules: start.rules,
        }
    }

    fn first_model(&self, start: Start) -> Result<SentenceModel, Error> {
        let blueprint = self.blueprint(&start);
        let Start { table, targets, mut random, .. } = start;
        // A bound on the weights refuses at once what would take long to draw, or fail to.
        let words = table.vocab.len() * blueprint.model.row_size();
        self.check_memory(Weights { dense: blueprint.fewest_weights(0), words }, 0)?;
        let values = table.widened(self.model.word_extras(), &mut random);
        let mut model =
            SentenceModel::new(blueprint, table.vocab, values, &mut random, self.runtime)?;
        self.check_memory(Weights::of(&model), 2)?;
        model.targets = targets.map(|targets| targets.vectors.to_device(self.runtime.device));
        Ok(model)
    }

    /// Refuses now what would otherwise fail at a later step, at a check or after the run.
    fn check_data(&self, model: &SentenceModel) -> Result<(), Error> {
        if let Some(dev) = self.dev {
            model.admit(dev).map_err(|cause| Error::DevSet(cause.into()))?;
        }
        if let Some(test) = self.test {
            model.admit(test).map_err(|cause| Error::TestSet(cause.into()))?;
        }
        for trained in [self.train].into_iter().chain(self.text) {
            model.check_lengths(trained, true)?;
        }
        self.dev.into_iter().chain(self.test).try_for_each(|set| model.check_lengths(set, false))
    }

    fn trainer(&self, start: Start) -> Result<Trainer<'_>, Error> {
        let model = self.first_model(start)?;
        self.check_data(&model)?;
        model.fit_manhattan_scale(self.train)?;
        let supervised = || Supervised::new(&model, self.train, self.dev);
        let objective: Box<dyn Objective> = match self.text {
            Some(text) => {
                Box::new(MultiTask(supervised()?, Unsupervised::new(&model, text, None)?))
            }
            None if model.task() == Task::Text => {
                Box::new(Unsupervised::new(&model, self.train, self.dev)?)
            }
            None => Box::new(supervised()?),
        };
        Ok(Trainer::new(model, objective, &self.schedule))
    }
}
