//! The forward pass, from word ids to the head's outputs, within a budget of memory.

use std::collections::HashMap;

use compsem_corpora::Tree;
use compsem_tensor::{Device, Random, Tensor, dropout, require_memory, rows_of, tch, to_vec};
use compsem_treelstm::{Batch, Encoding, Pass};

use super::SentenceModel;
use crate::config::Parses;
use crate::data::{Dataset, Example, Text};
use crate::error::Error;

/// A batch whose charts would take more than this is encoded in pieces.
const MEMORY_BUDGET: usize = 512 << 20;
const EVALUATION_BATCH: usize = 128;
/// Dropout's random streams. An encoder's own count up from zero.
const WORD_MASKS: u64 = u64::MAX;
const SENTENCE_MASKS: u64 = u64::MAX - 1;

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
        let encoding = match self.config().encoder.parses_to_encode {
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
        let parses = match pass.training {
            Some(_) => self.config().parses_to_train(),
            None => self.config().encoder.parses_to_encode,
        };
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
        let rate = self.config().options.dropout;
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
