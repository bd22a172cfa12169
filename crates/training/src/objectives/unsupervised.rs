//! Learning from running text.

use compsem_sentence_encoders::PretextLoss;
use compsem_tensor::Random;
use compsem_treelstm::Pass;

use super::word_gradient::Lookup;
use super::{BatchLoss, Objective};
use crate::config::HeadOptions;
use crate::data::{Dataset, Example};
use crate::error::{Error, require};
use crate::model::SentenceModel;

/// The mean loss of the model's [`Pretext`](crate::Pretext), for each word written or neighbour picked.
pub(crate) struct Unsupervised<'a> {
    train: Vec<&'a Example>,
    pub(super) passage_size: usize,
    lookup: Lookup<'a>,
}

impl<'a> Unsupervised<'a> {
    pub(crate) fn new(model: &SentenceModel, train: &'a Dataset) -> Result<Self, Error> {
        require(!train.is_empty(), "there is no text to train on")?;
        model.admit_text(train)?;
        let lookup = Lookup::new(model, train);
        Ok(Self {
            train: train.examples.iter().collect(),
            passage_size: train.passage_size(),
            lookup,
        })
    }
}

impl Objective for Unsupervised<'_> {
    fn examples(&self) -> &[&Example] {
        &self.train
    }

    fn differentiate(
        &mut self,
        model: &SentenceModel,
        batch: &[usize],
        random: &mut Random,
    ) -> Result<BatchLoss, Error> {
        let examples: Vec<&Example> = batch.iter().map(|&index| self.train[index]).collect();
        let table = self.lookup.gather(model, &examples)?;
        let weight = model.config().head.adversary_weight.unwrap_or(HeadOptions::ADVERSARY_WEIGHT);
        let words = self.lookup.words(&table);
        let rows = &self.lookup.model_rows;
        let mut mean = 0.0;
        for piece in model.pieces(&examples) {
            let share = piece.len() as f64 / batch.len() as f64;
            let pass = Pass { training: Some(random.seed()), ..Pass::default() };
            mean +=
                model.with_passages(piece, words, rows, pass, |head, mut encoding, passages| {
                    let vectors = head.with_borrowed_forms(&encoding.roots, passages.forms);
                    let PretextLoss { total, count, .. } = head.loss(&vectors, passages, false);
                    let loss = total * (share / count as f64);
                    let adversarial =
                        head.adversarial_loss(&encoding.roots, passages).map(|loss| loss * weight);
                    encoding.auxiliary_loss =
                        adversarial.or(encoding.auxiliary_loss).map(|own| own * share);
                    encoding.backward(&loss);
                    loss.double_value(&[])
                })?;
        }
        Ok(BatchLoss { loss: mean, word_gradient: table.gradient(), node_counts: None })
    }
}
