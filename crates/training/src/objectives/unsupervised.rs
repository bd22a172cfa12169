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
    pub(super) train: &'a Dataset,
    lookup: Lookup,
}

impl<'a> Unsupervised<'a> {
    pub(crate) fn new(model: &SentenceModel, train: &'a Dataset) -> Result<Self, Error> {
        require(!train.is_empty(), "there is no text to train on")?;
        model.admit_text(train)?;
        Ok(Self { train, lookup: Lookup::new(model, train) })
    }
}

impl Objective for Unsupervised<'_> {
    fn examples(&self) -> usize {
        self.train.len()
    }

    fn differentiate(
        &mut self,
        model: &SentenceModel,
        batch: &[usize],
        random: &mut Random,
    ) -> Result<BatchLoss, Error> {
        let examples: Vec<&Example> =
            batch.iter().map(|&index| &self.train.examples[index]).collect();
        let table = self.lookup.gather(model, &examples);
        let weight = model.config().head.adversary_weight.unwrap_or(HeadOptions::ADVERSARY_WEIGHT);
        let mut mean = 0.0;
        for piece in model.pieces(&examples) {
            let share = piece.len() as f64 / batch.len() as f64;
            let pass = Pass { training: Some(random.seed()), ..Pass::default() };
            let words = (&table.values, &self.lookup.batch_rows[..], &self.lookup.model_rows[..]);
            mean += model.with_passages(piece, words, pass, |head, mut encoding, passages| {
                let PretextLoss { total, count, .. } = head.loss(&encoding.roots, passages, false);
                let loss = total * (share / count as f64);
                let contest =
                    head.contest(&encoding.roots, passages).map(|contest| contest * weight);
                encoding.auxiliary_loss =
                    contest.or(encoding.auxiliary_loss).map(|own| own * share);
                encoding.backward(&loss);
                loss.double_value(&[])
            })?;
        }
        Ok(BatchLoss { loss: mean, word_gradient: table.gradient(), node_counts: None })
    }

    fn line(&self, example: usize) -> usize {
        self.train.examples[example].line
    }
}
