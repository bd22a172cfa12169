//! Word vectors, an encoder and a head, as one model.

use std::collections::HashMap;

use compsem_corpora::{Columns, Tree, Vocab};
use compsem_sentence_encoders::{Pretext, PretextHead, PretextSizes};
use compsem_tensor::{Parameter, Random, Tensor, dropout, rows_of, tch};
use compsem_treelstm::{Backend, Batch, Encoder, Encoding, LeafLstm, Pass};
use serde::{Deserialize, Serialize};

use crate::attention::Attention;
use crate::dataset::{Example, Labels, Text};
use crate::head::Head;
use crate::runtime::give_threads_to;
use crate::settings::require;
use crate::word_table::spelling;
use crate::{Dataset, EncoderKind, Error, ModelConfig, PairHead, Parses, Runtime, Task, encoders};

/// A batch whose charts would take more than this is encoded in pieces.
const MEMORY_BUDGET: usize = 512 << 20;
const EVALUATION_BATCH: usize = 128;
const MAX_LABELS: usize = 10_000;
/// Dropout's random streams. An encoder's own count up from zero.
const WORD_MASKS: u64 = u64::MAX;
const SENTENCE_MASKS: u64 = u64::MAX - 1;

/// Everything but the vocabulary and the weights.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Blueprint {
    pub(crate) model: ModelConfig,
    pub(crate) labels: Vec<String>,
    pub(crate) sentences_per_example: usize,
    #[serde(default)]
    pub(crate) task: Task,
    /// Those that were named for training, which later files are expected to have too.
    #[serde(default)]
    pub(crate) columns: Columns,
}

impl Blueprint {
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.model.check()?;
        let takes_pairs = self.sentences_per_example == 2;
        require(
            takes_pairs || self.sentences_per_example == 1,
            "an example must have one sentence or two",
        )?;
        require(takes_pairs || !self.model.attention, "attention needs pairs of sentences")?;
        let (labels, heads) = (self.labels.len(), &self.model.heads);
        require(
            takes_pairs || (heads.pair.is_none() && self.model.encoder != EncoderKind::ArcTwo),
            "this model needs pairs of sentences",
        )?;
        require(
            heads.pair != Some(PairHead::Manhattan) || matches!(self.task, Task::Scores { .. }),
            "the Manhattan head needs scores, not labels",
        )?;
        require(
            heads.modules.is_none() || matches!(self.task, Task::Labels | Task::Scores { .. }),
            "a modular head needs labels or scores",
        )?;
        require(
            self.model.pretext() != Some(Pretext::Adnet)
                || (self.task == Task::Text && (2..=MAX_LABELS).contains(&labels)),
            "ADNet learns from single sentences whose labels are their forms, and needs at least two forms",
        )?;
        match self.task {
            Task::Text => {
                require(self.model.pretext().is_some(), "running text needs an objective")
            }
            Task::Labels => require(
                (1..=MAX_LABELS).contains(&labels),
                &format!(
                    "a classifier has from 1 to {MAX_LABELS} labels, not {labels}; a reverse dictionary needs target vectors"
                ),
            ),
            Task::Scores { .. } => Ok(()),
            Task::Words { size } => require(
                !takes_pairs && labels > 0 && size > 0,
                "a reverse dictionary needs single sentences, each with a word",
            ),
        }
    }

    /// No model of this shape has fewer weights, and none has many times more.
    pub(crate) fn fewest_weights(&self, words: usize) -> usize {
        let ModelConfig { encoder, word_size, hidden_size, head_size, attention, .. } = self.model;
        let is_gated = encoder != EncoderKind::BagOfWords;
        let squares = match encoder.is_from_tutorial() {
            true => hidden_size,
            false => 4 * (usize::from(is_gated) + usize::from(attention)) * hidden_size,
        };
        let head = match self.task {
            Task::Words { size } => size.saturating_mul(hidden_size),
            Task::Text => 0,
            _ if self.model.pair_head() == PairHead::Manhattan => 0,
            _ => head_size * (hidden_size + self.labels.len()),
        };
        let leaves = if self.model.extensions.leaf_lstm { 6 * word_size * word_size } else { 0 };
        head.saturating_add(
            leaves + words * self.model.row_size() + hidden_size * (word_size + squares),
        )
    }
}

/// A model that reads a sentence or a pair, and gives a label, a score or a word.
pub struct SentenceModel {
    pub(crate) blueprint: Blueprint,
    pub(crate) labels: Labels,
    /// Of a reverse dictionary, each label's vector at unit length, `[labels, size]`.
    pub(crate) targets: Option<Tensor>,
    pub(crate) vocab: Vocab,
    /// `[words, word size]`.
    pub(crate) words: Parameter,
    /// Sets the temperature, so it is saved with the weights.
    pub(crate) epochs_done: f64,
    leaf_lstm: Option<LeafLstm>,
    encoder: Box<dyn Encoder>,
    attention: Option<Attention>,
    pub(crate) head: Head,
    pub(crate) pretext: Option<PretextHead>,
}

