//! The forward pass, from word ids to the head's outputs, within a budget of memory.

use compsem_corpora::{Tree, Vocab};
use compsem_tensor::{Device, Random, Tensor, dropout, require_memory, tch, to_vec};
use compsem_treelstm::{Batch, Encoding, Pass};

use super::parts::Parts;
use super::word_pieces::check_pairs;
use super::{SentenceModel, Task};
use crate::config::Parses;
use crate::data::{Dataset, Example, Text};
use crate::error::Error;

/// A batch whose charts would take more than this is encoded in pieces.
const MEMORY_BUDGET: usize = 512 << 20;
const EVALUATION_BATCH: usize = 128;
/// An average is far shorter than its words. Without this gain, the encoder learns the examples by
/// heart before the average's matrix has grown.
const AVERAGE_GAIN: f64 = 10.0;
/// Dropout's random streams. An encoder's own count up from zero.
const WORD_MASKS: u64 = u64::MAX;
const SENTENCE_MASKS: u64 = u64::MAX - 1;
const AVERAGE_MASKS: u64 = u64::MAX - 2;

/// What a model makes of some examples.
pub(crate) struct Forward<'a> {
    pub(crate) encoding: Encoding<'a>,
    /// The head's input: the sentence vectors, after attention and dropout.
    pub(crate) sentences: Tensor,
    /// The head's output, `[examples, outputs]`.
    pub(crate) outputs: Tensor,
    /// The weights of the first sentences' nodes and of the second ones'.
    pub(crate) attention: Option<[Tensor; 2]>,
}

/// Where the words of a data set have their vectors.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a> {
    pub(crate) table: &'a Tensor,
    /// The row in `table` of each word or, for a fine-tuned BERT, of each word piece.
    pub(crate) rows: &'a [usize],
    /// Each word as it was written.
    pub(crate) tokens: &'a Vocab,
}

/// What a data set is used for, which decides how much memory it takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Training,
    Encoding,
}

impl SentenceModel {
    /// Calls `visit` with the examples, a few at a time, without gradients.
    pub(crate) fn read_through(
        &self,
        dataset: &Dataset,
        mut visit: impl FnMut(&[&Example], Words) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.check_lengths(dataset, Purpose::Encoding)?;
        let _guard = tch::no_grad_guard();
        let words =
            Words { table: &self.words, rows: &self.word_rows(dataset), tokens: &dataset.words };
        let examples: Vec<&Example> = dataset.examples.iter().collect();
        let mut pieces = examples.chunks(EVALUATION_BATCH).flat_map(|batch| self.pieces(batch));
        pieces.try_for_each(|piece| visit(piece, words))
    }

