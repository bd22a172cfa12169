//! Learning to answer questions about paragraphs (Jiang and Bansal 2019).

use compsem_sentence_encoders::multi_hop::Reasoning;
use compsem_tensor::{Random, Tensor, rows_of};

use super::word_gradient::Lookup;
use super::{BatchLoss, Objective};
use crate::data::{Dataset, Example, GoldAnswer};
use crate::error::Error;
use crate::model::SentenceModel;

/// The weight of the bridge's loss, against those of the answer.
const BRIDGE_WEIGHT: f64 = 0.5;

/// The cross-entropies of the answer's kind, of its span or its yes or no, and of the bridge. The
/// layout has no loss.
pub(crate) struct Answering<'a> {
    train: Vec<&'a Example>,
    lookup: Lookup<'a>,
}

impl<'a> Answering<'a> {
    pub(crate) fn new(model: &SentenceModel, train: &'a Dataset) -> Self {
        Self { train: train.examples.iter().collect(), lookup: Lookup::new(model, train) }
    }
}

impl Objective for Answering<'_> {
    fn examples(&self) -> &[&Example] {
        &self.train
    }

    fn differentiate(
        &mut self,
        model: &SentenceModel,
        batch: &[usize],
        random: &mut Random,
    ) -> Result<BatchLoss, Error> {
        let mut examples: Vec<&Example> = batch.iter().map(|&index| self.train[index]).collect();
        // A piece is padded to its longest passage.
        examples.sort_by_key(|example| example.sentences[1].words.len());
        let table = self.lookup.gather(model, &examples)?;
        let words = self.lookup.words(&table);
        let mut mean = 0.0;
        for piece in model.pieces(&examples) {
            let reasoning = model.reason(piece, words, Some(random.seed()))?;
            let loss = total_loss(&reasoning, piece) / batch.len() as f64;
            loss.backward();
            mean += loss.double_value(&[]);
        }
        Ok(BatchLoss { loss: mean, word_gradient: table.gradient(), node_counts: None })
    }
}

fn total_loss(reasoning: &Reasoning, examples: &[&Example]) -> Tensor {
    // A question that lacks a target adds nothing to that loss.
    let loss = |log_probabilities: &Tensor, target: fn(&GoldAnswer) -> Option<usize>| {
        let width = log_probabilities.size()[1] as usize;
        let targets = examples.iter().map(|example| target(example.answer.as_ref()?));
        let cells = targets.enumerate().filter_map(|(row, target)| Some(row * width + target?));
        -rows_of(&log_probabilities.view(-1), cells).sum(None)
    };
    loss(&reasoning.kind.log_softmax(1, None), |gold| Some(gold.is_yes.is_some().into()))
        + loss(&reasoning.yes.log_softmax(1, None), |gold| gold.is_yes.map(usize::from))
        + loss(&reasoning.start, |gold| Some(gold.span.as_ref()?.start))
        + loss(&reasoning.end, |gold| Some(gold.span.as_ref()?.end - 1))
        + loss(&reasoning.bridge, |gold| gold.bridge) * BRIDGE_WEIGHT
}
