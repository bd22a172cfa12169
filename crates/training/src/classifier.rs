//! Word vectors, an encoder and a head, as one model.

use compsem_corpora::Vocab;
use compsem_eval_metrics::Accuracy;
use compsem_parsers_ltl::{Cky, CkyConfig, Selection};
use compsem_tensor::{Parameter, Random, Tensor, tch, to_vec};
use compsem_treelstm::{Batch, Encoder, Encoding, Pass};
use serde::{Deserialize, Serialize};

use crate::dataset::Example;
use crate::head::Head;
use crate::settings::require;
use crate::word_table::spelling;
use crate::{Dataset, EncoderKind, Error, ModelConfig, Runtime};

/// A batch whose charts would take more than this is encoded in pieces.
const MEMORY_BUDGET: usize = 512 << 20;
const EVALUATION_BATCH: usize = 32;

/// Everything but the vocabulary and the weights.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Blueprint {
    pub(crate) model: ModelConfig,
    pub(crate) labels: Vec<String>,
    pub(crate) sentences_per_example: usize,
}

/// A model that labels a sentence or a pair of sentences.
pub struct Classifier {
    pub(crate) blueprint: Blueprint,
    pub(crate) vocab: Vocab,
    /// `[words, word size]`.
    pub(crate) words: Parameter,
    /// Sets the temperature, so it is saved with the weights.
    pub(crate) epochs_done: f64,
    encoder: Box<dyn Encoder>,
    head: Head,
}

impl Classifier {
    pub(crate) fn new(
        blueprint: Blueprint,
        vocab: Vocab,
        words: &[f32],
        random: &mut Random,
        runtime: Runtime,
    ) -> Result<Self, Error> {
        let config = &blueprint.model;
        config.check()?;
        let mut cky = CkyConfig::default();
        (cky.input_size, cky.hidden_size) = (config.word_size, config.hidden_size);
        cky.selection = match config.encoder {
            EncoderKind::Cky => Selection::Annealed,
            EncoderKind::CkyStraightThrough => Selection::StraightThrough,
        };
        let encoder = Box::new(Cky::new(&cky, runtime.backend(), random, runtime.device)?);
        let sizes = [encoder.output_size(), config.head_size, blueprint.labels.len()];
        let head = Head::new(blueprint.sentences_per_example == 2, sizes, random, runtime.device);
        let words =
            Parameter::new("words", words, &[vocab.len(), config.word_size], runtime.device);
        Ok(Self { blueprint, vocab, words, epochs_done: 0.0, encoder, head })
    }

    /// The model's shape.
    pub fn config(&self) -> &ModelConfig {
        &self.blueprint.model
    }

    /// The number of parameters outside the word vectors, as the thesis counts them.
    pub fn parameter_count(&self) -> usize {
        self.dense_parameters().iter().map(|parameter| parameter.numel()).sum()
    }

    /// Scores the model on examples of its task.
    pub fn evaluate(&self, dataset: &Dataset) -> Result<Accuracy, Error> {
        let (_guard, rows) = (tch::no_grad_guard(), self.word_rows(dataset)?);
        let examples: Vec<&Example> = dataset.examples.iter().collect();
        let mut predictions = Vec::with_capacity(examples.len());
        for piece in examples.chunks(EVALUATION_BATCH).flat_map(|batch| self.pieces(batch)) {
            let (_, logits) = self.forward(piece, &self.words, &rows)?;
            predictions
                .extend(to_vec(&logits.argmax(1, false)).into_iter().map(|label| label as usize));
        }
        let accuracy =
            Accuracy::of(predictions.into_iter().zip(examples.iter().map(|example| example.label)));
        accuracy.ok_or_else(|| Error::Setting("there are no examples to score".to_owned()))
    }

    pub(crate) fn dense_parameters(&self) -> Vec<Parameter> {
        [self.encoder.parameters(), self.head.parameters()].concat()
    }

    /// For each word of `dataset`, its row of `words`.
    pub(crate) fn word_rows(&self, dataset: &Dataset) -> Result<Vec<i64>, Error> {
        let Blueprint { model, labels, sentences_per_example } = &self.blueprint;
        let same_task =
            *labels == dataset.labels && *sentences_per_example == dataset.sentences_per_example;
        require(
            same_task,
            &format!("the model is for another task: its labels are {}", labels.join(", ")),
        )?;
        let row = |word| self.vocab.id(&spelling(model, word)).map_or(0, |id| id.index() as i64);
        Ok(dataset.words.words().map(row).collect())
    }

    /// Cuts a batch into runs of examples that fit in the memory budget, or of one example.
    pub(crate) fn pieces<'a>(
        &self,
        mut batch: &'a [&'a Example],
    ) -> impl Iterator<Item = &'a [&'a Example]> {
        std::iter::from_fn(move || {
            let mut memory = 0_usize;
            let fits = |example: &&&Example| {
                let charts =
                    example.sentences.iter().map(|sentence| self.encoder.memory(sentence.len()));
                memory = charts.fold(memory, usize::saturating_add);
                memory <= MEMORY_BUDGET
            };
            let count = batch.iter().take_while(fits).count().max(1);
            batch.split_off(..count)
        })
    }

    /// The logits of `examples`. `rows` gives each of their words' row in `table`.
    pub(crate) fn forward(
        &self,
        examples: &[&Example],
        table: &Tensor,
        rows: &[i64],
    ) -> Result<(Encoding<'_>, Tensor), Error> {
        let positions = 0..self.blueprint.sentences_per_example;
        let sentences = positions
            .flat_map(|position| examples.iter().map(move |example| &example.sentences[position]));
        let tokens: Vec<i64> = sentences.clone().flatten().map(|word| rows[word.index()]).collect();
        let inputs = table.index_select(0, &Tensor::from_slice(&tokens).to_device(table.device()));

        let mut pass = Pass::default();
        pass.epochs_done = self.epochs_done;
        let encoding =
            self.encoder.encode(&Batch::new(inputs, sentences.map(Vec::len).collect())?, &pass)?;
        let logits = self.head.logits(&encoding.roots);
        Ok((encoding, logits))
    }
}