    /// Refuses a data set whose longest example cannot fit in memory.
    pub(crate) fn check_lengths(&self, dataset: &Dataset, purpose: Purpose) -> Result<(), Error> {
        self.blueprint.bert.iter().try_for_each(|bert| check_pairs(bert, dataset))?;
        let longest = dataset.examples.iter().max_by_key(|example| self.lengths_of(example).max());
        let Some(example) = longest.filter(|_| self.words.device() == Device::Cpu) else {
            return Ok(());
        };
        let is_training = purpose == Purpose::Training;
        let verb = if is_training { "training on" } else { "encoding" };
        let work =
            format!("{verb} a sentence of {} tokens", self.lengths_of(example).max().unwrap_or(0));
        let each =
            self.lengths_of(example).map(|length| self.encoder.memory_alone(length, is_training));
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
                let charts = self.lengths_of(example).map(|length| self.encoder.memory(length));
                memory = charts.fold(memory, usize::saturating_add);
                memory <= MEMORY_BUDGET
            };
            let count = batch.iter().take_while(fits).count().max(1);
            batch.split_off(..count)
        })
    }

    /// The number of tokens in each part of an example that the encoder takes as a sentence.
    fn lengths_of(&self, example: &Example) -> impl Iterator<Item = usize> {
        example.sentences.iter().flat_map(|text| self.parts_of(text)).map(<[_]>::len)
    }

    /// Encodes all first texts and then all second ones.
    pub(crate) fn run_encoder(
        &self,
        examples: &[&Example],
        words: Words,
        pass: Pass,
    ) -> Result<Encoding<'_>, Error> {
        Ok(self.encode_examples(examples, words, pass)?.0)
    }

    fn encode_examples<'a>(
        &self,
        examples: &[&'a Example],
        words: Words,
        pass: Pass,
    ) -> Result<(Encoding<'_>, Parts<'a>), Error> {
        let positions = 0..examples[0].sentences.len();
        let all: Vec<&Text> = positions
            .flat_map(|position| examples.iter().map(move |&example| &example.sentences[position]))
            .collect();
        let is_training = pass.training.is_some();
        let shares = !is_training && self.config().encoder.parses_to_encode == Parses::Ignored;
        let parts = self.cut(&all, words, shares)?;
        let encoding = match &self.blueprint.bert {
            Some(bert) => self.encode_pieces(bert, examples, words, &pass)?,
            None => self.encode_parts(&parts, words, pass)?,
        };
        if !is_training {
            require_finite(&encoding.roots, examples)?;
        }
        Ok((encoding, parts))
    }

    /// Encodes the texts that `parts` were cut from.
    pub(super) fn encode_parts(
        &self,
        parts: &Parts,
        words: Words,
        mut pass: Pass,
    ) -> Result<Encoding<'_>, Error> {
        pass.epochs_done = self.all_epochs();
        let mut inputs = self.dropout(&parts.leaves(words), pass.training, WORD_MASKS);
        if self.config().answers_questions() {
            inputs = Tensor::cat(&[inputs, self.signatures(parts, words)], 1);
        }
        let mut batch = Batch::new(inputs, parts.lengths())?;
        if let Some(leaf_lstm) = &self.leaf_lstm {
            batch = Batch::new(leaf_lstm.transform(&batch)?, parts.lengths())?;
        }
        // A latent tree learner is never handed a parse, whatever the data holds.
        let parses = match pass.training {
            Some(_) => self.config().parses_to_train(),
            None => self.config().encoder.parses_to_encode,
        };
        if parses != Parses::Ignored {
            let texts = || parts.distinct.iter().map(|part| part.text);
            let tree = |text: &Text| match &text.tree {
                None if parses == Parses::Optional => Some(Tree::flat(text.words.len())),
                tree => tree.clone(),
            };
            if let Some(trees) = texts().map(tree).collect() {
                batch = batch.with_trees(trees)?;
            }
            if let Some(trees) = texts().map(|text| text.dependencies.clone()).collect() {
                batch = batch.with_dependencies(trees)?;
            }
        }
        let mut encoding = self.encoder.encode(&batch, &pass)?;
        parts.pool(&mut encoding);
        Ok(encoding)
    }

    /// The epochs of this run, and of the models that it continues.
    pub(crate) fn all_epochs(&self) -> f64 {
        self.blueprint.earlier_epochs + self.epochs_done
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
        words: Words,
        mut pass: Pass,
    ) -> Result<Forward<'_>, Error> {
        pass.nodes = self.attention.is_some();
        let seed = pass.training;
        let (encoding, parts) = self.encode_examples(examples, words, pass)?;
        let attended = self.attention.as_ref().zip(encoding.nodes.as_ref());
        let (sentences, attention) =
            attended.map(|(attention, nodes)| attention.attend(&encoding.roots, nodes)).unzip();
        let sentences = sentences.as_ref().unwrap_or(&encoding.roots);
        let sentences = self.dropout(sentences, seed, SENTENCE_MASKS);
        let mut outputs = self.head.outputs(&sentences);
        if let Some(matrix) = self.head.average_matrix() {
            let leaves = parts.leaves(words).narrow(1, 0, self.config().word_size as i64);
            // A reverse dictionary's average starts as a good answer, and is taken as it is.
            let averages = match self.task() {
                Task::Words { .. } => parts.average_leaves(&leaves),
                _ => {
                    parts.average_leaves(&self.dropout(&leaves, seed, AVERAGE_MASKS)) * AVERAGE_GAIN
                }
            };
            outputs += averages.linear::<Tensor>(matrix, None);
        }
        if seed.is_none() {
            if let Some(calibration) = &self.calibration {
                outputs = calibration.apply(&outputs);
            }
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
