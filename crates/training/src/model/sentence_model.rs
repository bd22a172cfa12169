//! Word vectors, an encoder and a head, as one model.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;
use std::rc::Rc;

use compsem_corpora::{Columns, Sentence, Tokeniser, Vocab, WordId};
use compsem_sentence_encoders::bert::Pieces;
use compsem_sentence_encoders::{PretextHead, PretextSizes};
use compsem_tensor::{Parameter, Random, Tensor};
use compsem_treelstm::{Backend, Encoder, LeafLstm};

use super::attention::Attention;
use super::word_pieces::pieces_of;
use super::{Blueprint, Calibration, Head, Leaves, Task};
use crate::config::{Runtime, give_threads_to};
use crate::data::{Dataset, Example, Labels, Pretrained, ReadOptions, UntrainedWords};
use crate::encoders::{ModelConfig, Output};
use crate::error::{Error, require};
use crate::setting::Setting;

/// A model that reads a sentence or a pair, and gives a label, a score or a word.
pub struct SentenceModel {
    pub(crate) blueprint: Blueprint,
    pub(crate) labels: Labels,
    /// A reverse dictionary's vector for each label, at unit length, `[labels, size]`.
    pub(crate) targets: Option<Tensor>,
    pub(crate) vocab: Vocab,
    /// `[words, word size]`.
    pub(crate) words: Parameter,
    /// How far training has come. It sets a parser's annealing, so it is saved with the weights.
    pub(crate) epochs_done: f64,
    /// What is done to a classifier's logits outside training.
    pub(crate) calibration: Option<Calibration>,
    /// The pretrained vectors, to which the rows of `words` are added.
    pub(crate) leaves: Option<Leaves>,
    /// The most tokens of a new text that is composed whole.
    longest_whole: usize,
    pub(super) leaf_lstm: Option<LeafLstm>,
    pub(super) encoder: Box<dyn Encoder>,
    pub(super) attention: Option<Attention>,
    pub(crate) head: Head,
    pub(crate) pretext: Option<PretextHead>,
}

impl fmt::Debug for SentenceModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("SentenceModel")
            .field("config", self.config())
            .finish_non_exhaustive()
    }
}

impl SentenceModel {
    pub(crate) fn new(
        blueprint: Blueprint,
        vocab: Vocab,
        words: Tensor,
        random: &mut Random,
        runtime: Runtime,
    ) -> Result<Self, Error> {
        let config = &blueprint.model;
        blueprint.check()?;
        let leaf_lstm = || LeafLstm::new(config.word_size, random, runtime.device);
        let leaf_lstm = config.options.leaf_lstm.then(leaf_lstm).transpose()?;
        let input_size = leaf_lstm.as_ref().map_or(config.word_size, LeafLstm::output_size);
        let encoder = config.build(input_size, blueprint.bert.as_ref(), runtime, random)?;
        give_threads_to(encoder.backend());
        let size = encoder.output_size();
        let device = runtime.device;
        let head = Head::new(&blueprint, [input_size, size], random, device)?;
        let attention = config.attention.then(|| Attention::new(size, random, device));
        let sizes = PretextSizes {
            word: config.row_size(),
            sentence: size,
            hidden: config.head_size,
            vocabulary: vocab.len().saturating_sub(blueprint.untrained_words),
            forms: blueprint.labels.len(),
            is_twin: config.encoder.output == Output::TwinHalves,
        };
        let pretext =
            config.pretext().map(|pretext| PretextHead::new(pretext, sizes, random, device));
        let model = Self {
            labels: blueprint.labels.iter().collect(),
            words: Parameter::table(blueprint.table_name(), words.to_device(device)),
            blueprint,
            targets: None,
            vocab,
            epochs_done: 0.0,
            calibration: None,
            leaves: None,
            longest_whole: usize::MAX,
            leaf_lstm,
            encoder,
            attention,
            head,
            pretext,
        };
        let parameters = model.dense_parameters();
        let names: HashSet<&str> =
            parameters.iter().chain([&model.words]).map(Parameter::name).collect();
        let are_distinct = names.len() == parameters.len() + 1;
        require(are_distinct, "two parameters have the same name, so one could not be saved")?;
        Ok(model)
    }

    /// Adds words that no training step has seen.
    pub(crate) fn add_untrained(&mut self, untrained: UntrainedWords) {
        untrained.words.iter().for_each(|word| _ = self.vocab.add(word));
        self.blueprint.untrained_words += untrained.words.len();
        let shape = [untrained.words.len() as i64, self.words.size()[1]];
        let rows = Tensor::from_slice(&untrained.rows).view(shape).to_device(self.words.device());
        self.words = Parameter::table(self.words.name(), Tensor::cat(&[&*self.words, &rows], 0));
    }

    /// Makes the model cut a new text of more than `limit` tokens into sentences, if it
    /// [can](ModelConfig::can_cut_texts). A model of documents cuts every text.
    pub fn cut_texts_above(&mut self, limit: usize) {
        if self.config().can_cut_texts() {
            self.longest_whole = limit;
        }
    }

