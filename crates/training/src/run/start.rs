//! Setting a run up: its checks, its word vectors, its first model and its objective.

use std::rc::Rc;

use compsem_corpora::Tokeniser;
use compsem_sentence_encoders::bert::{Architecture, Bert};
use compsem_tensor::{Random, Tensor, check_range};

use super::Training;
use super::balance::Balance;
use super::memory::Weights;
use super::trainer::Trainer;
use crate::config::{PairHead, Parses, Rules};
use crate::data::{
    Dataset, ExampleKind, Pretrained, Spelling, Targets, UntrainedWords, VectorSource, WordSources,
    WordTable,
};
use crate::encoders::ModelConfig;
use crate::error::{Error, require};
use crate::model::{Blueprint, Leaves, Purpose, SentenceModel, Task};
use crate::objectives::{Answering, MultiTask, Objective, Supervised, Unsupervised};

/// A rarer word of a question or its paragraphs is unknown in training, as a new name will be later.
const FEWEST_MENTIONS: usize = 10;

/// The vectors that a run starts from and aims at.
pub(crate) struct Start {
    pub(crate) rules: Rules,
    pub(crate) table: WordTable,
    pub(crate) untrained: UntrainedWords,
    pub(crate) targets: Option<Targets>,
    /// A dictionary's map from its inputs to its targets, if the inputs were made from those.
    axes: Option<Tensor>,
    random: Random,
}

/// Where a run gets its word vectors and its targets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Vectors {
    AsGiven,
    /// A run that is only timed reads no files.
    MadeUp,
}

