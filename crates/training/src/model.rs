//! Word vectors, an encoder and a head, as one model.

use std::borrow::Cow;
use std::collections::HashMap;

use compsem_corpora::{Columns, Sentence, Tokeniser, Tree, Vocab, WordId};
use compsem_sentence_encoders::{PretextHead, PretextSizes};
use compsem_tensor::{
    Device, Parameter, Random, Tensor, dropout, require_memory, rows_of, tch, to_vec,
};
use compsem_treelstm::{Backend, Batch, Encoder, Encoding, LeafLstm, Pass};

use crate::attention::Attention;
use crate::blueprint::Blueprint;
use crate::dataset::{Example, Labels, Text};
use crate::head::Head;
use crate::runtime::give_threads_to;
use crate::{Dataset, EncoderKind, Error, ModelConfig, Parses, Runtime, Task, encoders};

/// The name under which the word table is saved.
pub(crate) const WORDS: &str = "words";
/// A batch whose charts would take more than this is encoded in pieces.
const MEMORY_BUDGET: usize = 512 << 20;
const EVALUATION_BATCH: usize = 128;
/// Dropout's random streams. An encoder's own count up from zero.
const WORD_MASKS: u64 = u64::MAX;
const SENTENCE_MASKS: u64 = u64::MAX - 1;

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
        words: Tensor,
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
            vocabulary: vocab.len().saturating_sub(blueprint.untrained_words),
            forms: blueprint.labels.len(),
            is_twin: config.encoder == EncoderKind::TwinGru,
        };
        let pretext =
            config.pretext().map(|pretext| PretextHead::new(pretext, sizes, random, device));
        let labels = blueprint.labels.iter().collect();
        let words = Parameter::table(WORDS, words.to_device(device));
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
    pub fn tokeniser(&self) -> Tokeniser {
        self.blueprint.tokeniser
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
        self.check_lengths(dataset, false)?;
        let _guard = tch::no_grad_guard();
        let rows = self.word_rows(dataset);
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

    /// Sentences for the model to look at, `per_example` at a time.
    pub(crate) fn examples_of(&self, sentences: &[Sentence], per_example: usize) -> Dataset {
        let sentences: Vec<_> =
            sentences.iter().map(|sentence| self.recut(sentence).into_owned()).collect();
        Dataset::unlabelled(&sentences, per_example)
    }

    /// Refuses a sentence of so many tokens if encoding it cannot fit in memory. Every method that
    /// takes sentences checks this too, before it starts on any of them.
    pub fn check_length(&self, tokens: usize) -> Result<(), Error> {
        self.check_memory(&[tokens], false, &format!("a sentence of {tokens} tokens"))
    }

    /// Refuses a data set whose longest example cannot fit in memory.
    pub(crate) fn check_lengths(&self, dataset: &Dataset, is_training: bool) -> Result<(), Error> {
        let lengths = |example: &Example| -> Vec<usize> {
            example.sentences.iter().map(|text| text.words.len()).collect()
        };
        let longest =
            |example: &Example| example.sentences.iter().map(|text| text.words.len()).max();
        let Some(example) = dataset.examples.iter().max_by_key(|example| longest(example)) else {
            return Ok(());
        };
        let verb = if is_training { "training on" } else { "encoding" };
        let work = format!("{verb} a sentence of {} tokens", longest(example).unwrap_or(0));
        self.check_memory(&lengths(example), is_training, &work)
    }

    fn check_memory(&self, lengths: &[usize], is_training: bool, work: &str) -> Result<(), Error> {
        if self.words.device() != Device::Cpu {
            return Ok(());
        }
        let each = lengths.iter().map(|&length| self.encoder.memory_alone(length, is_training));
        require_memory(each.fold(0, usize::saturating_add), work).map_err(Error::SentenceTooLarge)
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
    pub(crate) fn run_encoder(
        &self,
        examples: &[&Example],
        table: &Tensor,
        rows: &[usize],
        mut pass: Pass,
    ) -> Result<Encoding<'_>, Error> {
        let positions = 0..examples[0].sentences.len();
        let all: Vec<&Text> = positions
            .flat_map(|position| examples.iter().map(move |example| &example.sentences[position]))
            .collect();
        pass.epochs_done = self.epochs_done;
        if pass.training.is_some() {
            return self.encode_texts(&all, table, rows, &pass);
        }
        let encoding = match self.config().parses(false) {
            Parses::Ignored => self.encode_distinct(&all, table, rows, &pass)?,
            _ => self.encode_texts(&all, table, rows, &pass)?,
        };
        require_finite(&encoding.roots, examples)?;
        Ok(encoding)
    }

    /// Encodes each of the sentences that are alike only once.
    fn encode_distinct<'a>(
        &self,
        all: &[&'a Text],
        table: &Tensor,
        rows: &[usize],
        pass: &Pass,
    ) -> Result<Encoding<'_>, Error> {
        // An SNLI premise comes three times in a row, and is the dearer sentence of its pairs.
        let (mut texts, mut known) = (Vec::new(), HashMap::new());
        let place = |text: &&'a Text| {
            *known.entry(&text.words).or_insert_with(|| {
                texts.push(*text);
                texts.len() - 1
            })
        };
        let places: Vec<usize> = all.iter().map(place).collect();
        let mut encoding = self.encode_texts(&texts, table, rows, pass)?;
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
        let outputs = self.head.outputs(&sentences);
        if seed.is_none() {
            require_finite(&outputs, examples)?;
        }
        Ok(Forward { encoding, outputs, sentences, attention })
    }
}

/// Refuses results that hold NaN or infinity. `values` has a row for each example, or for all their
/// first sentences and then all their second ones.
pub(crate) fn require_finite(values: &Tensor, examples: &[&Example]) -> Result<(), Error> {
    let rows = values.size()[0];
    let is_finite = to_vec(&values.reshape([rows, -1]).isfinite().all_dim(1, false));
    let failures = is_finite.iter().zip(examples.iter().cycle()).filter(|(row, _)| **row == 0.0);
    let first = failures.map(|(_, example)| example.line).min();
    first.map_or(Ok(()), |line| Err(Error::NotFinite { line }))
}