/// What a model makes of some examples.
pub(crate) struct Forward<'a> {
    pub(crate) encoding: Encoding<'a>,
    /// What the head was shown.
    pub(crate) sentences: Tensor,
    /// The head's, `[examples, outputs]`.
    pub(crate) outputs: Tensor,
    /// The weights of the first sentences' nodes and of the second ones'.
    pub(crate) attention: Option<[Tensor; 2]>,
}

impl SentenceModel {
    pub(crate) fn new(
        blueprint: Blueprint,
        vocab: Vocab,
        words: &[f32],
        random: &mut Random,
        runtime: Runtime,
    ) -> Result<Self, Error> {
        let config = &blueprint.model;
        blueprint.check()?;
        let leaf_lstm = || LeafLstm::new(config.word_size, random, runtime.device);
        let leaf_lstm = config.extensions.leaf_lstm.then(leaf_lstm).transpose()?;
        let input_size = leaf_lstm.as_ref().map_or(config.word_size, LeafLstm::output_size);
        let encoder = encoders::build(config, input_size, runtime, random)?;
        give_threads_to(encoder.backend());
        let (size, device) = (encoder.output_size(), runtime.device);
        let head = Head::new(&blueprint, [input_size, size], random, device)?;
        let attention = config.attention.then(|| Attention::new(size, random, device));
        let sizes = PretextSizes {
            word: config.row_size(),
            sentence: size,
            hidden: config.head_size,
            vocabulary: vocab.len(),
            forms: blueprint.labels.len(),
            is_twin: config.encoder == EncoderKind::TwinGru,
        };
        let pretext =
            config.pretext().map(|pretext| PretextHead::new(pretext, sizes, random, device));
        let labels = blueprint.labels.iter().collect();
        let words =
            Parameter::new("words", words, &[vocab.len(), config.row_size()], runtime.device);
        Ok(Self {
            blueprint,
            labels,
            targets: None,
            vocab,
            words,
            epochs_done: 0.0,
            leaf_lstm,
            encoder,
            attention,
            head,
            pretext,
        })
    }

    /// The model's shape.
    pub fn config(&self) -> &ModelConfig {
        &self.blueprint.model
    }

    /// The length of a sentence vector.
    pub fn vector_size(&self) -> usize {
        self.encoder.output_size()
    }

    /// What it was trained to give.
    pub fn task(&self) -> Task {
        self.blueprint.task
    }

    /// One, or two if it takes pairs.
    pub fn sentences_per_example(&self) -> usize {
        self.blueprint.sentences_per_example
    }

    /// The columns that were named to read its training data.
    pub fn columns(&self) -> &Columns {
        &self.blueprint.columns
    }

    /// How it cuts raw text into tokens: as its training data was cut.
    pub fn tokeniser(&self) -> compsem_corpora::Tokeniser {
        compsem_corpora::Tokeniser::FirstRelease
    }

    pub(crate) fn targets(&self) -> &Tensor {
        self.targets.as_ref().expect("a reverse dictionary is given its vectors")
    }

    /// The labels that it can give, or the words that it ranks.
    pub fn labels(&self) -> &[String] {
        &self.blueprint.labels
    }

    /// The back end that its encoder runs on.
    pub fn backend(&self) -> Backend {
        self.encoder.backend()
    }

    /// The number of parameters outside the word vectors, as the thesis counts them.
    pub fn parameter_count(&self) -> usize {
        self.dense_parameters().iter().map(|parameter| parameter.numel()).sum()
    }