impl Training<'_> {
    fn check(&self, vectors: Vectors) -> Result<(), Error> {
        self.model.check()?;
        self.schedule.check()?;
        check_range("the number of training examples", self.train.len(), 1..)?;
        check_range("the number of dev examples", self.dev.map(Dataset::len), 1..)?;
        let is_dictionary = self.targets.is_some();
        require(
            !(is_dictionary && self.train.has_scores),
            "a reverse dictionary needs words, not scores",
        )?;
        require(
            !(is_dictionary && self.model.head.from_average)
                || (self.vectors.is_none() && self.pretrained.is_none()),
            "a start from the average reads the target vectors, and takes no others",
        )?;
        let mut sentences = self.train.examples.iter().flat_map(|example| &example.sentences);
        let has_parse = sentences.any(|text| text.tree.is_some());
        require(
            has_parse || self.model.parses_to_train() != Parses::Optional,
            "the tree loss needs parses, and no training sentence has one",
        )?;

        let has_pretext = self.model.pretext().is_some();
        require(has_pretext || self.text.is_none(), "running text needs an objective")?;
        require(
            !(has_pretext && is_dictionary),
            "a reverse dictionary learns only from definitions",
        )?;
        require(
            self.vectors.is_none() || (self.pretrained.is_none() && self.from_model.is_none()),
            "word vectors cannot be given beside pretrained leaves or a model to continue",
        )?;
        require(
            !has_pretext || self.pretrained.is_none(),
            "an objective on running text takes no pretrained leaves",
        )?;
        require(
            !matches!(self.pretrained.as_deref(), Some(Pretrained::Distilled(model)) if !model.is_own()),
            "a model of model2vec's cannot be stored in a model's folder: give it as word vectors",
        )?;
        require(
            !self.model.encoder.fine_tunes || self.architecture().is_some(),
            "the encoder `bert` needs a pretrained BERT to fine-tune",
        )?;
        if let Some(earlier) = self.from_model {
            require(!has_pretext && !is_dictionary, "a model continues only on labels or scores")?;
            let shape = |model: &ModelConfig| (model.encoder, model.row_size(), model.hidden_size);
            require(
                shape(&self.model) == shape(earlier.config()),
                "a model that is continued keeps its encoder and its sizes",
            )?;
        }
        let has_vectors = self.vectors.is_some() || vectors == Vectors::MadeUp;
        require(
            has_vectors || self.kept_words.unwrap_or(0) == 0,
            "there are no word vectors to keep",
        )
    }

    /// The BERT whose weights the run starts from.
    fn bert_to_tune(&self) -> Option<&Bert> {
        match self.pretrained.as_deref() {
            Some(Pretrained::Bert(bert)) if self.model.encoder.fine_tunes => Some(bert),
            _ => None,
        }
    }

    /// The shape of the BERT that the run fine-tunes, if it does that.
    pub(super) fn architecture(&self) -> Option<Architecture> {
        let earlier = self.from_model.and_then(|model| model.blueprint.bert.clone());
        earlier.or_else(|| self.bert_to_tune().map(Bert::architecture))
    }

    /// The frozen model that gives the leaves.
    pub(super) fn leaf_source(&self) -> Option<&Rc<Pretrained>> {
        self.pretrained.as_ref().filter(|_| !self.model.encoder.fine_tunes)
    }

    fn tokeniser(&self, rules: Rules) -> Tokeniser {
        match rules {
            Rules::FirstRelease => Tokeniser::FirstRelease,
            Rules::Current => self.train.tokeniser(),
        }
    }

    /// Checks the settings, and makes the word table and the targets.
    pub(super) fn prepare(&self, rules: Rules, vectors: Vectors) -> Result<Start, Error> {
        self.check(vectors)?;
        let ModelConfig { word_size, lowercase, .. } = self.model;
        let spelling = Spelling { tokeniser: self.tokeniser(rules), lowercase };
        // A decoder takes the first words for the commonest.
        let sets: Vec<&Dataset> = [self.train].into_iter().chain(self.text).collect();
        let has_questions = self.model.answers_questions();
        let fewest = if has_questions { FEWEST_MENTIONS } else { 0 };
        let counted = (has_questions || self.model.pretext().is_some())
            .then(|| Dataset::words_by_count(spelling, &sets, fewest));
        // A rare word may still have a vector in the file.
        let rare = has_questions.then_some(self.train);
        let test = self.test.filter(|_| rules == Rules::FirstRelease);
        let sources = WordSources {
            spelling,
            rules,
            train: counted.as_ref().unwrap_or(self.train),
            others: self.dev.into_iter().chain(self.extra_words).chain(test).chain(rare).collect(),
        };

        let mut random = Random::new(self.schedule.seed);
        let mut untrained = UntrainedWords::default();
        if let Some(bert) = self.architecture() {
            require(self.targets.is_none(), "a BERT is fine-tuned on labels or scores")?;
            // Its own table of word pieces takes the place of this one.
            let table = sources.offsets(bert.size(), false);
            return Ok(Start { rules, table, untrained, targets: None, axes: None, random });
        }
        if let Some(earlier) = self.from_model {
            let (table, untrained) = earlier.words_to_continue(&sources, &mut random);
            return Ok(Start { rules, table, untrained, targets: None, axes: None, random });
        }
        if vectors == Vectors::MadeUp && self.pretrained.is_none() {
            let table = sources.random(word_size, self.schedule.word_deviation, &mut random);
            let targets = self.targets.map(|_| Targets::stand_in(self.train));
            return Ok(Start { rules, table, untrained, targets, axes: None, random });
        }
        let outputs = self.targets.map(VectorSource::open).transpose()?;
        let outputs = outputs.zip(self.targets.map(VectorSource::name));
        let mut axes = None;
        let table = match (self.vectors, &self.pretrained, &outputs) {
            (_, Some(pretrained), _) => {
                let learns = !self.schedule.freeze_words || self.model.word_extras() > 0;
                sources.offsets(pretrained.size(), learns)
            }
            (Some(source), ..) => {
                let (table, rest) =
                    sources.with_file(source, self.kept_words, self.model.word_extras())?;
                untrained = rest;
                table
            }
            (None, None, Some((vectors, path))) => {
                let from_average = self.model.head.from_average;
                let inputs = sources.dictionary_inputs(vectors, path, word_size, from_average)?;
                axes = Some(inputs.axes);
                inputs.table
            }
            (None, None, None) => {
                let words = sources.train.words.len().saturating_mul(self.model.row_size());
                self.check_memory(Weights { dense: 0, words }, 0)?;
                sources.random(word_size, self.schedule.word_deviation, &mut random)
            }
        };
        let defining: Vec<&Dataset> = [self.train].into_iter().chain(sources.others).collect();
        let targets =
            outputs.map(|(vectors, path)| Targets::new(&vectors, path, &defining)).transpose()?;
        Ok(Start { rules, table, untrained, targets, axes, random })
    }

    pub(super) fn blueprint(&self, start: &Start) -> Blueprint {
        let train = self.train;
        let is_manhattan = self.model.pair_head() == PairHead::Manhattan;
        let task = match &start.targets {
            Some(targets) => Task::Words { size: targets.vectors.size()[1] as usize },
            None if self.model.pretext().is_some() && self.text.is_none() => Task::Text,
            None if train.kind == ExampleKind::Question => Task::Answers,
            None if train.is_treebank => Task::Trees,
            None if train.has_scores && is_manhattan => Task::of_similarities(train),
            None if train.has_scores => Task::of_scores(train),
            None => Task::Labels,
        };
        let labels = start.targets.as_ref().map_or(&train.labels, |targets| &targets.words);
        let earlier = self.from_model;
        let earlier_labels = earlier.and_then(|model| model.labels_to_continue(train));
        let has_file_spellings = match earlier {
            Some(model) => model.blueprint.has_file_spellings,
            None => start.rules == Rules::Current && start.table.pretrained > 0,
        };
        Blueprint {
            model: ModelConfig { word_size: start.table.size, ..self.model.clone() },
            labels: earlier_labels.unwrap_or(labels.names()).to_vec(),
            sentences_per_example: self.train.sentences_per_example,
            task,
            columns: self.train.columns.clone(),
            tokeniser: self.tokeniser(start.rules),
            has_file_spellings,
            tree_source: train.tree_source.clone(),
            has_pretrained: self.leaf_source().is_some(),
            bert: self.architecture(),
            earlier_epochs: earlier.map_or(0.0, SentenceModel::all_epochs),
            untrained_words: 0,
            rules: start.rules,
        }
    }

    fn first_model(&self, start: Start) -> Result<SentenceModel, Error> {
        let blueprint = self.blueprint(&start);
        let Start { table, targets, axes, mut random, .. } = start;
        // A bound on the weights refuses at once what would take long to draw, or fail to.
        let words = table.vocab.len() * blueprint.model.row_size();
        self.check_memory(Weights { dense: blueprint.fewest_weights(0), words }, 0)?;
        let values = match (self.from_model, self.bert_to_tune()) {
            (Some(earlier), _) if blueprint.bert.is_some() => earlier.words.copy(),
            (Some(_), _) => Tensor::from_slice(&table.values).view([table.vocab.len() as i64, -1]),
            (None, Some(bert)) => bert.piece_table(),
            (None, None) => table.widened(self.model.word_extras(), &mut random),
        };
        let mut model =
            SentenceModel::new(blueprint, table.vocab, values, &mut random, self.runtime)?;
        self.check_memory(Weights::of(&model), 2)?;
        model.leaves = self.leaf_source().cloned().map(Leaves::new);
        if let Some(bert) = self.bert_to_tune() {
            bert.copy_into(&model.dense_parameters());
        }
        if let Some(earlier) = self.from_model {
            model.inherit(earlier);
        }
        if let Some((matrix, axes)) = model.head.average_matrix().zip(axes) {
            matrix.detach().copy_(&axes);
        }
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
            model.check_lengths(trained, Purpose::Training)?;
        }
        let mut scored = self.dev.into_iter().chain(self.test);
        scored.try_for_each(|set| model.check_lengths(set, Purpose::Encoding))
    }

    pub(super) fn trainer(&self, start: Start) -> Result<Trainer<'_>, Error> {
        let model = self.first_model(start)?;
        self.check_data(&model)?;
        model.fit_manhattan_scale(self.train)?;
        let balance = Balance::new(&self.schedule, &model.blueprint, self.train, self.dev)?;
        let supervised = || Supervised::new(&model, self.train, balance.weights.as_deref());
        let objective: Box<dyn Objective> = match self.text {
            Some(text) => {
                Box::new(MultiTask { task: supervised()?, text: Unsupervised::new(&model, text)? })
            }
            None if model.task() == Task::Text => Box::new(Unsupervised::new(&model, self.train)?),
            None if model.task() == Task::Answers => Box::new(Answering::new(&model, self.train)),
            None => Box::new(supervised()?),
        };
        Ok(Trainer::new(model, objective, &self.schedule, self.dev, balance))
    }
}