    /// The frozen model that gives the leaves, if there is one.
    pub fn pretrained(&self) -> Option<&Rc<Pretrained>> {
        self.leaves.as_ref().map(|leaves| &leaves.source)
    }

    /// The model's shape.
    pub fn config(&self) -> &ModelConfig {
        &self.blueprint.model
    }

    /// The length of a sentence vector.
    pub fn vector_size(&self) -> usize {
        self.encoder.output_size()
    }

    /// What the model was trained to give.
    pub fn task(&self) -> Task {
        self.blueprint.task
    }

    /// The number of sentences in an example: one, or two if the model takes pairs.
    pub fn sentences_per_example(&self) -> usize {
        self.blueprint.sentences_per_example
    }

    /// The column names that the user gave for the training data.
    pub fn columns(&self) -> &Columns {
        &self.blueprint.columns
    }

    /// How the model cuts raw text into tokens: as its training data was cut.
    pub fn tokeniser(&self) -> Tokeniser {
        self.blueprint.tokeniser
    }

    pub(crate) fn targets(&self) -> &Tensor {
        self.targets.as_ref().expect("a reverse dictionary is given its vectors")
    }

    /// The labels that the model can give, or the words that it ranks.
    pub fn labels(&self) -> &[String] {
        &self.blueprint.labels
    }

    /// The back end that the encoder runs on.
    pub fn backend(&self) -> Backend {
        self.encoder.backend()
    }

    /// The number of parameters outside the word vectors, as the thesis counts them.
    pub fn parameter_count(&self) -> usize {
        self.dense_parameters().iter().map(|parameter| parameter.numel()).sum()
    }

    pub(crate) fn dense_parameters(&self) -> Vec<Parameter> {
        let attention = self.attention.iter().flat_map(Attention::parameters).collect();
        let leaves = self.leaf_lstm.iter().flat_map(LeafLstm::parameters).collect();
        let pretext = self.pretext.iter().flat_map(PretextHead::parameters).collect();
        [self.encoder.parameters(), self.head.parameters(), attention, leaves, pretext].concat()
    }

    /// What the model looks up for these examples: their `tokens` or, for a fine-tuned BERT, its
    /// word pieces.
    pub(crate) fn words_of(
        &self,
        examples: &[&Example],
        tokens: &Vocab,
    ) -> Result<Vec<usize>, Error> {
        let Some(bert) = &self.blueprint.bert else {
            return Ok(examples.iter().flat_map(|example| example.words()).collect());
        };
        let mut pieces = Vec::new();
        for example in examples {
            pieces.extend(pieces_of(bert, example, tokens)?.iter().flat_map(Pieces::ids));
        }
        Ok(pieces)
    }

    /// For each of the [words](Self::words_of) of `dataset`, its row of `words`.
    pub(crate) fn word_rows(&self, dataset: &Dataset) -> Vec<usize> {
        if let Some(bert) = &self.blueprint.bert {
            return (0..bert.piece_count()).collect();
        }
        dataset.words.words().map(|token| self.word(token).map_or(0, WordId::index)).collect()
    }

    /// The word of the vocabulary that stands for a token, if there is one.
    pub(crate) fn word(&self, token: &str) -> Option<WordId> {
        let spelling = self.blueprint.spelling();
        let own = self.vocab.id(&spelling.word(token));
        if own.is_some() || !self.blueprint.has_file_spellings {
            return own;
        }
        spelling.alternatives(token).iter().find_map(|word| self.vocab.id(word))
    }

    /// A sentence as the model reads it. Raw text that the default tokeniser has cut is cut again
    /// by the model's own, unless the caller has changed its tokens or given it a parse.
    pub(crate) fn recut<'a>(&self, sentence: &'a Sentence) -> Cow<'a, Sentence> {
        if self.tokeniser() != Tokeniser::default()
            && let Some(text) = sentence.untouched_text()
        {
            return Cow::Owned(Sentence::cut(text, self.tokeniser()));
        }
        Cow::Borrowed(sentence)
    }

    /// Groups sentences, as the model reads them, into examples of `per_example` each.
    pub(crate) fn examples_of(&self, sentences: &[Sentence], per_example: usize) -> Dataset {
        let sentences: Vec<_> =
            sentences.iter().map(|sentence| self.recut(sentence).into_owned()).collect();
        let mut dataset = Dataset::unlabelled(&sentences, per_example);
        for text in dataset.examples.iter_mut().flat_map(|example| &mut example.sentences) {
            text.is_long = text.words.len() > self.longest_whole;
        }
        dataset
    }
}

impl ModelConfig {
    /// How to read data for the model to be scored on. For its training data, set
    /// [`parses`](ReadOptions::parses) to [`parses_to_train`](Self::parses_to_train).
    pub fn read_options(&self, runtime: Runtime) -> ReadOptions {
        ReadOptions {
            could_prune: self.encoder.takes(Setting::Chart) && self.options.max_span.is_none(),
            max_tokens: self.max_tokens(runtime),
            parses: self.encoder.parses_to_encode,
            prefers_text: self.encoder.fine_tunes,
            ..ReadOptions::default()
        }
    }
}
