//! The shapes and schedules that suit a kind of start or of data.

use std::rc::Rc;

use compsem_sentence_encoders::bert::Architecture;

use super::Training;
use crate::config::{ClassWeights, HeadOptions};
use crate::data::Pretrained;
use crate::encoders::ModelConfig;
use crate::model::SentenceModel;
use crate::setting::Setting;

/// The widest right child in a chart over pretrained leaves, and in the other presets' charts.
const PRETRAINED_SPAN: usize = 4;
const NARROW_SPAN: usize = 2;
/// A BERT's learning rate, times its layers and its width: 1e-4 for MiniLM, and 2.5e-5 for BERT base.
const FINE_TUNING_RATE: f64 = 1e-4 * 6.0 * 384.0;
/// With more labels than this, each has few examples in an epoch, and a BERT needs more epochs.
const MANY_LABELS: usize = 10;
/// A small set gets more epochs, up to a limit, until a BERT has seen this many examples: 100 steps.
const FINE_TUNING_EXAMPLES: usize = 3200;
const MOST_FINE_TUNING_EPOCHS: usize = 20;

impl<'a> Training<'a> {
    /// Takes the leaves from a frozen model, with the shape and the schedule that suit them. With
    /// the encoder [`BERT`](crate::encoders::BERT), the model itself is fine-tuned.
    pub fn use_pretrained(&mut self, pretrained: Rc<Pretrained>) {
        self.pretrained = Some(pretrained);
        if let Some(bert) = self.architecture() {
            self.model.word_size = bert.size();
            self.model.hidden_size = bert.size();
            self.model.head_size = 0;
            self.model.options.dropout = 0.1;
            return self.use_fine_tuning_schedule(&bert);
        }
        if self.targets.is_some() || self.train.is_treebank || self.model.answers_questions() {
            return;
        }
        self.use_pretrained_schedule();
        if self.train.sentences_per_example == 2 {
            return self.compare_pretrained_pairs();
        }
        self.model.options.dropout = 0.2;
        self.model.head.from_average = self.can_add_average();
        self.model.prune(PRETRAINED_SPAN);
    }

    /// One vector for each text of a pair loses most of what its leaves know, so each attends to
    /// its nodes.
    fn compare_pretrained_pairs(&mut self) {
        let model = &mut self.model;
        model.attention = model.encoder.takes(Setting::Attention);
        model.hidden_size = 160;
        model.head_size = 400;
        model.options.dropout = 0.05;
        model.prune(NARROW_SPAN);
        self.schedule.batch_size = 64;
        self.schedule.half_life = Some(1.0);
        self.schedule.epochs = 4;
    }

    fn use_fine_tuning_schedule(&mut self, bert: &Architecture) {
        let [layers, _] = bert.shape();
        let schedule = &mut self.schedule;
        schedule.batch_size = 32;
        schedule.learning_rate = (FINE_TUNING_RATE / (layers * bert.size()) as f64).min(0.001);
        schedule.head_rate_factor = 10.0;
        schedule.warm_up = Some(0.06);
        schedule.weight_decay = 0.01;
        let usual = if self.train.labels.names().len() > MANY_LABELS { 8 } else { 3 };
        let enough = FINE_TUNING_EXAMPLES / self.train.len().max(1);
        schedule.epochs = enough.clamp(usual, MOST_FINE_TUNING_EPOCHS);
        // The rate falls to zero, so the last epochs are the best even after a poor one.
        schedule.patience = 100.0;
    }

    fn use_pretrained_schedule(&mut self) {
        self.schedule.batch_size = 32;
        self.schedule.learning_rate = 0.002;
        self.schedule.half_life = Some(1.5);
        self.schedule.epochs = 5;
    }

    /// Sets the shape and the schedule that suit the multi-hop network.
    pub fn use_questions(&mut self) {
        if self.from_model.is_none() {
            self.model.hidden_size = 64;
            self.model.word_size = 32;
        }
        self.schedule.batch_size = 32;
        self.schedule.learning_rate = 0.003;
        self.schedule.half_life = Some(2.0);
        self.schedule.epochs = 2;
    }