    /// Without gradients, shows `visit` the examples a few at a time, and their words' rows.
    pub(crate) fn read_through(
        &self,
        dataset: &Dataset,
        mut visit: impl FnMut(&[&Example], &[usize]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (_guard, rows) = (tch::no_grad_guard(), self.word_rows(dataset));
        let examples: Vec<&Example> = dataset.examples.iter().collect();
        examples
            .chunks(EVALUATION_BATCH)
            .flat_map(|batch| self.pieces(batch))
            .try_for_each(|piece| visit(piece, &rows))
    }

    pub(crate) fn dense_parameters(&self) -> Vec<Parameter> {
        let attention = self.attention.iter().flat_map(Attention::parameters).collect();
        let leaves = self.leaf_lstm.iter().flat_map(LeafLstm::parameters).collect();
        let pretext = self.pretext.iter().flat_map(PretextHead::parameters).collect();
        [self.encoder.parameters(), self.head.parameters(), attention, leaves, pretext].concat()
    }

    /// For each word of `dataset`, its row of `words`.
    pub(crate) fn word_rows(&self, dataset: &Dataset) -> Vec<usize> {
        let row = |word| self.vocab.id(&spelling(self.config(), word)).map_or(0, |id| id.index());
        dataset.words.words().map(row).collect()
    }

    /// Cuts a batch into runs of examples that fit in the memory budget, or of one example.
    pub(crate) fn pieces<'a>(
        &self,
        mut batch: &'a [&'a Example],
    ) -> impl Iterator<Item = &'a [&'a Example]> {
        std::iter::from_fn(move || {
            let mut memory = 0_usize;
            let fits = |example: &&&Example| {
                let charts = example
                    .sentences
                    .iter()
                    .map(|sentence| self.encoder.memory(sentence.words.len()));
                memory = charts.fold(memory, usize::saturating_add);
                memory <= MEMORY_BUDGET
            };
            let count = batch.iter().take_while(fits).count().max(1);
            batch.split_off(..count)
        })
    }

    /// Encodes all first sentences and then all second ones. `rows` gives each word's row in `table`.
    pub(crate) fn run_encoder<'a>(
        &self,
        examples: &[&'a Example],
        table: &Tensor,
        rows: &[usize],
        mut pass: Pass,
    ) -> Result<Encoding<'_>, Error> {
        let positions = 0..examples[0].sentences.len();
        let all: Vec<&Text> = positions
            .flat_map(|position| examples.iter().map(move |example| &example.sentences[position]))
            .collect();
        pass.epochs_done = self.epochs_done;
        if pass.training.is_some() || self.config().parses(false) != Parses::Ignored {
            return self.encode_texts(&all, table, rows, &pass);
        }
        // An SNLI premise comes three times in a row, and is the dearer sentence of its pairs.
        let (mut texts, mut known) = (Vec::new(), HashMap::new());
        let place = |text: &&'a Text| {
            *known.entry(&text.words).or_insert_with(|| {
                texts.push(*text);
                texts.len() - 1
            })
        };
        let places: Vec<usize> = all.iter().map(place).collect();
        let mut encoding = self.encode_texts(&texts, table, rows, &pass)?;
        encoding.roots = rows_of(&encoding.roots, places.iter().copied());
        encoding.nodes = encoding
            .nodes
            .map(|nodes| places.iter().map(|&at| nodes[at].shallow_clone()).collect());
        encoding.trees =
            encoding.trees.map(|trees| places.iter().map(|&at| trees[at].clone()).collect());
        Ok(encoding)
    }

    pub(crate) fn encode_texts(
        &self,
        texts: &[&Text],
        table: &Tensor,
        rows: &[usize],
        pass: &Pass,
    ) -> Result<Encoding<'_>, Error> {
        let inputs = rows_of(
            table,
            texts.iter().flat_map(|text| &text.words).map(|word| rows[word.index()]),
        );
        let lengths = || texts.iter().map(|text| text.words.len()).collect();
        let mut batch = Batch::new(self.dropout(&inputs, pass.training, WORD_MASKS), lengths())?;
        if let Some(leaf_lstm) = &self.leaf_lstm {
            batch = Batch::new(leaf_lstm.transform(&batch)?, lengths())?;
        }
        // A latent tree learner is never handed a parse, whatever the data holds.
        let parses = self.config().parses(pass.training.is_some());
        if parses != Parses::Ignored {
            let flat = |tokens: usize| Tree::from_spans(tokens, std::iter::once(0..tokens)).ok();
            let tree = |text: &&Text| match &text.tree {
                None if parses == Parses::Optional => flat(text.words.len()),
                tree => tree.clone(),
            };
            if let Some(trees) = texts.iter().map(tree).collect() {
                batch = batch.with_trees(trees)?;
            }
            if let Some(trees) = texts.iter().map(|text| text.dependencies.clone()).collect() {
                batch = batch.with_dependencies(trees)?;
            }
        }
        Ok(self.encoder.encode(&batch, pass)?)
    }

    fn dropout(&self, values: &Tensor, seed: Option<u64>, stream: u64) -> Tensor {
        let rate = self.config().extensions.dropout;
        match seed.filter(|_| rate > 0.0) {
            Some(seed) => dropout(values, rate, &mut Random::with_stream(seed, stream)),
            None => values.shallow_clone(),
        }
    }

    pub(crate) fn forward(
        &self,
        examples: &[&Example],
        table: &Tensor,
        rows: &[usize],
        mut pass: Pass,
    ) -> Result<Forward<'_>, Error> {
        pass.nodes = self.attention.is_some();
        let seed = pass.training;
        let encoding = self.run_encoder(examples, table, rows, pass)?;
        let attended = self.attention.as_ref().zip(encoding.nodes.as_ref());
        let (sentences, attention) =
            attended.map(|(attention, nodes)| attention.attend(&encoding.roots, nodes)).unzip();
        let sentences = sentences.as_ref().unwrap_or(&encoding.roots);
        let sentences = self.dropout(sentences, seed, SENTENCE_MASKS);
        Ok(Forward { encoding, outputs: self.head.outputs(&sentences), sentences, attention })
    }
}