    /// Cuts every text into sentences. From random word vectors, it also sets the shape and the
    /// schedule that suit documents, so call it after choosing a start.
    pub fn use_documents(&mut self) {
        self.model.use_documents();
        if self.learns_words_afresh() && self.can_add_average() {
            self.lean_on_words();
            self.model.hidden_size = 32;
            self.schedule.word_deviation = 0.05;
            self.schedule.learning_rate = 0.02;
            self.schedule.half_life = Some(2.0);
            self.schedule.epochs = 8;
        }
    }

    /// Whether this is a classifier of unbalanced labels whose weights were left to the default.
    pub fn has_rare_labels(&self) -> bool {
        let is_classifier = self.targets.is_none()
            && self.model.pretext().is_none()
            && !self.model.answers_questions();
        is_classifier
            && self.schedule.class_weights == ClassWeights::Auto
            && self.train.is_unbalanced()
    }

    /// From random word vectors, sets the shape and the schedule that suit labels with few examples.
    pub fn use_rare_labels(&mut self) {
        if self.learns_words_afresh() && self.can_add_average() {
            self.lean_on_words();
            self.model.prune(NARROW_SPAN);
            self.schedule.word_deviation = 0.003;
            // Two labels need little capacity. A large batch has some of the rare labels, but an
            // epoch needs enough steps.
            let is_binary = self.train.labels.names().len() == 2;
            self.model.options.dropout = if is_binary { 0.8 } else { 0.5 };
            let most = if is_binary { 256 } else { 128 };
            self.schedule.batch_size = (self.train.len() / 12).clamp(16, most);
            self.schedule.learning_rate = 0.002;
            // A score on a few examples is noisy.
            self.schedule.patience = 5.0;
        }
    }

    /// Starts from the shape, the leaves and the weights of a trained model.
    pub fn continue_from(&mut self, model: &'a SentenceModel) {
        self.from_model = Some(model);
        self.pretrained = model.pretrained().cloned();
        self.model = model.config_to_continue();
        self.model.head.from_average &= self.can_add_average();
        if self.pretrained.is_some() {
            self.use_pretrained_schedule();
        }
        if let Some(bert) = &model.blueprint.bert {
            self.use_fine_tuning_schedule(bert);
        }
    }

    /// Whether a reverse dictionary can start as the average of its targets, which must then be
    /// its only word vectors.
    pub fn can_start_from_average(&self) -> bool {
        self.vectors.is_none() && self.pretrained.is_none() && self.model.head.modules.is_none()
    }

    /// Makes the model a linear classifier of its words and its encoder's vector. With few examples
    /// of a label, a hidden layer learns them by heart.
    fn lean_on_words(&mut self) {
        self.model.head.from_average = true;
        self.model.head_size = 0;
    }

    /// Whether the word vectors start at random, and will learn.
    fn learns_words_afresh(&self) -> bool {
        !self.schedule.freeze_words
            && self.vectors.is_none()
            && self.pretrained.is_none()
            && self.from_model.is_none()
    }

    fn can_add_average(&self) -> bool {
        self.train.sentences_per_example == 1
            && !self.train.is_treebank
            && self.targets.is_none()
            && self.model.pretext().is_none()
            && self.model.head.modules.is_none()
    }
}

impl ModelConfig {
    /// Cuts every text into sentences. A chart is pruned, so that its time is linear in their length.
    pub fn use_documents(&mut self) {
        self.options.documents = true;
        self.prune(NARROW_SPAN);
    }

    /// Prunes a chart that is not pruned yet, unless it is to learn given trees.
    fn prune(&mut self, span: usize) {
        if self.encoder.takes(Setting::Chart) && self.options.tree_loss == 0.0 {
            self.options.max_span.get_or_insert(span);
        }
    }
}

impl SentenceModel {
    /// The model's shape, without what served only its own objective.
    pub fn config_to_continue(&self) -> ModelConfig {
        let mut config = self.config().clone();
        let HeadOptions { pair, modules, from_average, .. } = config.head;
        config.head = HeadOptions { pair, modules, from_average, ..HeadOptions::default() };
        config.options.tree_loss = 0.0;
        config
    }
}
